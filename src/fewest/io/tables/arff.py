"""Weka's ARFF, dense or sparse."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from fewest.data.errors import FewestError
from fewest.data.phrases import listed
from fewest.data.table import Column, Table
from fewest.data.table_limits import check_shape
from fewest.io.tables.layout import grid_cells

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_COMMENT = re.compile(rf"({_QUOTED})|%.*")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_BETWEEN_COMMAS = re.compile(rf"\s*({_QUOTED}|[^,]*?)\s*(?:,|$)")
_BETWEEN_SPACES = re.compile(rf"{_QUOTED}|[^\s,]+")
_SPARSE_CELL = re.compile(rf"\s*(\d+)\s+({_QUOTED}|[^,]*?)\s*(?:,|$)")
_WEIGHT = re.compile(r",\s*\{[^{}]*\}$")

Kind = Literal["number", "category", "date"]
_KINDS: dict[str, Kind] = {
    "numeric": "number",
    "real": "number",
    "integer": "number",
    "string": "category",
    "date": "date",
}


class _Attribute(NamedTuple):
    name: str
    kind: Kind
    levels: tuple[str, ...] | None = None


def is_arff(text: str) -> bool:
    return bool(re.match(r"(\s|%.*\n)*+@(relation|attribute)\b", text, re.IGNORECASE))


def arff_table(text: str, name: str) -> Table:
    lines = _statements(text)
    attributes = []
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if not line.lower().startswith("@relation"):
            attributes.append(_attribute(line, f"{name}, line {number}"))
    data = dict(lines)
    if not (attributes and data):
        raise FewestError(f"{name} has no rows of data after @attribute and @data lines.")
    check_shape(name, len(data), len(attributes))
    omitted = [a.levels[0] if a.levels else "0" if a.kind == "number" else "" for a in attributes]
    bare = {n: _WEIGHT.sub("", line) if line[-1] == "}" else line for n, line in data.items()}
    cells = grid_cells([_row(line, omitted, f"{name}, line {n}") for n, line in bare.items()])
    columns = [Column(a.name, c, a.kind, a.levels) for a, c in zip(attributes, cells, strict=True)]
    numbers = list(data)
    for column in columns:
        _check_levels(column, numbers, name)
    notes = () if bare == data else ("The rows' weights are not used.",)
    return Table(
        name, columns, np.array(numbers), notes, ".", row_word="line", usual_target=columns[-1].name
    )


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Numbered lines without comments. A list of categories may run over several."""
    begun = ""
    for number, line in enumerate(text.split("\n"), 1):
        line = begun + (_COMMENT.sub(r"\1", line) if "%" in line else line).strip()
        unfinished = line.startswith("@") and "{" in line and "}" not in line
        begun = f"{line} " if unfinished else ""
        if line and not unfinished:
            yield number, line


def _attribute(line: str, where: str) -> _Attribute:
    match = _ATTRIBUTE.fullmatch(line)
    if not match:
        raise FewestError(f"{where}: expected @attribute or @data, not {line[:40]!r}.")
    name, kind = _unquoted(match[1]), match[2]
    if kind.startswith("{") and kind.endswith("}"):
        levels = (_unquoted(cell) for cell in _cells(kind[1:-1].strip()) if cell)
        return _Attribute(name, "category", tuple(dict.fromkeys(levels)))
    if (word := re.split(r"\W", kind)[0].lower()) not in _KINDS:
        raise FewestError(f"{where}: can't read {name!r} of type {kind!r}. Use {listed(_KINDS)}.")
    return _Attribute(name, _KINDS[word])


def _row(line: str, omitted: list[str], where: str) -> list[str]:
    if line.startswith("{"):
        cells, inside = list(omitted), line[1:].removesuffix("}").strip()
        given = {int(place): _value(cell) for place, cell in _SPARSE_CELL.findall(inside)}
        if _SPARSE_CELL.sub("", inside) or max(given, default=0) >= len(cells) or line[-1] != "}":
            raise FewestError(
                f"{where}: expected {{index value, ...}}, from 0 to {len(cells) - 1}."
            )
        return [given.get(place, cell) for place, cell in enumerate(cells)]
    cells = _cells(line)
    if len(cells) != len(omitted):
        raise FewestError(f"{where} has {len(cells)} values for {len(omitted)} attributes.")
    return [_value(cell) for cell in cells]


def _cells(line: str) -> list[str]:
    if "," not in line:
        return _BETWEEN_SPACES.findall(line)
    if "'" in line or '"' in line:
        return _BETWEEN_COMMAS.findall(line)[:-1]
    return [cell.strip() for cell in line.removesuffix(",").split(",")]


def _value(cell: str) -> str:
    return "" if cell == "?" else _unquoted(cell)


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda m: " " if m[1] in "nrt" else m[1], cell[1:-1])


def _check_levels(column: Column, numbers: list[int], name: str) -> None:
    if column.levels is not None and len(rows := (~column.cells.is_in(column.levels)).arg_true()):
        raise FewestError(
            f"{name}, line {numbers[rows[0]]}: {column.cells[rows[0]]!r} is not among the declared "
            f"values of {column.name!r}: {listed(column.levels)}."
        )
