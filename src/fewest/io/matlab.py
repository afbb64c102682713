"""The variables of a MATLAB file, v5 or v7.3."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewest.data.errors import FewestError

_NUMERIC = {"double", "single", "logical"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


@dataclass(frozen=True)
class Variable:
    path: Path
    name: str
    shape: tuple[int, ...]  # as MATLAB shows it
    kind: str  # MATLAB's class: "double", "char", "cell", "sparse", ...
    chunk: tuple[int, ...] = ()  # the shape of the pieces that a v7.3 file compresses one by one

    @property
    def numeric(self) -> bool:
        return self.kind in _NUMERIC

    def read(self, part: tuple[slice, ...] = ()) -> NDArray[Any]:
        """The numbers, or the strings of a char or cell array. `part` has a slice for each axis.

        Only a v7.3 file can give a part without reading the whole.
        """
        with _reading(self.path):
            if not is_hdf5(self.path):
                return _read_v5(self)[part]
            import h5py

            with h5py.File(self.path) as file:
                return _read_v73(file[self.name], part)


def variables(path: Path) -> dict[str, Variable]:
    """What the file holds, without reading the values."""
    with _reading(path):
        if not is_hdf5(path):
            from scipy.io import whosmat

            return {name: Variable(path, name, *rest) for name, *rest in whosmat(path)}
        import h5py

        with h5py.File(path) as file:
            return {
                name: Variable(path, name, item.shape[::-1], _kind(item), (item.chunks or ())[::-1])
                for name, item in file.items()
                if isinstance(item, h5py.Dataset)
            }


def is_hdf5(path: Path) -> bool:
    """Whether this is a v7.3 file: HDF5, after MATLAB's 512 bytes of preamble or without them."""
    with path.open("rb") as file:
        start = file.read(516)
    return b"\x89HDF" in (start[:4], start[512:])


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    from scipy.io.matlab import MatReadError

    try:
        yield
    except (MatReadError, OSError, ValueError, TypeError, IndexError, zlib.error) as error:
        raise FewestError(f"{path.name} can't be read as a MATLAB file: {error}") from error


def _read_v5(variable: Variable) -> NDArray[Any]:
    from scipy.io import loadmat

    array = loadmat(variable.path, variable_names=[variable.name])[variable.name]
    if variable.kind == "cell":
        return np.array(["".join(map(str, c.flat)) for c in array.flat]).reshape(array.shape)
    return array.toarray() if variable.kind == "sparse" else array


def _read_v73(item: Any, part: tuple[slice, ...] = ()) -> NDArray[Any]:
    if item.attrs.get("MATLAB_empty"):
        return np.empty(0)
    array = item[part[::-1]].T
    if _kind(item) == "cell":
        cells = ["".join(map(str, _read_v73(item.file[cell]).flat)) for cell in array.flat]
        return np.array(cells).reshape(array.shape)
    if _kind(item) == "char":
        return np.array(["".join(map(chr, row)) for row in array])
    return array


def _kind(item: Any) -> str:
    default = "double" if item.dtype.kind in "biuf" else "other"
    return np.bytes_(item.attrs.get("MATLAB_class", default)).decode()
