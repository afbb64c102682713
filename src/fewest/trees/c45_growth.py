"""Growing and pruning a C4.5 tree. Both send weighted rows down it, depth first."""

from typing import Any, NamedTuple

import numpy as np

from fewest.compute.kernel import ENTRY, INLINE, INNER, MERGED, int64, kernel
from fewest.compute.room import OutOfRoom
from fewest.data.arrays import Floats, Ints
from fewest.trees.c45_splits import FUZZ, Chooser, WeightedRows, choose_test
from fewest.trees.columns import Columns
from fewest.trees.nodes import LEAF, Records, make_leaf


class Flow(NamedTuple):
    """The rows on their way down. A node's children take theirs right after its own, and are
    visited last to first, so each overwrites only rows that are done with."""

    labels: Ints  # by training row
    rows: Ints
    weights: Floats
    spans: Ints  # each node's start and end in `rows` and `weights`
    pending: Ints  # a stack of nodes
    branches: Ints  # by place in a node
    shares: Floats  # by branch


class Pessimism(NamedTuple):
    confidence: float
    z: float  # the normal quantile at 1 - confidence
    row_weight: float  # the weight that counts as one observation


def make_flow(labels: Ints, most_nodes: int, most_branches: int, room: int) -> Flow:
    n = len(labels)
    flow = Flow(
        labels.astype(np.uint32),
        np.empty(32 * n * room, np.uint32),
        np.empty(32 * n * room),
        np.empty((most_nodes, 2), np.int64),
        np.empty(3 * most_nodes, np.int64),
        np.empty(n, np.uint32),
        np.empty(most_branches + 1),
    )
    flow.rows[:n], flow.weights[:n], flow.spans[0] = np.arange(n), 1.0, (0, n)
    return flow


@kernel(**INLINE)
def _n_branches(test: Any) -> int:
    return int64(test.n_routes) if test.n_routes else 2


@kernel(**INNER)
def _count(flow: Flow, at: int, counts: Floats) -> tuple[float, float]:
    """Fill in a node's class counts, and return its weight and its errors as a leaf."""
    for label in range(len(counts)):
        counts[label] = 0.0
    for i in range(flow.spans[at, 0], flow.spans[at, 1]):
        counts[flow.labels[flow.rows[np.uint64(i)]]] += flow.weights[np.uint64(i)]
    total = largest = 0.0
    for count in counts:
        total, largest = total + count, max(largest, count)
    return total, total - largest


@kernel(**INNER)
def _distribute(columns: Columns, test: Any, flow: Flow, at: int, top: int) -> int:
    """Hand a node's rows to its children, and stack those above `top`. Returns the new top."""
    start, end, n_branches = flow.spans[at, 0], flow.spans[at, 1], _n_branches(test)
    rows, weights, shares = flow.rows[start:end], flow.weights[start:end], flow.shares
    ranks, distinct = columns.ranks[test.feature], columns.distinct[test.feature]
    spans, missing = flow.spans[test.child :], columns.missing[test.feature]
    for branch in range(n_branches):
        shares[branch], spans[branch, 1] = 0.0, 0
    n_missing, known = 0, 0.0
    for i in range(len(rows)):
        rank = ranks[rows[i]]
        if rank == missing:
            flow.branches[i] = n_branches
            n_missing += 1
        else:
            taken = rank if test.n_routes else np.uint32(distinct[rank] > test.threshold)
            flow.branches[i] = taken
            shares[taken] += weights[i]
            spans[taken, 1] += 1
            known += weights[i]
    for branch in range(n_branches):
        shares[branch] = shares[branch] / known if known > FUZZ else 1 / n_branches
        size = spans[branch, 1] + n_missing * (shares[branch] > FUZZ)
        spans[branch, 0] = spans[branch, 1] = end
        end += size
        flow.pending[top + 1 + branch] = test.child + branch
    if end > len(flow.rows):
        raise OutOfRoom
    for i in range(len(rows)):
        taken = flow.branches[i]
        if taken < n_branches:
            _append(flow, spans[taken], rows[i], weights[i])
            continue
        for branch in range(n_branches):
            if shares[branch] > FUZZ:
                _append(flow, spans[branch], rows[i], weights[i] * shares[branch])
    return top + n_branches


@kernel(**INLINE)
def _append(flow: Flow, span: Ints, row: int, weight: float) -> None:
    place = np.uint64(span[1])
    flow.rows[place], flow.weights[place] = row, weight
    span[1] += 1


@kernel(**ENTRY)
def grow(columns: Columns, flow: Flow, chooser: Chooser, nodes: Records, counts: Floats) -> int:
    """Returns the number of nodes."""
    n_nodes, top = 1, int64(0)
    flow.pending[0] = 0
    while top >= 0:
        at = flow.pending[top]
        top -= 1
        test = nodes[at]
        make_leaf(test)
        total, errors = _count(flow, at, counts[at])
        if total < 2 * chooser.min_leaf - FUZZ or errors < FUZZ:
            continue
        rows = flow.rows[flow.spans[at, 0] : flow.spans[at, 1]]
        weights = flow.weights[flow.spans[at, 0] : flow.spans[at, 1]]
        labels, whole = flow.branches, True
        for i in range(len(rows)):
            labels[i] = flow.labels[rows[i]]
            whole &= weights[i] == 1
        node = WeightedRows(rows, labels, weights, counts[at], total, whole)
        choose_test(columns, node, chooser, test)
        if test.feature != LEAF:
            test.child = n_nodes
            n_nodes += _n_branches(test)
            if n_nodes > len(nodes):
                raise OutOfRoom
            top = _distribute(columns, test, flow, at, top)
    return n_nodes


@kernel(**INNER)
def estimated_errors(total: float, errors: float, pessimism: Pessimism) -> float:
    """The upper confidence limit of a leaf's errors."""
    confidence, z, row_weight = pessimism
    n, wrong = total / row_weight, errors / row_weight
    if n < FUZZ:
        return 0.0
    at_least_one = max(wrong, 1.0)
    if at_least_one + 0.5 >= n:
        limit = max(n, at_least_one)
    else:
        rate = (at_least_one + 0.5) / n
        spread = z * np.sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))
        limit = n * (rate + z * z / (2 * n) + spread) / (1 + z * z / n)
    if wrong >= 1:
        return limit
    flawless = n * (1 - confidence ** (1 / n))
    return flawless + wrong * (limit - flawless)


@kernel(**ENTRY)
def prune(
    columns: Columns,
    flow: Flow,
    pessimism: Pessimism,
    nodes: Records,
    counts: Floats,
    notes: Floats,
) -> None:
    """Replace each subtree, children first, by a leaf or its heaviest branch if that errs no more.

    `notes` takes each node's weight and estimated errors. The last row of `counts` is spare.
    """
    flow.pending[0], top = 0, int64(0)
    while top >= 0:
        at = flow.pending[top]
        if at >= 0:
            total, errors = _count(flow, at, counts[at])
            notes[at, 0], notes[at, 1] = total, estimated_errors(total, errors, pessimism)
            flow.pending[top] = ~at  # marks the return to it, after its children
            top = (
                top - 1
                if nodes[at].feature == LEAF
                else _distribute(columns, nodes[at], flow, at, top)
            )
            continue
        at = ~at
        heaviest, as_tree, as_leaf = int64(nodes[at].child), 0.0, notes[at, 1]
        for child in range(heaviest, heaviest + _n_branches(nodes[at])):
            as_tree += notes[child, 1]
            if notes[child, 0] > notes[heaviest, 0] - FUZZ:
                heaviest = child
        flow.spans[heaviest, 0], flow.spans[heaviest, 1] = flow.spans[at, 0], flow.spans[at, 1]
        flow.pending[top + 1] = heaviest
        raised = _errors_below(columns, flow, pessimism, nodes, counts[len(counts) - 1], top)
        if as_leaf < min(as_tree, raised) + 0.1 + FUZZ:
            make_leaf(nodes[at])
        elif raised < as_tree + 0.1 + FUZZ:
            nodes[at] = nodes[heaviest]
            flow.pending[top] = at
            continue
        else:
            notes[at, 1] = as_tree
        top -= 1


@kernel(**MERGED)
def _errors_below(
    columns: Columns, flow: Flow, pessimism: Pessimism, nodes: Records, spare: Floats, floor: int
) -> float:
    """The estimated errors of the subtree stacked just above `floor`, on the rows of its span."""
    estimate, top = 0.0, floor + 1
    while top > floor:
        at = flow.pending[top]
        top -= 1
        if nodes[at].feature == LEAF:
            total, errors = _count(flow, at, spare)
            estimate += estimated_errors(total, errors, pessimism)
        else:
            top = _distribute(columns, nodes[at], flow, at, top)
    return estimate
