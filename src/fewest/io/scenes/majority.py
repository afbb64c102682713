"""A majority filter over a map that arrives in strips."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.ndimage import correlate1d

from fewest.data.arrays import Ints


def smoothed(strips: Iterable[Ints], size: int, n_classes: int) -> Iterator[Ints]:
    """`majority` of the whole map. Rows are held back until those below them have come."""
    reach, held, given = size // 2, None, 0
    for strip in strips:
        held = strip if held is None else np.concatenate([held, strip], axis=1)
        ready = held.shape[1] - reach
        if ready - given >= 4 * size:
            yield majority(held, size, n_classes)[:, given:ready]
            held, given = held[:, ready - reach :], reach
    if held is not None:
        yield majority(held, size, n_classes)[:, given:]


def majority(layers: Ints, size: int, n_classes: int) -> Ints:
    """Give each pixel the commonest class in the square around it; in a tie it keeps its own.

    `layers` are labels and confidence. A changed pixel takes its new class's mean confidence in
    the square. Labels from `n_classes` up neither vote nor change.
    """
    labels, confidence = layers
    result, classified = layers.copy(), labels < n_classes
    best = np.zeros(labels.shape, np.int32)
    for label in np.flatnonzero(np.bincount(labels[classified])):
        own = labels == label
        votes = _square_sums(own, size)
        wins = classified & (2 * votes + own > best)
        best[wins] = (2 * votes + own)[wins]
        mean = np.rint(_square_sums(confidence * own, size)[wins] / votes[wins])
        result[0][wins], result[1][wins] = label, np.where(own[wins], confidence[wins], mean)
    return result


def _square_sums(image: np.ndarray, size: int) -> Ints:
    sums = image.astype(np.int32)
    for axis in (0, 1):
        sums = correlate1d(sums, np.ones(size), axis, mode="constant")
    return sums
