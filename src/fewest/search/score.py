"""What a search asks of a subset score, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from fewest.data.arrays import Floats, Ints

Subset: TypeAlias = tuple[int, ...]  # features' positions, in the order they were added


class SubsetScore(ABC):
    """How good a set of features is: higher is better, and -inf rules the set out.

    Only `of` is required, and it must take the empty set. Override the other two where a whole
    step can be scored faster than its subsets one by one.
    """

    @abstractmethod
    def of(self, subset: Subset) -> float: ...

    def with_each(self, subset: Subset, candidates: Ints) -> Floats:
        """The score of the subset plus each candidate."""
        return np.array([self.of((*subset, feature)) for feature in candidates.tolist()])

    def without_each(self, subset: Subset) -> Floats:
        """The score of the subset less each of its members."""
        return np.array([self.of(without(subset, place)) for place in range(len(subset))])


class Step(NamedTuple):
    subset: Subset
    score: float


class Found(NamedTuple):
    best: Step
    path: list[Step]  # the best subset met at each size, from the starting size upwards


def without(subset: Subset, place: int) -> Subset:
    return subset[:place] + subset[place + 1 :]


def outside(subset: Subset, candidates: Sequence[int] | Ints) -> Ints:
    """The candidates that the subset lacks, in their order."""
    features = np.asarray(candidates, np.intp)
    return features[~np.isin(features, subset)]
