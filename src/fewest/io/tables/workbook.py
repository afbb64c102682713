"""Excel and OpenDocument workbooks."""

import re
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from fewest.data.errors import FewestError, unknown
from fewest.data.phrases import listed
from fewest.data.table_limits import check_bytes, check_shape
from fewest.data.table_numbers import Form, read_cell
from fewest.data.table_text import key_of
from fewest.io.tables.layout import Grid, grid_cells

_PERCENT = re.compile(r"[0#] ?%")  # a quoted sign is only a unit


def workbook_grid(
    path: Path, sheet: str | None, decimal: str | None, transpose: bool, percent_signs: bool
) -> Grid:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_bytes(path.name, sum(part.file_size for part in archive.infolist()))
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            chosen, notes = _choose_sheet(book, sheet)
            last_row, last_column = chosen.end or (0, 0)
            check_shape(path.name, last_row + 1, last_column + 1)
            rows = chosen.to_python(skip_empty_area=False)
            _fill_merged_cells(rows, chosen, transpose)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise FewestError(
            f"Can't read {path.name} as a workbook ({error}). Save it again as .xlsx or CSV."
        ) from None
    if percent_signs and any(isinstance(cell, float) and cell % 1 for row in rows for cell in row):
        _restore_percent_signs(rows, path, chosen.name)
    # Numbers take the mark of those typed as text, so that one rule reads both.
    typed = {cell for row in rows[1:] for cell in row if isinstance(cell, str) and "," in cell}
    mark = decimal or ("," if any(read_cell(cell)[1] & Form.COMMA for cell in typed) else ".")
    cells = grid_cells([[_text(cell, mark) for cell in row] for row in rows])
    return Grid(cells, np.arange(1, len(rows) + 1), notes=notes)


def _choose_sheet(
    book: CalamineWorkbook, wanted: str | None
) -> tuple[CalamineSheet, tuple[str, ...]]:
    """The sheet of that name or number, or else the first that is not small beside the largest."""
    if wanted is not None:
        names = {str(i): name for i, name in enumerate(book.sheet_names, 1)}
        names |= {spelt: name for name in book.sheet_names for spelt in (key_of(name), name)}
        found = names.get(str(wanted)) or names.get(key_of(str(wanted)))
        if found is None:
            raise unknown("sheet", wanted, book.sheet_names)
        return _load(book, found), ()
    sheets = [
        _load(book, about.name)
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ] or [_load(book, book.sheet_names[0])]
    tables = [sheet for sheet in sheets if min(sheet.height, sheet.width) > 1] or sheets
    largest = max(sheet.height * sheet.width for sheet in tables)
    chosen = next(sheet for sheet in tables if sheet.height * sheet.width >= largest / 2)
    others = [repr(sheet.name) for sheet in sheets if sheet.height and sheet is not chosen]
    note = f"Read the sheet {chosen.name!r}, not {listed(others)}; --sheet picks another."
    return chosen, (note,) if others else ()


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _fill_merged_cells(rows: list[list[Any]], sheet: CalamineSheet, transpose: bool) -> None:
    """A cell merged over several samples belongs to each."""
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            if top < len(rows) and left < len(rows[top]):
                for row in rows[top : top + 1 if transpose else bottom + 1]:
                    span = slice(left, right + 1 if transpose else left + 1)
                    row[span] = [rows[top][left]] * len(row[span])


def _restore_percent_signs(rows: list[list[Any]], path: Path, sheet: str) -> None:
    """A cell typed as 2% holds 0.02, and calamine doesn't give its format."""
    from openpyxl import load_workbook

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            shown = load_workbook(file, data_only=True)[sheet]
    except (KeyError, OSError, zipfile.BadZipFile):
        raise FewestError(
            f"In {path.name}, 2% can't be told from 0.02. Save it as .xlsx or CSV."
        ) from None
    for i, row in enumerate(rows):
        for j, cell in enumerate(row):
            if isinstance(cell, float) and _PERCENT.search(shown.cell(i + 1, j + 1).number_format):
                row[j] = f"{100 * cell:.12g}%"


def _text(cell: object, mark: str) -> str:
    return (
        repr(cell).removesuffix(".0").replace(".", mark) if isinstance(cell, float) else str(cell)
    )
