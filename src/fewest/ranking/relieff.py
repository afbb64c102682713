"""ReliefF: a feature is good if it differs between near rows of two classes, not of one."""

import math
from itertools import combinations_with_replacement

import numpy as np

from fewest.compute.kernel import kernel
from fewest.compute.parallel import on_threads
from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Samples
from fewest.ranking.method import Scores, Settings, at_most
from fewest.ranking.neighbours import metric_for, nearest, points_of
from fewest.ranking.scaling import unit_scaled

_QUICK_ROWS = 4000


def relieff(samples: Samples, settings: Settings) -> Scores:
    note = None
    if settings.quick:
        samples, note = at_most(samples, _QUICK_ROWS, settings.seed)
    scaled = unit_scaled(samples)
    complete = ~np.isnan(scaled).any(axis=0)
    plain = complete & (samples.level_counts == 0)
    columns = np.concatenate([np.flatnonzero(plain), np.flatnonzero(complete & ~plain)])
    columns = np.concatenate([columns, np.flatnonzero(~complete)])
    level_counts = samples.level_counts[columns]
    metric = metric_for(level_counts, int(plain.sum()))
    present = np.flatnonzero(samples.class_counts)
    members = [scaled[samples.labels == label].take(columns, axis=1) for label in present]
    points = [points_of(rows, metric) for rows in members]

    def mean_differences(own: int, other: int, neighbours: Ints) -> Floats:
        sums = np.zeros(len(columns))
        gaps = level_counts[complete.sum() :]
        _add_differences(members[own], members[other], neighbours, gaps, sums)
        return sums / max(neighbours.shape[1], 1)

    def miss_weight(own: int, other: int) -> float:
        return len(members[other]) / (samples.n_rows - len(members[own]))

    def contribution(pair: tuple[int, int]) -> Floats:
        a, b = pair
        forth, back = nearest(points[a], points[b], metric)
        if a == b:
            return -mean_differences(a, a, forth)
        misses = miss_weight(a, b) * mean_differences(a, b, forth)
        return misses + miss_weight(b, a) * mean_differences(b, a, back)

    pairs = combinations_with_replacement(range(len(present)), 2)
    scores = np.empty(samples.n_features)
    scores[columns] = sum(on_threads(contribution, pairs, settings.n_jobs))
    # A column of gaps differs equally everywhere, which cancels unless a class has one row.
    scores[np.isnan(scaled).all(axis=0)] = 0.0
    return Scores(scores / samples.n_rows, note)


@kernel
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


@kernel(no_cpython_wrapper=True)
def _difference(a: float, b: float, n_levels: int) -> float:
    if not math.isnan(a - b):
        return min(abs(a - b), 1.0)
    if n_levels:
        return 1.0 - 1.0 / n_levels
    known = b if math.isnan(a) else a
    return 1.0 if math.isnan(known) else max(known, 1.0 - known)
