"""How well predictions match the truth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fewest.data.arrays import Bools, Floats, Ints
from fewest.validation.intervals import accuracy_interval, beats_guessing
from fewest.validation.plan import Plan


@dataclass(frozen=True)
class Estimate:
    """An accuracy, from 0 to 1, with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class ClassScore:
    name: str
    rows: int
    units: int
    recall: float | None  # producer's accuracy; None for a class that was never tested
    precision: float | None  # user's accuracy; None for a class that was never predicted
    in_headline: bool


@dataclass(frozen=True)
class Performance:
    """The overall figures cover the classes `in_headline`; the confusion matrix covers all."""

    accuracy: Estimate
    balanced_accuracy: float  # average accuracy: the mean of the classes' recalls
    kappa: float
    baseline: float  # always guessing the largest class
    beats_guessing: bool
    other_accuracy: float | None  # of the classes outside the headline
    classes: list[ClassScore]
    confusion: list[list[float]]  # true by predicted, in rows; a row tested often counts once

    def confused_pairs(self, most: int) -> list[tuple[int, int]]:
        """The pairs of classes most often taken for each other, as a share of their rows."""
        confusion = np.array(self.confusion)
        sizes = confusion.sum(axis=1)
        shares = np.triu(confusion + confusion.T, 1) / np.maximum(sizes[:, None] + sizes, 1)
        order = np.argsort(-shares, axis=None, kind="stable")[: min(most, (shares > 0).sum())]
        return [divmod(int(cell), len(sizes)) for cell in order]


@dataclass(frozen=True, eq=False)
class Scoring:
    """For each row of the data: its class, its unit, and whether the headline counts it."""

    labels: Ints
    units: Ints
    counted: Bools

    @classmethod
    def of(cls, labels: Ints, plan: Plan) -> "Scoring":
        return cls(labels, plan.units, plan.headline[labels])

    def estimate(self, rows: Sequence[Ints], correct: Sequence[Floats | Bools]) -> Estimate:
        tested, right = self.joined(rows, correct)
        return estimate(tested, right, self.units)

    def joined(
        self, rows: Sequence[Ints], correct: Sequence[Floats | Bools]
    ) -> tuple[Ints, Floats]:
        tested = np.concatenate(rows)
        kept = self.counted[tested] | ~self.counted[tested].any()
        return tested[kept], np.concatenate(correct)[kept]


def row_means(rows: Ints, scores: Floats | Bools) -> tuple[Ints, Floats]:
    """Each distinct row, and the mean of its scores."""
    distinct, place, counts = np.unique(rows, return_inverse=True, return_counts=True)
    return distinct, np.bincount(place, scores) / counts


def estimate(rows: Ints, correct: Floats | Bools, units: Ints) -> Estimate:
    """Accuracy over tests of `rows`, among which a row may recur. `units` covers all rows."""
    distinct, means = row_means(rows, correct)
    low, high = accuracy_interval(means, units[distinct])
    return Estimate(float(means.mean()), float(low), float(high))


def performance(
    labels: Ints,
    classes: Sequence[str],
    rows: Ints,
    predicted: Ints,
    units: Ints,
    headline: Bools,
) -> Performance:
    """Score `predicted`, the answers for `rows`. `labels` and `units` cover all rows."""
    truth, count = labels[rows], len(classes)
    weights = 1 / np.bincount(rows)[rows]
    confusion = np.bincount(truth * count + predicted, weights, count**2).reshape(count, count)
    right, tested, called = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    counted = headline[truth]
    accuracy = estimate(rows[counted], (truth == predicted)[counted], units)
    shares = tested * headline / tested[headline].sum()
    by_chance = float(shares @ confusion[headline].sum(axis=0) / tested[headline].sum())
    scored = headline & (tested > 0)
    distinct = np.unique(rows[counted])
    return Performance(
        accuracy=accuracy,
        balanced_accuracy=float(np.mean(right[scored] / tested[scored])),
        kappa=(accuracy.value - by_chance) / (1 - by_chance) if by_chance < 1 else 0.0,
        baseline=float(shares.max()),
        beats_guessing=beats_guessing(
            labels[distinct], _by_repeat(rows[counted], predicted[counted]), units[distinct]
        ),
        other_accuracy=_share(right[~headline].sum(), tested[~headline].sum()),
        classes=[
            ClassScore(
                name,
                rows=int(np.sum(labels == c)),
                units=len(np.unique(units[labels == c])),
                recall=_share(right[c], tested[c]),
                precision=_share(right[c], called[c]),
                in_headline=bool(headline[c]),
            )
            for c, name in enumerate(classes)
        ],
        confusion=confusion.astype(float).round(6).tolist(),
    )


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _by_repeat(rows: Ints, predicted: Ints) -> Ints:
    """Answers as repeats by distinct rows. A row tested less often than others repeats its own."""
    counts = np.unique(rows, return_counts=True)[1]
    starts = np.cumsum(counts) - counts
    turns = np.arange(counts.max())[:, None] % counts
    return predicted[np.argsort(rows, kind="stable")][starts + turns]
