"""What the classifiers share: their rows, a cheap search for settings, and their output."""

from collections.abc import Callable
from functools import cache

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Samples
from fewest.validation.splits import Split, sample_by_class, stratified_splits

TUNING_FOLDS = 3
ENOUGH_TEST_ROWS = 140
BLOCK_ROWS = 1024


def at_most(samples: Samples, most_rows: int | None, seed: int) -> Samples:
    if most_rows is None or samples.n_rows <= most_rows:
        return samples
    return samples.rows(sample_by_class(samples.labels, most_rows, seed))


def tuning_splits(samples: Samples, seed: int, most_rows: int) -> list[Split]:
    """As few group-aware folds of a sample of the rows as will tell settings apart.

    Rows are tested only where their class was trained on, so there may be no split at all.
    """
    rows = sample_by_class(samples.labels, most_rows, seed)
    splits: list[Split] = []
    for train, test in stratified_splits(samples.rows(rows), TUNING_FOLDS, seed):
        trained = np.bincount(samples.labels[rows[train]], minlength=samples.n_classes) > 0
        test = test[trained[samples.labels[rows[test]]]]
        if len(test) and trained.sum() > 1:
            splits.append(Split(rows[train], rows[test]))
        if sum(len(split.test) for split in splits) >= ENOUGH_TEST_ROWS:
            break
    return splits


def descend(loss: Callable[[int], float], start: int, count: int) -> int:
    """Step from `start` through `range(count)`, up or else down, while the loss falls."""
    known = cache(loss)
    best = start
    for step in (1, -1):
        while 0 <= best + step < count and known(best + step) < known(best):
            best += step
    return best


def surprise(chances: Floats) -> Floats:
    """Log-loss of the chances given to the true classes, capped so no one row decides a setting."""
    return -np.log(chances + 0.01)


def for_all_classes(probabilities: Floats, trained: Ints, n_classes: int) -> Floats:
    """Add a column of zeros for each class that had no training rows."""
    if len(trained) == n_classes:
        return np.ascontiguousarray(probabilities)
    widened = np.zeros((len(probabilities), n_classes))
    widened[:, trained] = probabilities
    return widened


def saved_classes(array: Ints, n_classes: int) -> Ints:
    """A saved list of the classes that were trained on, checked."""
    if not array.size or not np.array_equal(array, np.intersect1d(array, np.arange(n_classes))):
        raise ValueError("The trained classes are not among the model's classes.")
    return array.astype(np.int64)


def softmax(scores: Floats) -> Floats:
    """Probabilities down each column."""
    chances = np.exp(scores - scores.max(axis=0))
    return chances / chances.sum(axis=0)


def in_blocks(
    function: Callable[[Floats], Floats], values: Floats, size: int = BLOCK_ROWS
) -> Floats:
    """`function` of the rows, few enough at a time to stay in the processor's cache."""
    blocks = np.split(values, range(size, len(values), size))
    return np.concatenate([function(block) for block in blocks])
