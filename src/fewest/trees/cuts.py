"""Two-way cuts of a numeric feature: the best, an estimate of its gain, and a random one."""

import numpy as np

from fewest.compute.kernel import INLINE, int64, kernel
from fewest.data.arrays import Floats, Ints
from fewest.trees.impurity import NodeRows, Tally, purity, start_tally, term
from fewest.trees.sorting import PLACE, RANK_SHIFT

MOST_BINS = 32


@kernel(**INLINE)
def count_known(keys: Ints, n_known: int, node: NodeRows, known: Ints) -> None:
    for label in range(len(node.counts)):
        known[label] = node.counts[label]
    for i in range(n_known, len(node.rows)):
        known[node.labels[keys[i] & PLACE]] -= node.weights[keys[i] & PLACE]


@kernel(**INLINE)
def best_cut(
    keys: Ints, node: NodeRows, impurity: Floats, tally: Tally, to_beat: float
) -> tuple[float, int]:
    """The best gain over `to_beat` and the last of the sorted `keys` to go left, or else -1."""
    left, known = tally.left, tally.known
    right_terms, weight = start_tally(tally, len(node.counts), impurity)
    unsplit = purity(impurity, right_terms, weight)
    bar = unsplit + to_beat + node.tolerance
    left_terms, left_weight, last = 0.0, int64(0), -1
    for i in range(len(keys) - 1):
        place = keys[i] & PLACE
        label, moved = node.labels[place], int64(node.weights[place])
        on_left = int64(left[label])
        on_right = known[label] - on_left
        left[label] = on_left + moved
        left_weight += moved
        left_terms += term(impurity, on_left + moved) - term(impurity, on_left)
        right_terms += term(impurity, on_right - moved) - term(impurity, on_right)
        split = purity(impurity, left_terms, left_weight)
        split += purity(impurity, right_terms, weight - left_weight)
        if (
            split > bar
            and keys[i] >> RANK_SHIFT != keys[i + 1] >> RANK_SHIFT
            and node.min_leaf <= left_weight <= weight - node.min_leaf
        ):
            bar, last = split + node.tolerance, i
    return bar - node.tolerance - unsplit, last


@kernel(**INLINE)
def gather_ranks(ranks: Ints, missing: int, rows: Ints, gathered: Ints) -> tuple[int, int]:
    """Copy the rows' ranks, and return the lowest and highest of those not missing."""
    for i in range(len(rows)):
        gathered[i] = ranks[rows[i]]
    low, high = np.uint32(missing), np.uint32(0)
    for i in range(len(rows)):  # apart from the copying, this runs on vectors
        low = min(low, gathered[i])
        high = max(high, gathered[i] if gathered[i] != missing else np.uint32(0))
    return int64(low), int64(high)


@kernel(**INLINE)
def bin_evenly(ranks: Ints, missing: int, low: int, high: int) -> int:
    """Turn ranks into bins of equal width, more for more rows, and return their number."""
    n_bins = min(min(MOST_BINS, int64(np.sqrt(len(ranks)))), high - low + 1)
    scale = np.float32(n_bins / (high - low + 1) * (1 - 1e-6))
    for i in range(len(ranks)):
        offset = np.float32(np.int32(ranks[i] - low)) + np.float32(0.5)
        ranks[i] = n_bins if ranks[i] == missing else np.int32(offset * scale)
    return n_bins


@kernel(**INLINE)
def bin_at(ranks: Ints, distinct: Floats, threshold: float) -> int:
    """Turn ranks into the two bins on either side of a threshold."""
    for i in range(len(ranks)):
        value = distinct[ranks[i]]
        ranks[i] = (value > threshold) + 2 * (value != value)
    return 2
