"""Finding the table in a grid of cells: its header, and the rows that are not samples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from fewest.data.arrays import Bools, Ints
from fewest.data.errors import FewestError, listed
from fewest.data.table import Column, Table
from fewest.data.table_limits import check_shape
from fewest.data.table_numbers import Form, read_cell
from fewest.data.table_text import MISSING_NUMBERS, as_number, tidy

Rows = Sequence[Sequence[str]]

_TOP_ROWS = 120
_JUDGED_COLUMNS = 120
_SUMMARY = re.compile(
    r"(grand )?(total[es]?|sum|summe|gesamt|mean|average|avg|median|std?\.? ?(dev)?|sd|min|max)\W*",
    re.IGNORECASE,
)
_REMARK = re.compile(r"#|```|\*|(notes?|source)\b|(\S+ ){3}", re.IGNORECASE)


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
    numeric = _numeric_columns(top)
    start = _header_place(top, numeric)
    notes = list(grid.notes)
    word = "column" if transpose else "row"

    def skip(skipped: Ints, what: str) -> None:
        if skipped.size:
            numbers = listed(grid.row_numbers[skipped], most=5)
            notes.append(f"Skipped {what}: {word}{'s' * (skipped.size > 1)} {numbers}.")

    skip(rows[:start], "what is above the header")
    header_row, body = rows[start], rows[start + 1 :]
    header = [tidy(cell or "") for cell in grid.cells.row(int(header_row))]
    if _is_sample(top[start], top[start + 1 :], numeric):
        header, body = [f"column {i + 1}" for i in range(len(header))], rows[start:]
        notes.append("There is no header, so the columns are named 'column 1', 'column 2', ...")
    else:
        units = _count_units_rows(top[start + 1 :], numeric)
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
            filled[open_rows] = rest.str.contains(r"\S").fill_null(False).to_numpy()
    return filled


def _judged_columns(width: int) -> list[int]:
    half = _JUDGED_COLUMNS // 2
    return [i for i in range(width) if i < half or i >= width - half]


def _tidy_rows(cells: pl.DataFrame, rows: Ints, columns: list[int] | None = None) -> Rows:
    part = cells if columns is None else cells[:, columns]
    return [[tidy(cell or "") for cell in row] for row in part[rows].rows()]


def _is_number(cell: str) -> bool:
    return not np.isnan(read_cell(cell)[0])


def _is_word(cell: str) -> bool:
    return read_cell(cell)[1] == Form.WORD


def _numeric_columns(top: Rows) -> list[int]:
    lower = zip(*top[len(top) // 2 :], strict=True)
    return [i for i, c in enumerate(lower) if sum(map(_is_number, c)) > sum(map(_is_word, c))]


def _header_place(top: Rows, numeric: Sequence[int]) -> int:
    """The row with the most names above the numbers, or else the first that is mostly filled."""
    width = sum(map(any, zip(*top[len(top) // 2 :], strict=True)))
    full = [i for i, row in enumerate(top) if sum(map(bool, row)) > width / 2]
    first_numbers = next(
        (i for i in full if sum(_is_number(top[i][c]) for c in numeric) > len(numeric) / 2), 0
    )
    above = [i for i in range(first_numbers) if sum(map(bool, top[i])) >= width / 2]
    above = [i for i in above if i in full or any(top[i][c] for c in numeric)]

    def merit(i: int) -> tuple[int, int, bool]:
        names = {cell for cell in top[i] if cell.casefold() not in MISSING_NUMBERS}
        named = sum(top[i][c] in names and not _is_number(top[i][c]) for c in numeric)
        return named, len(names), not top[i][0].startswith(("#", "```"))

    return max(above, key=merit) if above else full[0] if full else 0


def _is_sample(first: Sequence[str], below: Rows, numeric: Sequence[int]) -> bool:
    """Whether the first row is like the others. Wavelengths are numbers, but not like them."""
    if len(below) < 3 or any(_is_word(first[i]) for i in numeric):
        return False
    numbers = [x for i in numeric if (x := as_number(first[i])) is not None]
    steps = {np.sign(b - a) for a, b in pairwise(numbers)}
    columns = list(zip(*below, strict=True))
    labels = [i for i, c in enumerate(columns) if any(c) and len(set(c)) <= len(c) / 2]
    words = [i for i in labels if i not in numeric]
    if words:
        return all(first[i] in columns[i] for i in words) and first not in below[:1] * (not numeric)
    return len(steps) > 1 and any(first[i] in columns[i] for i in labels) and len(numbers) > 2


def _count_units_rows(below: Rows, numeric: Sequence[int]) -> int:
    def holds_units(place: int) -> bool:
        row, rest = below[place], below[place + 1 :]
        units = [row[i] for i in numeric if _is_word(row[i])]
        labels = [i for i, cell in enumerate(row) if i not in numeric and _is_word(cell)]
        return (
            bool(units)
            and not any(_is_number(row[i]) and row[i] != "1" for i in numeric)
            and not all(re.search(r"(^| )\d(?!/)", unit) for unit in units)
            and not any(row[i] == other[i] for i in labels for other in rest)
        )

    count = 0
    while count < min(3, len(below) - 1) and holds_units(count):
        count += 1
    return count


def _repeats_of(cells: pl.DataFrame, row: int) -> Bools:
    """Files joined end to end repeat their header."""
    same = np.ones(cells.height, bool)
    for column in cells:
        same &= column.eq_missing(column[row]).to_numpy()
        if same.sum() == 1:
            break
    return same


def _remarks_and_totals(grid: Grid, body: Ints) -> Bools:
    other = np.zeros(len(body), bool)
    if grid.widths is not None and grid.cells.width > 1:
        comments = grid.cells[:, 0].str.contains(r"^(# |```)").fill_null(False).to_numpy()
        other = (comments & (grid.widths < grid.cells.width))[body]
    for place in range(len(body) - 1, max(0, len(body) - 30), -1):
        row = [tidy(cell or "") for cell in grid.cells.row(int(body[place]))]
        column = next((i for i, cell in enumerate(row) if cell), 0)
        first, alone = row[column], sum(map(bool, row)) == 1
        after_gap = body[place] - body[place - 1] > 1
        remark = alone and len(row) > 1 and (_REMARK.match(first) or (after_gap and " " in first))
        total = _SUMMARY.fullmatch(first) and not any(map(_is_word, row[column + 1 :]))
        if not (remark or total or first == "```"):
            break
        if (grid.cells[:, column].gather(body) == grid.cells[int(body[place]), column]).sum() > 1:
            break
        other[place] = True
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
    return cells.n_unique() == len(cells) and (rising or _is_word(cells[0] or ""))
