"""Many trees in one array of nodes, whose leaves hold their votes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fewest.compute.kernel import ENTRY, kernel
from fewest.data.arrays import Floats, Ints
from fewest.trees.growth import Grown
from fewest.trees.nodes import LEAF, Records, Tree


class Voters(NamedTuple):
    """A leaf's `child` is its class, or if it is mixed, the class count plus its row in `mixed`."""

    tree: Tree
    roots: Ints
    mixed: Floats  # class shares


def voter_of(grown: Grown) -> Voters:
    mixed = np.empty(grown.counts.shape)
    n_mixed = _enter_votes(grown.tree.nodes, grown.counts, mixed)
    return Voters(grown.tree, np.zeros(1, np.int64), mixed[:n_mixed].copy())


@kernel(**ENTRY)
def _enter_votes(nodes: Records, counts: Ints, mixed: Floats) -> int:
    """Returns the number of mixed leaves."""
    n_mixed, n_classes = 0, counts.shape[1]
    for at in range(len(nodes)):
        if nodes[at].feature != LEAF:
            continue
        size = vote = 0
        for label in range(n_classes):
            size += counts[at, label]
            vote = label if counts[at, label] else vote
        if counts[at, vote] < size:
            for label in range(n_classes):
                mixed[n_mixed, label] = counts[at, label] / size
            vote = n_classes + n_mixed
            n_mixed += 1
        nodes[at].child = vote
    return n_mixed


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
    mixed, places = _distinct_rows(np.concatenate([v.mixed for v in voters]))
    at_mixed = np.flatnonzero((nodes["feature"] == LEAF) & (nodes["child"] >= n_classes))
    nodes["child"][at_mixed] = n_classes + places[nodes["child"][at_mixed] - n_classes]
    return Voters(tree, starts[:, 0].copy(), mixed)


def _distinct_rows(shares: Floats) -> tuple[Floats, Ints]:
    """Small leaves mostly have the same few shares, which then stay in the processor's cache."""
    checksums = np.einsum("ij,j->i", shares, np.sin(np.arange(1, shares.shape[1] + 1)))
    distinct_sums, places = np.unique(checksums, return_inverse=True)
    distinct = np.empty((len(distinct_sums), shares.shape[1]))
    distinct[places] = shares
    if np.array_equal(distinct[places], shares):
        return distinct, places
    return shares, np.arange(len(shares))
