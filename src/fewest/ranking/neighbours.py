"""ReliefF's search for each row's nearest rows in a class.

Distances are sums of whole numbers, so they don't depend on the order of the columns.
"""

from typing import NamedTuple

import numpy as np

from fewest.compute.kernel import kernel
from fewest.data.arrays import Floats, Ints

NEIGHBOURS = 10
_STEP = 4  # rows, and columns, that the innermost loop takes at once
_TILE = 512  # rows whose values stay in the processor's cache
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
    whole = np.zeros((n_tiles * tile, width), np.int32)
    whole[:count] = np.fmax(np.rint(scaled * np.where(metric.unknown < 0, metric.one, 1)), -1)
    tiles = whole.reshape(n_tiles, tile, width).transpose(0, 2, 1).copy()
    return Points(tiles, whole[:, : metric.n_plain].sum(axis=1, dtype=np.int32), count)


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


@kernel
def _subtract_overlaps(own: Ints, others: Ints, n_plain: int, n_rows: int, distances: Ints) -> None:
    """|a - b| is a + b - 2 min(a, b), and the sums are in `distances` already."""
    for i in range(0, n_rows, 2):
        for c in range(0, n_plain, _STEP):
            a0, a1, a2, a3 = own[c, i], own[c + 1, i], own[c + 2, i], own[c + 3, i]
            b0, b1, b2, b3 = own[c, i + 1], own[c + 1, i + 1], own[c + 2, i + 1], own[c + 3, i + 1]
            for j in range(others.shape[1]):
                x0, x1, x2, x3 = others[c, j], others[c + 1, j], others[c + 2, j], others[c + 3, j]
                distances[i, j] -= 2 * (min(a0, x0) + min(a1, x1) + min(a2, x2) + min(a3, x3))
                distances[i + 1, j] -= 2 * (min(b0, x0) + min(b1, x1) + min(b2, x2) + min(b3, x3))


@kernel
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


@kernel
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


@kernel(no_cpython_wrapper=True)
def _admit(slots: _Slots, row: int, other: int, distance: int) -> None:
    """The newcomer takes the lowest slot of those that are farthest."""
    slot = 0
    while slots.distances[row, slot] < slots.bar[row]:
        slot += 1
    slots.rows[row, slot], slots.distances[row, slot] = other, distance
    farthest = distance
    for held in range(slots.distances.shape[1]):
        farthest = max(farthest, slots.distances[row, held])
    slots.bar[row] = farthest - _ROUNDING
