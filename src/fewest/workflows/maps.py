"""Classifying a whole cube into a map, a block at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from fewest.compute.parallel import spread
from fewest.data.arrays import Bools, Floats, Ints
from fewest.data.colours import class_colours
from fewest.data.dataset import Dataset, Legend
from fewest.data.errors import FewestError
from fewest.data.samples import Feature
from fewest.io.scenes import pictures
from fewest.io.scenes.bands import band_feature, band_ranges, match_bands
from fewest.io.scenes.majority import smoothed
from fewest.io.scenes.map_file import MapKey, write_geotiff
from fewest.io.scenes.map_tally import Tally
from fewest.io.scenes.raster import Raster, Window
from fewest.io.scenes.runs import NOTHING
from fewest.io.scenes.truth import MapClass
from fewest.studies.map_summary import MapSummary, ScenePreviews
from fewest.workflows.options import DataOptions
from fewest.workflows.scene_files import cube_and_truth, described_cube

_CHECKED_WINDOWS = 5
_CHECKED_PIXELS = 2000  # of each window


class Mapper(Protocol):
    """What mapping asks of a model."""

    @property
    def features(self) -> Sequence[Feature]: ...
    @property
    def classes(self) -> Sequence[str]: ...
    @property
    def legend(self) -> Legend | None: ...
    @property
    def n_source_bands(self) -> int | None: ...
    def classify(self, values: Floats) -> tuple[Ints, Floats]: ...
    def unknown(self, values: Floats) -> Bools: ...
    def check_units(self, values: Floats) -> None: ...


class _Job(NamedTuple):
    model: Mapper
    marks_unknown: bool


def write_map(
    model: Mapper,
    cube_path: Path,
    out_path: Path,
    options: DataOptions,
    *,
    smooth: int = 0,
    unknown: bool = False,
    n_jobs: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> MapSummary:
    """Write a GeoTIFF on the cube's grid. `smooth` is the width of a majority filter's square."""
    cube, _ = described_cube(cube_path, options, model.n_source_bands)
    bands, notes = match_bands(model.features, cube, model.n_source_bands)
    windows = cube.windows(len(bands))
    model.check_units(_some_pixels(cube, windows, bands))

    values = (cube.read(window, bands) for window in windows)
    blocks = spread(_classified, _Job(model, unknown), values, n_jobs)
    strips = _strips(blocks, windows, cube.grid.width, progress)
    if smooth > 1:
        strips = smoothed(strips, smooth, len(model.classes))
        notes.append(
            f"Smoothed by a {smooth} x {smooth} majority filter. No accuracy includes that."
        )
    key = MapKey(_map_classes(model), unknown)
    tally = Tally(cube.grid, key)
    write_geotiff(Path(out_path), cube.grid, key, map(tally.count, strips))
    return tally.summary(notes)


def scene_previews(path: Path, options: DataOptions, dataset: Dataset) -> ScenePreviews:
    """False colour and ground truth of the scene that `scene_dataset` read with these options."""
    assert dataset.legend and dataset.positions is not None
    cube, truth = cube_and_truth(path, options, dataset.n_source_bands)
    truth = truth.narrowed(truth.choose(options.classes))
    samples, (rows, columns) = dataset.samples, pictures.shown_lines(cube.grid)
    places = {name: place for place, name in enumerate(samples.classes)}
    labels = np.array([places.get(each.name, NOTHING) for each in truth.classes])[truth.labels]
    shown = np.append(labels, NOTHING)[truth.runs.at(rows[:, None], columns)]
    # Points and thin plots may lie between the lines shown.
    nearest = map(np.searchsorted, (rows[1:] - 1, columns[1:] - 1), dataset.positions.T)
    shown[tuple(nearest)] = samples.labels
    if truth.grouping == "point":
        shown = pictures.with_larger_dots(shown)
    bands = pictures.false_colour_bands(cube, [f.band - 1 for f in samples.features if f.band])
    return ScenePreviews(
        pictures.false_colour(cube, bands),
        [band_feature(cube, band).title for band in bands],
        pictures.class_picture(shown, dataset.legend.colours),
    )


def _map_classes(model: Mapper) -> list[MapClass]:
    """A table's classes keep their numbers as codes, if that is what they are."""
    if model.legend:
        return list(map(MapClass, model.legend.codes, model.classes, model.legend.colours))
    count = len(model.classes)
    own = [int(name) for name in model.classes if name.isdecimal() and len(name) < 10]
    codes = own if len(set(own)) == count else range(1, count + 1)
    return list(map(MapClass, codes, model.classes, class_colours(count)))


def _some_pixels(cube: Raster, windows: Sequence[Window], bands: Sequence[int]) -> Floats:
    """Pixels with data, from a few windows all over the cube."""
    found: list[Floats] = []
    for index in np.random.default_rng(0).permutation(len(windows)):
        pixels = _with_data(cube.read(windows[index], bands))[0]
        if len(pixels):
            found.append(pixels[:: -(-len(pixels) // _CHECKED_PIXELS)].copy())
        if len(found) == _CHECKED_WINDOWS:
            break
    if not found:
        raise FewestError(f"No pixel of {cube.name} has data in all of {band_ranges(bands)}.")
    return np.concatenate(found)


def _with_data(values: Floats) -> tuple[Floats, Bools]:
    """A row for each pixel that has a value in every band, and where those pixels lie."""
    valid = np.all(~np.isnan(values), axis=0)
    pixels = values.reshape(len(values), -1).T
    return np.ascontiguousarray(pixels if valid.all() else pixels[valid.ravel()], float), valid


def _classified(job: _Job, values: Floats) -> Ints:
    """A block's labels, as `MapKey` counts them, and its confidence in percent."""
    n_classes = len(job.model.classes)
    pixels, valid = _with_data(values)
    layers = np.zeros((2, *valid.shape), np.uint16)
    layers[0] = n_classes + 1
    if len(pixels):
        labels, confidence = job.model.classify(pixels)
        if job.marks_unknown:
            labels = np.where(job.model.unknown(pixels), n_classes, labels)
        layers[0][valid], layers[1][valid] = labels, np.rint(100 * confidence)
    return layers


def _strips(
    blocks: Iterable[Ints],
    windows: Sequence[Window],
    width: int,
    progress: Callable[[int, int], None] | None,
) -> Iterator[Ints]:
    """Blocks joined side by side to the map's full width."""
    side_by_side = []
    for done, (block, window) in enumerate(zip(blocks, windows, strict=True), 1):
        side_by_side.append(block)
        if progress:
            progress(done, len(windows))
        if window.columns.stop == width:
            yield np.concatenate(side_by_side, axis=2)
            side_by_side = []
