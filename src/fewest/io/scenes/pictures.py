"""Small pictures of a scene, as PNG in base64."""

from base64 import b64encode
from collections.abc import Sequence

import numpy as np
from rasterio import MemoryFile
from scipy.ndimage import maximum_filter

from fewest.data.arrays import Floats, Ints
from fewest.data.colours import rgb
from fewest.io.scenes.gdal import opened
from fewest.io.scenes.grid import Grid
from fewest.io.scenes.raster import Raster

LONGEST_SIDE = 600
_COLOUR_INFRARED = (850, 650, 550)  # nm, shown as red, green and blue
_LEVELS = 32  # of each channel: few enough to compress well


def shown_lines(grid: Grid) -> tuple[Ints, Ints]:
    """The rows and the columns that a picture shows."""
    step = -(-max(grid.shape) // LONGEST_SIDE)
    return np.arange(0, grid.height, step), np.arange(0, grid.width, step)


def class_picture(labels: Ints, colours: Sequence[str]) -> str:
    """A label of -1, or one past the colours, is transparent."""
    table = np.array([*((*rgb(colour), 255) for colour in colours), (0, 0, 0, 0)], np.uint8)
    return _png(table[labels])


def with_larger_dots(labels: Ints) -> Ints:
    """Single labelled pixels, grown until they show."""
    return np.where(labels < 0, maximum_filter(labels, max(labels.shape) // 160 * 2 + 1), labels)


def false_colour_bands(cube: Raster, usable: Sequence[int]) -> list[int]:
    if cube.rgb:
        return [0, 1, 2]
    if cube.wavelengths is not None:
        gaps = np.abs(cube.wavelengths[list(usable), None] - _COLOUR_INFRARED)
        if gaps.min(axis=0).max() < 100:
            return [usable[i] for i in gaps.argmin(axis=0)]
    if len(usable) <= 3:
        return [usable[i % len(usable)] for i in range(3)]
    return [usable[len(usable) * eighths // 8] for eighths in (5, 4, 1)]


def false_colour(cube: Raster, bands: Sequence[int]) -> str:
    mesh = np.stack(np.meshgrid(*shown_lines(cube.grid), indexing="ij"), axis=-1)
    values = cube.pixels(mesh.reshape(-1, 2), bands)
    valid = ~np.isnan(values).any(axis=1)
    image = np.zeros((len(values), 4), np.uint8)
    if valid.any():
        image[valid] = np.column_stack([_stretched(values[valid]), np.full(valid.sum(), 255)])
    return _png(image.reshape(*mesh.shape[:2], 4))


def _stretched(values: Floats) -> Floats:
    low, high = np.percentile(values, [2, 98], axis=0)
    shares = (np.clip(values, low, high) - low) / np.where(high > low, high - low, 1)
    return np.rint(shares * (_LEVELS - 1)) * 255 // (_LEVELS - 1)


def _png(image: Ints) -> str:
    """A small scene is enlarged by a whole factor, which keeps its pixels sharp."""
    zoom = max(1, LONGEST_SIDE // max(image.shape[:2]))
    layers = image.repeat(zoom, axis=0).repeat(zoom, axis=1).transpose(2, 0, 1)
    size = dict(zip(("count", "height", "width"), layers.shape, strict=True))
    with MemoryFile(ext="png") as memory:
        with opened(memory.name, "w", driver="PNG", dtype="uint8", **size) as file:
            file.write(layers)
        return b64encode(memory.read()).decode()
