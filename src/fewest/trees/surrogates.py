"""Surrogates: tests of other features that mimic a node's own, for the rows that it can't place."""

from typing import Any, NamedTuple

import numpy as np

from fewest.compute.kernel import ENTRY, INLINE, INNER, MERGED, int64, kernel
from fewest.data.arrays import Floats, Ints
from fewest.trees.columns import Columns, midpoint
from fewest.trees.impurity import NodeRows
from fewest.trees.nodes import LEAF, NOWHERE, TEST_FIELDS, Records, Tree, branch_of
from fewest.trees.sorting import PLACE, RANK_SHIFT, Sorter, sort_rows

# Each node has a row of these, best first, and LEAF for the feature of any left over.
# `flipped` swaps the branches. `merit` is the share of the smaller side that it wins back.
SURROGATE = np.dtype([*TEST_FIELDS, ("flipped", "i4"), ("merit", "f8")])
NO_SURROGATE = (0.0, LEAF, 0, 0, 0, 0.0)


class Found(NamedTuple):
    """Where the search at one node leaves its surrogates, and its working room."""

    ranked: Records
    routes: Ints  # the tree's unused routes,
    first_route: int  # which start here
    candidate: Records
    votes: Ints


@kernel(**MERGED)
def _mimic(
    columns: Columns,
    feature: int,
    node: NodeRows,
    votes: Ints,
    sorter: Sorter,
    tied_side: int,
    test: Any,
    routes: Ints,
) -> int:
    """Make `test` the feature's best surrogate, and return the weight that it sends the same way.

    A row's vote is its weight if it goes right, minus that if left, and 0 if it is not placed.
    """
    n_known = sort_rows(columns.ranks[feature], columns.missing[feature], node.rows, sorter)
    keys = sorter.keys[:n_known]
    weight = lead = int64(0)
    for i in range(n_known):
        weight += abs(votes[keys[i] & PLACE])
        lead += votes[keys[i] & PLACE]
    test.feature, test.threshold, test.n_routes, test.flipped = feature, np.nan, 0, 0
    if columns.nominal[feature]:
        margin = _mimic_by_level(
            keys, votes, tied_side if lead == 0 else int(lead > 0), test, routes
        )
        matches = (weight + margin) // 2
        return matches if 2 <= matches <= weight - 2 else 0
    margin = _mimic_by_cut(keys, votes, weight, lead, columns.distinct[feature], test)
    return (weight + margin) // 2 if margin else 0


@kernel(**INLINE)
def _mimic_by_cut(
    keys: Ints, votes: Ints, weight: int, lead: int, distinct: Floats, test: Any
) -> int:
    """Returns the matches less the mismatches."""
    best = below = last = 0
    margin = lead
    for i in range(len(keys) - 1):
        vote = votes[keys[i] & PLACE]
        below += abs(vote)
        margin -= 2 * vote
        differ = keys[i] >> RANK_SHIFT != keys[i + 1] >> RANK_SHIFT
        if differ & (abs(margin) > abs(best)) & (below >= 2) & (below <= weight - 2):
            best, last = margin, i
    if best:
        lower, upper = distinct[keys[last] >> RANK_SHIFT], distinct[keys[last + 1] >> RANK_SHIFT]
        test.threshold, test.flipped = midpoint(lower, upper), best < 0
    return abs(best)


@kernel(**INLINE)
def _mimic_by_level(keys: Ints, votes: Ints, tied_side: int, test: Any, routes: Ints) -> int:
    """Returns the matches less the mismatches."""
    margin = lead = weight = 0
    for i in range(len(keys)):
        level, vote = keys[i] >> RANK_SHIFT, votes[keys[i] & PLACE]
        lead += vote
        weight += abs(vote)
        if weight and (i == len(keys) - 1 or keys[i + 1] >> RANK_SHIFT != level):
            routes[test.n_routes, 0] = level
            routes[test.n_routes, 1] = tied_side if lead == 0 else lead > 0
            test.n_routes += 1
            margin += abs(lead)
            lead = weight = 0
    return margin


@kernel(**INLINE)
def _keep_if_among_best(candidate: Any, ranked: Records) -> bool:
    place = len(ranked)
    while place and ranked[place - 1].merit < candidate.merit:
        place -= 1
        if place + 1 < len(ranked):
            ranked[place + 1] = ranked[place]
        ranked[place] = candidate
    return place < len(ranked)


@kernel(**INNER)
def find_surrogates(
    columns: Columns, own: int, node: NodeRows, sides: Ints, sorter: Sorter, found: Found
) -> int:
    """Rank the surrogates of a test of feature `own`. Returns the number of routes written."""
    votes, candidate = found.votes, found.candidate[0]
    left = right = left_labels = right_labels = 0
    for i in range(len(node.rows)):
        weight = int64(node.weights[i])
        votes[i] = 0 if sides[i] == NOWHERE else weight if sides[i] else -weight
        left, right = left + weight * (sides[i] == 0), right + weight * (sides[i] == 1)
        left_labels += weight * node.labels[i] * (sides[i] == 0)
        right_labels += weight * node.labels[i] * (sides[i] == 1)
    tied_side = int64(right_labels / right >= left_labels / left)
    n_routes = 0
    for feature in range(len(columns.ranks)):
        if feature != own:
            routes = found.routes[n_routes:]
            matches = _mimic(columns, feature, node, votes, sorter, tied_side, candidate, routes)
            candidate.merit = (matches - max(left, right)) / min(left, right)
            candidate.first_route = found.first_route + n_routes
            if _keep_if_among_best(candidate, found.ranked):
                n_routes += candidate.n_routes
    return n_routes


@kernel(**INLINE)
def surrogate_branch(test: Any, routes: Ints, value: float) -> int:
    branch = branch_of(test, routes, value)
    return NOWHERE if branch == NOWHERE else branch ^ test.flipped


@kernel(**ENTRY)
def follow_surrogates(
    tree: Tree, surrogates: Records, sizes: Floats, values: Floats, reached: Ints
) -> None:
    """Take on the rows that are stuck: by surrogates, else to the larger child if there is one."""
    nodes, routes = tree
    for row in range(len(values)):
        at = int64(reached[row])
        while nodes[at].feature != LEAF:
            child = nodes[at].child
            branch = branch_of(nodes[at], routes, values[row, nodes[at].feature])
            for i in range(surrogates.shape[1]):
                test = surrogates[at, i]
                if branch != NOWHERE or test.feature == LEAF:
                    break
                branch = surrogate_branch(test, routes, values[row, test.feature])
            if branch == NOWHERE:
                if sizes[child] == sizes[child + 1]:
                    break
                branch = int64(sizes[child] < sizes[child + 1])
            at = child + branch
        reached[row] = at
