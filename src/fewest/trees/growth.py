"""Growing a binary tree, for CART and the forest."""

from typing import Any, NamedTuple

import numpy as np

from fewest.compute.kernel import ENTRY, INLINE, INNER, int64, kernel
from fewest.compute.room import OutOfRoom, with_room
from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Samples
from fewest.trees.columns import Columns, ranked_columns
from fewest.trees.impurity import NodeRows, impurity_table, purity, term
from fewest.trees.nodes import LEAF, NODE, NOWHERE, Records, Tree, branch_of, make_leaf
from fewest.trees.splitter import Search, Splitter, choose_test, make_splitter
from fewest.trees.surrogates import SURROGATE, Found, find_surrogates, surrogate_branch

NO_LIMIT = 2**31 - 1


class Rules(NamedTuple):
    """When a node may split, and what becomes of the rows that its test can't place."""

    min_split: int
    min_leaf: int
    max_depth: int
    min_errors: float  # a node with no more errors than this stays a leaf
    n_surrogates: int
    learn_fallback: bool  # send them all down the branch that suits them, else as rpart does


class Grown(NamedTuple):
    """A tree, and for each node what training saw there."""

    tree: Tree
    counts: Ints
    gains: Floats
    surrogates: Records


class _Rows(NamedTuple):
    """The training rows. Each node's lie side by side in `order`."""

    labels: Ints
    weights: Ints
    order: Ints
    pending: Ints  # a stack of (node, start, end, depth)
    node_labels: Ints
    node_weights: Ints
    node_counts: Ints
    renumbered: Ints
    sides: Ints
    spare: Ints
    candidate: Records


def _make_rows(samples: Samples) -> _Rows:
    n = samples.n_rows
    return _Rows(
        labels=samples.labels.astype(np.uint32),
        weights=np.empty(n, np.uint32),
        order=np.empty(n, np.uint32),
        pending=np.empty((n + 2, 4), np.int64),
        node_labels=np.empty(n, np.uint32),
        node_weights=np.empty(n, np.uint32),
        node_counts=np.empty(samples.n_classes, np.uint32),
        renumbered=np.empty(samples.n_classes, np.uint32),
        sides=np.empty(n, np.int32),
        spare=np.empty(n, np.int32),
        candidate=np.empty(1, SURROGATE),
    )


class Grower:
    """Grows trees on some samples, one at a time, in the same working room."""

    def __init__(self, samples: Samples, criterion: str, search: Search, most_weight: int) -> None:
        self._columns = samples.derived(ranked_columns)
        impurity = impurity_table(criterion, most_weight)
        self._splitter = make_splitter(self._columns, samples.n_classes, search, impurity)
        self._features = np.arange(samples.n_features, dtype=np.uint32)
        self._levels = int(samples.level_counts.sum())
        self._rows = _make_rows(samples)

    def grow(self, weights: Ints, rules: Rules, seed: int = 0) -> Grown:
        """A tree on the rows counted as often as their whole `weights` say."""
        self._rows.weights[:] = weights
        return with_room(lambda room: self._attempt(rules, seed, room))

    def _attempt(self, rules: Rules, seed: int, room: int) -> Grown:
        n = np.count_nonzero(self._rows.weights)
        most_nodes, n_classes = 2 * n + 1, len(self._rows.node_counts)
        n_routes = room * (16 * n + 2 * self._levels) if self._levels else 0
        tree = Tree(np.empty(most_nodes, NODE), np.empty((n_routes, 2), np.int32))
        counts, gains = np.empty((most_nodes, n_classes), np.uint32), np.empty(most_nodes)
        surrogates = np.empty((most_nodes, rules.n_surrogates), SURROGATE)
        self._splitter.random_state[0], self._splitter.features[:] = seed, self._features
        grown = Grown(tree, counts, gains, surrogates)
        size, n_routes = _grow(
            self._columns, self._rows, self._splitter, rules, self._levels, grown
        )
        nodes = tree.nodes[:size].view(np.uint8).copy().view(NODE)  # far faster than as records
        tree = Tree(nodes, tree.routes[:n_routes].copy())
        return Grown(tree, counts[:size], gains[:size], surrogates[:size])


@kernel(**ENTRY)
def _grow(
    columns: Columns, rows: _Rows, splitter: Splitter, rules: Rules, n_levels: int, grown: Grown
) -> tuple[int, int]:
    """Returns the numbers of nodes and of routes."""
    (nodes, routes), pending = grown.tree, rows.pending
    pending[0, 0], pending[0, 1], pending[0, 2], pending[0, 3] = 0, 0, _list_drawn(rows), 0
    n_nodes, n_routes, top = 1, int64(0), 0
    while top >= 0:
        at, start, end, depth = pending[top, 0], pending[top, 1], pending[top, 2], pending[top, 3]
        top -= 1
        test, ranked = nodes[at], grown.surrogates[at]
        make_leaf(test)
        grown.gains[at] = 0.0
        for i in range(len(ranked)):
            _clear(ranked[i])
        weight, errors = _count_classes(rows, start, end, grown.counts[at])
        if errors <= rules.min_errors or weight < rules.min_split or depth >= rules.max_depth:
            continue
        if n_routes + n_levels > len(routes):
            raise OutOfRoom
        node, perfect = _node_rows(rows, start, end, grown.counts[at], rules, splitter.impurity)
        grown.gains[at] = choose_test(columns, node, splitter, perfect, test, routes[n_routes:])
        if test.feature == LEAF:
            continue
        test.first_route, test.child = n_routes if test.n_routes else 0, n_nodes
        n_routes += test.n_routes
        sides = rows.sides[: end - start]
        larger, n_unplaced = _take_sides(columns, node, test, routes, sides)
        if rules.learn_fallback:
            test.fallback = _best_side(node, sides, splitter) if n_unplaced else max(larger, 0)
            larger = int64(test.fallback)
        elif len(ranked):
            found = Found(ranked, routes[n_routes:], n_routes, rows.candidate, rows.spare)
            own = int64(test.feature)
            n_routes += find_surrogates(columns, own, node, sides, splitter.sorter, found)
        if n_unplaced and (rules.learn_fallback or len(ranked)):
            _place_the_rest(columns, node.rows, ranked, routes, larger, sides)
        n_left, n_right = _partition(node.rows, sides, rows.spare)
        for side in range(2):
            top += 1
            pending[top, 0], pending[top, 3] = n_nodes + side, depth + 1
            pending[top, 1], pending[top, 2] = (
                start + side * n_left,
                start + n_left + side * n_right,
            )
        n_nodes += 2
    return n_nodes, n_routes


@kernel(**INLINE)
def _list_drawn(rows: _Rows) -> int:
    """Put the rows that have any weight in `order`, and return their number."""
    size = 0
    for row in range(len(rows.order)):
        rows.order[np.uint32(size)] = row
        size += rows.weights[row] > 0
    return size


@kernel(**INLINE)
def _clear(test: Any) -> None:
    test.feature, test.threshold, test.first_route, test.n_routes = LEAF, 0.0, 0, 0
    test.flipped, test.merit = 0, 0.0


@kernel(**INLINE)
def _count_classes(rows: _Rows, start: int, end: int, counts: Ints) -> tuple[int, int]:
    """Returns the rows' weight, and that of the rows outside the largest class."""
    for label in range(len(counts)):
        counts[label] = 0
    for i in range(start, end):
        row = rows.order[i]
        counts[rows.labels[row]] += rows.weights[row]
    weight = largest = 0
    for label in range(len(counts)):
        weight += counts[label]
        largest = max(largest, int64(counts[label]))
    return weight, weight - largest


@kernel(**INLINE)
def _node_rows(
    rows: _Rows, start: int, end: int, counts: Ints, rules: Rules, impurity: Floats
) -> tuple[NodeRows, float]:
    """A node's rows as the searches take them, and the gain of a perfect split."""
    n_classes, weight, terms = 0, int64(0), 0.0
    for label in range(len(counts)):
        if counts[label]:
            rows.renumbered[label], rows.node_counts[n_classes] = n_classes, counts[label]
            n_classes += 1
            weight += counts[label]
            terms += term(impurity, int64(counts[label]))
    members, labels, weights = rows.order[start:end], rows.node_labels, rows.node_weights
    for i in range(len(members)):
        labels[i], weights[i] = rows.renumbered[rows.labels[members[i]]], rows.weights[members[i]]
    present = rows.node_counts[:n_classes]
    node = NodeRows(members, labels, weights, present, rules.min_leaf, 1e-11 * weight)
    return node, -purity(impurity, terms, weight)


@kernel(**INLINE)
def _take_sides(
    columns: Columns, node: NodeRows, test: Any, routes: Ints, sides: Ints
) -> tuple[int, int]:
    """Returns the larger side, NOWHERE if they are equal, and the number of rows on neither."""
    ranks, distinct = columns.ranks[test.feature], columns.distinct[test.feature]
    lead = n_unplaced = 0
    for i in range(len(sides)):
        side = branch_of(test, routes, distinct[ranks[node.rows[i]]])
        sides[i] = side
        if side == NOWHERE:
            n_unplaced += 1
        else:
            lead += (2 * side - 1) * node.weights[i]
    return NOWHERE if lead == 0 else int64(lead > 0), n_unplaced


@kernel(**INNER)
def _best_side(node: NodeRows, sides: Ints, splitter: Splitter) -> int:
    """The side on which the unplaced rows leave the least impurity."""
    table, impurity = splitter.tally.table, splitter.impurity
    for label in range(len(node.counts)):
        table[0, label] = table[1, label] = table[2, label] = 0
    for i in range(len(sides)):
        table[2 if sides[i] == NOWHERE else sides[i], node.labels[i]] += node.weights[i]
    lead = 0.0
    for side in range(2):
        for joined in range(2):
            terms, weight = 0.0, int64(0)
            for label in range(len(node.counts)):
                count = int64(table[side, label]) + joined * table[2, label]
                terms, weight = terms + term(impurity, count), weight + count
            lead += (1 if side == joined else -1) * purity(impurity, terms, weight)
    return int64(lead > 0)


@kernel(**INLINE)
def _place_the_rest(
    columns: Columns, members: Ints, ranked: Records, routes: Ints, otherwise: int, sides: Ints
) -> None:
    for i in range(len(sides)):
        for k in range(len(ranked)):
            feature = ranked[k].feature
            if sides[i] != NOWHERE or feature == LEAF:
                break
            value = columns.distinct[feature, columns.ranks[feature, members[i]]]
            sides[i] = surrogate_branch(ranked[k], routes, value)
        if sides[i] == NOWHERE:
            sides[i] = otherwise


@kernel(**INLINE)
def _partition(members: Ints, sides: Ints, spare: Ints) -> tuple[int, int]:
    """Put the left rows first and the right next, each in their order. Returns their numbers."""
    n_left = n_right = 0
    for i in range(len(members)):
        members[np.uint32(n_left)] = spare[np.uint32(n_right)] = members[i]
        n_left += sides[i] == 0
        n_right += sides[i] == 1
    for i in range(n_right):
        members[np.uint32(n_left + i)] = spare[i]
    return n_left, n_right
