"""Each column's rows in rising order, shared by discretisation and OneR."""

from typing import NamedTuple

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Samples


class SortedColumns(NamedTuple):
    rows: Ints  # [feature, place], with the rows that lack a value last
    values: Floats  # those rows' values
    n_known: Ints


def sorted_columns(samples: Samples) -> SortedColumns:
    values = samples.values.T.copy()
    missing = np.isnan(values)
    values[missing] = np.inf  # a NaN would keep NumPy from its vectorised sort
    rows = np.empty(values.shape, np.int32)
    for feature, column in enumerate(values):
        rows[feature] = order = column.argsort()
        column[:] = column[order]
    return SortedColumns(rows, values, samples.n_rows - missing.sum(axis=1, dtype=np.int64))
