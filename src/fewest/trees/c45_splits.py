"""C4.5's choice of a node's test: by gain ratio, among the tests of at least average gain."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import xlogy

from fewest.compute.kernel import INLINE, INNER, MERGED, int64, kernel
from fewest.data.arrays import Bools, Floats, Ints
from fewest.data.samples import Samples
from fewest.trees.columns import Columns, midpoint
from fewest.trees.sorting import PLACE, RANK_SHIFT, Sorter, make_sorter, sort_rows

FUZZ = 1e-6  # J48 takes closer numbers as equal
_LN2 = np.log(2.0)
_GAIN, _RATIO, _THRESHOLD = range(3)


class WeightedRows(NamedTuple):
    """The rows at one node. A row that came down all branches of a test has part of its weight."""

    rows: Ints
    labels: Ints
    weights: Floats
    counts: Floats
    total: float
    whole: bool  # every weight is 1


class Chooser(NamedTuple):
    """The search's settings, look-ups and working room."""

    min_leaf: float
    most_min_leaf: float  # a cut's sides must grow with the node, but only up to this
    min_gap: float
    averaged: Bools  # the features that count towards the average gain
    whole_terms: Floats
    rises: Floats  # from each whole term to the next
    sorter: Sorter
    left: Floats
    known: Floats
    class_terms: Floats
    sides: Ints
    scores: Floats


class _Column(NamedTuple):
    """A numeric feature's known values at a node, as sorted keys."""

    keys: Ints
    distinct: Floats
    weight: float
    min_gap: float


def make_chooser(samples: Samples, min_leaf: int, min_gap: float, copies: int) -> Chooser:
    many_valued = samples.level_counts >= 0.3 * samples.n_rows / copies - FUZZ
    many_valued &= samples.level_counts > 0
    counts = np.arange(samples.n_rows + 1.0)
    whole_terms = xlogy(counts, counts)
    return Chooser(
        min_leaf=float(min_leaf * copies),
        most_min_leaf=25.0 * copies,
        min_gap=min_gap,
        averaged=~many_valued | many_valued.all(),
        whole_terms=whole_terms,
        rises=np.diff(whole_terms),
        sorter=make_sorter(samples.n_rows),
        left=np.empty(samples.n_classes),
        known=np.empty(samples.n_classes),
        class_terms=np.empty(samples.n_classes),
        sides=np.empty((samples.n_classes, 2), np.uint32),
        scores=np.empty((samples.n_features, 3)),
    )


@kernel(**INLINE)
def _term(weight: float, whole_terms: Floats) -> float:
    """`weight * log(weight)`. A weight times an entropy is a sum of these."""
    count = int64(weight)
    if count == weight:
        return whole_terms[np.uint64(count)]
    return weight * np.log(weight) if weight > FUZZ else 0.0


@kernel(**MERGED)
def choose_test(columns: Columns, node: WeightedRows, chooser: Chooser, test: Any) -> None:
    """Give `test` its feature, threshold and routes, if any test is good enough."""
    scores, gains, n_averaged = chooser.scores, 0.0, 0
    for feature in range(len(scores)):
        _score(columns, feature, node, chooser)
        if chooser.averaged[feature] and not np.isnan(scores[feature, _GAIN]):
            gains, n_averaged = gains + scores[feature, _GAIN], n_averaged + 1
    best, chosen = 0.0, -1
    for feature in range(len(scores) if n_averaged else 0):
        gain, ratio = scores[feature, _GAIN], scores[feature, _RATIO]
        if gain >= gains / n_averaged - 1e-3 and ratio > best + FUZZ:
            best, chosen = ratio, feature
    if chosen < 0:
        return
    test.feature = chosen
    if columns.nominal[chosen]:
        test.threshold, test.n_routes = np.nan, columns.missing[chosen]
        return
    distinct, low, high = columns.distinct[chosen], 0, int64(columns.missing[chosen])
    while high - low > 1:  # the threshold is lowered to a value of the training set
        middle = (low + high) >> 1
        low, high = (
            (middle, high) if distinct[middle] <= scores[chosen, _THRESHOLD] else (low, middle)
        )
    test.threshold = distinct[low]


@kernel(**MERGED)
def _score(columns: Columns, feature: int, node: WeightedRows, chooser: Chooser) -> None:
    """Fill the feature's row of scores. Its gain is NaN if it has no valid split."""
    n_known = sort_rows(columns.ranks[feature], columns.missing[feature], node.rows, chooser.sorter)
    keys, known, weight = chooser.sorter.keys, chooser.known, node.total
    for label in range(len(known)):
        known[label], chooser.left[label] = node.counts[label], 0.0
    for i in range(n_known, len(node.rows)):
        known[node.labels[keys[i] & PLACE]] -= node.weights[keys[i] & PLACE]
        weight -= node.weights[keys[i] & PLACE]
    score, table = chooser.scores[feature], chooser.whole_terms
    if columns.nominal[feature]:
        gain, branch_terms = _split_by_level(keys[:n_known], weight, node, chooser)
    else:
        column = _Column(keys[:n_known], columns.distinct[feature], weight, chooser.min_gap)
        gain, on_left, score[_THRESHOLD] = _cut(column, node, chooser)
        branch_terms = _term(on_left, table) + _term(weight - on_left, table)
    branch_terms += _term(node.total - weight, table)
    split_information = _term(node.total, table) - branch_terms
    score[_GAIN] = gain / (_LN2 * node.total)
    score[_RATIO] = gain / split_information if split_information > FUZZ else 0.0


@kernel(**INLINE)
def _split_by_level(
    keys: Ints, weight: float, node: WeightedRows, chooser: Chooser
) -> tuple[float, float]:
    """The weighted gain (NaN if too few branches are large enough), and the branches' terms."""
    counts, table = chooser.left, chooser.whole_terms
    gain, branch_terms, in_branch, n_large = _term(weight, table), 0.0, 0.0, 0
    for i in range(len(keys)):
        counts[node.labels[keys[i] & PLACE]] += node.weights[keys[i] & PLACE]
        in_branch += node.weights[keys[i] & PLACE]
        if i == len(keys) - 1 or keys[i] >> RANK_SHIFT != keys[i + 1] >> RANK_SHIFT:
            for label in range(len(counts)):
                gain += _term(counts[label], table)
                counts[label] = 0.0
            branch_terms += _term(in_branch, table)
            n_large += in_branch > chooser.min_leaf - FUZZ
            in_branch = 0.0
    for count in chooser.known:
        gain -= _term(count, table)
    return gain - branch_terms if n_large > 1 else np.nan, branch_terms


@kernel(**MERGED)
def _cut(column: _Column, node: WeightedRows, chooser: Chooser) -> tuple[float, float, float]:
    """The best cut's weighted gain (NaN if there is none), its weight on the left, and where it is.

    The gain is reduced by the cost of naming one cut among the candidates.
    """
    least = min(
        max(0.1 * column.weight / len(node.counts), chooser.min_leaf), chooser.most_min_leaf
    )
    if len(column.keys) < 2 * least - FUZZ:
        return np.nan, 0.0, 0.0
    step = FUZZ * _LN2 * node.total
    if node.whole:
        gain, last, on_left, n_candidates = _scan_whole(column, least - FUZZ, step, node, chooser)
    else:
        gain, last, on_left, n_candidates = _scan_parts(column, least - FUZZ, step, node, chooser)
    if last < 0 or gain - np.log(n_candidates) <= step:
        return np.nan, 0.0, 0.0
    lower, upper = column.keys[last] >> RANK_SHIFT, column.keys[last + 1] >> RANK_SHIFT
    middle = midpoint(column.distinct[lower], column.distinct[upper])
    return gain - np.log(n_candidates), on_left, middle


@kernel(**INLINE)
def _can_part(column: _Column, i: int) -> bool:
    """Whether a cut may follow key `i`."""
    lower, upper = column.keys[i] >> RANK_SHIFT, column.keys[i + 1] >> RANK_SHIFT
    if column.min_gap:
        return (
            column.distinct[np.uint32(lower)] + column.min_gap < column.distinct[np.uint32(upper)]
        )
    return lower != upper


@kernel(**INNER)
def _scan_parts(
    column: _Column, least: float, step: float, node: WeightedRows, chooser: Chooser
) -> tuple[float, int, float, int]:
    """The best gain, its last key and its weight on the left, and the number of candidates.

    A cut must beat the best so far by `step`, and have more than `least` on each side.
    """
    left, known, class_terms = chooser.left, chooser.known, chooser.class_terms
    table = chooser.whole_terms
    for label in range(len(known)):
        class_terms[label] = _term(known[label], table)
    terms = _term(column.weight, table)
    best, last, best_on_left, n_candidates, on_left = 0.0, -1, 0.0, 0, 0.0
    for i in range(len(column.keys) - 1):
        label, moved = node.labels[column.keys[i] & PLACE], node.weights[column.keys[i] & PLACE]
        left[label] += moved
        on_left += moved
        new_terms = _term(left[label], table) + _term(known[label] - left[label], table)
        terms += new_terms - class_terms[label]
        class_terms[label] = new_terms
        if _can_part(column, i) and least < on_left < column.weight - least:
            n_candidates += 1
            gain = terms - _term(on_left, table) - _term(column.weight - on_left, table)
            if gain > best + step:
                best, last, best_on_left = gain, i, on_left
    return best, last, best_on_left, n_candidates


@kernel(**INNER)
def _scan_whole(
    column: _Column, least: float, step: float, node: WeightedRows, chooser: Chooser
) -> tuple[float, int, float, int]:
    """`_scan_parts` where every weight is 1, by look-ups alone."""
    table, rises, sides = chooser.whole_terms, chooser.rises, chooser.sides
    for label in range(len(sides)):
        sides[label, 0], sides[label, 1] = 0, chooser.known[label]
    n, too_few = len(column.keys), int64(least)
    terms, bar, last, n_candidates = table[n], step, -1, 0
    for i in range(n - 1 - too_few):
        label = node.labels[column.keys[i] & PLACE]
        on_left, on_right = sides[label, 0], np.uint32(sides[label, 1] - 1)
        sides[label, 0], sides[label, 1] = on_left + 1, on_right
        terms += rises[on_left] - rises[on_right]
        if i >= too_few:
            candidate = _can_part(column, i)
            n_candidates += candidate
            gain = terms - (table[i + 1] + table[np.uint64(n - 1 - i)])
            if gain * candidate > bar:
                bar, last = gain + step, i
    return bar - step, last, last + 1.0, n_candidates
