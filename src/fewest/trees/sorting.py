"""Sorting a node's rows by one column. A key holds a rank above the row's place in the node."""

from typing import NamedTuple

import numpy as np

from fewest.compute.kernel import INLINE, INNER, int64, kernel
from fewest.data.arrays import Ints

RANK_SHIFT = 32
PLACE = (1 << RANK_SHIFT) - 1
_FEW = 24
_WIDEST_DIGIT = 12


class Sorter(NamedTuple):
    keys: Ints  # where the result is left
    spare: Ints
    buckets: Ints


def make_sorter(n_rows: int) -> Sorter:
    keys, spare = np.empty((2, n_rows + _FEW), np.int64)
    return Sorter(keys, spare, np.empty(1 << _WIDEST_DIGIT, np.uint32))


@kernel(**INLINE)
def sort_rows(ranks: Ints, missing: int, rows: Ints, sorter: Sorter) -> int:
    """Leave the rows' keys in order, and return how many rank below `missing`."""
    for i in range(len(rows)):
        sorter.spare[i] = int64(ranks[rows[i]]) << RANK_SHIFT | i
    return sort_keys(len(rows), int64(missing), sorter)


@kernel(**INNER)
def sort_keys(n: int, missing: int, sorter: Sorter) -> int:
    """As `sort_rows`, for `n` keys that wait in `spare`."""
    keys, spare, buckets = sorter
    if n <= _FEW:
        _sort_few(spare, keys, n)
    else:
        bits = widest = 1
        while missing >> bits:
            bits += 1
        while widest < _WIDEST_DIGIT and 2 * n >> widest:
            widest += 1
        passes = (bits + widest - 1) // widest
        width = (bits + passes - 1) // passes
        source, target = spare, keys
        for digit in range(passes):
            _sort_by_digit(source[:n], target, buckets[: 1 << width], RANK_SHIFT + digit * width)
            source, target = target, source
        for i in range(0 if passes & 1 else n):
            keys[i] = spare[i]
    while n and keys[n - 1] >> RANK_SHIFT == missing:
        n -= 1
    return n


@kernel(**INNER)
def _sort_few(source: Ints, target: Ints, n: int) -> None:
    """Put each key after as many as are smaller, four at a time, with no branch to mispredict."""
    for i in range(n, n + 3):
        source[i] = np.iinfo(np.int64).max
    for i in range(0, n, 4):
        a, b, c, d = source[i], source[i + 1], source[i + 2], source[i + 3]
        under_a = under_b = under_c = under_d = 0
        for j in range(n):
            under_a += source[j] < a
            under_b += source[j] < b
            under_c += source[j] < c
            under_d += source[j] < d
        target[under_a], target[under_b], target[under_c], target[under_d] = a, b, c, d


@kernel(**INNER)
def _sort_by_digit(source: Ints, target: Ints, buckets: Ints, shift: int) -> None:
    mask = len(buckets) - 1
    for bucket in range(len(buckets)):
        buckets[bucket] = 0
    for i in range(len(source)):
        buckets[np.uint32(source[i] >> shift & mask)] += 1
    start = 0
    for bucket in range(len(buckets)):
        size = buckets[bucket]
        buckets[bucket] = start
        start += size
    for i in range(len(source)):
        key = source[i]
        digit = np.uint32(key >> shift & mask)
        place = buckets[digit]
        target[place] = key
        buckets[digit] = place + 1
