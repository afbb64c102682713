"""ReliefF: a feature is good if it differs between near rows of two classes, not of one."""

import math
from itertools import combinations_with_replacement

import numpy as np

from fewest.compute.kernel import ENTRY, INNER, kernel
from fewest.compute.parallel import on_threads
from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Samples
from fewest.ranking.method import Scores, Settings, at_most
from fewest.ranking.neighbours import metric_for, nearest, points_of
from fewest.ranking.scaling import unit_scaled

_QUICK_ROWS = 4000
_TASKS = 32  # fixed, so that sums are taken in one order on any number of threads


def relieff(samples: Samples, settings: Settings) -> Scores:
    note = None
    if settings.quick:
        samples, note = at_most(samples, _QUICK_ROWS, settings.seed)
    classes = _Classes(samples)
    pairs = list(combinations_with_replacement(range(len(classes.members)), 2))
    sums = on_threads(
        lambda task: sum(classes.contribution(a, b) for a, b in pairs[task::_TASKS]),
        range(min(_TASKS, len(pairs))),
        settings.n_jobs,
    )
    scores = np.empty(samples.n_features)
    scores[classes.columns] = sum(sums) / samples.n_rows
    # An empty column differs equally everywhere, which cancels unless a class has one row.
    scores[classes.empty] = 0.0
    return Scores(scores, note)


class _Classes:
    """The rows of each class, with complete numeric columns first and those with gaps last."""

    def __init__(self, samples: Samples) -> None:
        scaled = unit_scaled(samples)
        missing = np.isnan(scaled)
        gappy, nominal = missing.any(axis=0), samples.level_counts > 0
        self.empty = missing.all(axis=0)
        self.columns = np.lexsort([nominal, gappy])
        if gappy.any() or nominal.any():
            scaled = scaled.take(self.columns, axis=1)
        self.members = [
            np.ascontiguousarray(scaled[samples.labels == label])
            for label in np.flatnonzero(samples.class_counts)
        ]
        level_counts = samples.level_counts[self.columns]
        self._gappy_levels = level_counts[np.count_nonzero(~gappy) :]
        self._metric = metric_for(level_counts, n_plain=int(np.sum(~gappy & ~nominal)))
        self._points = [points_of(rows, self._metric) for rows in self.members]
        self._n_rows = samples.n_rows

    def contribution(self, a: int, b: int) -> Floats:
        """What the rows of each class add to the scores by their neighbours in the other."""
        forth, back = nearest(self._points[a], self._points[b], self._metric)
        if a == b:
            return -self._differences(a, a, forth)
        return self._misses(a, b, forth) + self._misses(b, a, back)

    def _misses(self, own: int, other: int, neighbours: Ints) -> Floats:
        share = len(self.members[other]) / (self._n_rows - len(self.members[own]))
        return share * self._differences(own, other, neighbours)

    def _differences(self, own: int, other: int, neighbours: Ints) -> Floats:
        sums = np.zeros(len(self.columns))
        _add_differences(
            self.members[own], self.members[other], neighbours, self._gappy_levels, sums
        )
        return sums / max(neighbours.shape[1], 1)


@kernel(**ENTRY)
def _add_differences(
    own: Floats, others: Floats, neighbours: Ints, gappy_levels: Ints, sums: Floats
) -> None:
    """The last columns have missing values, and `gappy_levels` categories each."""
    n_complete = len(sums) - len(gappy_levels)
    for i in range(len(own)):
        for slot in range(neighbours.shape[1]):
            j = neighbours[i, slot]
            for c in range(n_complete):
                sums[c] += min(abs(own[i, c] - others[j, c]), 1.0)
            for gappy in range(len(gappy_levels)):
                c = n_complete + gappy
                sums[c] += _difference(own[i, c], others[j, c], gappy_levels[gappy])


@kernel(**INNER)
def _difference(a: float, b: float, n_levels: int) -> float:
    if not math.isnan(a - b):
        return min(abs(a - b), 1.0)
    if n_levels:
        return 1.0 - 1.0 / n_levels
    known = b if math.isnan(a) else a
    return 1.0 if math.isnan(known) else max(known, 1.0 - known)
