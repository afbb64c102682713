"""Holding out whole fields of a scene, since neighbouring pixels are near copies."""

from dataclasses import replace
from itertools import zip_longest

import numpy as np
from scipy.spatial import KDTree

from fewest.data.arrays import Bools, Ints
from fewest.data.errors import FewestError
from fewest.data.phrases import listed
from fewest.data.samples import Samples
from fewest.validation.plan import N_FOLDS, Plan, table_plan
from fewest.validation.splits import Split

GAP = 2  # pixels between a test block and the training pixels of its class
# With its largest field held out, a class must keep this share of its pixels, or this many.
_SHARE_TO_LEARN, _PIXELS_TO_LEARN = 0.2, 100
_MOST_ROWS_TO_REPEAT = 3000


def spatial_plan(samples: Samples, positions: Ints, seed: int, held_out: str = "fields") -> Plan:
    """Folds of whole groups. A class with too few is cut into blocks and kept out of the headline.

    `positions` holds each sample's row and column in the scene.
    """
    if samples.groups is None:
        note = "Pixels were held out one by one. Their neighbours were learnt, which flatters."
        return replace(table_plan(samples, seed), held_out="pixels", notes=(note,))
    enough = _has_enough_fields(samples, samples.groups)
    whole = np.flatnonzero(enough[samples.labels])
    units, cuts = samples.groups.copy(), []
    for label in np.flatnonzero(~enough & (samples.class_counts > 0)):
        rows = np.flatnonzero(samples.labels == label)
        blocks = _blocks(positions[rows])
        units[rows] = units.max() + 1 + blocks
        # Each class starts at another fold, so that no fold tests only the ends of fields.
        tests = [blocks == (fold + label) % N_FOLDS for fold in range(N_FOLDS)]
        cuts.append([_among(rows, _block_split(positions[rows], test)) for test in tests])
    repeats = [_joined(splits, whole, cuts) for splits in _field_splits(samples, whole, seed)]
    if not repeats[0]:
        raise FewestError(
            "The labelled areas are too small to hold any part out. Label more areas of each class."
        )
    tested = np.zeros(samples.n_classes, bool)
    tested[samples.labels[np.concatenate([split.test for split in repeats[0]])]] = True
    on_new_fields = bool(enough.sum() > 1)  # a figure for one class alone would say nothing
    return Plan(
        repeats,
        np.unique(units, return_inverse=True)[1],
        enough if on_new_fields else tested,
        held_out if on_new_fields else "blocks",
        _notes(np.array(samples.classes), enough, tested, held_out),
    )


def _has_enough_fields(samples: Samples, groups: Ints) -> Bools:
    pairs, sizes = np.unique([samples.labels, groups], axis=1, return_counts=True)
    largest = np.zeros(samples.n_classes, np.intp)
    np.maximum.at(largest, pairs[0], sizes)
    needed = np.clip(_SHARE_TO_LEARN * samples.class_counts, 1, _PIXELS_TO_LEARN)
    return samples.class_counts - largest >= needed


def _field_splits(samples: Samples, whole: Ints, seed: int) -> list[list[Split]]:
    if not len(whole):
        return [[]]
    repeats = table_plan(samples.columns([]).rows(whole), seed).repeats
    repeats = repeats if samples.n_rows <= _MOST_ROWS_TO_REPEAT else repeats[:1]
    return [[_among(whole, split) for split in splits] for splits in repeats]


def _blocks(positions: Ints) -> Ints:
    """Number equal slices across the longest direction of the pixels."""
    centred = positions - positions.mean(axis=0)
    (rows, both), (_, columns) = centred.T @ centred
    angle = np.arctan2(2 * both, rows - columns) / 2
    along = np.round(centred @ [np.cos(angle), np.sin(angle)], 6)
    return np.argsort(np.argsort(along, kind="stable")) * N_FOLDS // len(positions)


def _block_split(positions: Ints, test: Bools) -> Split:
    """Train beyond the gap. It narrows to one pixel in a small field; past that, test nothing."""
    if test.any():
        distances = KDTree(positions[test]).query(positions, p=np.inf, distance_upper_bound=GAP + 1)
        for gap, least in ((GAP, len(positions) / 4), (1, 1)):
            if len(train := np.flatnonzero(distances[0] > gap)) >= least:
                return Split(train, np.flatnonzero(test))
    return Split(np.arange(len(positions)), np.arange(0))


def _among(rows: Ints, split: Split) -> Split:
    return Split(rows[split.train], rows[split.test])


def _joined(fields: list[Split], whole: Ints, cuts: list[list[Split]]) -> list[Split]:
    """Fold by fold, the fields' split with each cut class's."""
    folds = zip_longest(fields, *cuts, fillvalue=Split(whole, whole[:0]))
    splits = [
        Split(*(np.sort(np.concatenate(side)) for side in zip(*parts, strict=True)))
        for parts in folds
    ]
    return [split for split in splits if len(split.test)]


def _notes(classes: np.ndarray, enough: Bools, tested: Bools, held_out: str) -> tuple[str, ...]:
    notes = []
    how = f"tested on held-out blocks, up to {GAP} pixels clear of the pixels learnt from"
    if enough.sum() < 2:
        which = f"Only {listed(classes[enough])}" if enough.any() else "No class"
        rest = "each other" if enough.any() else "each"
        notes.append(
            f"{which} has enough separate {held_out} to hold one out, so {rest} is {how}. "
            f"New {held_out} will likely score lower."
        )
    elif (cut := tested & ~enough).any():
        notes.append(
            f"Same field only: {listed(classes[cut])}. With too few {held_out} to hold one out, "
            f"such a class is {how}. That flatters it, so the headline omits it."
        )
    if not tested.all():
        notes.append(f"Learnt, but too small to test: {listed(classes[~tested])}.")
    return tuple(notes)
