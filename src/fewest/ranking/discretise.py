"""Fayyad and Irani's discretisation by minimum description length, as Weka's evaluators use it."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from fewest.compute.kernel import kernel
from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Samples
from fewest.ranking.sorted_columns import SortedColumns, sorted_columns


class Bins(NamedTuple):
    """A numeric feature's bins rise with its values. A nominal one's are its categories."""

    codes: Ints  # [feature, row]; the feature's size stands for missing
    sizes: Ints


class _Work(NamedTuple):
    x_log_x: Ints  # in whole numbers, so that running sums don't drift and ties stay ties
    per_bit: float
    labels: Ints  # of one column's rows, in rising order of value
    below: Ints  # class counts
    above: Ints
    ends: Ints  # a stack of the cuts still ahead


def mdl_bins(samples: Samples) -> Bins:
    """Ask for this through `samples.derived`."""
    n_rows = samples.n_rows
    counts = np.arange(n_rows + 2)
    bits = xlogy(counts, counts) / math.log(2)
    per_bit = 2.0**60 / bits[-1]
    work = _Work(
        np.rint(bits * per_bit).astype(np.int64),
        per_bit,
        np.empty(n_rows, np.uint32),
        np.empty(samples.n_classes, np.uint32),
        np.empty(samples.n_classes, np.uint32),
        np.empty(n_rows + 1, np.int64),
    )
    bins = Bins(np.empty((samples.n_features, n_rows), np.int32), samples.level_counts.copy())
    _bin_numeric(samples.derived(sorted_columns), samples.labels.astype(np.uint32), work, bins)
    for feature in np.flatnonzero(samples.level_counts):
        bins.codes[feature] = np.fmin(samples.values[:, feature], bins.sizes[feature])
    return bins


@kernel
def _bin_numeric(columns: SortedColumns, labels: Ints, work: _Work, bins: Bins) -> None:
    """Cut the leftmost open range until it takes no more cuts: it is then the next bin."""
    for feature in range(len(bins.sizes)):
        if bins.sizes[feature]:
            continue
        rows, codes = columns.rows[feature], bins.codes[feature]
        for place in range(len(rows)):
            work.labels[place] = labels[np.uint32(rows[place])]
        start = depth = size = 0
        work.ends[0] = columns.n_known[feature]
        while depth >= 0:
            end = work.ends[depth]
            cut = _accepted_cut(columns.values[feature, start:end], work.labels[start:end], work)
            if cut:
                depth += 1
                work.ends[depth] = start + cut
            else:
                for row in rows[start:end]:
                    codes[np.uint32(row)] = size
                start, depth, size = end, depth - 1, size + 1
        for row in rows[start:]:
            codes[row] = size
        bins.sizes[feature] = size


@kernel(no_cpython_wrapper=True)
def _accepted_cut(values: Floats, labels: Ints, work: _Work) -> int:
    """How many rows lie below the best cut, or 0 if it doesn't pay for its description."""
    x_log_x, below, above, n = work.x_log_x, work.below, work.above, len(labels)
    for label in range(len(below)):
        below[label] = above[label] = 0
    for label in labels:
        above[label] += 1
    whole, n_classes = _entropy(above, work)
    if n_classes < 2:
        return 0

    cut = n_candidates = class_terms = 0
    least = x_log_x[n]
    for place in range(n - 1):
        label = labels[place]
        under, over = below[label], above[label]
        below[label], above[label] = under + 1, over - 1
        class_terms += x_log_x[np.uint32(under + 1)] - x_log_x[under]
        class_terms += x_log_x[np.uint32(over - 1)] - x_log_x[over]
        cost = x_log_x[place + 1] + x_log_x[np.uint32(n - 1 - place)] - class_terms
        is_candidate = values[place] < values[place + 1]
        n_candidates += is_candidate
        if is_candidate & (cost < least):
            cut, least = place + 1, cost
    if not cut:
        return 0

    for label in labels[cut : n - 1]:
        below[label] -= 1
        above[label] += 1
    lower, lower_classes = _entropy(below, work)
    upper, upper_classes = _entropy(above, work)
    gain = n * whole - cut * lower - (n - cut) * upper
    partitions = n_classes * math.log2(3.0) + math.log2(1 - 2 * 3.0 ** float(-n_classes))
    counts_saved = n_classes * whole - lower_classes * lower - upper_classes * upper
    return cut if gain > max(math.log2(n_candidates) + partitions - counts_saved, 0.0) else 0


@kernel(no_cpython_wrapper=True)
def _entropy(counts: Ints, work: _Work) -> tuple[float, int]:
    """In bits, with the number of classes present."""
    total = terms = present = 0
    for count in counts:
        total += count
        terms += work.x_log_x[count]
        present += count > 0
    return (work.x_log_x[total] - terms) / (work.per_bit * total), present
