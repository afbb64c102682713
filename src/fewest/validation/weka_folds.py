"""The folds of Weka's stratified cross-validation, for answers that can be set beside Weka's."""

from collections.abc import Iterator

import numpy as np

from fewest.data.arrays import Ints


def weka_folds(labels: Ints, n_folds: int, seed: int) -> Ints:
    """Each row's test fold. Rows are dealt one by one, whatever group they belong to."""
    order = _grouped_by_class(_java_shuffle(len(labels), seed), labels.tolist())
    folds = np.empty(len(labels), np.intp)
    folds[order] = np.arange(len(labels)) % n_folds
    return folds


def _java_shuffle(n: int, seed: int) -> list[int]:
    order = list(range(n))
    draws = _java_draws(seed)
    for bound in range(n, 1, -1):
        draw = next(draws)
        if bound & (bound - 1) == 0:
            other = bound * draw >> 31
        else:
            while draw - (other := draw % bound) + bound > 2**31:
                draw = next(draws)
        order[bound - 1], order[other] = order[other], order[bound - 1]
    return order


def _java_draws(seed: int) -> Iterator[int]:
    """The 31-bit draws of `java.util.Random(seed)`."""
    multiplier, mask = 0x5DEECE66D, 2**48 - 1
    state = (int(seed) ^ multiplier) & mask
    while True:
        state = (state * multiplier + 11) & mask
        yield state >> 17


def _grouped_by_class(order: list[int], labels: list[int]) -> list[int]:
    """Swap each class's rows to the front in turn. The swaps disturb the rest, unlike a sort."""
    end = 0
    while end < len(order):
        label = labels[order[end]]
        for place in range(end, len(order)):
            if labels[order[place]] == label:
                order[end], order[place] = order[place], order[end]
                end += 1
    return order
