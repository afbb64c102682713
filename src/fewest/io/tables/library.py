"""ENVI spectral libraries: a spectrum a row, with labels from a table beside it."""

from dataclasses import replace

import numpy as np
import polars as pl

from fewest.data.errors import FewestError
from fewest.data.phrases import listed
from fewest.data.table import Column, Table
from fewest.data.table_limits import check_shape
from fewest.data.table_text import key_of
from fewest.io.scenes.envi import Header
from fewest.io.tables.frames import typed_column

_NAMES = "spectra names"


def library_table(header: Header, labels: Table | None) -> Table:
    name = header.data_path.name
    check_shape(name, *header.shape[:2])
    bands = np.array(header.array()[:, :, 0].T, float, order="C")
    if header.ignore_value is not None:
        bands[np.isclose(bands, header.ignore_value, rtol=1e-6, atol=0)] = np.nan
    rows, wavelengths, bad = bands.shape[1], header.wavelengths, header.bad_bands
    columns = [
        replace(
            typed_column(f"band {i + 1}", pl.Series(bands[i])),
            band=i + 1,
            wavelength=None if wavelengths is None else float(wavelengths[i]),
        )
        for i in np.flatnonzero(~bad).tolist()
    ]
    notes = [f"Left out {bad.sum()} bands that the header marks as bad."] if bad.any() else []
    names = header.texts(_NAMES) if len(header.texts(_NAMES)) == rows else []
    about = [Column(_NAMES, pl.Series(names), "category")] if names else []
    if labels is not None:
        about += _labels_in_order(labels, names, rows)
        notes += [f"Read the labels from {labels.name}.", *labels.notes]
    return Table(name, about + columns, np.arange(1, rows + 1), tuple(notes), row_word="spectrum")


def _labels_in_order(labels: Table, names: list[str], rows: int) -> list[Column]:
    """Matched by the spectra's names where a column has them, and else by their order."""
    keys = [key_of(name) for name in names]
    for column in labels.columns if names else ():
        cells = [key_of(cell) for cell in labels.cells(column.name)]
        places = {key: place for place, key in enumerate(cells)}
        if cells == keys:
            return [other for other in labels.columns if other is not column]
        if len(places) == len(cells) and sum(key in places for key in keys) > rows / 2:
            order = pl.Series([places.get(key) for key in keys])
            others = (other for other in labels.columns if other is not column)
            return [replace(other, cells=other.cells.gather(order)) for other in others]
    if labels.n_rows != rows:
        raise FewestError(
            f"{labels.name} has {labels.n_rows} rows for {rows} spectra, and none of its columns "
            f"({listed(labels.names)}) has their names."
        )
    return [c for c in labels.columns if not (names and key_of(c.name) == key_of(_NAMES))]
