"""The core as a user is told of it: its features, how stable they are, and why that many."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_high

import numpy as np

from fewest.data.costs import Costs
from fewest.data.samples import Samples
from fewest.selection.core import CoreClassifier
from fewest.studies.folds import STEPS, Fold
from fewest.studies.tolerances import Tolerance
from fewest.validation.metrics import Estimate, Scoring


@dataclass(frozen=True)
class CoreFeature:
    name: str
    title: str
    chosen: float  # the share of folds whose core holds it
    chosen_or_stood_in: float
    stand_ins: list[int]  # as places in the result's features
    tolerance: Tolerance | None
    cost: float | None  # when measured alone


@dataclass(frozen=True)
class SizePoint:
    size: float  # the mean over the folds, as is the cost
    cost: float | None
    accuracy: Estimate


@dataclass(frozen=True)
class CoreSummary:
    features: list[CoreFeature]
    cost: float | None
    fold_sizes: list[int]
    also_chosen: dict[str, float]  # outside the core: the share of folds, highest first
    given_up: float  # inner accuracy, against the best size tried
    inner_path: list[dict[str, float | None]]
    inner_all_features: float
    held_out_path: list[SizePoint]  # of a Gaussian classifier
    held_out_all_features: dict[str, Estimate]


def summarise_core(
    samples: Samples,
    final: CoreClassifier,
    folds: Sequence[Fold],
    scoring: Scoring,
    stand_ins: list[list[int]],
    tolerances: list[Tolerance | None],
) -> CoreSummary:
    names, costs = samples.names, Costs.of(final.costs)
    cores = [set(fold.core) for fold in folds]
    times = Counter(column for fold in folds for column in fold.core)
    sized = [(fold.rows, fold.sizes) for fold in folds if fold.sizes]
    rows = [tested for tested, _ in sized]
    usual_length = median_high(len(sizes.subsets) for _, sizes in sized)

    def cost(columns: Sequence[int]) -> float | None:
        return costs.total(names[column] for column in columns) if costs else None

    def point(step: int) -> SizePoint:
        # A fold whose search stopped sooner stays at its last subset.
        places = [(sizes, min(step, len(sizes.subsets))) for _, sizes in sized]
        subsets = [sizes.subsets[place - 1] for sizes, place in places]
        return SizePoint(
            float(np.mean([len(subset) for subset in subsets])),
            float(np.mean([cost(subset) or 0 for subset in subsets])) if costs else None,
            scoring.estimate(rows, [sizes.right[place] for sizes, place in places]),
        )

    return CoreSummary(
        features=[
            CoreFeature(
                names[column],
                samples.features[column].title,
                times[column] / len(folds),
                float(np.mean([bool(core & {column, *others}) for core in cores])),
                [int(other) for other in others],
                tolerance,
                cost([column]),
            )
            for column, others, tolerance in zip(final.core_, stand_ins, tolerances, strict=True)
        ],
        cost=cost(list(final.core_)),
        fold_sizes=[len(core) for core in cores],
        also_chosen={
            samples.features[column].title: count / len(folds)
            for column, count in times.most_common()
            if column not in final.core_
        },
        given_up=float(final.given_up_),
        inner_path=[
            {"size": len(s.features), "cost": cost(s.features), "accuracy": float(s.smoothed)}
            for s in final.path_
        ],
        inner_all_features=float(final.all_features_accuracy_),
        held_out_path=[point(step) for step in STEPS if step <= usual_length],
        held_out_all_features={
            name: scoring.estimate(rows, [sizes.all_features[name] for _, sizes in sized])
            for name in sized[0][1].all_features
        },
    )
