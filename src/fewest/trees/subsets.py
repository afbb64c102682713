"""Two-way splits of a nominal feature's levels."""

import numpy as np

from fewest.compute.kernel import INLINE, INNER, int64, kernel
from fewest.data.arrays import Floats, Ints
from fewest.trees.impurity import NodeRows, Tally, best_prefix, purity, start_tally, tabulate, term
from fewest.trees.sorting import PLACE, RANK_SHIFT, Sorter, sort_keys

_WHOLE_SHARE = 1 << 24
_LEVEL, _SIDE, _WEIGHT, _ORDER = range(4)


def make_notes(most_levels: int) -> Ints:
    """Room for what a search notes of each level present."""
    return np.empty((4, most_levels + 1), np.uint32)


@kernel(**INLINE)
def tabulate_levels(keys: Ints, node: NodeRows, table: Ints, notes: Ints) -> int:
    """Count the classes at each level among the sorted `keys`. Returns the number of levels."""
    n_levels, level = 0, -1
    for i in range(len(keys)):
        if keys[i] >> RANK_SHIFT != level:
            level = keys[i] >> RANK_SHIFT
            notes[_LEVEL, n_levels], notes[_WEIGHT, n_levels] = level, 0
            for label in range(len(node.counts)):
                table[n_levels, label] = 0
            n_levels += 1
        place, slot = keys[i] & PLACE, np.uint32(n_levels - 1)
        table[slot, node.labels[place]] += node.weights[place]
        notes[_WEIGHT, slot] += node.weights[place]
    return n_levels


@kernel(**INLINE)
def tabulate_few_levels(
    codes: Ints, missing: int, node: NodeRows, tally: Tally, notes: Ints
) -> int:
    """As `tabulate_levels` without a sort, for a feature whose levels all fit the table."""
    table, n_levels = tally.table, 0
    tabulate(codes, missing, node, tally)
    for level in range(missing):
        weight = 0
        for label in range(len(node.counts)):
            table[np.uint32(n_levels), label] = table[level, label]
            weight += table[level, label]
        notes[_LEVEL, np.uint32(n_levels)], notes[_WEIGHT, np.uint32(n_levels)] = level, weight
        n_levels += weight > 0
    return n_levels


@kernel(**INNER)
def best_ordered_subset(
    n_levels: int, node: NodeRows, impurity: Floats, tally: Tally, notes: Ints, sorter: Sorter
) -> float:
    """Order the levels by their share of each class in turn, and cut. Exact for two classes."""
    best, order = 0.0, notes[_ORDER][:n_levels]
    for label in range(len(node.counts) if len(node.counts) > 2 else 1):
        for slot in range(n_levels):
            share = int64(tally.table[slot, label] / notes[_WEIGHT, slot] * _WHOLE_SHARE)
            sorter.spare[slot] = share << RANK_SHIFT | slot
        sort_keys(n_levels, int64(_WHOLE_SHARE + 1), sorter)
        for i in range(n_levels):
            order[i] = sorter.keys[i] & PLACE
        gain, size = best_prefix(order, node, impurity, tally)
        if gain > best + node.tolerance:
            best = gain
            for i in range(n_levels):
                notes[_SIDE, order[i]] = i >= size
    return best


@kernel(**INLINE)
def best_of_all_subsets(
    n_levels: int, node: NodeRows, impurity: Floats, tally: Tally, notes: Ints
) -> float:
    """Try every subset, in an order that moves one level at a time (a Gray code)."""
    left, known, table, _ = tally
    terms, weight = start_tally(tally, len(node.counts), impurity)
    unsplit = purity(impurity, terms, weight)
    best, best_members, left_weight = 0.0, 0, int64(0)
    for step in range(1, 1 << (n_levels - 1)):
        members, slot = step ^ (step >> 1), 0
        while not step >> slot & 1:
            slot += 1
        sign = 1 if members >> slot & 1 else -1
        left_weight += sign * notes[_WEIGHT, slot]
        left_terms = right_terms = 0.0
        for label in range(len(node.counts)):
            count = left[label] + sign * table[slot, label]
            left[label] = count
            left_terms += term(impurity, count)
            right_terms += term(impurity, known[label] - count)
        gain = purity(impurity, left_terms, left_weight) - unsplit
        gain += purity(impurity, right_terms, weight - left_weight)
        if gain > best + node.tolerance and node.min_leaf <= left_weight <= weight - node.min_leaf:
            best, best_members = gain, members
    for slot in range(n_levels):
        notes[_SIDE, slot] = 1 - (best_members >> slot & 1)
    return best


@kernel(**INLINE)
def write_routes(n_levels: int, notes: Ints, routes: Ints) -> None:
    for slot in range(n_levels):
        routes[slot, 0], routes[slot, 1] = notes[_LEVEL, slot], notes[_SIDE, slot]
