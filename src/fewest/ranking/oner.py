"""Holte's OneR: the accuracy of a rule that reads one feature."""

from typing import NamedTuple

import numpy as np

from fewest.compute.kernel import ENTRY, INLINE, INNER, int64, kernel
from fewest.compute.parallel import on_threads
from fewest.data.arrays import Bools, Floats, Ints
from fewest.data.samples import Samples
from fewest.ranking.method import Scores, Settings
from fewest.ranking.sorted_columns import SortedColumns, sorted_columns
from fewest.validation.splits import fold_of_rows
from fewest.validation.weka_folds import weka_folds

N_FOLDS = 10
_BUCKET = 6  # rows of its majority class that a bucket needs before it can close
_FEATURES_A_TASK = 64


class _Rows(NamedTuple):
    """Rows in rising order of one feature's value."""

    values: Floats
    labels: Ints


class _Work(NamedTuple):
    train: _Rows
    test: _Rows
    run: Ints  # class counts of the rows that share a value
    bucket: Ints
    labels: Ints  # of all rows, in the feature's order
    folds: Ints


def oner(samples: Samples, settings: Settings) -> Scores:
    if samples.groups is None:
        folds = weka_folds(samples.labels, N_FOLDS, settings.seed + 1)  # Weka's default is 1
    else:
        folds = fold_of_rows(samples.labels, samples.groups, N_FOLDS, settings.seed)
    columns = samples.derived(sorted_columns)
    labels, folds = samples.labels.astype(np.uint32), folds.astype(np.uint8)

    def count_right(start: int) -> Ints:
        span = slice(start, start + _FEATURES_A_TASK)
        part = SortedColumns(*(array[span] for array in columns))  # type: ignore[arg-type]
        right = np.zeros(len(part.rows), np.int64)
        _count_right(part, samples.level_counts[span] > 0, labels, folds, _work(samples), right)
        return right

    starts = range(0, samples.n_features, _FEATURES_A_TASK)
    right = np.concatenate(on_threads(count_right, starts, settings.n_jobs))
    baseline = 100 * _right_by_majority(samples, folds) / samples.n_rows
    return Scores(100 * right / samples.n_rows, baseline=baseline)


def _work(samples: Samples) -> _Work:
    n = samples.n_rows
    train, test = (_Rows(np.empty(n), np.empty(n, np.uint32)) for _ in range(2))
    run, bucket = np.zeros((2, samples.n_classes), np.int64)
    return _Work(train, test, run, bucket, np.empty(n, np.uint32), np.empty(n, np.uint8))


def _right_by_majority(samples: Samples, folds: Ints) -> int:
    """What a constant or wholly missing feature gets right, or the largest class if more."""
    tested = np.zeros((N_FOLDS, samples.n_classes), np.int64)
    np.add.at(tested, (folds, samples.labels), 1)
    guesses = (samples.class_counts - tested).argmax(axis=1)
    return int(max(tested[np.arange(N_FOLDS), guesses].sum(), samples.class_counts.max()))


@kernel(**ENTRY)
def _count_right(
    columns: SortedColumns, nominal: Bools, labels: Ints, folds: Ints, work: _Work, right: Ints
) -> None:
    train, test = work.train, work.test
    for feature in range(len(right)):
        rows, values = columns.rows[feature], columns.values[feature]
        for place in range(len(rows)):
            work.labels[place], work.folds[place] = labels[rows[place]], folds[rows[place]]
        for fold in range(N_FOLDS):
            n_train = n_test = int64(0)
            for place in range(len(rows)):
                # Writing to both sides is faster than a branch that can't be predicted.
                i, j = np.uint32(n_train), np.uint32(n_test)
                train.values[i] = test.values[j] = values[place]
                train.labels[i] = test.labels[j] = work.labels[place]
                n_test += work.folds[place] == fold
                n_train = place + 1 - n_test
            right[feature] += _right_in_fold(work, n_train, n_test, nominal[feature])


@kernel(**INNER)
def _right_in_fold(work: _Work, n_train: int, n_test: int, nominal: bool) -> int:
    """Build the buckets upwards, and test the held-out rows of each as it closes.

    A category, and missing, which sorts last as infinity, are each a bucket of their own.
    """
    (values, labels), test, run, bucket = work.train, work.test, work.run, work.bucket
    right = start = tested = 0
    while start < n_train:
        exact = nominal or values[start] == np.inf
        end, guess, votes = start, int64(0), int64(0)
        for label in range(len(bucket)):
            bucket[label] = 0
        while end < n_train:
            value, stop, leader, most = values[np.uint32(end)], end, int64(0), int64(0)
            while stop < n_train and values[np.uint32(stop)] == value:
                label = labels[np.uint32(stop)]
                run[label] += 1
                leader, most = _majority(leader, most, label, run[label])
                stop += 1
            for place in range(end, stop):
                run[labels[np.uint32(place)]] = 0
            if votes and (exact or value == np.inf or (votes >= _BUCKET and leader != guess)):
                break
            for place in range(end, stop):
                label = labels[np.uint32(place)]
                bucket[label] += 1
                guess, votes = _majority(guess, votes, label, bucket[label])
            end = stop
        last = values[end - 1]
        bound = last / 2 + values[end] / 2 if end < n_train else np.inf
        while tested < n_test and (
            test.values[tested] <= last or (test.values[tested] < bound and not exact)
        ):
            unseen = exact and test.values[tested] != last
            right += test.labels[tested] == (0 if unseen else guess)
            tested += 1
        start = end
    for place in range(tested, n_test):
        right += test.labels[place] == 0
    return right


@kernel(**INLINE)
def _majority(leader: int, most: int, label: int, count: int) -> tuple[int, int]:
    """After `label` has reached `count`. The lowest class wins a tie."""
    ahead = (count > most) | ((count == most) & (label < leader))
    return (label if ahead else leader), max(most, count)
