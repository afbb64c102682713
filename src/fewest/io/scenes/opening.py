"""Opening a cube, or a raster of labels, in whichever format it comes."""

from pathlib import Path

from fewest.data.errors import FewestError, unknown
from fewest.data.phrases import listed
from fewest.io.matlab import Variable, variables
from fewest.io.scenes.arrays import BandsFirst, envi_raster, matlab_raster, numpy_raster
from fewest.io.scenes.formats import envi_header
from fewest.io.scenes.gdal import gdal_raster
from fewest.io.scenes.raster import Raster


def open_cube(
    path: Path,
    variable: str | None = None,
    *,
    size: tuple[int, int] | None = None,
    n_bands: int | None = None,
) -> Raster:
    """A bare array has its bands last, unless only bands first gives this `size` or `n_bands`."""

    def bands_first(shape: tuple[int, ...]) -> bool:
        return shape[1:] == size != shape[:2] or shape[0] == n_bands != shape[2]

    return _open(path, variable, 3, bands_first)


def open_labels(path: Path, variable: str | None = None) -> Raster:
    raster = _open(path, variable, 2, lambda shape: shape[0] == 1)
    if raster.n_bands > 1 and not raster.class_names:
        raise FewestError(
            f"{path.name} has {raster.n_bands} bands, but labels are one band of class codes."
        )
    return raster


def require_file(path: Path) -> None:
    if not path.is_file():
        raise FewestError(f"There is no file {path}.")


def _open(path: Path, variable: str | None, n_axes: int, bands_first: BandsFirst) -> Raster:
    require_file(path)
    suffix = path.suffix.lower()
    if suffix == ".mat":
        return matlab_raster(_variable(path, variable, n_axes), bands_first)
    if suffix == ".npy":
        return numpy_raster(path, bands_first)
    if header := envi_header(path):
        return envi_raster(header)
    if suffix == ".hdr":
        raise FewestError(f"{path.name} is not an ENVI header. Name the image file itself.")
    return gdal_raster(path, variable)


def _variable(path: Path, name: str | None, n_axes: int) -> Variable:
    what, option = ("cube", "--variable") if n_axes == 3 else ("label image", "--target")
    found = {
        v.name: v
        for v in variables(path).values()
        if v.numeric and len(v.shape) == n_axes and min(v.shape[:2]) > 1
    }
    if not found:
        fix = "" if n_axes == 3 else " Give the ground truth with --labels."
        raise FewestError(f"{path.name} holds no {what}: no array has {n_axes} axes.{fix}")
    if name is None and len(found) > 1:
        raise FewestError(f"{path.name} holds {listed(found)}. Choose the {what} with {option}.")
    if name is not None and name not in found:
        raise unknown(what, name, found)
    return found[name or next(iter(found))]
