"""Counting a forest's votes.

Values become 32-bit keys, so that every test is `key & mask > threshold`. A number's key is its
leading 31 bits, which keep its order. A level's key is one bit, and so is that of a missing value.
Where the two sides are equal, the keys can't tell, and the tree's own test decides.
"""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from fewest.compute.kernel import ENTRY, INLINE, int64, kernel
from fewest.data.arrays import Bools, Floats, Ints
from fewest.data.samples import Feature
from fewest.trees.nodes import LEAF, NOWHERE, Records, Tree, branch_of
from fewest.trees.voting import Voters

_MISSING = 1 << 31
_MOST_LEVELS = 30  # they take bits 1 to 30, so a masked key is never 1
_SWEPT = 48
_STEP = np.dtype([("column", "i4"), ("mask", "u4"), ("threshold", "u4"), ("child", "u4")])


class _Plan(NamedTuple):
    steps: Records  # for each node. Its column is a place in `features`, or LEAF
    swept: Ints  # each tree's first inner nodes, breadth first, and then LEAF
    features: Ints  # those that some node tests
    by_level: Ints  # for each of them, whether its keys stand for levels


class Ballot:
    """A forest, laid out for prediction."""

    def __init__(self, voters: Voters, features: Sequence[Feature]) -> None:
        self.voters = voters
        tested = voters.tree.nodes["feature"]
        used = np.bincount(tested + 1, minlength=len(features) + 1)[1:] > 0
        by_level = [0 < len(f.levels or ()) <= _MOST_LEVELS for f in compress(features, used)]
        self._plan = _Plan(
            np.empty(len(tested), _STEP),
            np.full((len(voters.roots), _SWEPT), LEAF, np.int64),
            np.flatnonzero(used),
            np.array(by_level, np.uint8),
        )
        _fill_plan(voters.tree, voters.roots, np.cumsum(used) - 1, self._plan)

    def votes(self, values: Floats, counted: Bools | None = None) -> Floats:
        """Each row's summed class shares. Tree t votes on a row only if `counted[t, row]`."""
        votes = np.zeros((len(values), self.voters.mixed.shape[1]))
        size = self._rows_at_once(len(values))
        keys = np.empty((len(self._plan.features), size), np.uint32)
        room = np.empty((2, size), np.uint32)
        for first in range(0, len(values), size):
            rows = slice(first, first + size)
            voting = np.ones((1, size), bool) if counted is None else counted[:, rows].copy()
            _encode(values[rows], self._plan, keys)
            _vote(self.voters, self._plan, values[rows], keys, voting, room, votes[rows])
        return votes

    def _rows_at_once(self, n_rows: int) -> int:
        """As many as stay in the processor's cache, or enough to repay fetching a large tree."""
        cached = np.clip(100_000 // (len(self._plan.features) + 1), 128, 1024)
        size = int(max(cached, len(self._plan.steps) // len(self.voters.roots) // 4))
        return min(size, n_rows) | 16  # at a power of two, the columns would evict each other


@kernel(**INLINE)
def _number_key(value: float) -> int:
    bits: Any = np.float64(value + 0.0).view(np.int64)  # the sum turns -0 into 0
    return ((bits ^ (bits >> 63 | -(1 << 63))) >> 33) & (_MISSING - 1)


@kernel(**ENTRY)
def _fill_plan(tree: Tree, roots: Ints, columns: Ints, plan: _Plan) -> None:
    for at in range(len(tree.nodes)):
        node, step = tree.nodes[at], plan.steps[at]
        step.column, step.mask, step.threshold, step.child = LEAF, 0, 0, node.child
        if node.feature == LEAF:
            continue
        step.column, nominal = columns[node.feature], np.isnan(node.threshold)
        if nominal and plan.by_level[step.column]:
            exceptions = 0
            for route in range(node.first_route, node.first_route + node.n_routes):
                level, branch = tree.routes[route, 0], tree.routes[route, 1]
                exceptions |= (branch ^ node.fallback) * 2 << (level & 31)
            step.mask, step.threshold = (exceptions ^ -node.fallback) & ~1, 1
        elif not (nominal or plan.by_level[step.column]):
            step.mask = _MISSING - 1 + node.fallback * _MISSING
            step.threshold = _number_key(node.threshold)
    for number in range(len(roots)):
        queue, head, size = plan.swept[number], 0, 0
        if tree.nodes[roots[number]].feature != LEAF:
            queue[0], size = roots[number], 1
        while head < size < len(queue) - 1:
            for side in range(2):
                child = tree.nodes[queue[head]].child + side
                if tree.nodes[child].feature != LEAF:
                    queue[size] = child
                    size += 1
            head += 1


@kernel(**ENTRY)
def _encode(values: Floats, plan: _Plan, keys: Ints) -> None:
    for row in range(len(values)):
        for column in range(len(keys)):
            value = values[row, np.uint64(plan.features[column])]
            if plan.by_level[column]:
                level = int64(value if abs(value) < _MOST_LEVELS else 0.0) & 31
                keys[column, row] = 2 << level if level == value else _MISSING
            else:
                keys[column, row] = _MISSING if np.isnan(value) else _number_key(value)


@kernel(**ENTRY)
def _vote(
    voters: Voters,
    plan: _Plan,
    values: Floats,
    keys: Ints,
    counted: Bools,
    room: Ints,
    votes: Floats,
) -> None:
    """`counted` has a row for each tree, or one for all."""
    steps, moving, reached = plan.steps, room[0], room[1][: len(values)]
    for number in range(len(voters.roots)):
        voting = counted[number if len(counted) > 1 else 0]
        for row in range(len(reached)):
            reached[row] = voters.roots[number]
        for at in plan.swept[number]:
            if at != LEAF:
                _sweep(steps[at], np.uint32(at), keys[steps[at].column], reached)
        n_moving = 0
        for row in range(len(reached)):
            moving[np.uint32(n_moving)] = row
            n_moving += voting[row] & (steps[reached[row]].column != LEAF)
        _descend(voters.tree, steps, values, keys, moving[:n_moving], reached)
        _add_votes(steps, voters.mixed, reached, voting, moving, votes)


@kernel(**INLINE)
def _add_votes(
    steps: Records, mixed: Floats, reached: Ints, voting: Bools, spare: Ints, votes: Floats
) -> None:
    """The rows at mixed leaves are set aside, as a branch for them could not be predicted."""
    n_classes, n_mixed = votes.shape[1], 0
    for row in range(len(reached)):
        vote = steps[reached[row]].child
        votes[row, np.uint32(min(vote, n_classes - 1))] += voting[row] & (vote < n_classes)
        spare[np.uint32(n_mixed)] = row
        n_mixed += voting[row] & (vote >= n_classes)
    for i in range(n_mixed):
        row = spare[i]
        leaf = np.uint32(steps[reached[row]].child - n_classes)
        for label in range(n_classes):
            votes[row, label] += mixed[leaf, label]


@kernel(**INLINE)
def _sweep(step: Any, at: Any, keys: Ints, reached: Ints) -> None:
    """Move on the rows at one node. Near the root, vector instructions on all rows are faster."""
    mask, threshold, child = step.mask, step.threshold, step.child
    for row in range(len(reached)):
        key, here = np.uint32(keys[row] & mask), reached[row]
        moves = (here == at) & (key != threshold)
        reached[row] = np.uint32(child + (key > threshold)) if moves else here


@kernel(**INLINE)
def _descend(
    tree: Tree, steps: Records, values: Floats, keys: Ints, moving: Ints, reached: Ints
) -> None:
    """Take the `moving` rows to leaves, all a step at a time, so that their reads overlap."""
    n_moving = np.uint64(len(moving))
    while n_moving:
        still_moving = np.uint64(0)
        for i in range(n_moving):
            row = moving[i]
            step = steps[reached[row]]
            key = np.uint32(keys[np.uint32(step.column), row] & step.mask)
            child = np.uint32(step.child + (key > step.threshold))
            if key == step.threshold:
                node = tree.nodes[reached[row]]
                branch = branch_of(node, tree.routes, values[row, node.feature])
                child = np.uint32(node.child + (node.fallback if branch == NOWHERE else branch))
            reached[row], moving[still_moving] = child, row
            still_moving += np.uint64(steps[child].column >= 0)
        n_moving = still_moving
