"""ReliefF's search for each row's nearest rows in a class.

Distances are sums of whole numbers, so they don't depend on the order of the columns.
"""

from typing import NamedTuple

import numpy as np

from fewest.compute.kernel import ENTRY, INLINE, kernel
from fewest.data.arrays import Floats, Ints

NEIGHBOURS = 10
_STEP = 4  # rows, and columns, that the innermost loop takes at once
_TILE = 768  # rows whose values stay in the processor's cache
_LONGEST = 2**31 - 1
_ROUNDING = 8  # distances this close are equal


class Metric(NamedTuple):
    n_plain: int  # the leading columns, which are numeric and complete
    one: int  # the greatest difference in a column
    unknown: Ints  # a nominal column's difference where a value is missing; -1 if numeric


class Points(NamedTuple):
    """Rows in whole numbers, with -1 for missing."""

    tiles: Ints  # [tile, column, row within the tile]
    plain_sums: Ints
    n_rows: int


class _Slots(NamedTuple):
    rows: Ints
    distances: Ints
    bar: Ints  # a newcomer must be nearer than this


def metric_for(level_counts: Ints, n_plain: int) -> Metric:
    one = _LONGEST // (len(level_counts) + 1)
    if one > 5040:
        one -= one % 5040  # so that 1 - 1/V is exact for up to ten levels
    unknown = np.where(level_counts > 0, one - one // np.maximum(level_counts, 1), -1)
    return Metric(n_plain - n_plain % _STEP, one, unknown.astype(np.int32))


def points_of(scaled: Floats, metric: Metric) -> Points:
    """`scaled` holds numbers from 0 to 1, and the codes of nominal columns."""
    count, width = scaled.shape
    n_tiles = -(-count // _TILE)
    tile = -(-count // (16 * n_tiles)) * 16
    tiles = np.zeros((n_tiles, width, tile), np.int32)
    stretch = np.where(metric.unknown < 0, float(metric.one), 1.0)
    for start in range(0, count, 16):  # few rows at once, to stay in the cache
        rows = scaled[start : start + 16] * stretch
        np.fmax(np.rint(rows, out=rows), -1, out=rows)
        tiles[start // tile, :, start % tile : start % tile + len(rows)] = rows.T
    return Points(tiles, tiles[:, : metric.n_plain].sum(axis=1, dtype=np.int32).ravel(), count)


def nearest(first: Points, second: Points, metric: Metric) -> tuple[Ints, Ints]:
    """For each row of `first` its nearest rows of `second`, and the other way round.

    Where the two are one, a row is not its own neighbour. Each distance is worked out once.
    """
    same = first is second
    forth = _empty_slots(first.n_rows, second.n_rows - same)
    back = forth if same else _empty_slots(second.n_rows, first.n_rows)
    distances = np.empty((first.tiles.shape[2], second.tiles.shape[2]), np.int32)
    height, width = distances.shape
    for i, own in enumerate(first.tiles):
        for j, others in enumerate(second.tiles[: i + 1] if same else second.tiles):
            n_rows = min(height, first.n_rows - i * height)
            n_others = min(width, second.n_rows - j * width)
            own_sums, other_sums = first.plain_sums[i * height :], second.plain_sums[j * width :]
            np.add(own_sums[:height, None], other_sums[:width], out=distances)
            _subtract_overlaps(own, others, metric.n_plain, n_rows, distances)
            if metric.n_plain < len(metric.unknown):
                _add_other_columns(own, others, metric, n_rows, distances)
            _offer_all(distances, (i * height, j * width), (n_rows, n_others), same, forth, back)
    return forth.rows, back.rows


def _empty_slots(n_rows: int, n_others: int) -> _Slots:
    shape = n_rows, min(NEIGHBOURS, n_others)
    longest = np.full(shape, _LONGEST, np.int32)
    return _Slots(np.zeros(shape, np.int32), longest, np.full(n_rows, _LONGEST, np.int32))


@kernel(**ENTRY)
def _subtract_overlaps(own: Ints, others: Ints, n_plain: int, n_rows: int, distances: Ints) -> None:
    """|a - b| is a + b - 2 min(a, b), and the sums are in `distances` already."""
    for i in range(0, n_rows, _STEP):
        for c in range(0, n_plain, _STEP):
            a0, a1 = _four(own, c, i), _four(own, c, i + 1)
            a2, a3 = _four(own, c, i + 2), _four(own, c, i + 3)
            for j in range(others.shape[1]):
                b = _four(others, c, j)
                distances[i, j] -= _overlap(a0, b)
                distances[i + 1, j] -= _overlap(a1, b)
                distances[i + 2, j] -= _overlap(a2, b)
                distances[i + 3, j] -= _overlap(a3, b)


@kernel(**INLINE)
def _four(tile: Ints, c: int, row: int) -> tuple[int, ...]:
    return tile[c, row], tile[c + 1, row], tile[c + 2, row], tile[c + 3, row]


@kernel(**INLINE)
def _overlap(a: tuple[int, ...], b: tuple[int, ...]) -> int:
    return 2 * (min(a[0], b[0]) + min(a[1], b[1]) + min(a[2], b[2]) + min(a[3], b[3]))


@kernel(**ENTRY)
def _add_other_columns(
    own: Ints, others: Ints, metric: Metric, n_rows: int, distances: Ints
) -> None:
    one = np.int32(metric.one)
    for i in range(n_rows):
        for c in range(metric.n_plain, len(metric.unknown)):
            a, unknown = own[c, i], metric.unknown[c]
            if unknown >= 0:
                for j in range(others.shape[1]):
                    x = others[c, j]
                    distances[i, j] += unknown if min(a, x) < 0 else one * (a != x)
            else:
                for j in range(others.shape[1]):
                    low, high = min(a, others[c, j]), max(a, others[c, j])
                    worst = min(max(high, np.int32(one - high)), one)
                    distances[i, j] += worst if low < 0 else high - low


@kernel(**ENTRY)
def _offer_all(
    distances: Ints,
    corner: tuple[int, int],
    shape: tuple[int, int],
    same: bool,
    forth: _Slots,
    back: _Slots,
) -> None:
    """Every row meets its candidates in their order, on which Weka's rule for ties rests."""
    top, left = corner
    for i in range(shape[0]):
        row = top + i
        for j in range(min(shape[1], row - left) if same else shape[1]):
            distance, other = distances[i, j], left + j
            if distance < forth.bar[row]:
                _admit(forth, row, other, distance)
            if distance < back.bar[other]:
                _admit(back, other, row, distance)


@kernel(**INLINE)
def _admit(slots: _Slots, row: int, other: int, distance: int) -> None:
    """The newcomer takes the lowest slot of those that are farthest."""
    held, bar = slots.distances[row], slots.bar[row]
    slot, farthest = 0, distance
    for place in range(len(held) - 1, -1, -1):
        slot = place if held[np.uint32(place)] >= bar else slot
    slots.rows[row, slot], held[slot] = other, distance
    for place in range(len(held)):
        farthest = max(farthest, held[place])
    slots.bar[row] = farthest - _ROUNDING
