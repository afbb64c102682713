"""CART's choice of a node's test among the features."""

from typing import Any, NamedTuple

import numpy as np

from fewest.compute.kernel import INLINE, INNER, MERGED, int64, kernel
from fewest.data.arrays import Floats, Ints
from fewest.trees import cuts, subsets
from fewest.trees.columns import Columns, midpoint
from fewest.trees.impurity import NodeRows, Tally, best_prefix, tabulate
from fewest.trees.sorting import RANK_SHIFT, Sorter, make_sorter, sort_rows

SPLITTERS = ("best", "binned", "random")
BEST, BINNED, RANDOM = range(3)
_BINNED_FROM = 16  # fewer rows than this sort faster than they bin


class Search(NamedTuple):
    splitter: int
    n_drawn: int  # features to draw at random for each node, or 0 to try all in their order
    exhaustive_levels: int  # up to so many levels, all their subsets are tried


class Splitter(NamedTuple):
    """A search's settings, look-ups and working room."""

    search: Search
    impurity: Floats
    sorter: Sorter
    tally: Tally
    notes: Ints
    bins: Ints
    features: Ints
    random_state: Ints


def make_splitter(columns: Columns, n_classes: int, search: Search, impurity: Floats) -> Splitter:
    n_features, n_rows = columns.ranks.shape
    most_levels = int(columns.missing[columns.nominal].max(initial=0))
    most_levels = max(min(n_rows, most_levels), cuts.MOST_BINS)
    left, known = np.empty((2, n_classes), np.uint32)
    table = np.empty((most_levels + 1, n_classes), np.uint32)
    return Splitter(
        search,
        impurity,
        make_sorter(n_rows),
        Tally(left, known, table, np.arange(len(table), dtype=np.uint32)),
        subsets.make_notes(most_levels),
        np.empty(n_rows, np.uint32),
        np.empty(n_features, np.uint32),
        np.empty(1, np.uint64),
    )


@kernel(**INLINE)
def _uniform(state: Ints) -> float:
    """The next number in [0, 1) from Knuth's 64-bit linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int64(state[0] >> np.uint64(11)) * 2.0**-53


@kernel(**INNER)
def choose_test(
    columns: Columns, node: NodeRows, splitter: Splitter, perfect: float, test: Any, routes: Ints
) -> float:
    """Write the best test into `test` and `routes`, and return its gain: 0 if there is none.

    Drawing goes on past `n_drawn` features while none gains, and ends at a `perfect` gain.
    """
    search, features = splitter.search, splitter.features
    binned = search.splitter == BINNED and len(node.rows) >= _BINNED_FROM * node.min_leaf
    best, n_tried = 0.0, int64(0)
    while True:
        enough = best > 0 and (0 < search.n_drawn <= n_tried or best > perfect - node.tolerance)
        if not enough and n_tried < len(features):
            feature = _draw(features, n_tried, splitter.random_state) if search.n_drawn else n_tried
            n_tried += 1
            if columns.nominal[feature]:
                best = _try_subsets(columns, feature, node, splitter, best, test, routes)
                continue
            if binned or search.splitter == RANDOM:
                best = _try_roughly(columns, feature, node, splitter, best, test)
                continue
        elif binned and best > 0 and test.n_routes == 0:  # the winner has yet to be cut exactly
            feature, best, binned, n_tried = int64(test.feature), -1.0, False, len(features)
        else:
            return best
        best = _try_cuts(columns, feature, node, splitter, best, test)


@kernel(**INLINE)
def _draw(features: Ints, n_drawn: int, state: Ints) -> int:
    """One of the features after the first `n_drawn`, which it then joins."""
    place = n_drawn + int64(_uniform(state) * (len(features) - n_drawn))
    features[n_drawn], features[place] = features[place], features[n_drawn]
    return int64(features[n_drawn])


@kernel(**MERGED)
def _try_cuts(
    columns: Columns, feature: int, node: NodeRows, splitter: Splitter, best: float, test: Any
) -> float:
    """Make `test` the feature's best if that gains more than `best`. Returns the higher gain."""
    sorter, tally = splitter.sorter, splitter.tally
    n_known = sort_rows(columns.ranks[feature], columns.missing[feature], node.rows, sorter)
    keys = sorter.keys[:n_known]
    cuts.count_known(sorter.keys, n_known, node, tally.known)
    gain, last = cuts.best_cut(keys, node, splitter.impurity, tally, best)
    if last < 0:
        return best
    lower = columns.distinct[feature, keys[last] >> RANK_SHIFT]
    upper = columns.distinct[feature, keys[last + 1] >> RANK_SHIFT]
    test.feature, test.threshold, test.n_routes = feature, midpoint(lower, upper), 0
    return gain


@kernel(**MERGED)
def _try_subsets(
    columns: Columns,
    feature: int,
    node: NodeRows,
    splitter: Splitter,
    best: float,
    test: Any,
    routes: Ints,
) -> float:
    """As `_try_cuts`, for a nominal feature."""
    search, impurity, sorter, tally, notes, codes = splitter[:6]
    ranks, missing = columns.ranks[feature], columns.missing[feature]
    low, high = cuts.gather_ranks(ranks, missing, node.rows, codes)
    if low >= high:
        return best
    if missing <= cuts.MOST_BINS:
        n_levels = subsets.tabulate_few_levels(codes, int64(missing), node, tally, notes)
    else:
        n_known = sort_rows(ranks, missing, node.rows, sorter)
        cuts.count_known(sorter.keys, n_known, node, tally.known)
        n_levels = subsets.tabulate_levels(sorter.keys[:n_known], node, tally.table, notes)
    if n_levels <= (search.exhaustive_levels if len(node.counts) > 2 else 2):
        gain = subsets.best_of_all_subsets(n_levels, node, impurity, tally, notes)
    else:
        gain = subsets.best_ordered_subset(n_levels, node, impurity, tally, notes, sorter)
    if gain <= best + node.tolerance:
        return best
    test.feature, test.threshold, test.n_routes = feature, np.nan, n_levels
    subsets.write_routes(n_levels, notes, routes)
    return gain


@kernel(**MERGED)
def _try_roughly(
    columns: Columns, feature: int, node: NodeRows, splitter: Splitter, best: float, test: Any
) -> float:
    """As `_try_cuts` without a sort: at one random threshold, or only between bins."""
    bins, missing = splitter.bins[: len(node.rows)], columns.missing[feature]
    low, high = cuts.gather_ranks(columns.ranks[feature], missing, node.rows, bins)
    if low >= high:
        return best
    threshold = np.nan
    if splitter.search.splitter == RANDOM:
        distinct, share = columns.distinct[feature], _uniform(splitter.random_state)
        threshold = distinct[low] * (1 - share) + distinct[high] * share
        n_bins = cuts.bin_at(bins, distinct, threshold)
    else:
        n_bins = cuts.bin_evenly(bins, missing, low, high)
    tabulate(bins, n_bins, node, splitter.tally)
    gain = best_prefix(splitter.tally.order[:n_bins], node, splitter.impurity, splitter.tally)[0]
    if gain <= best + node.tolerance:
        return best
    test.feature, test.threshold, test.n_routes = feature, threshold, 0
    return gain
