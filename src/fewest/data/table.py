"""Named columns of cells, whatever file or frame they came from."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from fewest.data.arrays import Floats, Ints
from fewest.data.errors import FewestError, unknown
from fewest.data.phrases import listed
from fewest.data.samples import Feature
from fewest.data.table_numbers import Form, Numbers, read_numbers
from fewest.data.table_text import in_order, key_of, label_of, missing_labels, respellings

_FORM_NOTES = {
    Form.THOUSANDS: "Read thousands separators in {}.",
    Form.LIMIT: "Read '<x' as half of x, and '>x' as x, in {}.",
    Form.BRACKETS: "Read '(x)' and 'x-' as negative in {}.",
    Form.INFINITE: "Read infinite values as missing in {}.",
}


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: pl.Series  # text, or numbers where the source types them; null for an empty cell
    kind: Literal["number", "category", "date"] | None = None  # where the source declares it
    levels: tuple[str, ...] | None = None  # the declared categories, in their order
    band: int | None = None
    wavelength: float | None = None


class Categories(NamedTuple):
    codes: Ints  # each row's level, -1 for missing
    levels: tuple[str, ...]
    respelt: dict[str, str]  # other spellings in the cells, each with its level


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: Sequence[Column]
    row_numbers: Ints  # as the user's editor or spreadsheet shows them
    notes: tuple[str, ...] = ()
    decimal: str | None = None
    missing: Sequence[str] | None = None
    row_word: str = "row"  # "column" in a transposed file
    usual_target: str | None = None  # where the format has a custom

    @property
    def names(self) -> list[str]:
        return list(self._places)

    @property
    def n_rows(self) -> int:
        return len(self.row_numbers)

    def find(self, name: str) -> str:
        """The column of this name, or else the only one that differs just in case or spacing."""
        found = self.matches(name)
        if not found:
            raise unknown("column", name, self.names)
        if len(found) > 1:
            raise FewestError(f"{name!r} could be any of the columns {listed(map(repr, found))}.")
        first, *copies = self._places[found[0]]
        if copies and not all(
            self.columns[first].cells.equals(self.columns[i].cells) for i in copies
        ):
            raise FewestError(
                f"{self.name} has {len(copies) + 1} columns named {found[0]!r}, and they differ. "
                "Rename or delete all but one."
            )
        return found[0]

    def matches(self, name: str) -> list[str]:
        return [name] if name in self._places else self._names_by_key.get(key_of(str(name)), [])

    def column(self, name: str) -> Column:
        return self.columns[self._place(name)]

    def cells(self, name: str) -> list[str]:
        """As in the file. Of doubled columns, the first."""
        place = self._places[name][0] if name in self._places else self._place(name)
        return self.columns[place].cells.cast(pl.String).fill_null("").to_list()

    def text(self, name: str) -> list[str | None]:
        """Cleaned labels, with None for missing."""
        codes, levels, _ = self.categories(name)
        return np.array([*levels, None], object)[codes].tolist()

    def categories(self, name: str) -> Categories:
        column = self.column(name)
        codes, labels = _distinct_labels(column)
        counts: Counter[str] = Counter()
        for label, count in zip(labels, np.bincount(codes).tolist(), strict=True):
            counts[label] += count
        if column.levels is not None:
            respelt, levels = {}, [v for v in column.levels if v not in (self.missing or ())]
        else:
            for mark in missing_labels(counts, self.missing):
                del counts[mark]
            respelt = respellings(counts)
            levels = in_order(counts.keys() - respelt.keys())
        places = {level: place for place, level in enumerate(levels)}
        recoded = np.array([places.get(respelt.get(label, label), -1) for label in labels], np.intp)
        return Categories(recoded[codes], tuple(levels), respelt)

    def numbers(self, name: str, rows: Ints | None = None) -> Floats:
        """NaN for missing. A cell that is no number is an error, if it is in `rows`."""
        values, forms = self.reading(name)
        rows = np.arange(self.n_rows) if rows is None else rows
        if len(rows) < self.n_rows:
            values, forms = values[rows], forms[rows]
        if not forms.any():
            return values
        if (faults := rows[forms & Form.WORD > 0]).size:
            more = f" (nor are {faults.size - 1} more of its cells)" if faults.size > 1 else ""
            raise FewestError(
                f"{self._cell_at(name, faults[0])} is not a number{more}. Correct it, or name it "
                "in --missing; for a column of categories, use --nominal."
            )
        if (faults := rows[forms & (Form.OPEN_COMMA | Form.OPEN_POINT) > 0]).size:
            raise FewestError(
                f"{self._cell_at(name, faults[0])} may have a mark for decimals or for thousands. "
                "Say which the decimal mark is, with --decimal ',' or --decimal '.'."
            )
        return values

    def reading(self, name: str) -> tuple[Floats, Ints]:
        """The numbers that a column has, and the `Form` of each cell."""
        place = self._place(name)
        return self._numbers.values[place], self._numbers.forms[place]

    def number_notes(self, names: Sequence[str]) -> list[str]:
        """What was done to read these columns as numbers."""
        places = {name: self._place(name) for name in names}
        forms = np.bitwise_or.reduce(self._numbers.forms, axis=1).tolist()
        notes = [
            note.format(listed(some))
            for form, note in _FORM_NOTES.items()
            if (some := [name for name, i in places.items() if forms[i] & form])
        ]
        units = self._numbers.units
        if some := [f"{name} ({units[i]})" for name, i in places.items() if i in units]:
            notes.append(f"Read the numbers without their unit in {listed(some)}.")
        return notes

    def values_for(self, features: Sequence[Feature]) -> tuple[Floats, list[str]]:
        """The values of a model's features, matched by name, and notes on reading them."""
        taken = {feature.name for feature in features}
        absent = [
            f.name
            for f in features
            if f.name not in self._places and not set(self.matches(f.name)) - taken
        ]
        if absent:
            raise FewestError(
                f"{self.name} lacks columns that the model needs: {', '.join(absent)}. "
                f"It has {listed(self.names)}."
            )
        values = np.empty((self.n_rows, len(features)))
        notes = []
        for i, feature in enumerate(features):
            if feature.levels is None:
                values[:, i] = self.numbers(feature.name)
                continue
            values[:, i], unseen = self.known_codes(feature.name, feature.levels)
            if unseen:
                notes.append(
                    f"Read as missing in {feature.name}, as never seen in training: "
                    f"{listed(map(repr, unseen))}."
                )
        return values, notes + self.number_notes([f.name for f in features if not f.nominal])

    def rows_named(self, rows: Ints) -> str:
        return numbered(self.row_word, self.row_numbers[rows])

    def known_codes(self, name: str, levels: Sequence[str]) -> tuple[Floats, list[str]]:
        """Each row's place among `levels` or NaN, and the labels that are not among them."""
        codes, labels = _distinct_labels(self.column(name))
        exact = {level: code for code, level in enumerate(levels)}
        keys = Counter(map(key_of, levels))
        near = {key_of(level): code for level, code in exact.items() if keys[key_of(level)] == 1}
        known = [exact.get(label, near.get(key_of(label))) for label in labels]
        unseen = {label for label, code in zip(labels, known, strict=True) if code is None}
        return np.array(known, float)[codes], in_order(
            unseen - missing_labels(labels, self.missing)
        )

    def _cell_at(self, name: str, row: int) -> str:
        column = self.column(name)
        where = f"{self.name}, {self.row_word} {self.row_numbers[row]}"
        return f"{where}: {column.cells[int(row)][:60]!r} in {column.name!r}"

    def _place(self, name: str) -> int:
        return self._places[self.find(name)][0]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, column in enumerate(self.columns):
            places[column.name].append(place)
        return dict(places)

    @cached_property
    def _names_by_key(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self._places:
            names[key_of(name)].append(name)
        return dict(names)

    @cached_property
    def _numbers(self) -> Numbers:
        return read_numbers([c.cells for c in self.columns], self.decimal, self.missing or ())


def numbered(word: str, numbers: Ints) -> str:
    return f"{word}{'s' * (len(numbers) > 1)} {listed(numbers, most=5)}"


def _distinct_labels(column: Column) -> tuple[Ints, list[str]]:
    """Each row's place among the distinct cells, and the label of each of those."""
    cells = column.cells.cast(pl.String).fill_null("")
    distinct = cells.unique(maintain_order=True)
    codes = cells.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.intp)
    labels = distinct.to_list()
    return codes, labels if column.levels is not None else [label_of(cell) for cell in labels]
