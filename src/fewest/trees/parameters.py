"""Checks of the tree estimators' parameters."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

from fewest.data.errors import FewestError, unknown


def whole(name: str, value: Any, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise FewestError(f"{name} must be a whole number of {least} or more, not {value!r}.")
    return min(int(value), 2**31 - 1)


def within(name: str, value: Any, least: float, most: float) -> float:
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise FewestError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}.")
    return float(value)


def one_of(name: str, value: Any, choices: Sequence[str]) -> str:
    if value not in choices:
        raise unknown(name, value, choices)
    return value
