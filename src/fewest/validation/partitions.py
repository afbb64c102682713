"""Ways to divide rows into groups, and what can be said of one from its shape alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewest.data.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Partition:
    codes: Ints  # each row's group, from 0 with no gaps

    @staticmethod
    def by(values: NDArray[Any], *, missing_apart: bool = False) -> "Partition":
        """Groups of equal values, in their order. The missing ones form one group or one each."""
        codes = np.unique(values, return_inverse=True)[1]
        if missing_apart:
            missing = np.isnan(values)
            codes[missing] += np.arange(missing.sum())
        return Partition(codes)

    @staticmethod
    def below_headings(values: Floats) -> "Partition | None":
        """For ids that are written only in each group's first row, as merged cells are saved."""
        filled = ~np.isnan(values)
        once = len(np.unique(values[filled])) == filled.sum()
        headed = filled[0] and 3 <= filled.sum() <= len(values) / 2 and once
        return Partition(np.cumsum(filled) - 1) if headed else None

    def __and__(self, other: "Partition") -> "Partition":
        """Rows stay together only where both keep them so."""
        return Partition.by(self.codes.astype(np.int64) * other.count + other.codes)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes)

    @property
    def count(self) -> int:
        return len(self.sizes)

    @property
    def one_of_each(self) -> Ints:
        """A row from each group."""
        rows = np.empty(self.count, np.intp)
        rows[self.codes] = np.arange(len(self.codes))
        return rows

    @property
    def paired(self) -> float:
        """The share of rows that are not alone."""
        return 1 - np.count_nonzero(self.sizes == 1) / len(self.codes)

    @property
    def largest(self) -> float:
        return float(self.sizes.max() / len(self.codes))

    @property
    def even(self) -> bool:
        """Whether the sizes differ far less than chance makes them."""
        return self.sizes.var() <= (0.3 if self.count >= 12 else 0.1) * self.sizes.mean()

    @property
    def planned(self) -> bool:
        """As when a protocol takes the same number of rows from each."""
        return self.even and self.paired > 0.9

    @property
    def in_runs(self) -> bool:
        """Whether each group's rows follow one another, with few exceptions."""
        breaks = int(np.count_nonzero(np.diff(self.codes))) + 1 - self.count
        return breaks <= 0.2 * min(self.count, len(self.codes) - self.count)

    def strays(self, other: "Partition") -> int:
        """The fewest rows to take out so that each group lies within one of the other's."""
        both = self & other
        most = np.zeros(self.count, np.intp)
        np.maximum.at(most, self.codes[both.one_of_each], both.sizes)
        return len(self.codes) - int(most.sum())

    def lies_within(self, other: "Partition", tolerance: float = 0.01) -> bool:
        """Whether each group lies within one of the other's, and not just because one is huge."""
        rows = len(self.codes)
        by_chance = (rows - self.count) * (1 - other.largest)
        return self.strays(other) <= min(tolerance * rows, 0.05 * by_chance)

    def neighbours(self, rng: np.random.Generator, most: int = 4000) -> tuple[Ints, Ints]:
        """Random pairs of rows that share a group."""
        order = np.argsort(self.codes + rng.random(len(self.codes)))
        starts = np.flatnonzero(np.diff(self.codes[order]) == 0)
        starts = starts[:: len(starts) // most + 1]
        return order[starts], order[starts + 1]


def lone_shares(values: Floats) -> Floats:
    """For each column, the share of rows whose value no other row has. Missing counts as lone."""
    shares = np.empty(values.shape[1])
    step = max(1, 2_000_000 // len(values))
    for start in range(0, len(shares), step):
        ordered = np.array(values[:, start : start + step].T, order="C")
        ordered.sort()
        differs = np.pad(ordered[:, 1:] != ordered[:, :-1], ((0, 0), (1, 1)), constant_values=True)
        shares[start : start + step] = (differs[:, 1:] & differs[:, :-1]).mean(axis=1)
    return shares


def are_whole(values: Floats) -> bool:
    return bool(((values == np.floor(values)) | np.isnan(values)).all())
