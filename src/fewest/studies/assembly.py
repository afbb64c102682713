"""A study's last stage: its findings as a `Result`."""

import numpy as np

from fewest import __version__
from fewest.classifiers.foreign import ForeignClassifier
from fewest.data.dataset import Dataset
from fewest.data.noise import Noise
from fewest.data.samples import Samples
from fewest.studies.comparison import compare
from fewest.studies.core_summary import summarise_core
from fewest.studies.cross_validation import Tested, performance_of
from fewest.studies.data_summary import DataSummary
from fewest.studies.design import TRAIN_SHARE
from fewest.studies.examination import CLAIM_LEVEL, Examined
from fewest.studies.lots import LotAccuracy, accuracy_by_lot_size
from fewest.studies.rankings import TOP, side_by_side
from fewest.studies.result import Claims, Marks, Provenance, Result, Validation
from fewest.studies.settings import Settings
from fewest.studies.signatures import signatures
from fewest.validation.metrics import Estimate, Scoring
from fewest.validation.plan import SAME_GROUPS, Plan


def assemble_result(
    dataset: Dataset,
    settings: Settings,
    provenance: Provenance,
    tested: Tested,
    examined: Examined,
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


def _validation(
    samples: Samples, settings: Settings, tested: Tested, examined: Examined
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
        beside=performance_of(samples, tested.beside_folds, beside.plan).accuracy
        if beside
        else None,
        paper_model=_paper_model_accuracy(samples, tested, examined) if tested.paper else None,
        notes=[*held_out.notes, *tested.final.notes_, *tested.design.notes],
    )


def _paper_model_accuracy(samples: Samples, tested: Tested, examined: Examined) -> Estimate:
    ((rows, probabilities),) = examined.scores
    right = probabilities.argmax(axis=1) == samples.labels[rows]
    return Scoring.of(samples.labels, tested.design.held_out).estimate([rows], [right])


def _lots(samples: Samples, plan: Plan, examined: Examined, seed: int) -> list[LotAccuracy]:
    """Only classes that were tested on new groups count."""
    if samples.groups is None or plan.held_out in (SAME_GROUPS, "blocks"):
        return []
    counted = plan.headline[samples.labels]
    scores = [(rows[counted[rows]], p[counted[rows]]) for rows, p in examined.scores]
    return accuracy_by_lot_size(samples.labels, samples.groups, scores, seed)
