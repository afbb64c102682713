"""How much each class counts, so that no model can win by ignoring the rare ones."""

import numpy as np

from fewest.data.arrays import Floats
from fewest.data.samples import Samples
from fewest.validation.splits import sample_by_class

LEAST_SHARE = 1 / 3  # of an even share
LEAST_ROWS = 5  # a class of fewer can't be learnt well enough to be worth favouring


def class_weights(samples: Samples) -> Floats:
    """A row's weight in each class: 1, or enough to lift the class to a third of an even share."""
    counts = samples.class_counts
    least = LEAST_SHARE * samples.n_rows / np.count_nonzero(counts)
    return np.where(counts >= LEAST_ROWS, np.maximum(least / np.maximum(counts, 1), 1), 1.0)


def class_shares(samples: Samples) -> Floats:
    """Each class's share of the weight of all rows."""
    totals = class_weights(samples) * samples.class_counts
    return totals / totals.sum()


def thinned(samples: Samples, most: int, seed: int) -> Samples:
    """About `most` rows, for which the common classes give way and the rare ones are kept."""
    if samples.n_rows <= most:
        return samples
    return samples.rows(sample_by_class(samples.labels, most, seed, least=most))
