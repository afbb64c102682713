"""What each column of a table holds: numbers, categories, dates or nothing."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.data.errors import FewestError
from fewest.data.phrases import listed
from fewest.data.samples import Feature, binary_columns
from fewest.data.table import Column, Table
from fewest.data.table_numbers import Form
from fewest.data.table_text import as_number

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m|z|utc|[+-][\d:]+)?"
_DAYS = (
    r"\d{4}([-/.])\d\d?\2\d\d?|\d\d?([/.])\d\d?\3(\d\d){1,2}|\d\d?-\d\d?-\d{4}"
    rf"|\d\d?[-. ]+{_MONTH}([-, ]+\d{{2,4}})?|{_MONTH}( \d\d?,? \d{{4}}|[- ]\d\d)"
)
_DATE = re.compile(rf"({_DAYS})([ t]{_TIME})?|{_TIME}", re.IGNORECASE)
_DECIMAL_AND_MORE = r"^\s*[-+]?\d+[.,]\d+[^\d._-]"  # 12.5 ± 0.3
_FEW_CODES = 10
_MOST_COMPARED = 500
_NO_DATA_CODES = (-999, -9999, -99999)


class Features(NamedTuple):
    values: Floats
    features: tuple[Feature, ...]
    notes: list[str]


def read_features(
    table: Table, names: Sequence[str], nominal: Collection[str], rows: Ints
) -> Features:
    """These rows of the named columns as features, but for the empty ones and the dates."""
    columns, features, notes = [], [], []
    left_out: dict[str, list[str]] = {"empty": [], "dates or times": []}
    for name in names:
        column, levels = table.column(name), None
        if name in nominal or not _holds_numbers(table, name):
            codes, levels, respelt = table.categories(name)
            values = np.where(codes < 0, np.nan, codes)[rows]
            notes += spelling_notes(name, () if column.levels else levels, respelt)
        else:
            values = table.numbers(name, rows)
        if np.isnan(values).all() and not column.levels:
            left_out["empty"].append(name)
        elif name not in nominal and _are_dates(column, values, levels):
            left_out["dates or times"].append(name)
        else:
            columns.append(values)
            features.append(Feature(name, levels, False, column.band, column.wavelength))
    notes += [f"Left out as {why}: {listed(some)}." for why, some in left_out.items() if some]
    notes += table.number_notes([feature.name for feature in features if not feature.nominal])
    undeclared = [f for f in features if f.name not in nominal and not table.column(f.name).kind]
    notes += _mostly_number_notes(undeclared)
    matrix = _side_by_side(columns, len(rows))
    for i in np.flatnonzero(binary_columns(matrix)):
        features[i] = replace(features[i], binary=not features[i].nominal)
    return Features(matrix, tuple(features), notes + _no_data_notes(matrix, features))


def read_clues(table: Table, names: Sequence[str], rows: Ints) -> Features:
    """Ignored columns, which may still reveal groups. A fault in one stops nothing."""
    parts = []
    for name in names:
        for nominal in ((), (name,)):
            with suppress(FewestError):
                parts.append(read_features(table, [name], nominal, rows))
                break
    values = _side_by_side([column for part in parts for column in part.values.T], len(rows))
    return Features(values, tuple(feature for part in parts for feature in part.features), [])


def spelling_notes(name: str, levels: Sequence[str], respelt: Mapping[str, str]) -> list[str]:
    pairs = [f"{other!r} as {usual!r}" for other, usual in respelt.items()]
    notes = [f"In {name}, read {listed(pairs, most=5)}."] if pairs else []
    first: dict[str, str] = {}
    twins = [
        f"{twin!r} and {level!r}"
        for level in levels[:_MOST_COMPARED]
        if (twin := first.setdefault(level.casefold(), level)) != level
    ]
    return notes + ([f"In {name}, kept apart: {listed(twins, most=3)}."] if twins else [])


def _side_by_side(columns: Sequence[Floats], n_rows: int) -> Floats:
    return np.ascontiguousarray(np.reshape(columns, (len(columns), n_rows)).T)


def _holds_numbers(table: Table, name: str) -> bool:
    """Numbers with a few faulty cells are still numbers. Codes such as 2, 4 and "more" are not."""
    column = table.column(name)
    if column.kind is not None:
        return column.kind == "number"
    values, forms = table.reading(name)
    worded: Ints = np.flatnonzero(forms & Form.WORD)
    if not worded.size:
        return not np.isnan(values).all()
    numbers = values[~np.isnan(values)]
    words, distinct = column.cells.gather(worded).unique(), np.unique(numbers)
    if len(words) > _FEW_CODES and words.str.contains(_DECIMAL_AND_MORE).sum() > len(words) / 2:
        return True
    if np.count_nonzero((distinct > 0) & (distinct < 1000)) > 1 and _look_like_dates(
        words.to_list()
    ):
        return True  # a spreadsheet took 12.5 for the 12th of May
    whole = (distinct % 1 == 0).all()
    if len(distinct) > _FEW_CODES:
        # Ids such as 309, 311 and 312A: the odd ones recur as the others do, or these count up.
        recur = worded.size / len(words) >= max(2, len(numbers) / len(distinct) / 2)
        count_up = len(distinct) == len(numbers) and np.median(np.diff(distinct)) == 1
        ids = whole and (recur or count_up) and words.str.contains(r"\d").all()
        return len(distinct) > len(words) and not ids
    recur = worded.size >= max(2 * len(words), len(numbers) / 20)
    return len(numbers) >= worded.size and not (recur and (whole or len(distinct) < 4))


def _are_dates(column: Column, values: Floats, levels: Sequence[str] | None) -> bool:
    if column.kind is not None:
        return column.kind == "date"
    if levels is not None:
        return _look_like_dates(levels)
    if not re.search(r"(?<![a-z])(date|datum|fecha)(?![a-z])", column.name, re.IGNORECASE):
        return False
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    return 25_000 < low <= high < 60_000 or 19e6 < low <= high < 21e6  # serial days, or yyyymmdd


def _look_like_dates(texts: Sequence[str]) -> bool:
    some = texts[:: len(texts) // 200 + 1]
    return sum(bool(_DATE.fullmatch(text)) for text in some) > 0.8 * len(some)


def _mostly_number_notes(features: Sequence[Feature]) -> list[str]:
    found = []
    for feature in features:
        levels = feature.levels or ()
        words = [level for level in levels[: 2 * _FEW_CODES] if as_number(level) is None]
        if words and 2 * len(words) < len(levels) <= 2 * _FEW_CODES:
            found.append(f"{feature.name} (for {words[0]!r})")
    fix = "If such a word means missing, name it in --missing."
    return [f"Read as categories, though mostly numbers: {listed(found)}. {fix}"] if found else []


def _no_data_notes(values: Floats, features: Sequence[Feature]) -> list[str]:
    lowest = np.fmin.reduce(values, axis=0)
    return [
        f"{code} is read as a number in {listed(names)}. If it means missing, add --missing={code}."
        for code in _NO_DATA_CODES
        if (names := [features[i].name for i in np.flatnonzero(lowest == code).tolist()])
    ]
