"""An order for features with equal scores that owes nothing to the order of the columns."""

import numpy as np
from scipy import sparse

from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Samples
from fewest.ranking.scaling import unit_scaled


def best_first(samples: Samples, scores: Floats, tie_break: Floats | None = None) -> Ints:
    """The features by falling score, then by falling `tie_break`, then in `tie_order`."""
    _, which, counts = np.unique(scores, return_inverse=True, return_counts=True)
    order: Ints = np.argsort(counts[which] == 1, kind="stable")
    tied = order[: counts[counts > 1].sum()]
    if len(tied) > len(order) // 4:
        order = samples.derived(tie_order)
    elif len(tied):
        tied[:] = tied[tie_order(samples.columns(tied))]
    keys = [scores] if tie_break is None else [tie_break, scores]
    return order[np.lexsort([-key[order] for key in keys])]


def tie_order(samples: Samples) -> Ints:
    """By the share of a feature's variance that lies between the classes, then by a checksum of
    its values, and for copies of one column by name."""
    values = unit_scaled(samples)
    known = ~np.isnan(values)
    values[~known] = 0.0
    values -= values.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    values *= known
    rows = np.arange(samples.n_rows)
    class_sums = sparse.csr_array((np.ones(len(rows)), (samples.labels, rows))) @ values
    between = (class_sums**2 / np.maximum(np.bincount(samples.labels), 1)[:, None]).sum(axis=0)
    share = between / np.maximum(np.einsum("ij,ij->j", values, values), 1e-300)
    checksum = np.einsum("i,ij->j", np.sin(rows + 1), values)
    return np.lexsort([samples.names, checksum.round(6), -share.round(9)])
