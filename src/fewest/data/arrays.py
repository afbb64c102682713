"""Short names for array types."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Arrays: TypeAlias = dict[str, NDArray[Any]]


def outermost(columns: Iterable[int], most: int) -> list[int]:
    """In a wide table, what describes a sample stands at either end."""
    places = [int(column) for column in columns]
    return places if len(places) <= most else places[: most // 2] + places[-most // 2 :]


def nested(prefix: str, arrays: Arrays) -> Arrays:
    """File a part's arrays under its name."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def unnested(prefix: str, arrays: Arrays) -> Arrays:
    """Undo `nested`, leaving out the arrays of other parts."""
    start = f"{prefix}/"
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}
