"""What a study will fit, and how it will be tested, settled before any work."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from fewest.classifiers.registry import CLASSIFIERS
from fewest.data.dataset import Dataset
from fewest.data.errors import FewestError
from fewest.data.noise import Noise
from fewest.data.phrases import listed
from fewest.data.samples import Samples, feature_indices
from fewest.selection.core import CoreClassifier
from fewest.studies.folds import MOST_TRAINING_ROWS, FoldTask, run_fold
from fewest.studies.settings import Settings
from fewest.studies.work import Task
from fewest.validation.plan import N_FOLDS, Plan, random_plan, table_plan
from fewest.validation.spatial import spatial_plan
from fewest.validation.splits import stratified_splits

FEWEST_ROWS = 3  # of a class: one to test and two to learn from
CURVE_ROWS = 2000  # over all folds
BESIDE_ROWS = 600
NOISE_DRAWS = 6  # over all repeats
TRAIN_SHARE = 0.7  # the chestnut paper's


@dataclass(frozen=True, eq=False)
class Protocol:
    """A procedure, and the splits that test it."""

    procedure: CoreClassifier
    plan: Plan
    by_row: bool

    @property
    def draws(self) -> int:
        return max(2, ceil(NOISE_DRAWS / len(self.plan.repeats)))

    def tasks(self, seed: int, compared: Sequence[Any] = ()) -> list[Task]:
        """A task for each split. With classifiers to compare, each also tries noise and sizes."""
        splits, first_repeat = self.plan.splits, len(self.plan.repeats[0])
        tasks = [
            FoldTask(
                self.procedure,
                split,
                seed + place,
                self.by_row,
                tuple(compared),
                draws=self.draws if compared else 0,
                curve_rows=ceil(CURVE_ROWS / len(splits)),
                sizes=bool(compared) and place < first_repeat,
            )
            for place, split in enumerate(splits)
        ]
        return [partial(run_fold, task=task) for task in tasks]


@dataclass(frozen=True, eq=False)
class Design:
    headline: Protocol
    beside: Protocol | None  # the other way to split, for a figure to set beside the headline
    held_out: Plan  # the default protocol's, whichever the headline is
    compared: tuple[Any, ...]

    @property
    def notes(self) -> list[str]:
        if max(len(split.train) for split in self.headline.plan.splits) <= MOST_TRAINING_ROWS:
            return []
        return [f"The classifiers compared learnt from a sample of {MOST_TRAINING_ROWS:,} rows."]


def design(dataset: Dataset, settings: Settings) -> Design:
    samples, seed = dataset.samples, settings.seed
    _check(samples, settings)
    procedure = CoreClassifier(
        settings.max_features,
        settings.noise,
        seed,
        classifiers=list(settings.classifiers) or None,
        keep=settings.keep,
        costs=settings.costs,
        budget=settings.budget,
        max_loss=settings.max_loss,
    )
    held_out = held_out_plan(dataset, seed)
    default = Protocol(procedure, held_out, by_row=False)
    compared = tuple(settings.classifiers or CLASSIFIERS)
    if settings.by_row:
        repeats = 1 if settings.protocol == "paper" else 5
        plan = random_plan(samples, settings.train_share or TRAIN_SHARE, repeats, seed)
        return Design(Protocol(procedure, plan, by_row=True), default, held_out, compared)
    if samples.groups is None:
        return Design(default, None, held_out, compared)
    splits = stratified_splits(replace(samples, groups=None), N_FOLDS, seed)
    enough = splits[: ceil(N_FOLDS * BESIDE_ROWS / samples.n_rows)]
    plan = Plan([enough], np.arange(samples.n_rows), held_out.headline, "random rows")
    return Design(default, Protocol(procedure, plan, by_row=True), held_out, compared)


def _check(samples: Samples, settings: Settings) -> None:
    feature_indices(settings.keep, samples.features)
    if settings.budget is not None and settings.costs is None:
        raise FewestError("--budget needs costs: give them with --features.")
    if (noise := Noise.of(settings.noise)) is not None:
        noise.check_names(samples.features)
        if not noise.touches(samples.features).any():
            raise FewestError(
                f"No feature can have {noise.describe()}: --miscoded is for categories and 0/1 "
                "features, and the other kinds of error for measurements."
            )


def held_out_plan(dataset: Dataset, seed: int) -> Plan:
    if dataset.positions is None:
        return table_plan(dataset.samples, seed)
    return spatial_plan(dataset.samples, dataset.positions, seed, f"{dataset.grouping}s")


def without_tiny_classes(dataset: Dataset) -> Dataset:
    samples = dataset.samples
    tiny = samples.class_counts < FEWEST_ROWS
    if not tiny.any():
        return dataset
    names = listed(np.array(samples.classes)[tiny])
    if np.count_nonzero(~tiny) < 2:
        raise FewestError(
            f"It takes two classes of at least {FEWEST_ROWS} rows, and these have fewer: {names}."
        )
    return dataset.rows(~tiny[samples.labels]).noting(
        f"Left out the classes with only one or two rows, too few to learn and test: {names}."
    )
