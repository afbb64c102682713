"""Text with commas, semicolons, tabs, bars or spaces between its cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from fewest.data.errors import FewestError
from fewest.data.table_limits import check_shape
from fewest.data.table_text import as_number
from fewest.io.tables.header import Rows, is_number
from fewest.io.tables.layout import Grid, grid_cells

_SEPARATORS = "\t;|,"
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 3000
_SPACED_CELL = r'"[^"]*"|\S+'
_ALIGNED_CELL = r"\S+(?: \S+)*"


def delimited_grid(text: str, name: str) -> Grid:
    if stated := re.match(r'"?sep=(.)"?\1*\n', text):
        return _split(text[stated.end() - 1 :], stated[1], name)
    top = text[: 2**24].split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    lines = [line[:_SAMPLE_CHARACTERS] for line in top if line.strip()]
    separator = _separator([line for line in lines if not line.startswith(("# ", "```"))] or lines)
    return _spaced(text, name) if separator == " " else _split(text, separator, name)


def _separator(lines: Sequence[str]) -> str:
    """The one that gives lines of equal length, with numbers and no other separator in them."""
    if all(as_number(line.strip()) is not None for line in lines[1:]) and not (
        lines and set(lines[0]) & set(_SEPARATORS)
    ):
        return "\t"  # one column, whose commas are decimal
    bare = [re.sub(r'"[^"]*"', "x", line) for line in lines]

    def merit(separator: str) -> float:
        rows = [line.split(separator if separator != " " else None) for line in bare]
        split = [row for row in rows if len(row) > 1]
        if len(split) < len(rows) / 3:
            return 0.0
        cells = [cell.strip(" ") for row in split for cell in row[:30]]
        clean = [2 if _is_one_number(c) else not set(c) & set(_SEPARATORS) for c in cells]
        even = Counter(min(len(row), 30) for row in split).most_common(1)[0][1]
        return even / len(rows) + float(np.mean(clean))

    best = max(_SEPARATORS, key=merit)
    spaced = best == "," and "," not in bare[0] and merit(" ") > merit(best)
    if merit(best) and not spaced:
        return best
    words = [line.split() for line in bare]
    has_numbers = any(as_number(word) is not None for row in words for word in row[1:])
    return " " if merit(" ") and (has_numbers or len(words[0]) > 2) else "\t"


def _is_one_number(cell: str) -> bool:
    return "\t" not in cell and is_number(cell)


def _split(text: str, separator: str, name: str) -> Grid:
    lines = text.split("\n")
    if '"' in text:
        mark = re.escape(separator) if separator != "\t" else separator
        cell = f'(?:"(?:[^"]|"")*"|[^"{mark}]*)'
        quoted = pl.Series(lines)
        if not quoted.str.contains(f"^{cell}(?:{mark}{cell})*$").all():
            return _split_loosely_quoted(text, separator, name)
        lines = quoted.str.replace_all('"[^"]*"', "").to_list()
    widths = np.array([line.count(separator) for line in lines]) + 1
    del lines
    check_shape(name, len(widths), int(widths.max()))
    names = separator.join(f"c{i}" for i in range(widths.max()))
    cells = pl.read_csv(f"{names}\n{text}".encode(), separator=separator, infer_schema=False)
    return Grid(cells, np.arange(1, cells.height + 1), widths[: cells.height])


def _split_loosely_quoted(text: str, separator: str, name: str) -> Grid:
    """For inch marks, spaces around quotes, and line breaks in cells."""
    check_shape(name, text.count("\n"), text.count(separator) // (text.count("\n") + 1))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows: list[list[str]] = []
    starts = [1]
    try:
        for row in reader:
            spans_lines = reader.line_num > starts[-1] or (row and row[-1].endswith("\n"))
            if spans_lines and _swallows_rows(row, rows, separator):
                raise csv.Error
            rows.append(row)
            starts.append(reader.line_num + 1)
    except csv.Error:
        raise FewestError(f"{name}, row {starts[-1]}: a quote is opened and not closed.") from None
    return _grid(rows, starts[:-1], name)


def _swallows_rows(row: Sequence[str], earlier: Rows, separator: str) -> bool:
    width = len(earlier[-1]) if earlier else len(row)
    return any("\n" in cell and cell.count(separator) >= max(1, width - 1) for cell in row)


def _spaced(text: str, name: str) -> Grid:
    """Cells apart by any spaces, by two or more, or by their place on the line."""
    lines = [re.sub(r"^# ", "  ", line) for line in text.split("\n")]
    check_shape(name, len(lines), len(lines[len(lines) // 2].split()))
    numbers = range(1, len(lines) + 1)
    readings = [
        [[cell.strip('"') for cell in re.findall(pattern, line)] for line in lines]
        for pattern in (_SPACED_CELL, _ALIGNED_CELL)
    ]
    rows = max(readings, key=lambda rows: _usual_width(rows)[::-1])
    width = _usual_width(rows)[0]
    usual = [i for i, row in enumerate(rows) if len(row) in (width, width - 1)]
    first = usual[0]
    end = next((i for i in range(usual[-1], len(rows)) if not rows[i]), len(rows))
    above, below = ([[line] for line in part] for part in (lines[:first], lines[end:]))
    uneven = [i for i in range(first + 1, end) if len(rows[i]) not in (0, width)]
    if uneven or len(rows[first]) != width:
        aligned = _cut_at_gutters(lines[first:end])
        if len(aligned[0]) >= max(width, *map(len, readings[1][first:end])):
            return _grid(above + aligned + below, numbers, name)
    if uneven := [i for i in uneven if i > first + 2 or any(map(as_number, rows[i]))]:
        raise FewestError(
            f"{name}, row {uneven[0] + 1} has {len(rows[uneven[0]])} cells, and most have {width}. "
            "With spaces between cells, write NA in an empty one and quote text that has spaces."
        )
    return _grid(above + rows[first:end] + below, numbers, name)


def _usual_width(rows: Rows) -> tuple[int, int]:
    """The commonest number of cells above one, and how many rows have it."""
    return max(Counter(len(r) for r in rows if len(r) > 1).most_common(1), default=(1, 0))


def _cut_at_gutters(lines: Sequence[str]) -> list[list[str]]:
    used = np.zeros(max(map(len, lines)), bool)
    for line in lines:
        used[: len(line)] |= np.frombuffer(line.encode("utf-32-le"), np.uint32) != ord(" ")
    outline = "".join("x" if filled else " " for filled in used)
    spans = [match.span() for match in re.finditer(_ALIGNED_CELL, outline)]
    return [[line[start:end].strip() for start, end in spans] for line in lines]


def _grid(rows: Rows, numbers: Sequence[int], name: str) -> Grid:
    widths = np.array([len(row) for row in rows])
    check_shape(name, len(rows), int(widths.max()))
    return Grid(grid_cells(rows), np.array(numbers), widths)
