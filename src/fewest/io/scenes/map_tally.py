"""Counting a map as it is written."""

import numpy as np

from fewest.data.arrays import Ints
from fewest.data.phrases import counted
from fewest.io.scenes.grid import Grid
from fewest.io.scenes.map_file import MapKey
from fewest.io.scenes.pictures import class_picture, shown_lines
from fewest.studies.map_summary import MappedClass, MapSummary


class Tally:
    def __init__(self, grid: Grid, key: MapKey) -> None:
        self._grid, self._key = grid, key
        self._pixel_areas = grid.hectares()
        self._rows, self._columns = shown_lines(grid)
        self._pixels = np.zeros(len(key.codes), np.int64)
        self._hectares = np.zeros(len(key.codes))
        self._shown: list[Ints] = []
        self._top = 0

    def count(self, strip: Ints) -> Ints:
        """Add the next strip of labels and confidence, and pass it on."""
        labels, top = strip[0], self._top
        self._top += len(labels)
        counts = np.array([np.bincount(row, minlength=len(self._pixels)) for row in labels])
        self._pixels += counts.sum(axis=0)
        if self._pixel_areas is not None:
            self._hectares += self._pixel_areas[top : self._top] @ counts
        rows = self._rows[(top <= self._rows) & (self._rows < self._top)]
        self._shown.append(labels[np.ix_(rows - top, self._columns)])
        return strip

    def summary(self, notes: list[str]) -> MapSummary:
        key, (*pixels, unknown, nodata) = self._key, self._pixels.tolist()
        colours = [str(each.colour) for each in (*key.classes, key.unknown)]
        areas = [
            None if self._pixel_areas is None else round(a, 6) for a in self._hectares.tolist()
        ]
        if nodata:
            blank = counted(nodata, "pixel")
            notes = [
                *notes,
                f"Left {blank} unclassified, with no data in a band that the model uses.",
            ]
        return MapSummary(
            *self._grid.shape,
            classes=[
                MappedClass(each.name, each.code, colours[i], pixels[i], areas[i])
                for i, each in enumerate(key.classes)
            ],
            nodata_code=key.nodata,
            nodata_pixels=nodata,
            unknown_code=key.unknown.code if key.marks_unknown else None,
            unknown_pixels=unknown,
            preview=class_picture(np.concatenate(self._shown), colours),
            notes=notes,
        )
