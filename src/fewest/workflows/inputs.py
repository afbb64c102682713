"""Whatever the user brings, as a dataset."""

import os
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fewest.data.dataset import Dataset
from fewest.data.errors import FewestError, unknown
from fewest.workflows.options import DataOptions
from fewest.workflows.scenes import is_scene, scene_dataset
from fewest.workflows.tables import table_dataset


def load_dataset(data: Any, options: DataOptions, seed: int) -> Dataset:
    """`data` is a path, a data frame or an array. With the last two, the target and the group
    may be arrays in place of column names."""
    path = path_of(data)
    if path is None:
        return table_dataset(*with_role_columns(as_frame(data), options))
    if not all(isinstance(role, str | None) for role in (options.target, options.group)):
        raise FewestError("With a file, the target and the group are the names of its columns.")
    if is_scene(path, options):
        return scene_dataset(path, options, seed)
    return table_dataset(path, options)


def path_of(data: Any) -> Path | None:
    return Path(data) if isinstance(data, str | os.PathLike) else None


def input_paths(data: Any, options: DataOptions) -> list[Path]:
    named = (data, options.labels, options.wavelengths, *options.class_names)
    return [path for source in named if (path := path_of(source))]


def as_frame(data: Any) -> Any:
    """An array's columns are named x0, x1, ..."""
    if isinstance(data, pl.LazyFrame):
        return data.collect()
    if isinstance(data, Mapping):
        return pl.DataFrame({name: np.atleast_1d(cells).tolist() for name, cells in data.items()})
    if not isinstance(data, np.ndarray | list):
        return data
    array = np.asarray(data)
    if array.ndim != 2:
        raise FewestError(f"Expected rows by columns, not an array of {array.ndim} dimensions.")
    return pl.DataFrame([_series(f"x{i}", column) for i, column in enumerate(array.T)])


def from_keywords(keywords: dict[str, Any], *kinds: type) -> list[Any]:
    """One of each kind of options, from the keywords that are its fields."""
    known = {field.name: (kind, field.default) for kind in kinds for field in fields(kind)}
    given: dict[type, dict[str, Any]] = {kind: {} for kind in kinds}
    for name, value in keywords.items():
        if name not in known:
            raise unknown("option", name, known)
        kind, default = known[name]
        if value is None:
            continue
        if (default == () or name == "missing") and not isinstance(value, list | tuple):
            value = list(value) if hasattr(value, "tolist") else [value]
        given[kind][name] = Path(value) if name in ("labels", "wavelengths") else value
    return [kind(**given[kind]) for kind in kinds]


def with_role_columns(frame: Any, options: DataOptions) -> tuple[Any, DataOptions]:
    for role in ("target", "group"):
        cells = getattr(options, role)
        if cells is None or isinstance(cells, str):
            continue
        if isinstance(cells, int):  # a pandas column's label
            options = replace(options, **dict[str, Any]({role: str(cells)}))
            continue
        if np.shape(cells) != (len(frame),):
            raise FewestError(f"{role} must be a column's name, or hold one value for each row.")
        name = role
        while name in frame.columns:
            name += "_"
        if isinstance(frame, pl.DataFrame):
            frame = frame.with_columns(_series(name, np.asarray(cells)))
        else:
            frame = frame.assign(**{name: np.asarray(cells)})
        options = replace(options, **dict[str, Any]({role: name}))
    return frame, options


def _series(name: str, cells: np.ndarray) -> pl.Series:
    if cells.dtype != object:
        return pl.Series(name, cells)
    return pl.Series(name, [None if c is None or c != c else str(c) for c in cells], pl.String)
