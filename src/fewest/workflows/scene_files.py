"""Opening a cube and its ground truth as the user's options describe them."""

from dataclasses import replace
from pathlib import Path

from fewest.data.errors import FewestError
from fewest.io.scenes.bands import band_ranges, parse_bands, read_wavelengths
from fewest.io.scenes.formats import VECTOR_SUFFIXES
from fewest.io.scenes.label_raster import raster_truth
from fewest.io.scenes.label_vectors import vector_truth
from fewest.io.scenes.opening import open_cube, open_labels, require_file
from fewest.io.scenes.raster import Raster
from fewest.io.scenes.truth import Truth
from fewest.io.scenes.vectors import read_layer
from fewest.workflows.options import DataOptions


def described_cube(
    path: Path,
    options: DataOptions,
    n_bands: int | None = None,
    size: tuple[int, int] | None = None,
) -> tuple[Raster, list[str]]:
    """The cube with the user's wavelengths and dropped bands, and notes on the bands left out."""
    cube = open_cube(Path(path), options.variable, size=size, n_bands=n_bands)
    if options.wavelengths:
        cube = replace(cube, wavelengths=read_wavelengths(Path(options.wavelengths), cube.n_bands))
    ignored = (str(name).removeprefix("band") for name in options.ignore)
    dropped = parse_bands(",".join([options.drop_bands or "", *ignored]), cube.n_bands)
    reasons = {
        "marked in the file as not to be used": cube.bad_bands - dropped,
        "as asked": dropped,
    }
    notes = [
        f"Left out {band_ranges(list(bands))}, {why}." for why, bands in reasons.items() if bands
    ]
    return replace(cube, bad_bands=cube.bad_bands | dropped), notes


def cube_and_truth(
    path: Path, options: DataOptions, n_bands: int | None = None
) -> tuple[Raster, Truth]:
    path = Path(path)
    require_file(path)
    if not options.labels and path.suffix.lower() != ".mat":
        raise FewestError(
            f"{path.name} is an image. Give its ground truth with --labels: a raster of class "
            "codes, or polygons or points."
        )
    source = Path(options.labels or path)
    require_file(source)
    attribute = None if options.group == "none" else options.group
    if source.suffix.lower() in VECTOR_SUFFIXES:
        cube, notes = described_cube(path, options, n_bands)
        layer = read_layer(source, options.target)
        truth = vector_truth(layer, cube, options.target, attribute, options.class_names)
    elif attribute:
        raise FewestError(
            f"A raster of labels has no attribute {attribute!r}: its connected fields are the "
            "groups. Leave --group out, or give polygons."
        )
    else:
        labels = open_labels(source, options.target)
        cube, notes = described_cube(path, options, n_bands, labels.grid.shape)
        truth = raster_truth(labels, cube, options.class_names, options.classes)
    return cube, replace(truth, notes=(*notes, *truth.notes))
