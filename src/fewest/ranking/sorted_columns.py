"""Each column's rows in rising order, shared by discretisation and OneR."""

from typing import NamedTuple

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Samples

_CELLS_AT_ONCE = 2**16


class SortedColumns(NamedTuple):
    rows: Ints  # [feature, place], with the rows that lack a value last
    values: Floats  # those rows' values, with infinity for missing
    n_known: Ints


def sorted_columns(samples: Samples) -> SortedColumns:
    """Ask for this through `samples.derived`."""
    shape = samples.n_features, samples.n_rows
    rows, values = np.empty(shape, np.int32), np.empty(shape)
    step = max(8, _CELLS_AT_ONCE // samples.n_rows)
    for start in range(0, samples.n_features, step):
        span = slice(start, start + step)
        block = np.fmin(samples.values[:, span].T, np.inf, order="C", dtype=np.float64)
        rows[span] = order = _nearly_sorting(block)
        order += np.arange(0, block.size, samples.n_rows)[:, None]
        block.take(order, out=values[span], mode="clip")
    for feature in np.flatnonzero((values[:, 1:] < values[:, :-1]).any(axis=1)):
        order = values[feature].argsort(kind="stable")  # fast on what is nearly sorted
        rows[feature], values[feature] = rows[feature, order], values[feature, order]
    n_known = np.full(samples.n_features, samples.n_rows, np.int64)
    gappy = values[:, -1] == np.inf
    n_known[gappy] = (values[gappy] < np.inf).sum(axis=1)
    return SortedColumns(rows, values, n_known)


def _nearly_sorting(block: Floats) -> Ints:
    """`argsort`, blind to the last bits of each value. They carry the row's number through a
    plain sort, which is several times faster."""
    n_rows = block.shape[1]
    row_bits = (1 << n_rows.bit_length()) - 1
    keys = block.view(np.int64) >> 63
    keys &= 2**63 - 1
    keys ^= block.view(np.int64)  # these whole numbers rise as the floats do
    keys &= ~row_bits
    keys |= np.arange(n_rows)
    keys.sort(axis=1)
    keys &= row_bits
    return keys
