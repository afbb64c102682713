"""A class map as one GeoTIFF: codes with their names and colours, and a confidence layer."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.errors import RasterioError

from fewest.data.arrays import Ints
from fewest.data.colours import rgb
from fewest.data.errors import FewestError
from fewest.io.scenes.gdal import COLOUR_TAG, NAME_TAG, opened
from fewest.io.scenes.grid import GdalError, Grid
from fewest.io.scenes.raster import spans
from fewest.io.scenes.truth import MapClass

SIGNATURE = "fewest class map"
_TILE = 256
_FORMAT = {"driver": "GTiff", "count": 2, "compress": "deflate", "zlevel": 3, "bigtiff": "if_safer"}
_LAYOUT = {"tiled": True, "blockxsize": _TILE, "blockysize": _TILE, "photometric": "minisblack"}


@dataclass(frozen=True)
class MapKey:
    """A map's labels count through the classes, then unknown, then no data."""

    classes: Sequence[MapClass]
    marks_unknown: bool

    @property
    def dtype(self) -> np.dtype[Any]:
        """The smallest with two values above every class's code."""
        return np.min_scalar_type(max(each.code for each in self.classes) + 2)

    @property
    def nodata(self) -> int:
        return int(np.iinfo(self.dtype).max)

    @property
    def unknown(self) -> MapClass:
        return MapClass(self.nodata - 1, "unknown", "#000000")

    @property
    def codes(self) -> Ints:
        codes = [each.code for each in (*self.classes, self.unknown)]
        return np.array([*codes, self.nodata], self.dtype)


def write_geotiff(path: Path, grid: Grid, key: MapKey, strips: Iterable[Ints]) -> None:
    """`strips` run from top to bottom, each as labels and confidence in percent."""
    profile = _FORMAT | _LAYOUT | grid.profile() | {"dtype": key.dtype, "nodata": key.nodata}
    checksum = 0
    try:
        with opened(path, "w", **profile) as file:
            _describe(file, key)
            for rows, (labels, percent) in zip(
                spans(grid.height, _TILE), _tall(strips), strict=True
            ):
                codes = key.codes[labels]
                layers = np.stack(
                    [codes, np.where(codes == key.nodata, codes, percent.astype(key.dtype))]
                )
                file.write(layers, window=((rows.start, rows.stop), (0, grid.width)))
                checksum = zlib.crc32(layers.tobytes(), checksum)
        intact = _checksum(path) == checksum  # GDAL only logs a write that fails on closing
    except (RasterioError, GdalError) as error:
        raise FewestError(f"Can't write {path.name}: {error}. Is the disk full?") from error
    if not intact:
        raise FewestError(f"{path.name} was not written whole. Is the disk full?")


def _describe(file: Any, key: MapKey) -> None:
    shown = [*key.classes, key.unknown] if key.marks_unknown else key.classes
    file.descriptions = ("class", "confidence (%)")
    file.update_tags(TIFFTAG_IMAGEDESCRIPTION=SIGNATURE)
    file.update_tags(1, **{f"{NAME_TAG}{each.code}": each.name for each in shown})
    file.update_tags(1, **{f"{COLOUR_TAG}{each.code}": each.colour for each in shown})
    if key.dtype.itemsize <= 2:  # TIFF has no larger palettes
        file.write_colormap(1, {each.code: rgb(each.colour) for each in shown if each.colour})


def _tall(strips: Iterable[Ints]) -> Iterator[Ints]:
    """The same rows, a tile's height at a time, so that each tile is compressed once."""
    held: list[Ints] = []
    for strip in strips:
        held.append(strip)
        while sum(part.shape[1] for part in held) >= _TILE:
            rows = np.concatenate(held, axis=1)
            yield rows[:, :_TILE]
            held = [rows[:, _TILE:]]
    if any(part.size for part in held):
        yield np.concatenate(held, axis=1)


def _checksum(path: Path) -> int:
    checksum = 0
    with opened(path) as file:
        for rows in spans(file.height, _TILE):
            layers = file.read(window=((rows.start, rows.stop), (0, file.width)))
            checksum = zlib.crc32(layers.tobytes(), checksum)
    return checksum
