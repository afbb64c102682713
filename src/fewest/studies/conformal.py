"""Class-conditional conformal p-values, with each group counting once."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewest.classifiers.inputs import check_shapes
from fewest.data.arrays import Arrays, Bools, Floats, Ints

LEAST_TAIL = 0.5  # in the scores' units
EXACT_GROUPS = 40  # from here on, the exact test has power at 5%


def equal_group_weights(labels: Ints, units: Ints) -> Floats:
    """Weights that sum to 1 over the rows of each class in each unit."""
    keys = np.asarray(units, np.int64) * (int(labels.max(initial=0)) + 1) + labels
    _, cell, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    return 1 / sizes[cell]


@dataclass(frozen=True, eq=False)
class Conformal:
    """How strange the held-out rows of each class looked as members of it."""

    scores: Floats  # class by class, rising
    weights: Floats
    counts: Ints  # the number of scores of each class
    tail: Floats  # one number: past a class's last score, p falls by a factor e over this span
    newcomer: Floats  # for each class, the weight of the new row: 1 gives the exact test

    @classmethod
    def fit(cls, scores: Floats, labels: Ints, units: Ints, class_rows: Ints) -> Self:
        """`class_rows` counts each class's distinct rows, since a row may have several scores."""
        n_classes, weights = len(class_rows), equal_group_weights(labels, units)
        groups = np.bincount(labels, weights, n_classes).round()
        # With few groups the exact test would reject little, so there the rows count for more.
        newcomer = np.minimum(groups / np.clip(class_rows, 1, EXACT_GROUPS), 1)
        order = np.lexsort((scores, labels))
        counts = np.bincount(labels, minlength=n_classes)
        ranked = scores[order]
        top_quarters = (own[len(own) * 3 // 4 :] for own in _by_class(ranked, counts))
        excesses = np.concatenate([top[1:] - top[:1] for top in top_quarters])
        tail = max(float(excesses.mean()), LEAST_TAIL) if len(excesses) else 1.0
        return cls(ranked, weights[order], counts, np.array(tail), newcomer)

    @property
    def groups(self) -> Ints:
        return np.array([round(own.sum()) for own in _by_class(self.weights, self.counts)])

    @property
    def testable(self) -> Bools:
        return self.groups >= 2

    def approximate(self, level: float) -> Bools:
        return (1 / (self.groups + 1) > level) | (self.newcomer < 1)

    def p_values(self, scores: Floats) -> Floats:
        """Rows x classes: the share of a class's groups, the new row's too, that are as strange.

        Past the strangest known row, that share is extrapolated.
        """
        p = np.ones(scores.shape)
        known, weights = _by_class(self.scores, self.counts), _by_class(self.weights, self.counts)
        for k in np.flatnonzero(self.testable):
            at_least = np.append(np.cumsum(weights[k][::-1])[::-1], 0)
            own = self.newcomer[k]
            share = (at_least[np.searchsorted(known[k], scores[:, k])] + own) / (at_least[0] + own)
            p[:, k] = share * np.exp(np.minimum(known[k][-1] - scores[:, k], 0) / self.tail)
        return p

    def to_arrays(self) -> Arrays:
        return dict(vars(self))

    @classmethod
    def from_arrays(cls, arrays: Arrays, n_classes: int) -> Self:
        scores, weights, tail = (arrays[name] for name in ("scores", "weights", "tail"))
        counts = arrays["counts"].astype(np.int64)
        total = (int(np.abs(counts).sum()),)
        check_shapes((scores, total), (weights, total), (counts, (n_classes,)), (tail, ()))
        check_shapes((arrays["newcomer"], (n_classes,)))
        return cls(scores, weights, counts, tail, arrays["newcomer"])


def _by_class(array: Floats, counts: Ints) -> list[Floats]:
    return np.split(array, np.cumsum(counts)[:-1])
