"""Arrays and data frames, as an estimator receives them, to features and float values."""

import re
from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from sklearn.utils.validation import check_array

from fewest.data.arrays import Floats
from fewest.data.errors import FewestError
from fewest.data.samples import Feature, binary_columns

_NUMBER = re.compile(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*")


def describe(X: Any) -> tuple[Floats, tuple[Feature, ...]]:
    """Training input. Columns of text or of a categorical type are nominal."""
    columns = _columns(X)
    levels = [] if columns is None else [_levels(column) for column in columns]
    values = _numbers(X) if columns is None else _stacked(columns, levels)
    frame = nw.from_native(X, eager_only=True, pass_through=True)
    names = frame.columns if isinstance(frame, nw.DataFrame) else range(values.shape[1])
    return values, tuple(
        Feature(name if isinstance(name, str) else f"x{i}", known, bool(binary) and known is None)
        for i, (name, known, binary) in enumerate(
            zip(names, levels or [None] * len(names), binary_columns(values), strict=True)
        )
    )


def encode(X: Any, features: Sequence[Feature], used: Sequence[int] | None = None) -> Floats:
    """New input as values. An unseen category is missing, and so is a column not in `used`."""
    columns = _columns(X)
    if columns is None and used is None and all(f.levels is None for f in features):
        return _numbers(X)
    if columns is None:
        columns = list(check_array(X, dtype=None, ensure_all_finite=False).T)
    if len(columns) != len(features):
        return np.empty((1, len(columns)))  # the caller's check of the width names the fault
    used = list(range(len(features)) if used is None else used)
    values = np.full((len(columns[0]), len(features)), np.nan)
    values[:, used] = _stacked([columns[i] for i in used], [features[i].levels for i in used])
    return values


def _numbers(X: Any) -> Floats:
    return check_array(X, dtype=np.float64, order="C", ensure_all_finite="allow-nan")


def _columns(X: Any) -> list[Any] | None:
    """The columns one by one, or None where the input is a plain block of numbers."""
    frame = nw.from_native(X, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        return list(frame.iter_columns()) or None
    array = np.asarray(X)
    return list(array.T) if array.ndim == 2 and array.size and array.dtype.kind in "OU" else None


def _cells(column: Any) -> list[Any]:
    """Python values, with None for missing."""
    if isinstance(column, nw.Series):
        pairs = zip(column.to_list(), column.is_null().to_list(), strict=True)
        return [None if null or cell != cell else cell for cell, null in pairs]
    return [None if cell != cell else cell for cell in column.tolist()]


def _category(cell: Any) -> str:
    """A missing cell turns a column of whole numbers into floats; they stay the same codes."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _is_numeric(column: Any) -> bool:
    if isinstance(column, nw.Series):
        return column.dtype.is_numeric()
    return column.dtype.kind in "biuf"


def _is_text(column: Any) -> bool:
    """Whether the frame's library can look up the cells, which is far faster than Python."""
    return isinstance(column, nw.Series) and column.dtype in (nw.String, nw.Categorical, nw.Enum)


def _levels(column: Any) -> tuple[str, ...] | None:
    if _is_numeric(column):
        return None
    categorical = False
    if isinstance(column, nw.Series):
        if column.dtype.is_temporal():
            raise FewestError(f"Column {column.name!r} holds dates: drop it or make it a number.")
        categorical = column.dtype in (nw.Categorical, nw.Enum)
    distinct = column.unique() if _is_text(column) else column
    cells = [cell for cell in _cells(distinct) if cell is not None]
    if not categorical:
        try:
            np.array(cells, dtype=float)
        except ValueError:
            _refuse_stray_words(cells, getattr(column, "name", "of the array"))
            categorical = True
    return tuple(sorted({_category(cell) for cell in cells})) or None if categorical else None


def _refuse_stray_words(cells: list[Any], name: str) -> None:
    """A typo must not turn a measurement into a category for each of its values."""
    distinct = sorted({str(cell) for cell in cells})
    words = [cell for cell in distinct if not _NUMBER.fullmatch(cell)]
    if words and len(distinct) > 10 and len(words) < len(distinct) / 5:
        raise FewestError(
            f"Column {name!r} holds numbers, but also {words[0]!r}. Correct that or make it "
            "missing; for categories, give the column a categorical type."
        )


def _stacked(columns: Sequence[Any], levels: Sequence[tuple[str, ...] | None]) -> Floats:
    pairs = zip(columns, levels, strict=True)
    parts = [
        _amounts(column) if known is None else _codes(column, known) for column, known in pairs
    ]
    return _numbers(np.column_stack(parts))


def _amounts(column: Any) -> Floats:
    if not _is_numeric(column):
        return np.array(_cells(column), float)
    return column.cast(nw.Float64).to_numpy() if isinstance(column, nw.Series) else column


def _codes(column: Any, levels: tuple[str, ...]) -> Floats:
    places = {level: float(code) for code, level in enumerate(levels)}

    def looked_up(cells: list[Any]) -> Floats:
        return np.array([None if c is None else places.get(_category(c)) for c in cells], float)

    if not (_is_text(column) and column.count()):
        return looked_up(_cells(column))
    distinct = _cells(column.drop_nulls().unique())
    codes = looked_up(distinct).tolist()
    return column.replace_strict(distinct, codes, default=None, return_dtype=nw.Float64).to_numpy()
