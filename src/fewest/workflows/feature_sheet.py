"""The sheet that gives each feature's error, cost and assay."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fewest.data.costs import Costs
from fewest.data.errors import FewestError, unknown
from fewest.data.noise import Noise
from fewest.data.samples import Feature
from fewest.data.table import Table
from fewest.data.table_text import key_of
from fewest.io.tables.files import read_table
from fewest.io.tables.frames import frame_table
from fewest.studies.settings import Settings
from fewest.workflows.inputs import as_frame, path_of


def with_feature_sheet(
    settings: Settings, sheet: Any, features: Sequence[Feature], ignored: Sequence[str] = ()
) -> Settings:
    """The sheet's errors take the place of the general noise for the features that have one."""
    path = path_of(sheet)
    table = read_table(path, as_typed=True) if path else frame_table(as_frame(sheet))
    if not (table.matches("error") or table.matches("cost")):
        raise FewestError(f"{table.name} needs a column 'error' or 'cost' beside 'feature'.")
    rows = _rows_of_features(table, features, {key_of(name) for name in ignored})
    if table.matches("error"):
        noise = settings.noise if isinstance(settings.noise, Noise) else Noise(settings.noise or 0)
        settings = replace(settings, noise=_noise(table, rows, features, noise))
    if table.matches("cost") and not np.isnan(table.numbers("cost")).all():
        settings = replace(settings, costs=_costs(table, rows))
    return settings


def _rows_of_features(
    table: Table, features: Sequence[Feature], ignored: set[str]
) -> dict[str, int]:
    names = {key_of(f.name): f.name for f in features} | {f.name: f.name for f in features}
    rows: dict[str, int] = {}
    for row, cell in enumerate(table.cells("feature")):
        name = names.get(cell) or names.get(key_of(cell))
        if key_of(cell) in ignored:
            continue
        if name is None:
            raise unknown(f"feature, for {table.name},", cell, (f.name for f in features))
        if rows.setdefault(name, row) != row:
            raise FewestError(f"{table.name} has two rows for {name!r}.")
    return rows


def _noise(table: Table, rows: dict[str, int], features: Sequence[Feature], noise: Noise) -> Noise:
    amounts: dict[str, dict[str, float]] = {
        kind: dict(zip((f.name for f in features), noise.amounts(kind, features), strict=True))
        for kind in ("relative", "absolute", "miscoded")
    }
    measured, cells = {f.name for f in features if f.measured}, table.text("error")
    for name, row in rows.items():
        if (cell := cells[row]) is None:
            continue
        parts = re.fullmatch(r"(?:±|\+/?-)?\s*(\d*[.,]?\d+(?:[eE][+-]?\d+)?)\s*(%?)", cell)
        if parts is None:
            raise FewestError(
                f"{table.name}: the error of {name!r} is {cell!r}. "
                "Write a percentage, as in 5%, or a number in the feature's own units."
            )
        size = float(parts[1].replace(",", ".")) / (100 if parts[2] else 1)
        amounts["relative"][name] = amounts["absolute"][name] = 0
        kind = "miscoded" if name not in measured else "relative" if parts[2] else "absolute"
        amounts[kind][name] = size
    stated: dict[str, Any] = dict(amounts)
    return replace(noise, **stated)


def _costs(table: Table, rows: dict[str, int]) -> Costs:
    prices = table.numbers("cost")
    assays = table.text("assay") if table.matches("assay") else [None] * table.n_rows
    return Costs(
        {name: float(prices[row]) for name, row in rows.items() if not np.isnan(prices[row])},
        {
            name: [needs] if needs in rows else re.split(r"\s*[;+,]\s*", needs)
            for name, row in rows.items()
            if (needs := assays[row])
        },
    )
