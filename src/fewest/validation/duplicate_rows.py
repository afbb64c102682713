"""Rows that are copies of one another, or nearly so, as repeat scans of one sample are."""

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.validation.partitions import Partition
from fewest.validation.resemblance import standardised

MOST_ROWS_FOR_NEAR_COPIES = 20_000
_MOST_FEATURES = 300
_MOST_MATES = 60
_PROBES = 200


def exact_copies(values: Floats) -> Partition | None:
    """None where there are none, or where a few coarse features could well agree by chance."""
    rng = np.random.default_rng(0)
    weights = rng.integers(0, 2**63, values.shape[1], np.uint64) * np.uint64(2) + np.uint64(1)
    hashes = np.empty(len(values), np.uint64)
    step = max(1, 200_000 // values.shape[1])
    for start in range(0, len(values), step):
        bits = (values[start : start + step] + 0.0).view(np.uint64)
        hashes[start : start + step] = (bits ^ (bits >> np.uint64(32))) @ weights
    copies = Partition.by(hashes)
    if copies.count == len(values) or copies.largest > 0.25:
        return None
    some = values[:: len(values) // 5000 + 1, :: values.shape[1] // _MOST_FEATURES + 1]
    chance = np.prod([_share_of_pairs(Partition.by(column)) for column in some.T])
    return copies if chance < 0.05 * _share_of_pairs(copies) else None


def near_copies(values: Floats, classes: Partition, copies: Partition) -> Partition | None:
    """Knots of rows that are all nearer to each other than to any other row, with a clear gap."""
    rows = np.unique(copies.codes, return_index=True)[1]
    most = min(_MOST_MATES, len(rows) // (3 * classes.count))
    if values.shape[1] < 4 or most < 2 or not 20 <= len(rows) <= MOST_ROWS_FOR_NEAR_COPIES:
        return None
    points = standardised(values[rows][:, :: values.shape[1] // _MOST_FEATURES + 1])
    probes = np.arange(0, len(rows), len(rows) // _PROBES + 1)
    if not _are_common(_mates(points, probes, most)[1]):
        return None
    mates, gaps = _mates(points, np.arange(len(rows)), most)
    knots = [tuple(sorted((row, *others.tolist()))) for row, others in enumerate(mates)]
    closed = np.array([all(knots[other] == knot for other in knot) for knot in knots])
    if not _are_common(gaps * closed):
        return None
    most_rows = np.mean(gaps * closed >= 1) >= 0.6
    linked = np.ones_like(closed) if most_rows else closed & (gaps >= 6)
    links = [
        (row, m) for row in np.flatnonzero(linked) for m in mates[row][: most if closed[row] else 1]
    ]
    groups = _joined(np.array(links), len(rows))
    return Partition(groups[copies.codes]) if groups.max() >= 3 * classes.count else None


def _share_of_pairs(groups: Partition) -> float:
    rows = len(groups.codes)
    return float(groups.sizes @ (groups.sizes - 1.0)) / (rows * (rows - 1))


def _are_common(gaps: Floats) -> bool:
    return bool(np.mean(gaps >= 1) >= 0.6 or np.mean(gaps >= 6) >= 0.1)


def _mates(points: Floats, rows: Ints, most: int) -> tuple[list[Ints], Floats]:
    """Each row's neighbours up to the widest gap in their distances, and that gap's strength.

    A strength of 1 is a ratio of 1.5 after one neighbour, or of 1.14 after nine.
    """
    mates, strengths = [], []
    lengths = (points**2).sum(axis=1)
    for part in np.array_split(rows, len(rows) * len(points) // 2_000_000 + 1):
        squares = lengths[part, None] + lengths - 2 * points[part] @ points.T
        squares[np.arange(len(part)), part] = np.inf
        nearest = np.argpartition(squares, most, axis=1)[:, : most + 1]
        squares = np.take_along_axis(squares, nearest, axis=1)
        nearest = np.take_along_axis(nearest, squares.argsort(axis=1), axis=1)
        gaps = np.diff(np.log(np.sort(squares, axis=1).clip(1e-10)), axis=1) / 2
        gaps *= np.sqrt(np.arange(1, most + 1)) / np.log(1.5)
        mates += [near[: last + 1] for near, last in zip(nearest, gaps.argmax(axis=1), strict=True)]
        strengths.append(gaps.max(axis=1))
    return mates, np.concatenate(strengths)


def _joined(links: Ints, count: int) -> Ints:
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(links)), tuple(links.T)), shape=(count, count))
    return csgraph.connected_components(graph, directed=False)[1].astype(np.intp)
