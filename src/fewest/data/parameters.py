"""Checks of the estimators' parameters."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from fewest.data.errors import FewestError, unknown


def whole(name: str, value: Any, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise FewestError(f"{name} must be a whole number of {least} or more, not {value!r}.")
    return min(int(value), 2**31 - 1)


def within(name: str, value: Any, least: float, most: float) -> float:
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise FewestError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}.")
    return float(value)


def check_positive(estimator: Any, whole: Sequence[str] = (), real: Sequence[str] = ()) -> None:
    """Refuse a named parameter that is neither None nor a number above zero."""
    for names, kind, noun in ((whole, Integral, "whole number"), (real, Real, "number")):
        for name in names:
            value: Any = getattr(estimator, name)
            if value is not None and not (isinstance(value, kind) and 0 < float(value) < np.inf):
                raise FewestError(f"{name} must be a {noun} above 0, not {value!r}.")


def one_of(name: str, value: Any, choices: Sequence[str]) -> str:
    if value not in choices:
        raise unknown(name, value, choices)
    return value
