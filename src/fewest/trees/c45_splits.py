"""C4.5's choice of a node's test: by gain ratio, among the tests of at least average gain."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import xlogy

from fewest.compute.kernel import kernel
from fewest.data.arrays import Bools, Floats, Ints
from fewest.data.samples import Samples
from fewest.trees.columns import Columns, midpoint
from fewest.trees.compiling import INLINE, INNER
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
    sorter: Sorter
    left: Floats
    known: Floats
    class_terms: Floats
    scores: Floats


def make_chooser(samples: Samples, min_leaf: int, min_gap: float, copies: int) -> Chooser:
    many_valued = samples.level_counts >= 0.3 * samples.n_rows / copies - FUZZ
    many_valued &= samples.level_counts > 0
    counts = np.arange(samples.n_rows + 1.0)
    return Chooser(
        float(min_leaf * copies),
        25.0 * copies,
        min_gap,
        ~many_valued | many_valued.all(),
        xlogy(counts, counts),
        make_sorter(samples.n_rows),
        *np.empty((3, samples.n_classes)),
        np.empty((samples.n_features, 3)),
    )


@kernel(**INLINE)
def _term(weight: float, whole: bool, whole_terms: Floats) -> float:
    """`weight * log(weight)`. A weight times an entropy is a sum of these."""
    if whole:
        return whole_terms[np.uint32(weight)]
    return weight * np.log(weight) if weight > FUZZ else 0.0


@kernel(**INLINE)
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
    distinct, low, high = columns.distinct[chosen], 0, np.int64(columns.missing[chosen])
    while high - low > 1:  # the threshold is lowered to a value of the training set
        middle = (low + high) >> 1
        low, high = (
            (middle, high) if distinct[middle] <= scores[chosen, _THRESHOLD] else (low, middle)
        )
    test.threshold = distinct[low]


@kernel(**INLINE)
def _score(columns: Columns, feature: int, node: WeightedRows, chooser: Chooser) -> None:
    """Fill the feature's row of scores. Its gain is NaN if it has no valid split."""
    known, score, terms = chooser.known, chooser.scores[feature], chooser.whole_terms
    n_known = sort_rows(columns.ranks[feature], columns.missing[feature], node.rows, chooser.sorter)
    keys, weight = chooser.sorter.keys, node.total
    for label in range(len(known)):
        known[label] = node.counts[label]
    for i in range(n_known, len(node.rows)):
        known[node.labels[keys[i] & PLACE]] -= node.weights[keys[i] & PLACE]
        weight -= node.weights[keys[i] & PLACE]
    class_terms = 0.0
    for label in range(len(known)):
        chooser.left[label] = 0.0
        chooser.class_terms[label] = _term(known[label], node.whole, terms)
        class_terms += chooser.class_terms[label]
    if columns.nominal[feature]:
        gain, branch_terms = _split_by_level(keys[:n_known], node, chooser)
        gain += _term(weight, node.whole, terms) - class_terms
    else:
        distinct = columns.distinct[feature]
        gain, branch_terms, last = _cut(
            keys[:n_known], distinct, weight, class_terms, node, chooser
        )
        if last >= 0:
            lower, upper = keys[last] >> RANK_SHIFT, keys[last + 1] >> RANK_SHIFT
            score[_THRESHOLD] = midpoint(distinct[lower], distinct[upper])
    branch_terms += _term(node.total - weight, node.whole, terms)
    split_information = _term(node.total, node.whole, terms) - branch_terms
    score[_GAIN] = gain / (_LN2 * node.total)
    score[_RATIO] = gain / split_information if split_information > FUZZ else 0.0


@kernel(**INNER)
def _split_by_level(keys: Ints, node: WeightedRows, chooser: Chooser) -> tuple[float, float]:
    """Minus the weighted entropy left in the branches (NaN if invalid), and the branches' terms."""
    counts, class_terms, branch_terms, n_large = chooser.left, 0.0, 0.0, 0
    for i in range(len(keys)):
        counts[node.labels[keys[i] & PLACE]] += node.weights[keys[i] & PLACE]
        if i == len(keys) - 1 or keys[i] >> RANK_SHIFT != keys[i + 1] >> RANK_SHIFT:
            weight = 0.0
            for label in range(len(counts)):
                weight += counts[label]
                class_terms += _term(counts[label], node.whole, chooser.whole_terms)
                counts[label] = 0.0
            branch_terms += _term(weight, node.whole, chooser.whole_terms)
            n_large += weight > chooser.min_leaf - FUZZ
    return class_terms - branch_terms if n_large > 1 else np.nan, branch_terms


@kernel(**INLINE)
def _cut(
    keys: Ints, distinct: Floats, weight: float, terms: float, node: WeightedRows, chooser: Chooser
) -> tuple[float, float, int]:
    """The best cut's weighted gain (NaN if none), its branches' terms, and the last key it sends
    left. The gain is reduced by the cost of naming one cut among the candidates."""
    left, known, class_terms, table = (
        chooser.left,
        chooser.known,
        chooser.class_terms,
        chooser.whole_terms,
    )
    least = 0.1 * weight / len(known)
    least = (
        chooser.min_leaf if least < chooser.min_leaf + FUZZ else min(least, chooser.most_min_leaf)
    )
    if len(keys) < 2 * least - FUZZ:
        return np.nan, 0.0, -1
    unsplit, step = terms - _term(weight, node.whole, table), FUZZ * _LN2 * node.total
    best, best_branch_terms, last, n_candidates, on_left = unsplit, 0.0, -1, 0, 0.0
    for i in range(len(keys) - 1):
        label, moved = node.labels[keys[i] & PLACE], node.weights[keys[i] & PLACE]
        count = left[label] + moved
        left[label] = count
        on_left += moved
        new_terms = _term(count, node.whole, table) + _term(known[label] - count, node.whole, table)
        terms += new_terms - class_terms[label]
        class_terms[label] = new_terms
        lower, upper = keys[i] >> RANK_SHIFT, keys[i + 1] >> RANK_SHIFT
        candidate = (lower != upper) & (on_left > least - FUZZ) & (weight - on_left > least - FUZZ)
        if chooser.min_gap:
            candidate &= distinct[lower] + chooser.min_gap < distinct[upper]
        n_candidates += candidate
        branch_terms = _term(on_left, node.whole, table) + _term(
            weight - on_left, node.whole, table
        )
        if terms - branch_terms > best + step and candidate:
            best, best_branch_terms, last = terms - branch_terms, branch_terms, i
    gain = best - unsplit - np.log(np.float64(n_candidates))
    return (gain, best_branch_terms, last) if last >= 0 and gain > step else (np.nan, 0.0, -1)
