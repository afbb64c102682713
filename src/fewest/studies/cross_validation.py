"""A study's first stage: the folds, and the fit on all rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fewest.data.dataset import Dataset
from fewest.data.samples import Samples
from fewest.ranking.ranking import Ranking, rank_features
from fewest.ranking.registry import RANKERS
from fewest.selection.core import CoreClassifier
from fewest.selection.markers import Marker, class_markers
from fewest.studies.design import Design, design
from fewest.studies.folds import Fold, fit_all_rows
from fewest.studies.paper import PaperSteps, follow_paper
from fewest.studies.settings import Settings
from fewest.studies.work import Work
from fewest.validation.metrics import Performance, performance
from fewest.validation.plan import Plan


@dataclass(frozen=True, eq=False)
class Tested:
    """What cross-validation and the fit on all rows gave."""

    design: Design
    final: CoreClassifier
    folds: list[Fold]
    beside_folds: list[Fold]
    performance: Performance
    rankings: list[Ranking]
    class_markers: list[Marker]
    paper: PaperSteps | None


def cross_validate(work: Work, dataset: Dataset, settings: Settings) -> Tested:
    samples, seed = dataset.samples, settings.seed
    planned, rankings, paper = design(dataset, settings), list[Ranking](), None
    if settings.protocol == "paper":
        planned, rankings, paper = follow_paper(work, samples, planned, settings)
    headline, methods = planned.headline, () if paper else RANKERS
    (final,), folds, beside_folds, (markers,), ranked = work.stage(
        "Choosing and testing cores",
        [partial(fit_all_rows, procedure=headline.procedure)],
        headline.tasks(seed, planned.compared),
        planned.beside.tasks(seed) if planned.beside else [],
        [partial(class_markers, splits=planned.held_out.repeats[0], seed=seed)],
        [partial(rank_features, method=method, seed=seed, quick=True) for method in methods],
    )
    scored = performance_of(samples, folds, headline.plan)
    return Tested(planned, final, folds, beside_folds, scored, rankings + ranked, markers, paper)


def performance_of(samples: Samples, folds: Sequence[Fold], plan: Plan) -> Performance:
    rows = np.concatenate([fold.rows for fold in folds])
    predicted = np.concatenate([fold.decided for fold in folds])
    return performance(samples.labels, samples.classes, rows, predicted, plan.units, plan.headline)
