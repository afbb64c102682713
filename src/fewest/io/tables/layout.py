"""Finding the table in a grid of cells: its header, and the rows that are not samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from fewest.data.arrays import Bools, Ints, outermost
from fewest.data.errors import FewestError
from fewest.data.phrases import listed
from fewest.data.table import Column, Table, numbered
from fewest.data.table_limits import check_shape
from fewest.data.table_text import tidy
from fewest.io.tables.header import (
    Rows,
    count_units_rows,
    header_place,
    is_sample,
    is_word,
    joined_names,
    numeric_columns,
)
from fewest.io.tables.summaries import closing_rows, comments, subtotals

_TOP_ROWS = 120
_JUDGED_COLUMNS = 120
_WORD_COLUMNS = 8
_INDEX_NAMES = ("", "Unnamed: 0", "...1")  # as pandas and R write them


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


def table_in(grid: Grid, name: str, transpose: bool, totals: bool = True) -> Table:
    """Without `totals`, a row named `mean` or `total` is a row like any other."""
    if transpose:
        grid = _transposed(grid, name)
    rows = np.flatnonzero(_filled_rows(grid.cells))
    if not rows.size:
        raise FewestError(f"{name} is empty.")
    judged = outermost(range(grid.cells.width), _JUDGED_COLUMNS)
    top = _tidy_rows(grid.cells[:, judged], rows[:_TOP_ROWS])
    numeric = numeric_columns(top)
    start = header_place(top, numeric, np.diff(rows[: _TOP_ROWS + 1], append=0) > 1)
    body = _Body(grid, name, "column" if transpose else "row", rows, list(grid.notes))
    if is_sample(top[start], top[start + 1 :], numeric):
        body.skip(body.rows < rows[start], "what is above the header")
        header = [f"column {i + 1}" for i in range(grid.cells.width)]
        body.notes.append(
            "There is no header, so the columns are named 'column 1', 'column 2', ..."
        )
    else:
        header = body.take_header(start, count_units_rows(top[start + 1 :], numeric))
    body.skip(comments(grid.cells, body.rows, grid.widths), "comments")
    if totals:
        words = [0, *(c for i, c in enumerate(judged) if c and i not in numeric)][:_WORD_COLUMNS]
        closing = closing_rows(grid.cells, body.rows, grid.widths)
        body.skip(closing | subtotals(grid.cells[:, words], body.rows), "remarks and totals")
    if not body.rows.size:
        raise FewestError(f"{name} has a header but no rows of data.")
    if grid.widths is not None:
        header = body.fit_header(header, grid.widths, int(grid.widths[rows[start]]))
    columns = body.columns(header)
    numbers = grid.row_numbers[body.rows]
    return Table(name, columns, numbers, tuple(body.notes), row_word=body.row_word)


@dataclass(eq=False)
class _Body:
    """The rows of a grid that may still be samples, and what was done with the others."""

    grid: Grid
    name: str
    row_word: str
    rows: Ints
    notes: list[str]

    def skip(self, which: Bools, what: str) -> None:
        if which.any():
            self.notes.append(f"Skipped {what}: {self._named(self.rows[which])}.")
            self.rows = self.rows[~which]

    def take_header(self, start: int, units: int) -> list[str]:
        cells, row = self.grid.cells, int(self.rows[start])
        above, header, below = _tidy_rows(
            cells, np.clip([row - 1, row, row + 1], 0, len(cells) - 1)
        )
        names = joined_names(above if row else (), header, below if units else ())
        if changed := [new for new, old in zip(names, header, strict=True) if new != old]:
            self.notes.append(f"Named from two rows of the header: {listed(changed, most=4)}.")
        self.skip(self.rows < row, "what is above the header")
        self.rows = self.rows[1:]
        self.skip(np.arange(len(self.rows)) < units, "the units")
        self.skip(_repeats_of(cells, row)[self.rows], "the header's repeats")
        return names

    def fit_header(self, header: list[str], widths: Ints, width: int) -> list[str]:
        """Check that the lines of a text file have as many cells as its header."""
        cells, rows = self.grid.cells, self.rows
        if width < cells.width and (beyond := rows[_filled_rows(cells[:, width:])[rows]]).size:
            if not ((widths[rows] == width + 1).all() and _has_row_names(cells[:, :2][rows])):
                raise FewestError(
                    f"{self.name}, {self._named(beyond[:1])} has {widths[beyond[0]]} cells, but "
                    f"the header has {width}. Put quotes around a cell that holds the separator."
                )
            self.notes.append(
                "The header is one name short, so the first column is read as row names."
            )
            return ["", *header[:-1]]
        if (short := rows[widths[rows] < _named_width(header)]).size:
            self.notes.append(
                "Rows with fewer cells than the header are read as missing their last ones: "
                f"{listed(self.grid.row_numbers[short], most=5)}."
            )
        return header

    def columns(self, header: Sequence[str]) -> list[Column]:
        cells, rows = self.grid.cells, self.rows
        whole = rows[-1] - rows[0] + 1 == len(rows)
        cells = cells.slice(int(rows[0]), len(rows)) if whole else cells[rows]
        columns: list[Column] = []
        jottings, end = [], _named_width(header)
        for i, (name, column) in enumerate(zip(header, cells, strict=True)):
            filled = len(rows) if name else (column.str.strip_chars() != "").sum()
            if filled and i >= end and filled < len(rows) / 2:
                jottings.append(i + 1)
            elif filled:
                index = not columns and name in _INDEX_NAMES and _is_jumbled_index(column)
                kind: Any = "category" if index else None
                columns.append(Column(name or f"column {i + 1}", column, kind))
        if jottings:
            self.notes.append(
                f"Skipped columns with no name and few cells, beside the table: {listed(jottings)}."
            )
        return columns

    def _named(self, rows: Ints) -> str:
        return numbered(self.row_word, self.grid.row_numbers[rows])


def _named_width(header: Sequence[str]) -> int:
    return max((i + 1 for i, name in enumerate(header) if name), default=0)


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


def _tidy_rows(cells: pl.DataFrame, rows: Ints) -> Rows:
    return [[tidy(cell or "") for cell in row] for row in cells[rows].rows()]


def _repeats_of(cells: pl.DataFrame, row: int) -> Bools:
    """Files joined end to end repeat their header, and some name in it is found nowhere else."""
    same, fewest = np.ones(cells.height, bool), cells.height
    for column in cells:
        equal = column.eq_missing(column[row]).to_numpy()
        same, fewest = same & equal, min(fewest, equal.sum())
        if same.sum() == 1:
            break
    return same & (same.sum() == fewest)


def _has_row_names(cells: pl.DataFrame) -> bool:
    """As R writes them, all different. Numbers cut at a decimal comma have digits beside them."""
    first, second = cells
    numbers = first.cast(pl.Int64, strict=False)
    counted = not numbers.null_count() and (
        numbers.is_sorted() or second.str.contains(r"^\d+$").sum() < len(second) / 2
    )
    return first.is_unique().all() and (counted or is_word(first[0] or ""))


def _is_jumbled_index(cells: pl.Series) -> bool:
    """Row numbers after a filter or a shuffle. As text, they are left out as ids."""
    numbers = cells.cast(pl.Int64, strict=False)
    distinct = not numbers.null_count() and numbers.is_unique().all()
    return distinct and not (numbers.diff() == 1).all()
