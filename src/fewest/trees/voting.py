"""Many trees in one array of nodes, and the sum of their votes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fewest.compute.kernel import ENTRY, kernel
from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Feature
from fewest.trees.growth import Grown
from fewest.trees.nodes import (
    LEAF,
    SUBSET_BITS,
    Records,
    Shortcut,
    Tree,
    descend,
    rows_at_once,
    runs,
)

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

    def __init__(self, voters: Voters, features: Sequence[Feature]) -> None:
        self.voters = voters
        self._steps = np.empty(len(voters.tree.nodes), _STEP)
        with np.errstate(over="ignore", under="ignore"):
            for name in _STEP.names or ():
                self._steps[name] = voters.tree.nodes[name]
        few_levels = np.array([0 < len(f.levels or ()) <= SUBSET_BITS for f in features])
        nominal = np.flatnonzero(voters.tree.nodes["n_routes"] > 0)
        nominal = nominal[few_levels[self._steps["feature"][nominal]]]
        self._subsets = np.zeros(len(self._steps) if len(nominal) else 0, np.uint32)
        self._subsets[nominal] = _subset_bits(voters.tree.nodes[nominal], voters.tree.routes)
        self._steps["threshold"][nominal] = np.inf

    def votes(self, values: Floats, abstain: Ints | None = None) -> Floats:
        """Each row's summed class shares. Tree t skips a row if `abstain[t, row]` is not 0."""
        votes = np.zeros((len(values), self.voters.mixed.shape[1]))
        size = max(rows_at_once(values), len(self._steps) // len(self.voters.roots) // 8)
        rounded = np.empty((size, values.shape[1]), np.float32)
        quick = Shortcut(self._steps, rounded, self._subsets)
        abstain = np.empty((0, 0), np.uint8) if abstain is None else np.ascontiguousarray(abstain)
        _vote(self.voters, quick, values, abstain, np.empty((3, size), np.uint32), votes)
        return votes


def _subset_bits(tests: Records, routes: Ints) -> Ints:
    levels, branches = routes[runs(tests["first_route"], tests["n_routes"])].T
    owners = np.repeat(np.arange(len(tests)), tests["n_routes"])
    bits = np.ldexp(1.0, levels % SUBSET_BITS) * (branches != tests["fallback"][owners])
    exceptions = np.bincount(owners, bits, len(tests)).astype(np.int64).astype(np.uint32)
    return np.where(tests["fallback"], ~exceptions, exceptions)


@kernel(**ENTRY)
def _vote(
    voters: Voters, quick: Shortcut, values: Floats, abstain: Ints, room: Ints, votes: Floats
) -> None:
    """Blocks of rows go down all the trees in turn, while their values are in the cache."""
    voting, moving, reached = room[0], room[1], room[2]
    steps, rounded, n_classes = quick.steps, quick.values, votes.shape[1]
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
                descend(voters.tree, exact, quick, moving[:size], reached)
            for i in range(size):
                row = voting[i]
                vote = np.uint32(steps[reached[row]].child)
                if vote < n_classes:
                    block_votes[row, vote] += 1.0
                else:
                    for label in range(n_classes):
                        block_votes[row, label] += voters.mixed[vote - n_classes, label]
