"""Fayyad and Irani's discretisation by minimum description length, as Weka's evaluators use it."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from fewest.compute.kernel import ENTRY, INNER, int64, kernel
from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Samples
from fewest.ranking.sorted_columns import SortedColumns, sorted_columns

_TIED = 1 << 13  # of 2**60: equal costs from different counts may be rounded this far apart


class Bins(NamedTuple):
    """A numeric feature's bins rise with its values. A nominal one's are its categories."""

    codes: Ints  # [feature, row]; the feature's size stands for missing
    sizes: Ints


class _Sweep(NamedTuple):
    """For each place in a range, about the rows from one end of the range up to that place."""

    cost: Ints  # their number times their class entropy
    n_classes: Ints


class _Work(NamedTuple):
    growth: Ints  # of x log x as x grows by one; whole numbers, so that ties stay ties
    per_bit: float
    labels: Ints  # of one column's rows, in rising order of value
    counts: Ints
    upward: _Sweep
    downward: _Sweep
    ends: Ints  # a stack of the cuts still ahead


def mdl_bins(samples: Samples) -> Bins:
    """Ask for this through `samples.derived`."""
    n_rows = samples.n_rows
    counts = np.arange(n_rows + 2)
    bits = xlogy(counts, counts) / math.log(2)
    per_bit = 2.0**60 / bits[-1]
    work = _Work(
        growth=np.diff(np.rint(bits * per_bit).astype(np.int64)),
        per_bit=per_bit,
        labels=np.empty(n_rows, np.uint32),
        counts=np.empty(samples.n_classes, np.uint32),
        upward=_Sweep(*np.empty((2, n_rows), np.int64)),
        downward=_Sweep(*np.empty((2, n_rows), np.int64)),
        ends=np.empty(n_rows + 1, np.int64),
    )
    bins = Bins(np.empty((samples.n_features, n_rows), np.int32), samples.level_counts.copy())
    _bin_numeric(samples.derived(sorted_columns), samples.labels.astype(np.uint32), work, bins)
    for feature in np.flatnonzero(samples.level_counts):
        bins.codes[feature] = np.fmin(samples.values[:, feature], bins.sizes[feature])
    return bins


@kernel(**ENTRY)
def _bin_numeric(columns: SortedColumns, labels: Ints, work: _Work, bins: Bins) -> None:
    """Cut the leftmost open range until it takes no more cuts: it is then the next bin.

    Each half of a range shares one end with it, and so needs only one new sweep.
    """
    for feature in range(len(bins.sizes)):
        if bins.sizes[feature]:
            continue
        rows, codes = columns.rows[feature], bins.codes[feature]
        for place in range(len(rows)):
            work.labels[place] = labels[np.uint32(rows[place])]
        start = depth = size = cut = int64(0)
        work.ends[0] = columns.n_known[feature]
        while depth >= 0:
            end = work.ends[depth]
            if not cut:
                _sweep(work, work.upward, start, end)
            if cut or not start:
                _sweep(work, work.downward, end - 1, start - 1)
            cut = _accepted_cut(columns.values[feature], start, end, work)
            if cut:
                depth += 1
                work.ends[depth] = cut
            else:
                for row in rows[start:end]:
                    codes[np.uint32(row)] = size
                start, depth, size = end, depth - 1, size + 1
        for row in rows[start:]:
            codes[row] = size
        bins.sizes[feature] = size


@kernel(**INNER)
def _sweep(work: _Work, sweep: _Sweep, first: int, beyond: int) -> None:
    counts, step = work.counts, 1 if first < beyond else -1
    for label in range(len(counts)):
        counts[label] = 0
    cost = n_classes = 0
    for seen in range(abs(beyond - first)):
        place = np.uint64(first + step * seen)
        count = counts[work.labels[place]]
        counts[work.labels[place]] = count + 1
        cost += work.growth[seen] - work.growth[count]
        n_classes += count == 0
        sweep.cost[place], sweep.n_classes[place] = cost, n_classes


@kernel(**INNER)
def _accepted_cut(values: Floats, start: int, end: int, work: _Work) -> int:
    """The first place above the best cut, or 0 if no cut pays for its description."""
    up, down = work.upward, work.downward
    if start == end:
        return 0
    whole, n_classes = down.cost[start], down.n_classes[start]
    cut, least, n_candidates = 0, whole, 0
    for place in range(start + 1, end):
        below, above = np.uint64(place - 1), np.uint64(place)
        is_candidate = values[below] < values[above]
        n_candidates += is_candidate
        cost = up.cost[below] + down.cost[above] + whole * (not is_candidate)
        if cost < least - _TIED:
            cut, least = place, cost
    if not cut:
        return 0
    counts_saved = (
        n_classes * (whole / (end - start))
        - up.n_classes[cut - 1] * (up.cost[cut - 1] / (cut - start))
        - down.n_classes[cut] * (down.cost[cut] / (end - cut))
    )
    partitions = n_classes * math.log2(3.0) + math.log2(1 - 2 * 3.0 ** float(-n_classes))
    price = math.log2(n_candidates) + partitions - counts_saved / work.per_bit
    return cut if (whole - least) / work.per_bit > price else 0
