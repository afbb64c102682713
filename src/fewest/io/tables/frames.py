"""Data frames and Parquet files, whose columns have names and types already."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fewest.data.errors import FewestError
from fewest.data.table import Column, Table
from fewest.data.table_limits import check_shape
from fewest.data.table_text import tidy


def frame_table(frame: Any, name: str = "the data frame") -> Table:
    """A pandas or Polars frame. Every row stays, even an empty one."""
    if not (isinstance(frame, pl.DataFrame) or hasattr(frame, "iloc")) or len(frame.shape) != 2:
        raise FewestError(f"Expected a path or a data frame, not a {type(frame).__name__}.")
    if 0 in frame.shape:
        raise FewestError(f"There is no data in {name}.")
    check_shape(name, *frame.shape)
    if isinstance(frame, pl.DataFrame):
        named = [(series.name, series) for series in frame]
    else:
        named = [(str(label), _from_pandas(series)) for label, series in frame.items()]
    columns = [typed_column(tidy(n) or f"column {i}", s) for i, (n, s) in enumerate(named, 1)]
    return Table(name, columns, np.arange(1, len(frame) + 1))


def parquet_table(path: Path) -> Table:
    try:
        scan = pl.scan_parquet(path, glob=False)
        check_shape(path.name, scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        return frame_table(scan.drop("^__index_level_.*$").collect(), path.name)
    except pl.exceptions.PolarsError as error:
        reason = str(error).partition("\n")[0]
        raise FewestError(f"Can't read {path.name} as Parquet ({reason}).") from None


def typed_column(name: str, series: pl.Series) -> Column:
    if series.dtype.is_numeric():
        gaps = series.dtype.is_float() and np.isnan(series.to_numpy()).any()
        return Column(name, series.fill_nan(None) if gaps else series)
    if series.dtype == pl.String:
        return Column(name, series)
    if series.dtype in (pl.Categorical, pl.Enum):
        return Column(name, series.cast(pl.String), "category")
    cells = [None if cell is None else str(cell) for cell in series.to_list()]
    text = pl.Series(cells, dtype=pl.String)
    return Column(name, text, "date" if series.dtype.is_temporal() else None)


def _from_pandas(series: Any) -> pl.Series:
    """Without PyArrow, which Polars' own conversion needs."""
    if series.dtype.kind in "iuf":
        exact = series.dtype.kind != "f" and not series.hasnans
        return pl.Series(np.asarray(series) if exact else series.to_numpy(float, na_value=np.nan))
    cells = zip(series.tolist(), series.isna().tolist(), strict=True)
    text = pl.Series([None if gap else str(cell) for cell, gap in cells], dtype=pl.String)
    return text.cast(pl.Categorical) if series.dtype.name == "category" else text
