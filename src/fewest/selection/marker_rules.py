"""Reading a small two-class tree as a person would, and finding features that would do as well.

Label 0 is the marked class. A row that a test can't place follows the larger branch.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fewest.data.arrays import Bools, Floats, Ints
from fewest.data.samples import Samples
from fewest.trees.describe import TreeNode

MOST_LOSS = 0.01  # of balanced accuracy


def answers(node: TreeNode, values: Floats, rows: Ints) -> Ints:
    """The label that the tree gives each of `rows`."""
    if not node.children:
        return np.full(len(rows), node.label)
    first, second = (answers(child, values, rows) for child in node.children)
    return np.where(_takes_first(node, values, rows), first, second)


def recounted(node: TreeNode, values: Floats, rows: Ints, labels: Ints) -> TreeNode:
    """The same tree with the counts of `rows`, in place of those it was grown on."""
    counts = tuple(np.bincount(labels, minlength=2).astype(float).tolist())
    if not node.children:
        return replace(node, counts=counts)
    first = _takes_first(node, values, rows)
    children = (
        recounted(child, values, rows[taken], labels[taken])
        for child, taken in zip(node.children, (first, ~first), strict=True)
    )
    return replace(node, counts=counts, children=tuple(children))


def nodes_with_stand_ins(
    node: TreeNode, samples: Samples, rows: Ints
) -> Iterator[tuple[TreeNode, Ints]]:
    """Each inner node, with the features whose best split could replace its test, the best first.

    Such a split loses at most a point, and at most a third of what the test is worth.
    """
    if not node.children:
        return
    first, labels = _takes_first(node, samples.values, rows), samples.labels[rows]
    right = [answers(child, samples.values, rows) == labels for child in node.children]
    leads = (right[0].astype(float) - right[1]) / (2 * samples.class_counts[labels])
    own, untested = leads[first].sum(), max(leads.sum(), 0.0)
    losses = own - _best_leads(samples.rows(rows[leads != 0]), leads[leads != 0])
    order = np.argsort(losses, kind="stable")
    yield node, order[losses[order] < min(MOST_LOSS, (own - untested) / 3)]
    for child, taken in zip(node.children, (first, ~first), strict=True):
        yield from nodes_with_stand_ins(child, samples, rows[taken])


def _takes_first(node: TreeNode, values: Floats, rows: Ints) -> Bools:
    first, second = node.children
    smaller = min(second, first, key=lambda child: sum(child.counts))
    condition = smaller.condition
    assert condition is not None
    return condition.holds(values[rows, condition.feature]) == (smaller is first)


def _best_leads(samples: Samples, leads: Floats) -> Floats:
    """For each feature, the most that the rows on one side of a split can sum of `leads`.

    A row without a value is taken to go the wrong way.
    """
    values = samples.values.T.copy()
    known = ~np.isnan(values)
    order = np.fmin(values, np.inf).argsort(axis=1)
    ordered = np.take_along_axis(values, order, axis=1)
    below = np.cumsum(leads[order], axis=1)[:, :-1]
    sides = np.maximum(below, (known @ leads)[:, None] - below)
    best = sides.max(axis=1, where=ordered[:, :-1] < ordered[:, 1:], initial=-np.inf)
    for feature in np.flatnonzero(samples.level_counts):
        codes = values[feature, known[feature]].astype(np.intp)
        best[feature] = np.maximum(np.bincount(codes, leads[known[feature]]), 0).sum()
    return best + ~known @ np.minimum(leads, 0)
