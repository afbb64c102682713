"""Each column's values as ranks, worked out once for all the trees grown on some samples."""

from typing import NamedTuple

import numpy as np

from fewest.compute.kernel import ENTRY, INLINE, int64, kernel
from fewest.data.arrays import Bools, Floats, Ints
from fewest.data.samples import Samples

_CELLS_AT_ONCE = 1 << 17


class Columns(NamedTuple):
    """A row of each array for each feature. A nominal value's rank is its code."""

    ranks: Ints
    distinct: Floats  # the value of each rank
    missing: Ints  # the rank of a missing value, which is above all others
    nominal: Bools


def ranked_columns(samples: Samples) -> Columns:
    """Call it through `samples.derived`."""
    n_rows, width = samples.values.shape
    levels = samples.level_counts
    highest = max(n_rows, levels.max(initial=0))
    columns = Columns(
        # Narrow ranks stay in the cache. Only a very large table has the kernels compiled again.
        np.empty((width, n_rows), np.uint16 if highest < 2**16 else np.uint32),
        np.empty((width, highest + 1)),
        levels.astype(np.uint32),
        np.array([feature.nominal for feature in samples.features], bool),
    )
    step = max(8, _CELLS_AT_ONCE // max(n_rows, 1))
    for first in range(0, width, step):
        block = slice(first, first + step)
        values = np.array(samples.values[:, block].T, float, order="C")
        order = np.fmin(values, np.inf).argsort(axis=1)  # a NaN would slow the sort tenfold
        _rank(values, order, Columns._make(array[block] for array in columns))
    return columns


@kernel(**ENTRY)
def _rank(values: Floats, order: Ints, columns: Columns) -> None:
    for feature in range(len(values)):
        column, ranks, distinct = values[feature], columns.ranks[feature], columns.distinct[feature]
        size = int64(columns.missing[feature])
        if columns.nominal[feature]:
            for level in range(size):
                distinct[level] = level
            for row in range(len(column)):
                ranks[row] = column[row] if 0 <= column[row] < size else size
        else:
            last = np.nan
            for row in order[feature]:
                if column[row] == column[row]:
                    size += column[row] != last
                    last = distinct[size - 1] = column[row]
                    ranks[row] = size - 1
            for row in range(len(column)):
                if column[row] != column[row]:
                    ranks[row] = size
        distinct[size] = np.nan
        columns.missing[feature] = size


@kernel(**INLINE)
def midpoint(lower: float, upper: float) -> float:
    """A threshold that `lower` is at or under and `upper` is over."""
    middle = lower / 2 + upper / 2
    return middle if lower <= middle < upper else lower
