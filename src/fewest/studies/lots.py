"""One answer for a lot, from several of its samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.validation.metrics import Estimate, estimate
from fewest.validation.splits import shuffled_by_class

_SIZES = (1, 2, 3, 5, 8, 12, 20, 30, 50)
_DRAWS = 20


@dataclass(frozen=True)
class LotAccuracy:
    samples: int
    accuracy: Estimate


def lot_probabilities(probabilities: Floats, lots: Ints) -> Floats:
    """The mean for each lot. A product would count alike samples as independent evidence."""
    sums = np.stack([np.bincount(lots, column) for column in probabilities.T], axis=1)
    return sums / np.bincount(lots)[:, None]


def accuracy_by_lot_size(
    labels: Ints, groups: Ints, repeats: Sequence[tuple[Ints, Floats]], seed: int
) -> list[LotAccuracy]:
    """The share of lots called right from 1, 2, ... samples, up to the median lot's size.

    A lot is the rows of one class in one group. `repeats` holds rows and their held-out scores.
    """
    keys = groups.astype(np.int64) * (labels.max() + 1) + labels
    _, first, lot_of_row, sizes = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    tried = [size for size in _SIZES if size <= np.median(sizes)]
    if len(tried) < 2:
        return []
    rng = np.random.default_rng(seed)
    tested: list[Ints] = []
    right: dict[int, list[Floats]] = {size: [] for size in tried}
    for rows, probabilities in list(repeats) * -(-_DRAWS // len(repeats)):
        present, lots = np.unique(lot_of_row[rows], return_inverse=True)
        order, place = shuffled_by_class(lots, rng)
        tested.append(present)
        for size in tried:
            taken = order[place < size]
            called = lot_probabilities(probabilities[taken], lots[taken]).argmax(axis=1)
            right[size].append(called == labels[first[present]])
    return [
        LotAccuracy(size, estimate(np.concatenate(tested), np.concatenate(hits), groups[first]))
        for size, hits in right.items()
    ]
