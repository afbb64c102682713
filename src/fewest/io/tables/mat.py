"""MATLAB files that hold a matrix of samples, with their labels in vectors beside it."""

from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fewest.data.errors import FewestError, unknown
from fewest.data.phrases import listed
from fewest.data.table import Table
from fewest.data.table_limits import check_shape
from fewest.data.table_text import label_of
from fewest.io.matlab import Variable, variables
from fewest.io.tables.frames import typed_column


def mat_table(path: Path, variable: str | None, transpose: bool) -> Table:
    held = variables(path)
    chosen = _matrix(held, variable, path.name)
    check_shape(path.name, *sorted(chosen.shape, reverse=True))
    matrix = chosen.read()
    if matrix.dtype.kind == "c":
        raise FewestError(f"{path.name}: {chosen.name} holds complex numbers.")
    vectors = {v.name: _vector(v) for v in held.values() if v is not chosen and _is_vector(v)}
    labelled = {len(v) for v in vectors.values() if 1 < len(np.unique(v)) < len(v)}
    notes = []
    if transpose or (matrix.shape[1] in labelled and matrix.shape[0] not in labelled):
        matrix = matrix.T
        notes.append(f"Read a sample from each column of {chosen.name}.")
    rows, width = matrix.shape
    names, used = [f"{chosen.name}{i + 1}" for i in range(width)], {chosen.name}
    for name, vector in vectors.items():
        if len(vector) == width != rows and _names_columns(vector):
            names, used = [label_of(str(cell)) for cell in vector], {chosen.name, name}
    beside = {name: vector for name, vector in vectors.items() if len(vector) == rows}
    if unused := [name for name in held if name not in used and name not in beside]:
        notes.append(f"Read {chosen.name}, not {listed(unused)}; --variable picks another matrix.")
    named = [*zip(names, np.ascontiguousarray(matrix.T, float), strict=True), *beside.items()]
    columns = [typed_column(name, pl.Series(cells)) for name, cells in named]
    return Table(path.name, columns, np.arange(1, rows + 1), tuple(notes))


def _matrix(held: dict[str, Variable], wanted: str | None, name: str) -> Variable:
    matrices = {
        v.name: v for v in held.values() if len(v.shape) == 2 and (v.numeric or v.kind == "sparse")
    }
    if not matrices:
        raise FewestError(
            f"{name} holds no matrix of numbers. Save a matrix and a vector of labels as variables "
            "of their own, or write a MATLAB table to CSV with writetable."
        )
    if wanted is not None and wanted not in matrices:
        raise unknown("matrix", wanted, matrices)
    return matrices[wanted] if wanted else max(matrices.values(), key=lambda v: prod(v.shape))


def _is_vector(variable: Variable) -> bool:
    flat = len(variable.shape) == 2 and min(variable.shape) == 1
    return variable.kind == "char" or (flat and (variable.numeric or variable.kind == "cell"))


def _vector(variable: Variable) -> NDArray[Any]:
    cells = variable.read().ravel()
    return cells.real.astype(float) if variable.numeric else cells


def _names_columns(vector: NDArray[Any]) -> bool:
    """Different words, or wavelengths in order."""
    if vector.dtype.kind == "U":
        return len(np.unique(vector)) == len(vector)
    return len(vector) > 3 and bool((np.diff(vector) > 0).all() or (np.diff(vector) < 0).all())
