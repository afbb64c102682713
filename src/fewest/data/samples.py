"""Labelled measurements, as every method takes them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fewest.data.arrays import Bools, Floats, Ints
from fewest.data.errors import unknown

T = TypeVar("T")


@dataclass(frozen=True)
class Feature:
    """What one column of values means."""

    name: str
    levels: tuple[str, ...] | None = None  # a nominal feature's categories; values index them
    binary: bool = False  # numeric, but only ever 0 or 1
    band: int | None = None  # its place in a cube, counted from 1
    wavelength: float | None = None  # in nanometres

    @property
    def title(self) -> str:
        """The name as it is shown, a band's with its wavelength."""
        known = self.band is not None and self.wavelength is not None
        return f"{self.name} ({self.wavelength:.0f} nm)" if known else self.name

    @property
    def nominal(self) -> bool:
        return self.levels is not None

    @property
    def measured(self) -> bool:
        """Whether the values are amounts, which can be a little off, rather than codes."""
        return not (self.nominal or self.binary)


def binary_columns(values: Floats) -> Bools:
    """Which columns hold nothing but 0, 1 and missing values."""
    head = values[:20]
    binary = ((head == 0) | (head == 1) | np.isnan(head)).all(axis=0)
    rest = values[:, binary]
    binary[binary] = ((rest == 0) | (rest == 1) | np.isnan(rest)).all(axis=0)
    return binary


def numbered_as_met(groups: NDArray[Any]) -> Ints:
    """Groups numbered from 0 as they first appear, so that their names change no result.

    >>> numbered_as_met(np.array(["b", "a", "b"])).tolist()
    [0, 1, 0]
    """
    sortable = groups.astype(str) if groups.dtype == object else groups
    _, first_rows, numbers = np.unique(sortable, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_rows))[numbers]


def feature_indices(wanted: Sequence[str | int], features: Sequence[Feature]) -> list[int]:
    """Positions of features given by position, or by name in any letter case."""
    places: dict[str | int, int] = {f.name.casefold(): i for i, f in enumerate(features)}
    places |= {feature.name: i for i, feature in enumerate(features)}
    places |= {i: i for i in range(len(features))}
    found = [places.get(name, places.get(str(name).casefold())) for name in wanted]
    if None in found:
        raise unknown("feature", wanted[found.index(None)], (f.name for f in features))
    return [place for place in found if place is not None]


@dataclass(frozen=True, eq=False)
class Samples:
    """Rows of float64 values, with NaN for missing. Treat every array as read-only.

    `labels` index `classes`, and a class may have no rows, as in a training fold.
    Rows that share a number in `groups` come from one plant, animal or field.
    """

    values: Floats
    features: tuple[Feature, ...]
    labels: Ints
    classes: tuple[str, ...]
    groups: Ints | None = None
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def n_rows(self) -> int:
        return len(self.labels)

    @property
    def n_features(self) -> int:
        return len(self.features)

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @cached_property
    def level_counts(self) -> Ints:
        """Each feature's number of categories, 0 for a numeric one."""
        return np.array([len(feature.levels or ()) for feature in self.features], np.int64)

    @cached_property
    def class_counts(self) -> Ints:
        return np.bincount(self.labels, minlength=self.n_classes)

    def rows(self, index: Ints | Bools) -> "Samples":
        groups = None if self.groups is None else self.groups[index]
        return replace(self, values=self.values[index], labels=self.labels[index], groups=groups)

    def columns(self, index: Sequence[int] | Ints) -> "Samples":
        values = np.take(self.values, np.asarray(index, np.intp), axis=1)
        return replace(self, values=values, features=tuple(self.features[i] for i in index))

    def derived(self, compute: Callable[["Samples"], T]) -> T:
        """`compute(self)`, worked out once and shared by all the steps that ask for it."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return self._derived[compute]
