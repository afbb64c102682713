"""Cells to numbers, for all the columns of a table at once."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from fewest.data.arrays import Floats, Ints
from fewest.data.table_text import MISSING_NUMBERS, as_number, tidy


class Form:
    """Bits that say how a cell was written."""

    PLAIN = np.uint16(0)
    WORD = np.uint16(1)  # neither a number nor a mark for missing
    POINT = np.uint16(2)  # proves that decimals follow a point
    COMMA = np.uint16(4)
    OPEN_POINT = np.uint16(8)  # 1.234: the mark may be for decimals or for thousands
    OPEN_COMMA = np.uint16(16)
    THOUSANDS = np.uint16(32)
    LIMIT = np.uint16(64)  # <0.01
    INFINITE = np.uint16(128)
    BRACKETS = np.uint16(256)  # (2.5) or 2.5-


class Numbers(NamedTuple):
    values: Floats  # a row for each column; NaN where a cell is no number
    forms: Ints  # each cell's Form bits; an OPEN bit is left only where nothing settles it
    units: dict[int, str]  # of the columns that have one typed beside every number


_CELLS_AT_ONCE = 500_000
_OPEN = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_PLAIN_SIGNS = {0x2212: "-", 0x2013: "-", 0x2019: "'"} | {
    code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)
}
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([ ',.])(?:\d{2,3}\1)*\d{3}(?:(?!\1)([.,])\d+)?")
_WITH_UNIT = r"^([$€£]?) ?([-+<>\u2212]?[0-9][0-9.,]*)(\s?[%°‰€]\S*|\s[^\s0-9]\S*|[a-zµμ]+)?$"


def read_numbers(
    columns: Sequence[pl.Series], decimal: str | None, missing: Sequence[str]
) -> Numbers:
    values = np.empty((len(columns), len(columns[0])))
    forms = np.zeros(values.shape, np.uint16)
    texts = {i: column for i, column in enumerate(columns) if column.dtype == pl.String}
    for i, column in enumerate(columns):
        if i not in texts:
            values[i] = column.cast(pl.Float64).to_numpy()
    for places, cells in _batches(texts):
        values[places], forms[places] = (a.reshape(len(places), -1) for a in _scan(cells, missing))
    units = {}
    for i in np.flatnonzero((forms & Form.WORD).any(axis=1)).tolist():
        worded = np.flatnonzero(forms[i] & Form.WORD)
        if np.isnan(values[i]).all() and (split := _without_unit(texts[i].gather(worded))):
            texts[i] = texts[i].clone().scatter(worded, split[0])
            units[i] = split[1]
            values[i], forms[i] = _scan(texts[i], missing)
    has_commas = (forms & (Form.COMMA | Form.OPEN_COMMA | Form.OPEN_POINT)).any()
    if has_commas or decimal == "," or not _plainly_decimal(values[:, :100]):
        _mark_points(texts, values, forms)
        _settle_open_marks(values, forms, decimal)
    infinite = np.isinf(values)
    forms[infinite] |= Form.INFINITE
    values[infinite] = np.nan
    if codes := [code for code in map(as_number, missing) if code is not None]:
        values[np.isin(values, codes)] = np.nan
    return Numbers(values, forms, units)


def read_cell(cell: str, missing: Sequence[str] = ()) -> tuple[float, np.uint16]:
    """A cell's value and Form bits. Below a limit is half of it, and above a limit is the limit.

    >>> [read_cell(cell)[0] for cell in ("1.234,5", "1 234", "<0.01", "(2.5)", "n.d.")]
    [1234.5, 1234.0, 0.005, -2.5, nan]
    """
    text = tidy(cell)
    if text in missing or text.casefold() in MISSING_NUMBERS:
        return np.nan, Form.PLAIN
    text = text.translate(_PLAIN_SIGNS).strip('="').removeprefix("'")
    factor, form = 1.0, Form.PLAIN
    if limit := re.fullmatch(r"(?:([<≤])|[>≥])=? ?(.+)", text):
        text, factor, form = limit[2], 0.5 if limit[1] else 1.0, Form.LIMIT
    elif negative := re.fullmatch(r"\((\d.*)\)|(\d.*)-", text):
        text, factor, form = negative[1] or negative[2], -1.0, Form.BRACKETS
    if re.match(_OPEN, text):
        form |= Form.OPEN_COMMA if "," in text else Form.OPEN_POINT
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
        mark = grouped[2] or {",": ".", ".": ","}.get(grouped[1], "")
        form |= Form.THOUSANDS | {".": Form.POINT, ",": Form.COMMA, "": Form.PLAIN}[mark]
    else:
        form |= Form.COMMA if "," in text else Form.POINT if "." in text else Form.PLAIN
    number = as_number(re.sub(r"(?<=[eE])(?=\d)", "+", text))
    return (np.nan, Form.WORD) if number is None else (factor * number, form)


def _batches(columns: dict[int, pl.Series]) -> Iterator[tuple[list[int], pl.Series]]:
    """Short columns end to end, since each call to Polars has a cost."""
    places = list(columns)
    step = max(1, _CELLS_AT_ONCE // len(columns[places[0]])) if places else 1
    for start in range(0, len(places), step):
        batch = places[start : start + step]
        yield batch, pl.concat([columns[i] for i in batch], rechunk=len(batch) > 1)


def _scan(cells: pl.Series, missing: Sequence[str]) -> tuple[Floats, Ints]:
    """Plain numbers first, then those with spaces or a comma, then the rest one by one."""
    plain = cells.cast(pl.Float64, strict=False)
    values, forms = plain.to_numpy(writable=True), np.zeros(len(cells), np.uint16)
    if plain.null_count() == cells.null_count():
        return values, forms
    left = (plain.is_null() & cells.is_not_null()).arg_true().to_numpy()
    rest = cells.gather(left).str.strip_chars()
    second = rest.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    values[left] = second.to_numpy()
    forms[left] = _mark_forms(rest, ",", Form.COMMA, Form.OPEN_COMMA)

    left, rest = left[second.is_null().to_numpy()], rest.filter(second.is_null())
    forms[left] = Form.WORD
    worded = rest.str.contains(r"^\p{L}.*\d") & ~rest.is_in(list(missing))
    left, rest = left[~worded.to_numpy()], rest.filter(~worded)
    if len(rest):
        distinct = rest.unique().sort()
        read = np.array([read_cell(cell, missing) for cell in distinct])
        values[left], forms[left] = read[rest.rank("dense").to_numpy() - 1].T
    return values, forms


def _mark_forms(cells: pl.Series, mark: str, sure: np.uint16, open_: np.uint16) -> Ints:
    marked = cells.str.contains(mark, literal=True).fill_null(False).to_numpy()
    if not marked.any():
        return np.zeros(len(cells), np.uint16)
    either = cells.str.contains(_OPEN).fill_null(False).to_numpy()
    return marked * np.where(either, open_, sure)


def _mark_points(texts: dict[int, pl.Series], values: Floats, forms: Ints) -> None:
    for places, cells in _batches(texts):
        points = _mark_forms(cells.str.strip_chars(), ".", Form.POINT, Form.OPEN_POINT)
        plain = (forms[places] == 0) & ~np.isnan(values[places])
        forms[places] |= points.reshape(len(places), -1) * plain


def _settle_open_marks(values: Floats, forms: Ints, decimal: str | None) -> None:
    """Read 1,234 and 1.234 by the stated mark, else by their column's, else by the table's."""
    in_column = np.bitwise_or.reduce(forms, axis=1)
    proofs = in_column & (Form.POINT | Form.COMMA)
    worded = (forms & Form.WORD).astype(bool).mean(axis=1) > 0.5
    of_table = np.bitwise_or.reduce(proofs[~worded])
    for i in np.flatnonzero(in_column & (Form.OPEN_POINT | Form.OPEN_COMMA)):
        proof = {".": Form.POINT, ",": Form.COMMA, None: proofs[i] or of_table}[decimal]
        if proof in (Form.POINT, Form.COMMA):
            thousands = (
                forms[i] & (Form.OPEN_COMMA if proof == Form.POINT else Form.OPEN_POINT)
            ) > 0
            values[i, thousands] = np.round(values[i, thousands] * 1000, 1)
            forms[i, thousands] |= Form.THOUSANDS
            forms[i] &= ~(Form.OPEN_POINT | Form.OPEN_COMMA)
        elif not _may_be_thousands(values[i], forms[i]):
            forms[i] &= ~Form.OPEN_POINT


def _plainly_decimal(values: Floats) -> bool:
    """Whether some number could not have been written with a point for thousands."""
    small = np.abs(values[np.abs(values) < 1e6])
    fractions = small[small % 1 > 0]
    return bool(((fractions < 1) | (fractions > 1000) | (fractions.round(3) != fractions)).any())


def _may_be_thousands(values: Floats, forms: Ints) -> bool:
    """As in a column of 850, 1.020 and 990."""
    pointed, whole = values[forms & Form.OPEN_POINT > 0], values[(forms == 0) & ~np.isnan(values)]
    if not (pointed.size and whole.size) or whole.min() >= 1000:
        return False
    return bool(np.median(whole[whole < 1000]) > 5 * np.median(pointed) > 0)


def _without_unit(cells: pl.Series) -> tuple[pl.Series, str] | None:
    """The bare numbers and their unit, if all have the same one. `12a` is a code, not 12."""
    if not re.match(_WITH_UNIT, cells[0].strip()):
        return None
    before, number, after = cells.str.strip_chars().str.extract_groups(_WITH_UNIT).struct.unnest()
    unit = before + after.fill_null("")
    if unit.null_count() or unit.str.strip_chars().n_unique() > 1:
        return None
    if unit[0].isalpha() and len(unit[0]) == 1 and not number.str.contains("[.,]").any():
        return None
    return (number, unit[0].strip()) if unit[0] else None
