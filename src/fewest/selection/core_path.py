"""Accuracy against size or cost, and where on that curve to stop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fewest.classifiers.gaussian import GaussianMLClassifier
from fewest.compute.parallel import on_threads
from fewest.data.arrays import Floats
from fewest.data.samples import Feature, Samples
from fewest.search.score import Subset
from fewest.selection.core_search import Search
from fewest.selection.gaussian_score import GaussianScore, repeated_splits
from fewest.selection.limits import Limits
from fewest.selection.space import Space
from fewest.validation.splits import Split

CHECKED_ROWS = 600
BANDWIDTH = 0.3  # in the logarithm of the place along the curve
WIDEST_WHOLE = 60  # columns
DOUBT = 2.0  # standard errors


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
    n_units: int

    def choice(self, max_loss: float, frugal: bool) -> int:
        """The place of the cheapest step within `max_loss` of the best or, if not `frugal`, of the
        last step unless an earlier one is measurably better."""
        smoothed = np.array([step.smoothed for step in self.steps])
        best = smoothed.max()
        if not frugal and best - smoothed[-1] <= max(max_loss, self._doubt(best) / 2):
            return len(smoothed) - 1
        if frugal and best - self.guessing <= self._doubt(self.guessing):
            return 0
        return int(np.argmax(smoothed >= best - max_loss))

    def _doubt(self, accuracy: float) -> float:
        return DOUBT * float(np.sqrt(max(accuracy * (1 - accuracy), 0) / self.n_units))


def trace_curve(
    space: Space, front: Sequence[Subset], limits: Limits, seed: int, n_jobs: int | None
) -> Curve:
    """How accurate the search is at the cost of each subset of `front`.

    The search's own score flatters what it chose, and more so the more it chose. So the whole
    search is run again on parts of the rows, and judged on the rest.
    """
    splits = repeated_splits(space, CHECKED_ROWS, seed + 1)
    tested = np.cumsum([len(test) for _, test in splits])
    splits = splits[: max(2, int(np.searchsorted(tested, CHECKED_ROWS)) + 1)]
    prices = [(limits.cost(subset), len(subset)) for subset in front]
    inner = replace(limits, max_size=max(map(len, front))) if limits.bills is None else limits

    def check(split: Split) -> Floats:
        found = [(), *Search(space.rows(split.train), inner, seed, tested=0).front()]
        used = np.isin(space.source, [feature for subset in found for feature in subset])
        judge = GaussianScore(space.columns(used), [split])
        within = ([s for s in found if (limits.cost(s), len(s)) <= price][-1] for price in prices)
        return np.array([judge.accuracies(subset) for subset in within])

    accuracies = np.mean(on_threads(check, splits, n_jobs), axis=0).max(axis=1).clip(0, 1)
    steps = [
        Step(subset, float(accuracy), float(smooth), None if limits.bills is None else price[0])
        for subset, accuracy, smooth, price in zip(
            front, accuracies, _smoothed(accuracies), prices, strict=True
        )
    ]
    whole = _accuracy_of_all(space, splits, seed)
    return Curve(steps, whole, float(space.shares.max()), space.n_units)


def _smoothed(accuracies: Floats) -> Floats:
    """Local straight lines, over a window that widens along the curve."""
    places = np.log(np.arange(1, len(accuracies) + 1))
    offsets = places - places[:, None]
    weights = np.exp(-0.5 * (offsets / BANDWIDTH) ** 2)
    weights /= weights.sum(axis=1, keepdims=True)
    centres = (weights * offsets).sum(axis=1)
    offsets -= centres[:, None]
    slopes = (weights * offsets) @ accuracies / ((weights * offsets**2).sum(axis=1) + 1e-9)
    return (weights @ accuracies - slopes * centres).clip(0, 1)


def _accuracy_of_all(space: Space, splits: Sequence[Split], seed: int) -> float:
    """Many columns need more shrinkage than the search's models have, so theirs is tuned."""
    if len(space.source) <= WIDEST_WHOLE:
        return min(float(GaussianScore(space, splits).accuracies(tuple(space.features)).max()), 1)
    features = tuple(Feature(str(column)) for column in range(len(space.source)))
    classes = tuple(map(str, range(len(space.shares))))
    samples = Samples(space.copies[0].astype(float), features, space.labels, classes, space.groups)
    weights = space.shares / np.maximum(samples.class_counts, 1)
    hits, rows = [], []
    for train, test in splits[:5]:
        model = GaussianMLClassifier(random_state=seed).fit_samples(samples.rows(train))
        hits.append((model.probabilities(samples.values[test]) * weights).argmax(axis=1))
        rows.append(test)
    labels = space.labels[np.concatenate(rows)]
    return float(np.average(np.concatenate(hits) == labels, weights=weights[labels]))
