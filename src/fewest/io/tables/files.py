"""Which reader a file needs."""

from pathlib import Path

from fewest.data.errors import FewestError
from fewest.data.table import Table
from fewest.data.table_limits import check_bytes
from fewest.io.scenes.envi import Header, find_header
from fewest.io.tables.arff import arff_table, is_arff
from fewest.io.tables.delimited import delimited_grid
from fewest.io.tables.frames import parquet_table
from fewest.io.tables.layout import table_in
from fewest.io.tables.library import library_table
from fewest.io.tables.mat import mat_table
from fewest.io.tables.workbook import workbook_grid
from fewest.io.text import read_text

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".arff")


def read_table(
    path: Path,
    *,
    sheet: str | None = None,
    transpose: bool = False,
    decimal: str | None = None,
    variable: str | None = None,
    labels: Path | None = None,
    as_typed: bool = False,
) -> Table:
    """Goes by the content where it can: instruments write text files named .xls.

    `as_typed` is for a list of settings: 2% in a workbook stays 2%, and no row is a total.
    """
    try:
        check_bytes(path.name, path.stat().st_size)
        with path.open("rb") as file:
            start = file.read(4)
        if start in _WORKBOOK_STARTS:
            grid = workbook_grid(path, sheet, decimal, transpose, percent_signs=as_typed)
            return table_in(grid, path.name, transpose, totals=not as_typed)
        if start == b"PAR1":
            return _as_stored(parquet_table(path), transpose)
        if path.suffix.lower() == ".mat":
            return mat_table(path, variable, transpose)
        if header := library_header(path):
            beside = (path.with_suffix(".csv"), Path(f"{header.data_path}.csv"))
            labels = labels or next(filter(Path.is_file, beside), None)
            return library_table(header, read_table(Path(labels), sheet=sheet) if labels else None)
        text = read_text(path)
    except FileNotFoundError:
        raise FewestError(f"There is no file {path}.") from None
    except OSError as error:
        raise FewestError(f"Can't read {path}: {error.strerror or error}.") from None
    if is_arff(text):
        return _as_stored(arff_table(text, path.name), transpose)
    return table_in(delimited_grid(text, path.name), path.name, transpose, totals=not as_typed)


def _as_stored(table: Table, transpose: bool) -> Table:
    if transpose:
        raise FewestError(f"{table.name} declares its columns, so --transpose doesn't apply.")
    return table


def library_header(path: Path) -> Header | None:
    """The header of the ENVI spectral library that `path` is, or is the header of."""
    header = None if path.suffix.lower() in _TEXT_SUFFIXES else find_header(path)
    return header if header and header.is_library else None
