"""Many trees in one array of nodes, and the sum of their votes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fewest.compute.kernel import kernel
from fewest.data.arrays import Floats, Ints
from fewest.trees.compiling import ENTRY
from fewest.trees.growth import Grown
from fewest.trees.nodes import LEAF, Records, Tree, descend, rows_at_once

_STEP = np.dtype([("threshold", "f4"), ("feature", "i4"), ("child", "i4")])


class Voters(NamedTuple):
    """A leaf's `child` is its class, or if it is mixed, the class count plus its row in `mixed`."""

    tree: Tree
    roots: Ints
    mixed: Floats  # class shares


def voter_of(grown: Grown) -> Voters:
    nodes, n_classes = grown.tree.nodes, grown.counts.shape[1]
    leaves = np.flatnonzero(nodes["feature"] == LEAF)
    counts = grown.counts[leaves]
    votes, sizes = counts.argmax(axis=1), counts @ np.ones(n_classes)
    mixed = np.flatnonzero(counts[np.arange(len(leaves)), votes] < sizes)
    votes[mixed] = n_classes + np.arange(len(mixed))
    nodes["child"][leaves] = votes
    return Voters(grown.tree, np.zeros(1, np.int64), counts[mixed] / sizes[mixed, None])


def joined(voters: Sequence[Voters]) -> Voters:
    """Single trees as one forest."""
    sizes = np.array([(len(v.tree.nodes), len(v.tree.routes), len(v.mixed)) for v in voters])
    starts = np.cumsum(sizes, axis=0) - sizes
    n_classes = voters[0].mixed.shape[1]
    # NumPy joins bytes far faster than records.
    nodes = np.concatenate([v.tree.nodes.view(np.uint8) for v in voters])
    nodes = nodes.view(voters[0].tree.nodes.dtype)
    first_node, first_route, first_mixed = np.repeat(starts.T.astype(np.int32), sizes[:, 0], axis=1)
    leaf_shift = first_mixed * (nodes["child"] >= n_classes)
    nodes["child"] += np.where(nodes["feature"] == LEAF, leaf_shift, first_node)
    nodes["first_route"] += first_route * (nodes["n_routes"] > 0)
    tree = Tree(nodes, np.concatenate([v.tree.routes for v in voters]))
    return Voters(tree, starts[:, 0].copy(), np.concatenate([v.mixed for v in voters]))


class Ballot:
    """Counts a forest's votes."""

    def __init__(self, voters: Voters) -> None:
        self.voters = voters
        self._steps = np.empty(len(voters.tree.nodes), _STEP)
        with np.errstate(over="ignore", under="ignore"):
            for name in _STEP.names or ():
                self._steps[name] = voters.tree.nodes[name]

    def votes(self, values: Floats, abstain: Ints | None = None) -> Floats:
        """Each row's summed class shares. Tree t skips a row if `abstain[t, row]` is not 0."""
        votes = np.zeros((len(values), self.voters.mixed.shape[1]))
        size = max(rows_at_once(values), len(self._steps) // len(self.voters.roots) // 8)
        rounded = np.empty((size, values.shape[1]), np.float32)
        block = _Block(rounded, *np.empty((3, size), np.uint32))
        abstain = np.empty((0, 0), np.uint8) if abstain is None else np.ascontiguousarray(abstain)
        _vote(self.voters, self._steps, values, abstain, block, votes)
        return votes


class _Block(NamedTuple):
    """Room for the rows that go down all the trees together."""

    rounded: Floats
    voting: Ints
    moving: Ints
    reached: Ints


@kernel(**ENTRY)
def _vote(
    voters: Voters, steps: Records, values: Floats, abstain: Ints, block: _Block, votes: Floats
) -> None:
    rounded, voting, moving, reached = block
    n_classes = votes.shape[1]
    for first in range(0, len(values), len(reached)):
        exact, block_votes = values[first : first + len(reached)], votes[first:]
        for row in range(len(exact)):
            for feature in range(exact.shape[1]):
                rounded[row, feature] = exact[row, feature]
        for number in range(len(voters.roots)):
            root, size = voters.roots[number], 0
            for row in range(len(exact)):
                voting[np.uint32(size)] = moving[np.uint32(size)] = row
                reached[row] = root
                size += len(abstain) == 0 or abstain[number, first + row] == 0
            if steps[root].feature != LEAF:
                descend(voters.tree, exact, steps, rounded, moving[:size], reached)
            for i in range(size):
                row = voting[i]
                vote = np.uint32(steps[reached[row]].child)
                if vote < n_classes:
                    block_votes[row, vote] += 1.0
                else:
                    for label in range(n_classes):
                        block_votes[row, label] += voters.mixed[vote - n_classes, label]
