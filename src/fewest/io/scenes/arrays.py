"""Rasters that are plain arrays on disk: ENVI, NumPy and MATLAB."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewest.data.colours import hex_colour
from fewest.data.errors import FewestError
from fewest.io.matlab import Variable, is_hdf5
from fewest.io.scenes.envi import Header, require_size
from fewest.io.scenes.gdal import opened
from fewest.io.scenes.grid import Grid
from fewest.io.scenes.raster import Raster, Window

# Given an array's three lengths, whether the first, and not the last, counts its bands.
BandsFirst = Callable[[tuple[int, ...]], bool]

_PLACE_KEYS = ("map info", "coordinate system string", "projection info", "geo points", "rpc info")


def envi_raster(header: Header) -> Raster:
    raster = _array_raster(header.data_path.name, header.array)
    lookup = header.numbers("class lookup").clip(0, 255)
    colours = lookup[: len(lookup) // 3 * 3].reshape(-1, 3)
    return replace(
        raster,
        grid=_envi_grid(header, raster.grid),
        nodata=header.ignore_value,
        wavelengths=header.wavelengths,
        bad_bands=frozenset(np.flatnonzero(header.bad_bands).tolist()),
        class_names=dict(enumerate(header.texts("class names"))),
        class_colours={code: hex_colour(*colour) for code, colour in enumerate(colours)},
    )


def numpy_raster(path: Path, bands_first: BandsFirst) -> Raster:
    _check_npy(path)
    return _array_raster(path.name, lambda: np.load(path, mmap_mode="r"), bands_first)


def matlab_raster(variable: Variable, bands_first: BandsFirst) -> Raster:
    if len(variable.shape) == 2 or not is_hdf5(variable.path):
        return _array_raster(variable.path.name, cache(variable.read), bands_first)
    axes = [1, 2, 0] if bands_first(variable.shape) else [0, 1, 2]
    height, width, n_bands = (variable.shape[axis] for axis in axes)
    chunk = [variable.chunk[axis] for axis in axes] if variable.chunk else [256, 256, 1]

    def stored(window: Window, bands: Sequence[int]) -> NDArray[Any]:
        wanted = np.array(bands)
        found: dict[int, NDArray[Any]] = {}
        for layer in np.unique(wanted // chunk[2]):
            together = wanted[wanted // chunk[2] == layer]
            first = together.min()
            part = (*window, slice(first, together.max() + 1))
            values = variable.read(tuple(part[i] for i in np.argsort(axes))).transpose(axes)
            found |= {band: values[:, :, band - first].copy() for band in together}
        return np.stack([found[band] for band in bands])

    return Raster(variable.path.name, Grid(height, width), n_bands, stored, (chunk[0], chunk[1]))


def _array_raster(
    name: str, load: Callable[[], NDArray[Any]], bands_first: BandsFirst | None = None
) -> Raster:
    """`load` maps the file anew for each window, so that the pages read don't pile up."""
    array = load()
    if array.ndim not in (2, 3) or array.dtype.kind not in "biuf" or not array.size:
        raise FewestError(
            f"{name} holds {array.dtype} values of shape {array.shape}. "
            "An image is numbers, as rows x columns x bands."
        )
    turned = array.ndim == 3 and bands_first and bands_first(array.shape)
    axes = (0, 1, 2) if turned else (2, 0, 1)

    def stored(window: Window, bands: Sequence[int]) -> NDArray[Any]:
        return np.atleast_3d(load()).transpose(axes)[list(bands), window.rows, window.columns]

    n_bands, height, width = np.atleast_3d(array).transpose(axes).shape
    return Raster(name, Grid(height, width), n_bands, stored)


def _check_npy(path: Path) -> None:
    npy = np.lib.format
    with path.open("rb") as file:
        try:
            first = npy.read_magic(file) == (1, 0)
            shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(
                file
            )
        except ValueError as error:
            raise FewestError(f"{path.name} is not a NumPy array file: {error}") from None
        if dtype.hasobject:
            raise FewestError(f"{path.name} holds Python objects. Save an array of numbers.")
        require_size(path, file.tell() + prod(shape) * dtype.itemsize)


def _envi_grid(header: Header, plain: Grid) -> Grid:
    """GDAL knows ENVI's projections but drops long lines, so it is shown just those that place."""
    lines = [f"{key} = {{{header.fields[key]}}}" for key in _PLACE_KEYS if key in header.fields]
    if not lines:
        return plain
    with TemporaryDirectory() as folder:
        pixel = Path(folder, "pixels.img")
        pixel.write_bytes(bytes(4))
        start = ["ENVI", "samples = 2", "lines = 2", "bands = 1", "data type = 1"]
        pixel.with_suffix(".hdr").write_text("\n".join([*start, *lines, ""]), "utf-8")
        with opened(pixel) as dataset:
            return replace(Grid.of(dataset), height=plain.height, width=plain.width)
