"""Quinlan's C4.5, as Weka's J48 builds it."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from fewest.compute.kernel import ENTRY, int64, kernel
from fewest.compute.room import with_room
from fewest.data.arrays import Arrays, Bools, Floats, Ints
from fewest.data.estimator import seed_from
from fewest.data.noise import Noise
from fewest.data.parameters import whole, within
from fewest.data.samples import Samples
from fewest.trees.c45_growth import Pessimism, grow, make_flow, prune
from fewest.trees.c45_splits import make_chooser
from fewest.trees.columns import ranked_columns
from fewest.trees.hardening import training_copies
from fewest.trees.nodes import (
    LEAF,
    NODE,
    NOWHERE,
    Tree,
    branch_of,
    cut_back,
    kernel_ready,
    nodes_reached,
    parents_of,
    sum_up,
)
from fewest.trees.single import SingleTree, first_largest


class C45Classifier(SingleTree):
    """A C4.5 tree: gain ratio, a branch for each category, and pessimistic pruning.

    A row whose value is missing goes down all branches, in fractions.
    `C45Classifier(min_gap=1e-5)` is Weka's J48.

    Parameters
    ----------
    pruned : bool, default=True
        Whether subtrees give way to a leaf or to their heaviest branch, by estimated errors.
    confidence : float, default=0.25
        The confidence factor of those estimates, up to 0.5. Lower prunes more.
    min_samples_leaf : int, default=2
        The weight that at least two branches of a test must have.
    min_gap : float, default=0
        Values no further apart are never cut apart. Above 0 the tree depends on the units.
    noise : Noise or float, default=None
        The measurement error to train for, by growing the tree on noisy copies of the rows.
    random_state : int, RandomState or None, default=None
        Seeds the noise.
    """

    def __init__(
        self,
        *,
        pruned: bool = True,
        confidence: float = 0.25,
        min_samples_leaf: int = 2,
        min_gap: float = 0.0,
        noise: Noise | float | None = None,
        random_state: Any = None,
    ) -> None:
        self.pruned = pruned
        self.confidence = confidence
        self.min_samples_leaf = min_samples_leaf
        self.min_gap = min_gap
        self.noise = noise
        self.random_state = random_state

    def _learn(self, samples: Samples) -> None:
        training, copies = training_copies(samples, self.noise, seed_from(self.random_state))
        tree, counts = with_room(lambda room: self._build(training, copies, room))
        self._keep(tree, counts / copies)

    def _build(self, samples: Samples, copies: int, room: int) -> tuple[Tree, Floats]:
        confidence = within("confidence", self.confidence, 1e-9, 0.5)
        min_leaf = whole("min_samples_leaf", self.min_samples_leaf, 1)
        min_gap = within("min_gap", self.min_gap, 0, np.inf)
        columns, routes = samples.derived(ranked_columns), self._a_branch_for_each_level()
        most_nodes = room * (2 * samples.n_rows + 4 * len(routes))
        nodes, counts = np.empty(most_nodes, NODE), np.empty((most_nodes, samples.n_classes))
        flow = make_flow(samples.labels, most_nodes, len(routes), room)
        size = grow(columns, flow, make_chooser(samples, min_leaf, min_gap, copies), nodes, counts)
        tree = Tree(nodes[:size], routes)
        tree, kept = cut_back(tree, _mends_no_error(tree, counts[:size]))
        if not self.pruned:
            return tree, counts[kept]
        pessimism = Pessimism(confidence, float(ndtri(1 - confidence)), float(copies))
        counts = np.empty((len(kept) + 1, samples.n_classes))
        prune(columns, flow, pessimism, tree.nodes, counts, np.empty((len(kept), 2)))
        tree, kept = cut_back(tree, _raised_away(tree))
        return tree, counts[kept]

    def _a_branch_for_each_level(self) -> Ints:
        most = max(2, *(len(feature.levels or ()) for feature in self.features_))
        return np.arange(most, dtype=np.int32).repeat(2).reshape(-1, 2)

    def probabilities(self, values: Floats) -> Floats:
        values = kernel_ready(values, self.n_features_in_)
        reached = nodes_reached(self._tree, values)
        shares, stuck = self._shares[reached], self._stuck(reached)
        if len(stuck):
            shares[stuck] = self._mixed(values[stuck])
        return shares

    def decide(self, values: Floats) -> Ints:
        values = kernel_ready(values, self.n_features_in_)
        reached = nodes_reached(self._tree, values)
        labels, stuck = self._labels[reached], self._stuck(reached)
        if len(stuck):
            labels[stuck] = first_largest(self._mixed(values[stuck]))
        return labels

    def _mixed(self, values: Floats) -> Floats:
        mixed = np.zeros((len(values), self._shares.shape[1]))
        pending = np.empty((len(self._sizes), 2))
        _mix(self._tree, self._sizes, self._shares, values, pending, mixed)
        return mixed

    def _restore(self, arrays: Arrays) -> None:
        self._restore_tree(arrays, self._a_branch_for_each_level())


def _mends_no_error(tree: Tree, counts: Floats) -> Bools:
    errors = counts.sum(axis=1) - counts.max(axis=1)
    below = np.where(tree.nodes["feature"] == LEAF, errors, 0.0)[:, None].copy()
    sum_up(parents_of(tree), below)
    return below[:, 0] >= errors - 1e-3


def _raised_away(tree: Tree) -> Bools:
    """The nodes whose test was copied to an ancestor, and who now share its children."""
    away = np.ones(len(tree.nodes), bool)
    away[np.unique(tree.nodes["child"], return_index=True)[1]] = False
    return away


@kernel(**ENTRY)
def _mix(
    tree: Tree, sizes: Floats, shares: Floats, values: Floats, pending: Floats, mixed: Floats
) -> None:
    """Sum the shares of the leaves that each row reaches, where it is split as training was."""
    nodes, routes = tree
    for row in range(len(values)):
        pending[0, 0], pending[0, 1], top = 0.0, 1.0, 0
        while top >= 0:
            at, part = int64(pending[top, 0]), pending[top, 1]
            top -= 1
            node = nodes[at]
            if node.feature == LEAF:
                for label in range(shares.shape[1]):
                    mixed[row, label] += part * shares[at, label]
                continue
            branch = branch_of(node, routes, values[row, node.feature])
            if branch != NOWHERE:
                top += 1
                pending[top, 0] = node.child + branch
                continue
            for child in range(node.child, node.child + max(2, node.n_routes)):
                if sizes[child] > 0:
                    top += 1
                    pending[top, 0], pending[top, 1] = child, part * sizes[child] / sizes[at]
