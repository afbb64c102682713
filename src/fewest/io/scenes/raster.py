"""A cube or a raster of labels, of any format, read a window at a time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fewest.data.arrays import Floats, Ints
from fewest.io.scenes.grid import Grid

_WINDOW_PIXELS = 1 << 16
_WINDOW_CELLS = 1 << 23
_LARGEST_BLOCK = 1 << 20
_FILLS = (0, -9999)  # what stands outside the swath, declared or not
_FEWEST_BANDS_TO_TELL_FILL = 4  # in a photograph, all zeros are just black
_PROBED_BANDS = 16


class Window(NamedTuple):
    rows: slice
    columns: slice


@dataclass(frozen=True, eq=False)
class Raster:
    """Holds no file open. Bands count from 0 here, and from 1 wherever a user sees them."""

    name: str
    grid: Grid
    n_bands: int
    stored: Callable[[Window, Sequence[int]], NDArray[Any]]  # as bands x rows x columns
    block: tuple[int, int] = (1, 1)  # the rows and columns that the file stores together
    nodata: float | None = None
    wavelengths: Floats | None = None
    bad_bands: frozenset[int] = frozenset()
    rgb: bool = False  # the first three bands are red, green and blue
    class_names: Mapping[int, str] = field(default_factory=dict)
    class_colours: Mapping[int, str] = field(default_factory=dict)

    def read(self, window: Window, bands: Sequence[int]) -> Floats:
        """Bands x rows x columns, in the smallest exact float type, with NaN for no data."""
        values = self._floats(self.stored(window, bands))
        if self.n_bands >= _FEWEST_BANDS_TO_TELL_FILL:
            self._blank_fill(values, window)
        return values

    def pixels(self, positions: Ints, bands: Sequence[int]) -> Floats:
        """A row of values for each (row, column), reading only the windows that hold any."""
        height, width = self._window_shape(len(bands))
        tiles = positions[:, 0] // height * self.grid.width + positions[:, 1] // width
        order = np.argsort(tiles, kind="stable")
        values = np.empty((len(positions), len(bands)))
        for members in np.split(order, np.flatnonzero(np.diff(tiles[order])) + 1):
            first, last = positions[members].min(axis=0), positions[members].max(axis=0)
            window = Window(*map(slice, first.tolist(), (last + 1).tolist()))
            rows, columns = (positions[members] - first).T
            values[members] = self.read(window, bands)[:, rows, columns].T
        return values

    def windows(self, n_bands: int) -> list[Window]:
        """Windows that cover the raster from left to right and top to bottom."""
        height, width = self._window_shape(n_bands)
        return [
            Window(rows, columns)
            for rows in spans(self.grid.height, height)
            for columns in spans(self.grid.width, width)
        ]

    def _window_shape(self, n_bands: int) -> tuple[int, int]:
        """Whole blocks of the file, so that none is unpacked twice."""
        pixels = min(_WINDOW_PIXELS, _WINDOW_CELLS // n_bands)
        rows, columns = self.block
        rows = min(rows, max(1, _LARGEST_BLOCK // columns))
        width = min(self.grid.width, max(1, pixels // (rows * columns)) * columns)
        return max(1, pixels // (rows * width)) * rows, width

    def _floats(self, stored: NDArray[Any]) -> Floats:
        values = np.array(stored, np.result_type(stored.dtype, np.float32))
        if stored.dtype.kind == "f":
            values[np.isinf(values)] = np.nan
        if self.nodata is not None:
            with np.errstate(over="ignore"):
                values[values == values.dtype.type(self.nodata)] = np.nan
        if np.ma.is_masked(stored):
            values[np.ma.getmaskarray(stored)] = np.nan
        return values

    def _blank_fill(self, values: Floats, window: Window) -> None:
        """Blank the pixels that hold a fill value in these bands and across the spectrum."""
        for fill in _FILLS:
            if (values[0] == fill).any() and (blank := (values == fill).all(axis=0)).any():
                others = np.unique(
                    np.linspace(0, self.n_bands - 1, _PROBED_BANDS).astype(int)
                ).tolist()
                probe = self._floats(self.stored(window, others))
                values[:, blank & ((probe == fill) | np.isnan(probe)).all(axis=0)] = np.nan


def spans(length: int, step: int) -> list[slice]:
    """
    >>> spans(5, 3)
    [slice(0, 3, None), slice(3, 5, None)]
    """
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]
