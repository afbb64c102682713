"""Finding the table in a grid of cells: its header, and the rows that are not samples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from fewest.data.arrays import Bools, Ints
from fewest.data.errors import FewestError, listed
from fewest.data.table import Column, Table
from fewest.data.table_limits import check_shape
from fewest.data.table_text import tidy
from fewest.io.tables.header import (
    Rows,
    count_units_rows,
    header_place,
    is_number,
    is_sample,
    is_word,
    numeric_columns,
)

_TOP_ROWS = 120
_JUDGED_COLUMNS = 120
_TOTAL = re.compile(r"((grand )?total[es]?|sum|summe|gesamt|mean|average|avg|median)\W*", re.I)
_STATISTIC = re.compile(r"(std?\.? ?(dev)?|s\.?[de]|sem|cv|min|max|n|count)\W*", re.I)
_REMARK = re.compile(r"# |```|\*|(notes?|source):", re.I)


@dataclass(frozen=True, eq=False)
class Grid:
    """Text cells as they lie in a file, with null for an empty one."""

    cells: pl.DataFrame
    row_numbers: Ints
    widths: Ints | None = None  # the cells on each line of a text file
    notes: tuple[str, ...] = ()


def grid_cells(rows: Rows) -> pl.DataFrame:
    width = max(map(len, rows), default=0)
    columns = zip(*([*row, *[""] * (width - len(row))] for row in rows), strict=True)
    return pl.DataFrame(
        [
            pl.Series(str(i), [c or None for c in cells], pl.String)
            for i, cells in enumerate(columns)
        ]
    )


def table_in(grid: Grid, name: str, transpose: bool) -> Table:
    if transpose:
        grid = _transposed(grid, name)
    rows = np.flatnonzero(_filled_rows(grid.cells))
    if not rows.size:
        raise FewestError(f"{name} is empty.")
    top = _tidy_rows(grid.cells, rows[:_TOP_ROWS], _judged_columns(grid.cells.width))
    numeric = numeric_columns(top)
    start = header_place(top, numeric)
    notes = list(grid.notes)
    word = "column" if transpose else "row"

    def skip(skipped: Ints, what: str) -> None:
        if skipped.size:
            numbers = listed(grid.row_numbers[skipped], most=5)
            notes.append(f"Skipped {what}: {word}{'s' * (skipped.size > 1)} {numbers}.")

    skip(rows[:start], "what is above the header")
    header_row, body = rows[start], rows[start + 1 :]
    header = [tidy(cell or "") for cell in grid.cells.row(int(header_row))]
    if is_sample(top[start], top[start + 1 :], numeric):
        header, body = [f"column {i + 1}" for i in range(len(header))], rows[start:]
        notes.append("There is no header, so the columns are named 'column 1', 'column 2', ...")
    else:
        units = count_units_rows(top[start + 1 :], numeric)
        skip(body[:units], "the units")
        body = body[units:]
        repeats = _repeats_of(grid.cells, int(header_row))[body]
        skip(body[repeats], "the header's repeats")
        body = body[~repeats]
    other = _remarks_and_totals(grid, body)
    skip(body[other], "remarks and totals")
    body = body[~other]
    if not body.size:
        raise FewestError(f"{name} has a header but no rows of data.")
    if grid.widths is not None:
        header = _fit_header(grid, grid.widths, header, header_row, body, name, notes)
    return Table(
        name,
        _columns(grid.cells, header, body),
        grid.row_numbers[body],
        tuple(notes),
        row_word=word,
    )


def _columns(cells: pl.DataFrame, header: Sequence[str], body: Ints) -> list[Column]:
    whole = body[-1] - body[0] + 1 == len(body)
    cells = cells.slice(int(body[0]), len(body)) if whole else cells[body]
    return [
        Column(name or f"column {i + 1}", column)
        for i, (name, column) in enumerate(zip(header, cells, strict=True))
        if name or column.str.strip_chars().str.len_bytes().sum()
    ]


def _transposed(grid: Grid, name: str) -> Grid:
    rows = np.flatnonzero(_filled_rows(grid.cells))
    check_shape(name, grid.cells.width, len(rows))
    if not rows.size:
        return grid
    filled = [sum(map(bool, row)) for row in _tidy_rows(grid.cells, rows[:_TOP_ROWS])]
    start = next(i for i, count in enumerate(filled) if count > max(filled) / 2)
    notes = (f"Skipped what is above row {grid.row_numbers[rows[start]]}.",) if start else ()
    cells = grid.cells[rows[start:]].transpose()
    return Grid(cells, np.arange(1, cells.height + 1), notes=grid.notes + notes)


def _filled_rows(cells: pl.DataFrame) -> Bools:
    filled = np.zeros(cells.height, bool)
    for column in cells:
        open_rows = np.flatnonzero(~filled)
        if not open_rows.size:
            break
        rest = column.gather(open_rows)
        if rest.null_count() < len(rest):
            filled[open_rows] = rest.str.contains(r"[^\s\p{C}]").fill_null(False).to_numpy()
    return filled


def _judged_columns(width: int) -> list[int]:
    half = _JUDGED_COLUMNS // 2
    return [i for i in range(width) if i < half or i >= width - half]


def _tidy_rows(cells: pl.DataFrame, rows: Ints, columns: list[int] | None = None) -> Rows:
    part = cells if columns is None else cells[:, columns]
    return [[tidy(cell or "") for cell in row] for row in part[rows].rows()]


def _repeats_of(cells: pl.DataFrame, row: int) -> Bools:
    """Files joined end to end repeat their header, and some name in it is found nowhere else."""
    same, fewest = np.ones(cells.height, bool), cells.height
    for column in cells:
        equal = column.eq_missing(column[row]).to_numpy()
        same, fewest = same & equal, min(fewest, equal.sum())
        if same.sum() == 1:
            break
    return same & (same.sum() == fewest)


def _remarks_and_totals(grid: Grid, body: Ints) -> Bools:
    other = np.zeros(len(body), bool)
    if grid.widths is not None and grid.cells.width > 1:
        comments = grid.cells[:, 0].str.contains(r"^(# |```)").fill_null(False).to_numpy()
        other = (comments & (grid.widths < grid.cells.width))[body]
    for place in range(len(body) - 1, max(0, len(body) - 30), -1):
        row = [tidy(cell or "") for cell in grid.cells.row(int(body[place]))]
        column = next((i for i, cell in enumerate(row) if is_word(cell)), None)
        if column is None or any(map(is_word, row[column + 1 :])):
            break
        cells, word = grid.cells[:, column].gather(body), row[column]
        set_apart = body[place] - body[place - 1] > 1 or is_number(cells[place - 1] or "")
        set_apart |= grid.widths is not None and grid.widths[body[place]] == 1
        alone = sum(map(bool, row)) == 1 and (len(row) > 1 or word == "```")
        remark = alone and ((" " in word and set_apart) or _REMARK.match(word))
        if (cells == cells[place]).sum() > 1:
            break
        if remark or _TOTAL.fullmatch(word):
            other[place:] = True
        elif not _STATISTIC.fullmatch(word):  # "Max" is a sample, unless it follows a total
            break
    return other


def _fit_header(
    grid: Grid,
    widths: Ints,
    header: list[str],
    header_row: int,
    body: Ints,
    name: str,
    notes: list[str],
) -> list[str]:
    """Check that the lines of a text file have as many cells as its header."""
    width = int(widths[header_row])
    beyond = body[_filled_rows(grid.cells[:, width:])[body]] if width < len(header) else body[:0]
    first = grid.cells[:, 0].gather(body)
    if beyond.size and (widths[body] == width + 1).all() and _are_row_names(first):
        notes.append("The header is one name short, so the first column is read as row names.")
        return ["", *header[:-1]]
    if beyond.size:
        raise FewestError(
            f"{name}, row {grid.row_numbers[beyond[0]]} has {widths[beyond[0]]} cells, but the "
            f"header has {width}. Put quotes around a cell that holds the separator."
        )
    named = max((i + 1 for i, cell in enumerate(header) if cell), default=0)
    if (short := body[widths[body] < named]).size:
        notes.append(
            "Rows with fewer cells than the header are read as missing their last ones: "
            f"{listed(grid.row_numbers[short], most=5)}."
        )
    return header


def _are_row_names(cells: pl.Series) -> bool:
    """As R writes them: all different, and either words or rising whole numbers."""
    numbers = cells.cast(pl.Int64, strict=False)
    rising = not numbers.null_count() and numbers.is_sorted()
    return cells.n_unique() == len(cells) and (rising or is_word(cells[0] or ""))
