"""Accuracy against size or cost, and where on that curve to stop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fewest.classifiers.gaussian import RIDGES
from fewest.classifiers.gaussian_densities import class_means
from fewest.compute.parallel import on_threads
from fewest.data.arrays import Floats, Ints
from fewest.search.score import Subset
from fewest.selection.core_search import MOST_COLUMNS, Search
from fewest.selection.gaussian_score import FOLDS, GaussianScore, repeated_splits
from fewest.selection.limits import Limits
from fewest.selection.space import Space
from fewest.validation.splits import Split

CHECKED_ROWS = 1500
CHECK_WORK = 400_000  # splits x rows x columns
BANDWIDTH = 0.25  # in the logarithm of the place along the curve
WIDEST_WHOLE = 60  # columns


@dataclass(frozen=True)
class Step:
    """One point of the curve. Its accuracy is an inner estimate, made to compare sizes."""

    features: tuple[int, ...]
    accuracy: float
    smoothed: float
    cost: float | None = None


@dataclass(frozen=True)
class Curve:
    steps: list[Step]
    all_features: float
    guessing: float  # the accuracy of always naming the weightiest class
    n_samples: float  # how many independent ones the rows are worth

    def choice(self, max_loss: float, frugal: bool) -> int:
        """The place of the cheapest step within `max_loss` of the best or, if not `frugal`, of the
        last step unless an earlier one is measurably better."""
        smoothed = np.array([step.smoothed for step in self.steps])
        best = smoothed.max()
        if not frugal and best - smoothed[-1] <= max(max_loss, self._doubt(best)):
            return len(smoothed) - 1
        if frugal and best - self.guessing <= self._doubt(self.guessing):
            return 0
        return int(np.argmax(smoothed >= best - max_loss))

    def _doubt(self, accuracy: float) -> float:
        """How far luck alone may lift the best of this many steps."""
        luck = np.sqrt(2 * np.log(len(self.steps) + 1))
        return float(luck * _standard_error(accuracy, self.n_samples))


def _standard_error(accuracy: Floats | float, n_samples: float) -> Floats:
    return np.sqrt(np.abs(accuracy * (1 - accuracy)) / n_samples)


def trace_curve(
    space: Space, front: Sequence[Subset], limits: Limits, seed: int, n_jobs: int | None
) -> Curve:
    """How accurate the search is at the cost of each subset of `front`.

    The search's own score flatters what it chose, and more so the more it chose. So the whole
    search is run again on parts of the rows, and judged on the rest.
    """
    splits = _checks(space, seed + 1)
    prices = [(limits.cost(subset), len(subset)) for subset in front]
    inner = replace(limits, max_size=max(map(len, front))) if limits.bills is None else limits

    def check(split: Split) -> Floats:
        found = [(), *Search(space.rows(split.train), inner, seed, quick=True).front()]
        used = np.isin(space.source, [feature for subset in found for feature in subset])
        judge = GaussianScore(space.columns(used), [split])
        within = ([s for s in found if (limits.cost(s), len(s)) <= price][-1] for price in prices)
        return np.array([judge.accuracies(subset) for subset in within])

    accuracies = np.mean(on_threads(check, splits, n_jobs), axis=0).max(axis=1).clip(0, 1)
    n_samples = float(np.sqrt(space.n_units * len(space.labels)))
    steps = [
        Step(subset, float(accuracy), float(smooth), None if limits.bills is None else price[0])
        for subset, accuracy, smooth, price in zip(
            front, accuracies, _smoothed(accuracies, n_samples), prices, strict=True
        )
    ]
    whole = _accuracy_of_all(space, splits)
    return Curve(steps, whole, float(space.shares.max()), n_samples)


def _checks(space: Space, seed: int) -> list[Split]:
    """As many splits as the work allows, but on few independent samples a whole round."""
    splits = repeated_splits(space, CHECKED_ROWS, seed)
    affordable = CHECK_WORK // (len(space.labels) * min(len(space.source), MOST_COLUMNS) + 1)
    least = FOLDS if space.n_units < CHECKED_ROWS else 2
    return splits[: max(least, affordable)]


def _smoothed(accuracies: Floats, n_samples: float) -> Floats:
    """Local straight lines, over a window that widens along the curve.

    No point moves by more than its standard error, so that a real corner stays sharp.
    """
    places = np.log(np.arange(1, len(accuracies) + 1))
    offsets = places - places[:, None]
    weights = np.exp(-0.5 * (offsets / BANDWIDTH) ** 2)
    weights /= weights.sum(axis=1, keepdims=True)
    centres = (weights * offsets).sum(axis=1)
    offsets -= centres[:, None]
    slopes = (weights * offsets) @ accuracies / ((weights * offsets**2).sum(axis=1) + 1e-9)
    error = _standard_error(accuracies, n_samples)
    fitted = weights @ accuracies - slopes * centres
    return fitted.clip(accuracies - error, accuracies + error).clip(0, 1)


def _accuracy_of_all(space: Space, splits: Sequence[Split]) -> float:
    """Many columns need more shrinkage than the search's models have, so a linear one serves."""
    if len(space.source) <= WIDEST_WHOLE:
        return min(float(GaussianScore(space, splits).accuracies(tuple(space.features)).max()), 1)
    splits = splits[:FOLDS]
    guesses = np.hstack([_linear_guesses(space, split) for split in splits])
    labels = space.labels[np.concatenate([test for _, test in splits])]
    weights = space.shares[labels] / np.bincount(space.labels)[labels]
    return float(np.average(guesses == labels, axis=1, weights=weights).max())


def _linear_guesses(space: Space, split: Split) -> Ints:
    """Ridge, test row: the class by linear discriminants on all columns."""
    rows, labels = space.copies[0, split.train].astype(float), space.labels[split.train]
    means = class_means(rows, labels, len(space.shares))
    residuals = (rows - means[labels]) / np.sqrt(len(rows))
    if residuals.shape[1] > len(rows):
        variances, mixes = np.linalg.eigh(residuals @ residuals.T)
        axes = residuals.T @ mixes  # each as long as its deviation
    else:
        variances, axes = np.linalg.eigh(residuals.T @ residuals)
        axes *= np.sqrt(np.abs(variances))
    log_priors = np.log(space.shares + 1e-300) - 1e300 * ~np.isin(range(len(means)), labels)
    guesses = []
    for ridge in RIDGES:
        slopes = (means - means @ axes / (variances + ridge) @ axes.T) / ridge
        scores = space.copies[0, split.test] @ slopes.T - (slopes * means).sum(axis=1) / 2
        guesses.append((scores + log_priors).argmax(axis=1))
    return np.array(guesses)
