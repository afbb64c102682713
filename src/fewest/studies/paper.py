"""The chestnut paper's steps, as published: rows split one by one, features ranked on all rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from fewest.classifiers.registry import classifier_title, make_classifier
from fewest.classifiers.weka import paper_models, weka_defaults
from fewest.data.arrays import Bools
from fewest.data.errors import FewestError
from fewest.data.estimator import Classifier
from fewest.data.noise import Noise
from fewest.data.samples import Samples, feature_indices
from fewest.ranking.ranking import Ranking, rank_features
from fewest.ranking.registry import PAPER_RANKERS
from fewest.selection.consensus import consensus
from fewest.selection.core import CoreClassifier
from fewest.studies.design import Design
from fewest.studies.rankings import EXACT_ROWS
from fewest.studies.robustness import STRESS_TEST
from fewest.studies.settings import Settings
from fewest.studies.work import Work
from fewest.validation.significance import paired_t_test
from fewest.validation.splits import Split, splits_of
from fewest.validation.weka_folds import weka_folds


@dataclass(frozen=True)
class SplitScores:
    """One classifier's accuracy on the test rows."""

    all_features: float
    core: float
    core_noisy: float  # one draw, as the t-tests see it


@dataclass(frozen=True)
class TTest:
    better: str
    worse: str
    t: float
    p: float  # one-tailed


@dataclass(frozen=True)
class PaperSteps:
    first_features: list[str]
    table_1: dict[str, float]
    core_is_info_gain_top: bool
    train_rows: int
    test_rows: int
    scores: dict[str, SplitScores]
    t_tests: list[TTest]  # on the noisy test rows


def follow_paper(
    work: Work, samples: Samples, design: Design, settings: Settings
) -> tuple[Design, list[Ranking], PaperSteps]:
    """Run the steps that are the paper's alone, and give the design for its two figures."""
    seed, first = settings.seed, _first_columns(samples, settings.first_features)
    five, folds = weka_defaults(), splits_of(weka_folds(samples.labels, 10, seed + 1))
    rankings, *tested = work.stage(
        "Table 1 and the rankings",
        [partial(_ranking, method=method, seed=seed) for method in PAPER_RANKERS],
        *(
            [partial(_hits, classifier=c, columns=first, split=f, seed=seed) for f in folds]
            for c in five.values()
        ),
    )
    core = _core(samples, rankings, settings)
    models, (split,) = paper_models(), design.headline.plan.splits
    noise = Noise.of(settings.noise) or STRESS_TEST
    on_all, on_core = work.stage(
        "All features against the core",
        *(
            [
                partial(_hits, classifier=c, columns=columns, split=split, seed=seed, noise=noise)
                for c in models.values()
            ]
            for columns in (range(samples.n_features), core)
        ),
    )
    titles = list(map(classifier_title, models))
    steps = PaperSteps(
        first_features=[samples.names[i] for i in first],
        table_1={
            classifier_title(name): float(np.concatenate([clean for clean, _ in hits]).mean())
            for name, hits in zip(five, tested, strict=True)
        },
        core_is_info_gain_top=set(core) == set(rankings[0].order[: len(core)].tolist()),
        train_rows=len(split.train),
        test_rows=len(split.test),
        scores={
            title: SplitScores(float(every.mean()), float(clean.mean()), float(noisy.mean()))
            for title, (every, _), (clean, noisy) in zip(titles, on_all, on_core, strict=True)
        },
        t_tests=_t_tests({title: hits[1] for title, hits in zip(titles, on_core, strict=True)}),
    )
    # The paper concludes in favour of its MLP, so that is the model.
    fixed = CoreClassifier(len(core), settings.noise, seed, classifiers=[models["mlp"]], keep=core)
    headline = replace(design.headline, procedure=fixed)
    return replace(design, headline=headline, compared=tuple(models.values())), rankings, steps


def _first_columns(samples: Samples, wanted: Sequence[str]) -> list[int]:
    if len(wanted) == 1 and str(wanted[0]).isdecimal() and wanted[0] not in samples.names:
        if not 1 <= int(wanted[0]) <= samples.n_features:
            raise FewestError(f"--first-features counts from 1 to {samples.n_features} features.")
        return list(range(int(wanted[0])))
    return feature_indices(wanted or samples.names, samples.features)


def _ranking(samples: Samples, method: str, seed: int) -> Ranking:
    rows = samples.derived(_without_groups)
    return rank_features(rows, method, seed, quick=samples.n_rows > EXACT_ROWS)


def _without_groups(samples: Samples) -> Samples:
    return replace(samples, groups=None)


def _core(samples: Samples, rankings: Sequence[Ranking], settings: Settings) -> list[int]:
    agreed = consensus(rankings).features.tolist()
    core = list(dict.fromkeys(feature_indices(settings.keep, samples.features) + agreed))
    if not core:
        raise FewestError("No ranker finds a feature that tells the classes apart: no core.")
    return core[: settings.max_features]


def _hits(
    samples: Samples,
    classifier: Classifier,
    columns: Sequence[int],
    split: Split,
    seed: int,
    noise: Noise = STRESS_TEST,
) -> tuple[Bools, Bools]:
    """Which test rows are right, as measured and with noise."""
    narrow = _without_groups(samples).columns(columns)
    fitted = make_classifier(classifier, seed).fit_samples(narrow.rows(split.train))
    test = narrow.rows(split.test)
    noisy = noise.apply(test.values, test.features, np.random.default_rng(seed))
    return fitted.decide(test.values) == test.labels, fitted.decide(noisy) == test.labels


def _t_tests(hits: dict[str, Bools]) -> list[TTest]:
    best_first = sorted(hits, key=lambda name: -hits[name].mean())
    return [
        TTest(a, b, *paired_t_test(hits[a].astype(float), hits[b].astype(float)))
        for a, b in combinations(best_first, 2)
    ]
