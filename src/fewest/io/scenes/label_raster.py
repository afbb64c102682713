"""Ground truth from a raster of class codes."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from rasterio import Affine, warp
from rasterio.crs import CRS

from fewest.data.arrays import Floats, Ints
from fewest.data.errors import FewestError
from fewest.data.phrases import counted
from fewest.io.scenes.class_names import means_unlabelled, named_classes
from fewest.io.scenes.grid import GdalError, Grid, unmovable
from fewest.io.scenes.raster import Raster, Window, spans
from fewest.io.scenes.runs import NOTHING, STRIP_PIXELS, Runs, runs_of
from fewest.io.scenes.truth import LARGEST_CODE, MapClass, Truth, check_class_count

_OUTSIDE = -1.0  # in an aligned strip: the label raster doesn't reach here
_ANY_PLANE = CRS.from_epsg(3857)  # stands in where neither grid names its coordinate system


def raster_truth(
    labels: Raster, cube: Raster, class_names: Sequence[str], wishes: Sequence[str]
) -> Truth:
    aligned, notes = _alignment(labels, cube)
    blanks: list[int] = []
    strips = _aligned_strips(labels, cube.grid) if aligned else _strips(labels)
    runs = runs_of(_codes(strip, labels.name, blanks) for strip in strips)
    codes = np.unique(runs.marks).tolist()
    check_class_count(len(codes), labels.name)
    classes = named_classes(codes, class_names, labels.class_names, labels.class_colours)
    if 0 in codes:
        is_class, note = _zero(runs, classes, sum(blanks), wishes)
        notes.append(note)
        if not is_class:
            runs, codes = runs.only(runs.marks != 0), codes[1:]
    if not codes:
        raise FewestError(f"{labels.name} labels no pixel of {cube.name}. Do they cover one area?")
    kept = tuple(classes[code] for code in codes)
    places = np.searchsorted(codes, runs.marks).astype(np.int32)
    return Truth(runs, places, kept, Path(labels.name).stem, "field", tuple(notes))


def _zero(
    runs: Runs, classes: Mapping[int, MapClass], blanks: int, wishes: Sequence[str]
) -> tuple[bool, str]:
    """Whether code 0 is a class, and a note that says so."""
    pixels, name = counted(runs.lengths[runs.marks == 0].sum(), "pixel"), classes[0].name
    asked = {member.strip() for wish in wishes for member in str(wish).split("=")[-1].split(",")}
    if asked & {"0", name} or not (name == "0" or means_unlabelled(name)):
        return True, f"Code 0 ({pixels}) is a class, since it was named."
    if name == "0" and blanks:
        return True, (
            f"Code 0 ({pixels}) is a class, since the labels mark unlabelled pixels in another "
            "way. If it is none, add --class-names 0=unlabelled."
        )
    hint = " If it is a class, name it: --class-names 0=NAME." if name == "0" else ""
    return False, f"Code 0 ({pixels}) is taken as unlabelled.{hint}"


def _alignment(labels: Raster, cube: Raster) -> tuple[bool, list[str]]:
    """Whether the labels must be moved to the cube's grid, and notes."""
    own, grid = labels.grid, cube.grid
    if own.transform and grid.transform:
        if own.coincides(grid):
            return False, []
        return True, [
            f"{labels.name} ({own.size}) lies on another grid than the cube ({grid.size}), so "
            "each pixel took the label found at the coordinates of its centre."
        ]
    if own.shape != grid.shape:
        turned = " Are rows and columns swapped?" if own.shape == grid.shape[::-1] else ""
        raise FewestError(
            f"{labels.name} is {own.size} pixels and {cube.name} is {grid.size}. Unless both "
            f"have coordinates to align them by, they must be the same size.{turned}"
        )
    if own.transform or grid.transform:
        bare = cube if own.transform else labels
        return False, [f"{bare.name} has no coordinates, so labels were matched pixel by pixel."]
    return False, []


def _codes(strip: Floats, name: str, blanks: list[int]) -> Ints:
    """Also adds to `blanks` the number of pixels that the file itself marks as unlabelled."""
    blanks.append(int(np.isnan(strip).sum()))
    codes = np.where(strip >= 0, strip, NOTHING)
    if (odd := (codes != np.floor(codes)) | (codes > LARGEST_CODE)).any():
        raise FewestError(
            f"{name} holds the value {codes[odd][0]:g}, but class codes are whole numbers below "
            "2 billion. If it was resampled, do that again by nearest neighbour."
        )
    return codes.astype(np.int32)


def _read(labels: Raster, window: Window) -> Floats:
    values = labels.read(window, [0])[0]
    values[values < 0] = np.nan
    return values


def _strips(labels: Raster) -> Iterator[Floats]:
    height, width = labels.grid.shape
    for rows in spans(height, max(1, STRIP_PIXELS // width)):
        yield _read(labels, Window(rows, slice(0, width)))


def _aligned_strips(labels: Raster, grid: Grid) -> Iterator[Floats]:
    assert grid.transform and labels.grid.transform
    own_crs = labels.grid.crs or grid.crs or _ANY_PLANE
    crs = grid.crs or own_crs
    rows, columns = _under(labels, own_crs, grid, slice(0, grid.height))
    pixels = max(
        grid.height * grid.width, (rows.stop - rows.start) * (columns.stop - columns.start)
    )
    for span in spans(grid.height, max(1, grid.height * STRIP_PIXELS // pixels)):
        strip = np.full((span.stop - span.start, grid.width), _OUTSIDE)
        window = _under(labels, own_crs, grid, span)
        if all(part.stop > part.start for part in window):
            corner = Affine.translation(window.columns.start, window.rows.start)
            warp.reproject(
                _read(labels, window).astype(float),
                strip,
                src_transform=labels.grid.transform @ corner,
                src_crs=own_crs,
                dst_transform=grid.transform @ Affine.translation(0, span.start),
                dst_crs=crs,
                init_dest_nodata=False,
            )
        yield strip


def _under(labels: Raster, own_crs: CRS, grid: Grid, span: slice) -> Window:
    """The window of the labels that lies under some rows of the grid."""
    assert grid.transform and labels.grid.transform
    mesh = np.meshgrid(np.linspace(0, grid.width, 21), np.linspace(span.start, span.stop, 21))
    points = grid.transform @ (mesh[0].ravel(), mesh[1].ravel())
    try:
        moved = np.array(warp.transform(grid.crs or own_crs, own_crs, *points))
    except GdalError as error:
        raise unmovable(labels.name) from error
    columns, rows = ~labels.grid.transform @ tuple(moved)
    return Window(
        *(
            slice(*np.clip([along.min() - 2, along.max() + 3], 0, length).astype(int).tolist())
            for along, length in zip((rows, columns), labels.grid.shape, strict=True)
        )
    )
