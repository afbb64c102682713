"""Telling the header from the titles, units and samples around it, in a grid's top rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from fewest.data.arrays import Bools
from fewest.data.table_numbers import Form, read_cell
from fewest.data.table_text import MISSING_NUMBERS, as_number

Rows = Sequence[Sequence[str]]


def is_number(cell: str) -> bool:
    return not np.isnan(read_cell(cell)[0])


def is_word(cell: str) -> bool:
    return read_cell(cell)[1] == Form.WORD


def numeric_columns(top: Rows) -> list[int]:
    lower = zip(*top[len(top) // 2 :], strict=True)
    return [i for i, c in enumerate(lower) if sum(map(is_number, c)) > sum(map(is_word, c))]


def header_place(top: Rows, numeric: Sequence[int], above_gap: Bools) -> int:
    """The row with the most names above the numbers, or else the first that is filled.

    `above_gap` marks the rows that have an empty one below them, as titles often do.
    """
    lower = top[len(top) // 2 :]
    filled = [sum(map(bool, row)) for row in top]
    width = sum(map(any, zip(*lower, strict=True)))
    full = [i for i, count in enumerate(filled) if count > width / 2]
    if not numeric:
        usual = min(filled[-len(lower) :])
        return next((i for i in full if filled[i] + (not top[i][0]) >= usual), 0)
    first = next(
        (i for i in full if sum(is_number(top[i][c]) for c in numeric) > len(numeric) / 2), 0
    )
    above = [i for i in range(first) if i in full or any(top[i][c] for c in numeric)]
    above = [i for i in above if filled[i] >= width / 2]

    def merit(i: int) -> tuple[int, int, bool, bool]:
        named = {top[i][c] for c in numeric if is_word(top[i][c])}
        names = {cell for cell in top[i] if cell.casefold() not in MISSING_NUMBERS}
        return len(named), len(names), not top[i][0].startswith(("#", "```")), not above_gap[i]

    if not above:
        return full[0] if full else 0
    best = max(above, key=merit)
    some_unnamed = merit(best)[0] < len(numeric)
    return (
        first if some_unnamed and _are_wavelengths(top[first], top[first + 1 :], numeric) else best
    )


def _are_wavelengths(row: Sequence[str], below: Rows, numeric: Sequence[int]) -> bool:
    """Numbers in order, each beyond all those under it."""
    cells = np.array([[read_cell(other[i])[0] for i in numeric] for other in [row, *below[:20]]])
    cells = cells[:, ~np.isnan(cells[0])]
    if len(below) < 5 or cells.shape[1] < 3:
        return False
    beyond = ~(cells[1:] >= cells[0]).any(axis=0) | ~(cells[1:] <= cells[0]).any(axis=0)
    return bool(beyond.all()) and len(set(np.sign(np.diff(cells[0])))) == 1


def is_sample(first: Sequence[str], below: Rows, numeric: Sequence[int]) -> bool:
    """Whether the first row is like the others. Wavelengths are numbers, but not like them."""
    if len(below) < 3 or any(is_word(first[i]) for i in numeric):
        return False
    numbers = [x for i in numeric if (x := as_number(first[i])) is not None]
    steps = {np.sign(b - a) for a, b in pairwise(numbers)}
    columns = list(zip(*below, strict=True))
    labels = [i for i, c in enumerate(columns) if any(c) and len(set(c)) <= len(c) / 2]
    words = [i for i in labels if i not in numeric]
    if words:
        return all(first[i] in columns[i] for i in words) and (bool(numeric) or first not in below)
    return len(steps) > 1 and sum(first[i] in columns[i] for i in labels) > len(labels) / 2


def count_units_rows(below: Rows, numeric: Sequence[int]) -> int:
    def holds_units(place: int) -> bool:
        row, rest = below[place], below[place + 1 :]
        units = [row[i] for i in numeric if is_word(row[i])]
        labels = [i for i, cell in enumerate(row) if i not in numeric and is_word(cell)]
        if set(row) - {""} == {"-"}:  # no unit in any column, unless the dash marks gaps too
            return not any("-" in other for other in rest)
        return (
            bool(units)
            and not any(is_number(row[i]) and row[i] != "1" for i in numeric)
            and not all(re.search(r"(^[±~≈+/-]*| )\d(?!/)", unit) for unit in units)
            and not any(row[i] == other[i] for i in labels for other in rest)
        )

    count = 0
    while count < min(3, len(below) - 1) and holds_units(count):
        count += 1
    return count


def joined_names(above: Sequence[str], header: Sequence[str], below: Sequence[str]) -> list[str]:
    """Where the header has no name or a doubled one, the row above or below it completes it.

    >>> joined_names(["id", "Fruit", "", "Seed"], ["", "length", "mass", "length"], [])
    ['id', 'Fruit length', 'mass', 'Seed length']
    >>> joined_names([], ["id", "length", "mass", ""], ["", "mm", "fresh", "dry"])
    ['id', 'length', 'mass fresh', 'mass dry']
    """
    names = list(header)
    if below:
        spread = _spread(header, below)
        names = _completed(spread, spread, below)
    if sum(map(bool, above)) > 1:  # one cell is a title
        names = _completed(names, _spread(above, names), names)
    return names


def _spread(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """A cell that was merged over several columns is saved in the first of them."""
    spread: list[str] = []
    for cell, under in zip(upper, lower, strict=True):
        spread.append(spread[-1] if spread and under and not cell else cell)
    return spread


def _completed(names: Sequence[str], upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else " ".join(dict.fromkeys(parts)).strip()
        for name, *parts in zip(names, upper, lower, strict=True)
    ]
