"""The labelled pixels of a cube, as a dataset."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fewest.data.arrays import Bools
from fewest.data.dataset import Dataset
from fewest.data.errors import FewestError
from fewest.data.phrases import counted, listed
from fewest.data.samples import Samples, numbered_as_met
from fewest.io.scenes.bands import band_feature, band_ranges
from fewest.io.scenes.raster import Raster
from fewest.io.scenes.runs import sample_pixels
from fewest.io.scenes.truth import Truth

_MOST_PIXELS = 50_000
_MOST_CELLS = 4_000_000


def labelled_pixels(cube: Raster, truth: Truth, bands: Sequence[int], seed: int) -> Dataset:
    """All of them, or a sample by class where they are very many."""
    groups, total = truth.groups(), int(truth.runs.lengths.sum())
    most = min(_MOST_PIXELS, _MOST_CELLS // len(bands))
    positions, runs = sample_pixels(truth.runs, truth.labels, groups, most, seed)
    notes = truth.notes
    if len(runs) < total:
        drawn, areas = len(np.unique(groups[runs])), len(np.unique(groups))
        notes += (
            f"Drew {len(runs):,} of the {total:,} labelled pixels, by class, from {drawn:,} of "
            f"{counted(areas, 'separate area')}.",
        )
    samples = Samples(
        cube.pixels(positions, bands),
        tuple(band_feature(cube, band) for band in bands),
        truth.labels[runs].astype(np.intp),
        tuple(each.name for each in truth.classes),
        groups[runs],
    )
    return Dataset(
        samples,
        cube.name,
        truth.target,
        notes,
        truth.grouping,
        positions=positions,
        legend=truth.legend(),
        n_source_bands=cube.n_bands,
    )


def without_empty_bands(dataset: Dataset) -> Dataset:
    values, features = dataset.samples.values, dataset.samples.features
    empty = np.isnan(values).mean(axis=0) > 0.5
    constant = ~empty & (np.fmin.reduce(values) == np.fmax.reduce(values))
    if (empty | constant).all():
        raise FewestError(f"Every band of {dataset.source} is empty or constant under the labels.")
    bands = np.array([feature.band for feature in features]) - 1
    faults = {
        "no data in most labelled pixels": empty,
        "one value in all labelled pixels": constant,
    }
    notes = [f"Left out {band_ranges(bands[f])}: {why}." for why, f in faults.items() if f.any()]
    samples = dataset.samples.columns(np.flatnonzero(~empty & ~constant))
    if gaps := np.count_nonzero(np.isnan(samples.values).any(axis=1)):
        notes.append(
            f"Kept {counted(gaps, 'pixel')} with no data in some bands, as missing values."
        )
    return replace(dataset, samples=samples, notes=(*dataset.notes, *notes))


def without_nodata(dataset: Dataset, nodata: Bools) -> Dataset:
    """Without those pixels, and without any class that then has none."""
    if nodata.all():
        raise FewestError(f"{dataset.source} has no data at any labelled pixel.")
    kept = dataset.rows(~nodata)
    if nodata.any():
        kept = kept.noting(f"Left out {counted(nodata.sum(), 'labelled pixel')} with no data.")
    if lost := [name for name in dataset.samples.classes if name not in kept.samples.classes]:
        kept = kept.noting(f"No pixel with data is left of: {listed(lost)}.")
    assert kept.samples.groups is not None
    samples = replace(kept.samples, groups=numbered_as_met(kept.samples.groups))
    return replace(kept, samples=samples)
