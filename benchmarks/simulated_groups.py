"""Simulated grouped data, and a Gaussian classifier quick enough for thousands of runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.validation.splits import fold_of_rows, splits_of

N_FOLDS = 5
Learner = Callable[[Floats, Ints, Floats], Ints]  # training values and labels, then values to name


class Draw(NamedTuple):
    values: Floats
    labels: Ints
    units: Ints


@dataclass(frozen=True)
class World:
    """Gaussian classes of unit variance. A share of that variance is common to a whole group."""

    groups: tuple[int, ...]  # of each class
    rows: int = 1  # in a typical group
    shared: float = 0.5
    unevenness: float = 0.0  # the deviation of the logarithm of a group's size
    single: float = 0.0  # the share of groups that are one row
    width: int = 6

    def draw(self, means: Floats, rng: np.random.Generator, times: int = 1) -> Draw:
        classes = np.repeat(np.arange(len(self.groups)), np.array(self.groups) * times)
        sizes = np.ceil(self.rows * rng.lognormal(0, self.unevenness, len(classes))).astype(int)
        sizes[rng.random(len(sizes)) < self.single] = 1
        units = np.repeat(np.arange(len(classes)), sizes)
        common = rng.normal(0, np.sqrt(self.shared), (len(classes), self.width))
        own = rng.normal(0, np.sqrt(1 - self.shared), (len(units), self.width))
        return Draw((means[classes] + common)[units] + own, classes[units], units)

    def means(self, separation: float) -> Floats:
        return separation * np.eye(len(self.groups), self.width)


def gaussian(train: Floats, labels: Ints, test: Floats) -> Ints:
    """Linear discriminant analysis, with a small ridge."""
    counts = np.bincount(labels) + 1e-9
    means = np.eye(len(counts))[labels].T @ train / counts[:, None]
    offsets = train - means[labels]
    covariance = offsets.T @ offsets / len(train) + 0.05 * np.eye(train.shape[1])
    slopes = np.linalg.solve(covariance, means.T)
    return (test @ slopes - (means * slopes.T).sum(axis=1) / 2 + np.log(counts)).argmax(axis=1)


def nearest_neighbour(train: Floats, labels: Ints, test: Floats) -> Ints:
    return labels[(test @ train.T - (train**2).sum(axis=1) / 2).argmax(axis=1)]


def cross_validated(learners: list[Learner], draw: Draw, repeats: int) -> Ints:
    """Learners x repeats x rows of predictions, on the same folds of whole groups."""
    values, labels, units = draw
    groups = None if units[-1] + 1 == len(units) else units
    predicted = np.empty((len(learners), repeats, len(labels)), int)
    for repeat in range(repeats):
        for train, test in splits_of(fold_of_rows(labels, groups, N_FOLDS, repeat)):
            for i, learner in enumerate(learners):
                predicted[i, repeat, test] = learner(values[train], labels[train], values[test])
    return predicted
