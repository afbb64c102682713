"""Stratified folds that keep groups whole, and samples of rows."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from fewest.data.arrays import Bools, Ints
from fewest.data.samples import Samples


class Split(NamedTuple):
    train: Ints
    test: Ints


def stratified_splits(samples: Samples, n_folds: int, seed: int) -> list[Split]:
    """Up to `n_folds` splits that test every row once. Empty only for fewer than two rows."""
    return splits_of(fold_of_rows(samples.labels, samples.groups, n_folds, seed))


def splits_of(folds: Ints) -> list[Split]:
    tests = [folds == fold for fold in np.unique(folds)]
    return [Split(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests if not test.all()]


def fold_of_rows(labels: Ints, groups: Ints | None, n_folds: int, seed: int) -> Ints:
    """Each row's test fold. Classes are spread evenly, and groups stay whole.

    A class with a single group can't be both learnt and tested so. Its rows are cut, in their
    order, into a run for each fold.
    """
    rng = np.random.default_rng(seed)
    if groups is None:
        folds = np.empty(len(labels), np.intp)
        folds[shuffled_by_class(labels, rng)[0]] = np.arange(len(labels)) % n_folds
        return folds
    units = np.unique(groups, return_inverse=True)[1]
    for label in np.flatnonzero(groups_in_each_class(labels, units) == 1):
        rows = np.flatnonzero(labels == label)
        units[rows] = units.max() + 1 + np.arange(len(rows)) * n_folds // len(rows)
    units = np.unique(units, return_inverse=True)[1]
    return _deal_groups(labels, units, n_folds, rng)[units]


def groups_in_each_class(labels: Ints, groups: Ints, n_classes: int = 0) -> Ints:
    width = int(groups.max(initial=0)) + 1
    pairs = np.unique(labels.astype(np.int64) * width + groups)
    return np.bincount(pairs // width, minlength=n_classes)


def sample_by_class(labels: Ints, most: int, seed: int, least: int = 20) -> Ints:
    """About `most` rows, in order, in the classes' proportions but up to `least` of each."""
    counts = np.bincount(labels)
    if len(labels) <= most:
        return np.arange(len(labels))
    floor = min(least, max(2, most // (2 * int(np.count_nonzero(counts)))))
    quota = np.maximum(counts * most // len(labels), floor)
    order, place = shuffled_by_class(labels, np.random.default_rng(seed))
    return np.sort(order[place < quota[labels[order]]])


def shuffled_by_class(labels: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The rows class by class, in random order within each, and each one's place in its class."""
    shuffled, counts = rng.permutation(len(labels)), np.bincount(labels)
    places = np.arange(len(labels)) - np.repeat(np.cumsum(counts) - counts, counts)
    return shuffled[np.argsort(labels[shuffled], kind="stable")], places


def _deal_groups(labels: Ints, groups: Ints, n_folds: int, rng: np.random.Generator) -> Ints:
    """Give each group, in random order, to the fold that has the least of its classes."""
    sizes = np.bincount(groups)
    counts = sparse.csr_array((np.ones(len(labels)), (groups, labels)))
    shares = counts.data / np.bincount(labels)[counts.indices]
    filled = np.zeros((n_folds, counts.shape[1]))
    rows_held = np.zeros(n_folds)
    folds = np.empty(len(sizes), np.intp)
    # Where most groups are single rows, those are dealt all at once.
    single: Bools = (sizes == 1) & (np.count_nonzero(sizes == 1) > 1000)
    for group in rng.permutation(np.flatnonzero(~single)):
        span = slice(counts.indptr[group], counts.indptr[group + 1])
        classes = counts.indices[span]
        fold = np.argmin(filled[:, classes] @ shares[span] + 1e-12 * rows_held / len(labels))
        filled[fold, classes] += shares[span]
        rows_held[fold] += sizes[group]
        folds[group] = fold
    lone_labels = counts.indices[counts.indptr[:-1][single]]
    folds[single] = fold_of_rows(lone_labels, None, n_folds, int(rng.integers(2**31)))
    return folds
