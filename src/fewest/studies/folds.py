"""The work done in one fold. Nothing here learns from a held-out row."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from fewest.classifiers.registry import classifier_title, make_classifier
from fewest.classifiers.training import at_most
from fewest.data.arrays import Bools, Floats, Ints
from fewest.data.estimator import Classifier
from fewest.data.noise import Noise
from fewest.data.samples import Samples
from fewest.selection.core import CoreClassifier
from fewest.studies.robustness import STRESS_TEST, NoisyDraws, Trial
from fewest.validation.splits import Split

MOST_TRAINING_ROWS = 20_000  # for the classifiers that are only compared
RECOMMENDED = "Recommended"
STEPS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50)  # tested along the search's path
REFERENCES = ("gaussian", "forest")  # fitted on all features, to set beside the core


@dataclass(frozen=True, eq=False)
class FoldTask:
    procedure: CoreClassifier
    split: Split
    seed: int
    by_row: bool = False  # inner splits ignore the groups too
    compared: tuple[Any, ...] = ()
    draws: int = 0  # of noise; none leaves out every comparison
    curve_rows: int = 0
    sizes: bool = False


@dataclass(frozen=True, eq=False)
class Trials:
    curve_rows: Ints  # as rows of the whole data
    counts: Ints
    plain: dict[str, Trial]
    hardened: dict[str, Trial]  # empty unless an error was stated
    recommended: Trial


@dataclass(frozen=True, eq=False)
class SizeTrials:
    """Which held-out rows are right, with the subsets along the search's path and with all."""

    subsets: list[list[int]]
    right: dict[int, Bools]  # by the number of steps taken
    all_features: dict[str, Bools]


@dataclass(frozen=True, eq=False)
class Fold:
    rows: Ints
    decided: Ints
    probabilities: Floats  # of the rows `as_in_use`
    core: list[int]
    trials: Trials | None
    sizes: SizeTrials | None


def run_fold(samples: Samples, task: FoldTask) -> Fold:
    train, test = samples.rows(task.split.train), samples.rows(task.split.test)
    if task.by_row:
        train = replace(train, groups=None)
    fitted = clone(task.procedure).fit_samples(train)
    train = at_most(train, MOST_TRAINING_ROWS, task.seed)
    return Fold(
        task.split.test,
        fitted.decide(test.values),
        fitted.probabilities(as_in_use(samples, task.procedure).values[task.split.test]),
        [int(column) for column in fitted.core_],
        _trials(task, fitted, train, test) if task.draws else None,
        _size_trials(task, fitted, train, test) if task.sizes else None,
    )


def as_in_use(samples: Samples, procedure: CoreClassifier) -> Samples:
    """The rows with one fixed draw of the stated error, so that claims are judged with it."""
    noise = Noise.of(procedure.noise)
    if noise is None:
        return samples
    rng = np.random.default_rng([procedure.random_state, 1])
    values = noise.apply(samples.values, samples.features, rng, one_instrument=False)
    return replace(samples, values=values)


def fit_all_rows(samples: Samples, procedure: CoreClassifier) -> CoreClassifier:
    return clone(procedure).fit_samples(samples)


def refit(samples: Samples, final: CoreClassifier, split: Split, seed: int) -> Classifier:
    """The final classifier on the final core, learnt again without a fold's rows."""
    train = samples.columns(final.core_).rows(split.train)
    return clone(final.model_).fit_samples(at_most(train, MOST_TRAINING_ROWS, seed))


def titled(choices: tuple[Any, ...]) -> dict[str, Any]:
    """Classifiers by their titles, numbered where two share one."""
    titles = [classifier_title(choice) for choice in choices]
    return {
        title if titles.count(title) == 1 else f"{title} {titles[: i + 1].count(title)}": choice
        for i, (title, choice) in enumerate(zip(titles, choices, strict=True))
    }


def _trials(task: FoldTask, fitted: CoreClassifier, train: Samples, test: Samples) -> Trials:
    noise = Noise.of(task.procedure.noise)
    train, test = train.columns(fitted.core_), test.columns(fitted.core_)
    draws = NoisyDraws(test, noise or STRESS_TEST, task.draws, task.curve_rows, task.seed)

    def trials(trained_for: Noise | None) -> dict[str, Trial]:
        return {
            title: draws.trial(make_classifier(choice, task.seed, trained_for).fit_samples(train))
            for title, choice in titled(task.compared).items()
        }

    return Trials(
        task.split.test[draws.curve_rows],
        draws.counts,
        trials(None),
        trials(noise) if noise else {},
        draws.trial(fitted.model_),
    )


def _size_trials(
    task: FoldTask, fitted: CoreClassifier, train: Samples, test: Samples
) -> SizeTrials:
    noise = Noise.of(task.procedure.noise)
    values = test.values
    if noise:
        values = noise.apply(values, test.features, np.random.default_rng(task.seed))

    def right(choice: str, columns: list[int]) -> Bools:
        classifier = make_classifier(choice, task.seed, noise).fit_samples(train.columns(columns))
        return classifier.decide(np.take(values, columns, axis=1)) == test.labels

    subsets = [[int(column) for column in step.features] for step in fitted.path_]
    steps = {min(step, len(subsets)) for step in STEPS}
    everything = list(range(train.n_features))
    return SizeTrials(
        subsets,
        {step: right("gaussian", subsets[step - 1]) for step in steps},
        {classifier_title(choice): right(choice, everything) for choice in REFERENCES},
    )
