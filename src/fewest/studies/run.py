"""A whole study: from a dataset to a result and a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fewest import __version__
from fewest.classifiers.foreign import ForeignClassifier
from fewest.data.arrays import Floats, Ints
from fewest.data.dataset import Dataset
from fewest.data.estimator import Classifier
from fewest.data.noise import Noise
from fewest.data.samples import Samples
from fewest.ranking.ranking import Ranking, rank_features
from fewest.ranking.registry import RANKERS
from fewest.selection.core import CoreClassifier
from fewest.selection.markers import Marker, class_markers, pair_markers
from fewest.selection.stand_ins import stand_ins
from fewest.studies.band_comparison import BandComparison, compare_bands
from fewest.studies.calibration import Calibration
from fewest.studies.claims import calibrate
from fewest.studies.comparison import compare
from fewest.studies.core_summary import summarise_core
from fewest.studies.data_summary import DataSummary
from fewest.studies.design import TRAIN_SHARE, Design, design
from fewest.studies.folds import Fold, as_in_use, fit_all_rows, refit
from fewest.studies.lots import LotAccuracy, accuracy_by_lot_size
from fewest.studies.model import Model
from fewest.studies.paper import PaperSteps, follow_paper
from fewest.studies.ranges import Ranges
from fewest.studies.rankings import TOP, side_by_side
from fewest.studies.result import Claims, Marks, Provenance, Result, Validation
from fewest.studies.settings import Settings
from fewest.studies.signatures import signatures
from fewest.studies.tolerances import Tolerance, tolerances
from fewest.studies.work import Progress, Task, Work, working_on
from fewest.validation.metrics import Estimate, Performance, Scoring, performance
from fewest.validation.plan import SAME_GROUPS, Plan

CLAIM_LEVEL = 0.05
CONFUSED_PAIRS = 10


@dataclass(frozen=True, eq=False)
class _Tested:
    """What cross-validation and the fit on all rows gave."""

    design: Design
    final: CoreClassifier
    folds: list[Fold]
    beside_folds: list[Fold]
    performance: Performance
    rankings: list[Ranking]
    class_markers: list[Marker]
    paper: PaperSteps | None


@dataclass(frozen=True, eq=False)
class _Examined:
    """What was then learnt about the final core."""

    scores: list[tuple[Ints, Floats]]  # for each repeat, rows and their scores on new groups
    stand_ins: list[list[int]]
    tolerances: list[Tolerance | None]
    calibration: Calibration
    claim_rates: Floats
    pair_markers: list[Marker]
    band_comparison: BandComparison | None


def run_study(
    dataset: Dataset, settings: Settings, provenance: Provenance, progress: Progress | None = None
) -> tuple[Result, Model]:
    with working_on(dataset.samples, settings.jobs, progress) as work:
        tested = _test(work, dataset, settings)
        examined = _examine(work, dataset, settings, tested)
    model = Model(
        tested.final.narrowed(),
        examined.calibration,
        Ranges.of(dataset.samples.values[:, tested.final.core_]),
        dataset.target,
        dataset.grouping,
        dict(dataset.merged),
        dataset.legend,
        dataset.n_source_bands,
    )
    return _result(dataset, settings, provenance, tested, examined), model


def _test(work: Work, dataset: Dataset, settings: Settings) -> _Tested:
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
    scored = _performance(samples, folds, headline.plan)
    return _Tested(planned, final, folds, beside_folds, scored, rankings + ranked, markers, paper)


def _examine(work: Work, dataset: Dataset, settings: Settings, tested: _Tested) -> _Examined:
    seed, plan, core = settings.seed, tested.design.held_out, tested.final.core_
    splits, pairs = plan.repeats[0], tested.performance.confused_pairs(CONFUSED_PAIRS)
    bands = [_band_task(tested, seed)] if dataset.positions is not None else []
    replacing = partial(stand_ins, core=core.tolist(), noise=Noise.of(settings.noise), seed=seed)
    compared, (markers,), others, models = work.stage(
        "Examining the core",
        bands,
        [partial(pair_markers, pairs=pairs, splits=splits, seed=seed)],
        [] if tested.paper else [replacing],
        [partial(refit, final=tested.final, split=split, seed=seed) for split in splits],
    )
    held_out = [(model, split.test) for model, split in zip(models, splits, strict=True)]
    scores = _scores_on_new_groups(dataset.samples, tested, held_out)
    (limits,), ((calibration, rates),) = work.stage(
        "Finding tolerances",
        [partial(_tolerances, core=core, held_out=held_out, seed=seed)],
        [partial(_calibration, final=tested.final, scores=scores, units=plan.units)],
    )
    return _Examined(
        scores,
        others[0] if others else [[] for _ in core],
        limits,
        calibration,
        rates,
        markers,
        compared[0] if compared else None,
    )


def _tolerances(
    samples: Samples, core: Ints, held_out: Sequence[tuple[Classifier, Ints]], seed: int
) -> list[Tolerance | None]:
    return tolerances(samples.columns(core), held_out, seed)


def _calibration(
    samples: Samples, final: CoreClassifier, scores: Sequence[tuple[Ints, Floats]], units: Ints
) -> tuple[Calibration, Floats]:
    core = as_in_use(samples, final).columns(final.core_)
    rows, probabilities = (np.concatenate(part) for part in zip(*scores, strict=True))
    return calibrate(core, rows, probabilities, units, CLAIM_LEVEL)


def _band_task(tested: _Tested, seed: int) -> Task:
    splits, size = tested.design.headline.plan.repeats[0], len(tested.final.core_)
    paths = [{len(s): s for s in fold.sizes.subsets} for fold in tested.folds if fold.sizes]
    return partial(compare_bands, splits=splits, core_paths=paths, core_size=size, seed=seed)


def _scores_on_new_groups(
    samples: Samples, tested: _Tested, held_out: Sequence[tuple[Classifier, Ints]]
) -> list[tuple[Ints, Floats]]:
    """The saved model is calibrated for new groups even where the headline is not about them."""
    if tested.paper:
        core = as_in_use(samples, tested.final).columns(tested.final.core_).values
        repeats = [[(rows, model.probabilities(core[rows])) for model, rows in held_out]]
    else:
        by_group = tested.beside_folds if tested.design.headline.by_row else tested.folds
        folds = ((fold.rows, fold.probabilities) for fold in by_group)
        repeats = [[next(folds) for _ in repeat] for repeat in tested.design.held_out.repeats]
    return [
        (np.concatenate([rows for rows, _ in parts]), np.concatenate([p for _, p in parts]))
        for parts in repeats
    ]


def _performance(samples: Samples, folds: Sequence[Fold], plan: Plan) -> Performance:
    rows = np.concatenate([fold.rows for fold in folds])
    predicted = np.concatenate([fold.decided for fold in folds])
    return performance(samples.labels, samples.classes, rows, predicted, plan.units, plan.headline)


def _paper_model_accuracy(samples: Samples, tested: _Tested, examined: _Examined) -> Estimate:
    ((rows, probabilities),) = examined.scores
    right = probabilities.argmax(axis=1) == samples.labels[rows]
    return Scoring.of(samples.labels, tested.design.held_out).estimate([rows], [right])


def _validation(
    samples: Samples, settings: Settings, tested: _Tested, examined: _Examined
) -> Validation:
    headline, beside, held_out = (
        tested.design.headline,
        tested.design.beside,
        tested.design.held_out,
    )
    return Validation(
        protocol=settings.protocol,
        by_row=headline.by_row,
        held_out=held_out.held_out,
        folds=len(headline.plan.repeats[0]),
        repeats=len(headline.plan.repeats),
        train_share=(settings.train_share or TRAIN_SHARE) if headline.by_row else None,
        beside=_performance(samples, tested.beside_folds, beside.plan).accuracy if beside else None,
        paper_model=_paper_model_accuracy(samples, tested, examined) if tested.paper else None,
        notes=[*held_out.notes, *tested.final.notes_, *tested.design.notes],
    )


def _lots(samples: Samples, plan: Plan, examined: _Examined, seed: int) -> list[LotAccuracy]:
    """Only classes that were tested on new groups count."""
    if samples.groups is None or plan.held_out in (SAME_GROUPS, "blocks"):
        return []
    counted = plan.headline[samples.labels]
    scores = [(rows[counted[rows]], p[counted[rows]]) for rows, p in examined.scores]
    return accuracy_by_lot_size(samples.labels, samples.groups, scores, seed)


def _result(
    dataset: Dataset,
    settings: Settings,
    provenance: Provenance,
    tested: _Tested,
    examined: _Examined,
) -> Result:
    samples, data, final = dataset.samples, DataSummary.of(dataset), tested.final
    headline, accuracy = tested.design.headline, tested.performance.accuracy
    plan = headline.plan
    scoring = Scoring.of(samples.labels, plan)
    noise, n_folds = Noise.of(settings.noise), len(plan.repeats[0])
    core = [samples.features[column] for column in final.core_]
    robustness = compare(tested.folds, scoring, noise, core, headline.draws, n_folds)
    approximate = np.array(samples.classes)[examined.calibration.approximate(CLAIM_LEVEL)]
    return Result(
        fewest_version=__version__,
        core=[feature.name for feature in core],
        accuracy=accuracy.value,
        accuracy_interval=(accuracy.low, accuracy.high),
        noisy_accuracy=robustness.recommended.noisy.value,
        n_samples=samples.n_rows,
        n_features=samples.n_features,
        n_groups=None if headline.by_row else data.groups,
        classifier=final.recommended_,
        savable=not isinstance(final.model_, ForeignClassifier),
        data=data,
        validation=_validation(samples, settings, tested, examined),
        performance=tested.performance,
        selection=summarise_core(
            samples, final, tested.folds, scoring, examined.stand_ins, examined.tolerances
        ),
        robustness=robustness,
        rankings=side_by_side(samples, tested.rankings, TOP if tested.paper else None),
        marks=Marks(tested.class_markers, examined.pair_markers, signatures(samples)),
        claims=Claims(CLAIM_LEVEL, examined.claim_rates.tolist(), approximate.tolist()),
        lots=_lots(samples, tested.design.held_out, examined, settings.seed),
        band_comparison=examined.band_comparison,
        paper=tested.paper,
        provenance=provenance,
    )
