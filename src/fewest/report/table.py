"""A table of text, which the terminal, the page and a CSV file can all show."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from fewest.data.csv_text import csv_bytes


@dataclass(frozen=True)
class Table:
    name: str  # of its CSV file
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: Sequence[int] = (0,)  # the others hold figures
    shades: Sequence[Sequence[float]] | None = None  # 0 to 1, for each cell after the first
    square: bool = False  # the columns are the rows again, and can go by number
    shown: int | None = None  # the rows that a page has room for

    def csv(self) -> bytes:
        frame = pl.DataFrame([list(row) for row in (self.header, *self.rows)], orient="row")
        return csv_bytes(frame, header=False)


def without_empty_columns(table: Table, empty: str) -> Table:
    kept = [j for j in range(len(table.header)) if any(row[j] != empty for row in table.rows)]
    return Table(
        table.name,
        [table.header[j] for j in kept],
        [[row[j] for j in kept] for row in table.rows],
        [place for place, j in enumerate(kept) if j in table.text_columns],
    )
