"""Cost-complexity pruning: the price per split at which each split stops paying its way."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fewest.compute.kernel import ENTRY, kernel
from fewest.data.arrays import Floats, Ints
from fewest.trees.growth import Grown
from fewest.trees.nodes import LEAF, Records, cap_by_parents, parents_of, sum_up


class HeldOut(NamedTuple):
    """How a tree does on rows that it has not seen, at any complexity."""

    errors: float  # of the whole tree
    complexities: Floats  # rising
    added: Floats  # the errors added by pruning up to each

    def errors_at(self, complexities: Floats) -> Floats:
        return self.errors + self.added[np.searchsorted(self.complexities, complexities, "right")]


def root_errors(counts: Ints) -> float:
    return float(counts.sum() - counts.max())


def complexities(grown: Grown, cp: float) -> Floats:
    """For each node, the share of the root's errors that its subtree mends per split, as rpart
    reckons it. It is `cp` at the nodes that pruning at `cp` makes leaves, and below them."""
    errors = (grown.counts.sum(axis=1) - grown.counts.max(axis=1)).astype(float)
    mended = np.empty(len(errors))
    _mended_per_split(grown.tree.nodes, errors, cp * errors[0], mended, np.empty((len(errors), 2)))
    cap_by_parents(parents_of(grown.tree), mended)
    return np.where(mended > cp * errors[0], mended / max(errors[0], 1), cp)


@kernel(**ENTRY)
def _mended_per_split(
    nodes: Records, errors: Floats, alpha: float, mended: Floats, below: Floats
) -> None:
    """`below` takes the errors and the splits of what is left of each subtree."""
    for at in range(len(nodes) - 1, -1, -1):
        mended[at], below[at, 0], below[at, 1] = alpha, errors[at], 0.0
        if nodes[at].feature == LEAF:
            continue
        left = nodes[at].child
        remaining = below[left, 0] + below[left + 1, 0]
        splits = below[left, 1] + below[left + 1, 1] + 1
        weaker = mended[left + 1] <= mended[left]
        for turn in range(2):
            child = left + (weaker ^ turn)
            if (errors[at] - remaining) / splits > mended[child]:
                remaining += errors[child] - below[child, 0]
                splits -= below[child, 1]
        per_split = (errors[at] - remaining) / splits
        if per_split > alpha:
            mended[at], below[at, 0], below[at, 1] = per_split, remaining, splits


def held_out(grown: Grown, cp: float, reached: Ints, labels: Ints, weights: Ints) -> HeldOut:
    """Judge every pruning of a tree, from the nodes that some held-out rows `reached`."""
    n_nodes, n_classes = grown.counts.shape
    answers, parents = grown.counts.argmax(axis=1), parents_of(grown.tree)
    cells = reached.astype(np.int64) * n_classes + labels
    arrived = np.bincount(cells, weights, n_nodes * n_classes).astype(float).reshape(n_nodes, -1)
    stopped_wrong = np.bincount(reached, weights * (answers[reached] != labels), n_nodes)
    sum_up(parents, arrived)
    as_leaf = arrived.sum(axis=1) - arrived[np.arange(n_nodes), answers]
    as_split = stopped_wrong + np.bincount(parents[1:], as_leaf[1:], n_nodes)
    found = complexities(grown, cp)
    order = np.argsort(found)
    added = np.concatenate([[0.0], np.cumsum((as_leaf - as_split)[order])])
    return HeldOut(float(stopped_wrong.sum()), found[order], added)


def simplest_within_one_error(
    found: Floats, folds: Sequence[HeldOut], weight: float, n_rows: float
) -> float:
    """The highest complexity whose held-out error is within a standard error of the lowest."""
    steps = np.unique(found)
    typical = np.append(np.sqrt(steps[:-1] * steps[1:]), np.inf)
    rates = np.sum([fold.errors_at(typical) for fold in folds], axis=0) / weight
    lowest = rates.min()
    allowed = lowest + np.sqrt(lowest * (1 - lowest) / n_rows)
    return float(steps[rates <= allowed][-1])
