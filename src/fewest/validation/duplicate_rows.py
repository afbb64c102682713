"""Rows that are copies of one another, or nearly so, as repeat scans of one sample are."""

import numpy as np

from fewest.data.arrays import Bools, Floats, Ints
from fewest.validation.partitions import Partition
from fewest.validation.resemblance import standardised

_FEW_ROWS, _MOST_ROWS = 2_000, 20_000  # for near copies; between these a sample is tried first
_MOST_FEATURES = 300
_NEIGHBOURS = 40
_WIDE_GAP = 10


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
    """Knots of rows that are nearer to each other than to the rest. `copies` are the exact ones."""
    rows = copies.one_of_each
    if not 30 <= len(rows) <= _MOST_ROWS:
        return None
    points = standardised(values[:, :: values.shape[1] // _MOST_FEATURES + 1][rows])
    points = points[:, [len(np.unique(column[:500])) > 10 for column in points.T]]
    if points.shape[1] < 4:
        return None
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(rows) - 2), algorithm="brute")
    search.fit(points)
    if len(rows) > _FEW_ROWS:
        probes = _gaps(search.kneighbors(points[:: len(rows) // 200])[0][:, 1:])
        if np.median(probes.max(axis=1)) < 1.4 and np.mean(probes.max(axis=1) > _WIDE_GAP) < 0.1:
            return None
    distances, nearest = search.kneighbors()
    knots = _knots_throughout(nearest, 3 * classes.count) or _tight_knots(nearest, distances)
    enough = knots is not None and knots.count >= 3 * classes.count
    return Partition(knots.codes[copies.codes]) if knots and enough else None


def _knots_throughout(nearest: Ints, fewest: int) -> Partition | None:
    """Join rows that are among each other's nearest, and see whether the knots stand apart."""
    rows = np.arange(len(nearest))
    best, best_apart = None, 0.9
    for reach in (1, 2, 4, 6, 9, 14, 20):
        near = nearest[:, :reach]
        links = (near[near] == rows[:, None, None]).any(axis=2)
        links[:, 0] = True
        knots = _joined(near, links)
        mates = np.arange(nearest.shape[1]) < knots.sizes[knots.codes, None] - 1
        apart = np.mean(
            ((knots.codes[nearest] == knots.codes[:, None]) & mates).sum(axis=1) / mates.sum(axis=1)
        )
        if knots.count >= fewest and knots.largest < 0.2 and apart >= best_apart:
            best, best_apart = knots, apart
    return best


def _tight_knots(nearest: Ints, distances: Floats) -> Partition | None:
    """Rows whose first few neighbours are many times nearer than the next."""
    wide = _gaps(distances)[:, :5] > _WIDE_GAP
    links = wide[:, ::-1].cumsum(axis=1)[:, ::-1] > 0
    return _joined(nearest[:, :5], links) if links[:, 0].mean() >= 0.1 else None


def _share_of_pairs(groups: Partition) -> float:
    rows = len(groups.codes)
    return float(groups.sizes @ (groups.sizes - 1.0)) / (rows * (rows - 1))


def _gaps(distances: Floats) -> Floats:
    apart = distances.clip(1e-5)
    return apart[:, 1:] / apart[:, :-1]


def _joined(nearest: Ints, links: Bools) -> Partition:
    from scipy.sparse import coo_array, csgraph

    ends = (np.nonzero(links)[0], nearest[links])
    graph = coo_array((np.ones(links.sum()), ends), shape=(len(links), len(links)))
    return Partition(csgraph.connected_components(graph, directed=False)[1].astype(np.intp))
