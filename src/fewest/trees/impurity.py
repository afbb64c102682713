"""What CART's split searches share: a node's rows, and how good a split of them is."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from fewest.compute.kernel import INLINE, INNER, int64, kernel
from fewest.data.arrays import Floats, Ints

CRITERIA = ("gini", "entropy")
TERM, SCALE, OFFSET = range(3)


class NodeRows(NamedTuple):
    """The rows at one node. Its classes are numbered anew, leaving out those it lacks."""

    rows: Ints
    labels: Ints
    weights: Ints
    counts: Ints  # the weight of each class
    min_leaf: int
    tolerance: float  # gains that differ by less are tied, and the first wins


class Tally(NamedTuple):
    """Room for the class counts of a search."""

    left: Ints
    known: Ints
    table: Ints  # a row for each bin or level
    order: Ints  # of those rows: 0, 1, 2 and so on


def impurity_table(criterion: str, most: int) -> Floats:
    """Look-ups by count, with which one piece of code serves both criteria: see `purity`."""
    counts = np.arange(most + 1.0)
    table = np.zeros((most + 1, 3))
    if criterion == "gini":
        table[:, TERM], table[:, SCALE] = counts**2, 1 / np.maximum(counts, 1)
        table[:, OFFSET] = counts
    else:
        table[:, TERM] = table[:, OFFSET] = xlogy(counts, counts)
        table[:, SCALE] = 1
    return table


@kernel(**INLINE)
def term(impurity: Floats, count: int) -> float:
    return impurity[np.uint32(count), TERM]


@kernel(**INLINE)
def purity(impurity: Floats, terms: float, weight: int) -> float:
    """Minus the weight times the impurity of rows whose class counts' terms sum to `terms`."""
    return terms * impurity[np.uint32(weight), SCALE] - impurity[np.uint32(weight), OFFSET]


@kernel(**INLINE)
def start_tally(tally: Tally, n_classes: int, impurity: Floats) -> tuple[float, int]:
    """Empty the left side, and return the terms and the weight of the known rows."""
    terms, weight = 0.0, 0
    for label in range(n_classes):
        tally.left[label] = 0
        terms += term(impurity, tally.known[label])
        weight += tally.known[label]
    return terms, weight


@kernel(**INLINE)
def tabulate(bins: Ints, n_bins: int, node: NodeRows, tally: Tally) -> None:
    """Count the classes in each bin, and of the known rows: all but those in bin `n_bins`."""
    table = tally.table
    for label in range(len(node.counts)):
        for row in range(n_bins + 1):
            table[row, label] = 0
    for i in range(len(node.rows)):
        table[bins[i], node.labels[i]] += node.weights[i]
    for label in range(len(node.counts)):
        tally.known[label] = node.counts[label] - table[n_bins, label]


@kernel(**INNER)
def best_prefix(order: Ints, node: NodeRows, impurity: Floats, tally: Tally) -> tuple[float, int]:
    """The best gain from parting the table's first rows in `order` from the rest, and how many."""
    left, known, table, _ = tally
    n_classes = len(node.counts)
    terms, weight = start_tally(tally, n_classes, impurity)
    unsplit = purity(impurity, terms, weight)
    best, best_size, left_weight = 0.0, 0, int64(0)
    for i in range(len(order) - 1):
        left_terms = right_terms = 0.0
        for label in range(n_classes):
            moved = int64(table[order[i], label])
            count = left[label] + moved
            left[label] = count
            left_weight += moved
            left_terms += term(impurity, count)
            right_terms += term(impurity, known[label] - count)
        right_weight = weight - left_weight
        gain = purity(impurity, left_terms, left_weight) - unsplit
        gain += purity(impurity, right_terms, right_weight)
        allowed = (left_weight >= node.min_leaf) & (right_weight >= node.min_leaf)
        if allowed & (gain > best + node.tolerance):
            best, best_size = gain, i + 1
    return best, best_size
