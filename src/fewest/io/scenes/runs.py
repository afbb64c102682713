"""Labelled areas as runs of pixels along rows, which stay small however large the scene is."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fewest.data.arrays import Bools, Ints
from fewest.data.errors import FewestError

NOTHING = -1
STRIP_PIXELS = 1 << 21
MOST_RUNS = 20_000_000
_SMALL_CLASS = 500  # pixels that a class keeps in a sample, if there is room


class Runs(NamedTuple):
    """In reading order."""

    rows: Ints
    starts: Ints
    stops: Ints
    marks: Ints  # what lies there: a class's code, or a polygon's number

    @property
    def lengths(self) -> Ints:
        return (self.stops - self.starts).astype(np.int64)

    def only(self, index: Bools | Ints) -> "Runs":
        return Runs(*(array[index] for array in self))

    def at(self, rows: Ints, columns: Ints) -> Ints:
        """The run that holds each pixel, or NOTHING."""
        run = np.searchsorted(_key(self.rows, self.starts), _key(rows, columns), "right") - 1
        inside = (self.rows[run] == rows) & (columns < self.stops[run])
        return np.where(inside, run, NOTHING)


def runs_of(strips: Iterable[Ints]) -> Runs:
    """The runs of an image of marks, which comes as strips from top to bottom."""
    parts, top, count = [], 0, 0
    for strip in strips:
        changes = strip[:, 1:] != strip[:, :-1]
        edge, marked = np.ones((len(strip), 1), bool), strip != NOTHING
        rows, starts = np.nonzero(np.hstack([edge, changes]) & marked)
        lasts = np.nonzero(np.hstack([changes, edge]) & marked)[1]
        parts.append(np.array([rows + top, starts, lasts + 1, strip[rows, starts]], np.int32))
        top, count = top + len(strip), count + len(rows)
        if count > MOST_RUNS:
            raise FewestError(
                f"The labels change more than {MOST_RUNS:,} times along the rows. "
                "Label some areas, not every pixel."
            )
    return Runs(*np.hstack(parts))


def connected_fields(runs: Runs, labels: Ints, join_marks: bool = False) -> Ints:
    """Number the areas of one label that touch, even at a corner.

    With `join_marks`, runs of one mark belong together too, as the parts of a polygon do.
    """
    order = np.argsort(labels, kind="stable").astype(np.int32)
    lines = labels[order].astype(np.int64) * (int(runs.rows.max()) + 2) + runs.rows[order]
    stride = int(runs.stops.max()) + 1
    starts, stops = lines * stride + runs.starts[order], lines * stride + runs.stops[order]
    first_below = np.searchsorted(stops, starts + stride)
    counts = np.searchsorted(starts, stops + stride, "right") - first_below
    below = np.repeat(first_below - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    beside = np.flatnonzero(stops[:-1] == starts[1:])
    links: list[tuple[Ints, Ints]] = [
        (np.repeat(order, counts), order[below]),
        (order[beside], order[beside + 1]),
    ]
    if join_marks:
        _, first, mark = np.unique(runs.marks, return_index=True, return_inverse=True)
        links.append((np.arange(len(mark)), first[mark]))
    ends = tuple(np.concatenate(side) for side in zip(*links, strict=True))
    graph = sparse.coo_array((np.ones(len(ends[0]), bool), ends), shape=(len(order),) * 2)
    return connected_components(graph, directed=False)[1]


def sample_pixels(
    runs: Runs, labels: Ints, fields: Ints, most: int, seed: int
) -> tuple[Ints, Ints]:
    """The positions of about `most` pixels, in reading order, and the run of each.

    Classes keep their proportions, but small ones stay whole, and every field gives a pixel
    unless its class has more fields than pixels to give.
    """
    lengths, rng = runs.lengths, np.random.default_rng(seed)
    firsts, total = np.cumsum(lengths) - lengths, int(lengths.sum())
    if total <= most:
        chosen = np.arange(total)
    else:
        present = np.flatnonzero(np.bincount(labels))
        floor = min(_SMALL_CLASS, most // len(present) + 1)
        drawn = []
        for label in present:
            own = np.flatnonzero(labels == label)
            own = own[np.argsort(fields[own], kind="stable")]
            size = int(lengths[own].sum())
            quota = min(size, max(floor, size * most // total))
            run, offset = _locate(lengths[own], _draw(lengths[own], fields[own], quota, rng))
            drawn.append(firsts[own[run]] + offset)
        chosen = np.sort(np.concatenate(drawn))
    run, offset = _locate(lengths, chosen)
    return np.column_stack([runs.rows[run], runs.starts[run] + offset]), run


def _draw(lengths: Ints, fields: Ints, quota: int, rng: np.random.Generator) -> Ints:
    """Places among the pixels of one class, whose runs are sorted by field."""
    sizes = np.add.reduceat(lengths, np.unique(fields, return_index=True)[1])
    places = rng.choice(int(sizes.sum()), quota, replace=False)
    missed = np.setdiff1d(np.arange(len(sizes)), _locate(sizes, places)[0])
    missed = rng.permutation(missed)[:quota]
    return np.concatenate([places, np.cumsum(sizes)[missed] - 1 - rng.integers(sizes[missed])])


def _locate(lengths: Ints, places: Ints) -> tuple[Ints, Ints]:
    """With pieces laid end to end, the piece at each place and how far into it."""
    ends = np.cumsum(lengths)
    piece = np.searchsorted(ends, places, "right")
    return piece, places - ends[piece] + lengths[piece]


def _key(rows: Ints, columns: Ints) -> Ints:
    return (rows.astype(np.int64) << 32) + columns
