"""Trees as flat arrays, and the way of a row down them."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.compute.kernel import ENTRY, INLINE, int64, kernel
from fewest.data.arrays import Bools, Floats, Ints

Records: TypeAlias = NDArray[Any]

LEAF = -1  # in place of a feature
NOWHERE = -1  # in place of a branch
_ROWS_AT_ONCE = 256

# A numeric test sends values up to its threshold down branch 0, and the others down branch 1.
# A nominal test has NaN for a threshold, and a run of routes: (level, branch), by rising level.
TEST_FIELDS = [("threshold", "f8"), ("feature", "i4"), ("first_route", "i4"), ("n_routes", "i4")]

# A node's children follow one another from `child` on, always after the node itself.
# `fallback` is the branch of a value that the test can't place.
NODE = np.dtype([*TEST_FIELDS, ("child", "i4"), ("fallback", "i4")])


class Tree(NamedTuple):
    nodes: Records
    routes: Ints


@kernel(**INLINE)
def make_leaf(node: Any) -> None:
    node.feature, node.threshold, node.first_route, node.n_routes = LEAF, 0.0, 0, 0
    node.child, node.fallback = 0, NOWHERE


@kernel(**INLINE)
def branch_of(test: Any, routes: Ints, value: float) -> int:
    """The branch that a value takes, or NOWHERE if it is missing or a level without a route."""
    if not (np.isnan(value) or np.isnan(test.threshold)):
        return int64(value > test.threshold)
    if test.n_routes == 0:
        return NOWHERE
    at, span = int64(test.first_route), int64(test.n_routes)
    while span > 1:
        half = span >> 1
        at += half * (routes[np.uint64(at + half), 0] <= value)
        span -= half
    return routes[at, 1] if routes[at, 0] == value else NOWHERE


def nodes_reached(tree: Tree, values: Floats) -> Ints:
    """For each row its leaf, or the node whose test can't place it."""
    reached = np.zeros(len(values), np.uint32)
    if tree.nodes["feature"][0] != LEAF:
        _descend(tree, values, np.empty(_ROWS_AT_ONCE, np.uint32), reached)
    return reached


@kernel(**ENTRY)
def _descend(tree: Tree, values: Floats, moving: Ints, reached: Ints) -> None:
    """Each row of a block takes a step before any takes the next, so that their reads overlap."""
    for first in range(0, len(values), len(moving)):
        n_moving = min(len(moving), len(values) - first)
        for i in range(n_moving):
            moving[i] = first + i
        while n_moving:
            still_moving = 0
            for i in range(n_moving):
                row = moving[i]
                node = tree.nodes[reached[row]]
                branch = branch_of(node, tree.routes, values[row, np.uint32(node.feature)])
                branch = node.fallback if branch == NOWHERE else branch
                if branch != NOWHERE:
                    reached[row] = node.child + branch
                    moving[np.uint32(still_moving)] = row
                    still_moving += tree.nodes[reached[row]].feature != LEAF
            n_moving = still_moving


def kernel_ready(values: Floats, n_features: int) -> Floats:
    if values.ndim != 2 or values.shape[1] != n_features:
        raise ValueError(f"Expected rows of {n_features} values, not the shape {values.shape}.")
    return np.require(values, np.float64, ["C", "W", "A", "E"])


def branch_counts(tree: Tree) -> Ints:
    """Each node's number of children."""
    nodes = tree.nodes
    counts = np.where(nodes["feature"] == LEAF, 0, 2)
    nominal = np.flatnonzero(nodes["n_routes"])
    last_routes = nodes["first_route"][nominal] + nodes["n_routes"][nominal] - 1
    counts[nominal] = np.maximum(2, tree.routes[last_routes, 1] + 1)
    return counts


def parents_of(tree: Tree) -> Ints:
    """Each node's parent, or -1."""
    counts = branch_counts(tree)
    parents = np.full(len(counts), -1, np.int64)
    parents[runs(tree.nodes["child"], counts)] = np.repeat(np.arange(len(counts)), counts)
    return parents


def runs(starts: Ints, lengths: Ints) -> Ints:
    """
    >>> runs(np.array([7, 2]), np.array([2, 3])).tolist()
    [7, 8, 2, 3, 4]
    """
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def cut_back(tree: Tree, to_leaves: Bools) -> tuple[Tree, Ints]:
    """The tree with some nodes made leaves, and the old positions of the nodes that it keeps."""
    nodes = tree.nodes.copy()
    nodes[to_leaves] = (0.0, LEAF, 0, 0, 0, NOWHERE)
    parents = parents_of(Tree(nodes, tree.routes))
    attached = (parents >= 0).astype(float)
    attached[0] = 1
    cap_by_parents(parents, attached)
    kept = np.flatnonzero(attached)
    nodes = nodes[kept]
    nodes["child"] = np.searchsorted(kept, nodes["child"])
    return Tree(nodes, tree.routes), kept


@kernel(**ENTRY)
def cap_by_parents(parents: Ints, amounts: Floats) -> None:
    """Lower each node's amount to the least on its way from the root."""
    for node in range(len(parents)):
        if parents[node] >= 0 and amounts[parents[node]] < amounts[node]:
            amounts[node] = amounts[parents[node]]


@kernel(**ENTRY)
def sum_up(parents: Ints, amounts: Floats) -> None:
    """Add to each node's row of amounts those of all the nodes below it."""
    for node in range(len(parents) - 1, 0, -1):
        if parents[node] >= 0:
            for column in range(amounts.shape[1]):
                amounts[parents[node], column] += amounts[node, column]
