"""A study's second stage: what more can be learnt about the final core."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.data.dataset import Dataset
from fewest.data.estimator import Classifier
from fewest.data.noise import Noise
from fewest.data.samples import Samples
from fewest.selection.core import CoreClassifier
from fewest.selection.markers import Marker, pair_markers
from fewest.selection.stand_ins import stand_ins
from fewest.studies.band_comparison import BandComparison, compare_bands
from fewest.studies.calibration import Calibration
from fewest.studies.claims import calibrate
from fewest.studies.cross_validation import Tested
from fewest.studies.folds import as_in_use, refit
from fewest.studies.settings import Settings
from fewest.studies.tolerances import Tolerance, tolerances
from fewest.studies.work import Task, Work

CLAIM_LEVEL = 0.05
CONFUSED_PAIRS = 10


@dataclass(frozen=True, eq=False)
class Examined:
    """What was then learnt about the final core."""

    scores: list[tuple[Ints, Floats]]  # for each repeat, rows and their scores on new groups
    stand_ins: list[list[int]]
    tolerances: list[Tolerance | None]
    calibration: Calibration
    claim_rates: Floats
    pair_markers: list[Marker]
    band_comparison: BandComparison | None


def examine(work: Work, dataset: Dataset, settings: Settings, tested: Tested) -> Examined:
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
    return Examined(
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


def _band_task(tested: Tested, seed: int) -> Task:
    splits, size = tested.design.headline.plan.repeats[0], len(tested.final.core_)
    paths = [{len(s): s for s in fold.sizes.subsets} for fold in tested.folds if fold.sizes]
    return partial(compare_bands, splits=splits, core_paths=paths, core_size=size, seed=seed)


def _scores_on_new_groups(
    samples: Samples, tested: Tested, held_out: Sequence[tuple[Classifier, Ints]]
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
