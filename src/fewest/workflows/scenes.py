"""From a cube and its ground truth to a dataset. GDAL is loaded only once a scene is read."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from fewest.data.dataset import Dataset
from fewest.data.errors import FewestError
from fewest.data.samples import Feature
from fewest.io.scenes.formats import holds_image
from fewest.workflows.options import DataOptions


def is_scene(path: Path, options: DataOptions) -> bool:
    """Whether the file is an image. A spectral library is a table, and a .mat file either."""
    return holds_image(Path(path), has_labels=options.labels is not None)


def scene_dataset(path: Path, options: DataOptions, seed: int) -> Dataset:
    """The labelled pixels, with the usable bands as features."""
    from fewest.io.scenes.labelled_pixels import without_empty_bands, without_nodata

    dataset = _read(path, options, seed)
    dataset = without_nodata(dataset, np.all(np.isnan(dataset.samples.values), axis=1))
    if dataset.samples.n_classes < 2:
        raise FewestError(
            f"Only the class {dataset.samples.classes[0]!r} is labelled, and it takes two. "
            + " ".join(dataset.notes)
        )
    return _as_grouped(without_empty_bands(dataset), options)


def scene_truth(
    path: Path,
    options: DataOptions,
    features: Sequence[Feature],
    seed: int,
    n_source_bands: int | None = None,
) -> Dataset:
    """The labelled pixels that a model with these features maps, with just those as columns."""
    from fewest.io.scenes.labelled_pixels import without_nodata

    dataset = _read(path, options, seed, features, n_source_bands)
    dataset = replace(dataset, samples=replace(dataset.samples, features=tuple(features)))
    nodata = np.any(np.isnan(dataset.samples.values), axis=1)
    return _as_grouped(without_nodata(dataset, nodata), options)


def _read(
    path: Path,
    options: DataOptions,
    seed: int,
    features: Sequence[Feature] = (),
    n_source_bands: int | None = None,
) -> Dataset:
    from fewest.io.scenes.bands import match_bands
    from fewest.io.scenes.labelled_pixels import labelled_pixels
    from fewest.workflows.scene_files import cube_and_truth

    cube, truth = cube_and_truth(path, options, n_source_bands)
    if features:
        bands = match_bands(features, cube, n_source_bands or cube.n_bands)[0]
    elif not (bands := [band for band in range(cube.n_bands) if band not in cube.bad_bands]):
        raise FewestError(f"Every band of {cube.name} is dropped or marked as bad.")
    chosen = truth.choose(options.classes)
    dataset = labelled_pixels(cube, truth.narrowed(chosen), bands, seed)
    # A raster's codes are the user's own, so labels that come later without names can be scored.
    own = [] if truth.drawn else [each for each in truth.classes if each.name in chosen]
    known_as = {str(each.code): chosen[each.name] for each in own} | chosen
    return replace(dataset, merged={old: new for old, new in known_as.items() if old != new})


def _as_grouped(dataset: Dataset, options: DataOptions) -> Dataset:
    if options.group != "none":
        return dataset
    return replace(dataset, samples=replace(dataset.samples, groups=None), grouping=None)
