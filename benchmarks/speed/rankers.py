"""Ranking and choosing features."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SequentialFeatureSelector

import fewest
from benchmarks.speed import weka
from benchmarks.speed.inputs import evenly, filled, for_fewest, head, size
from benchmarks.speed.timing import Race, Timing, timed
from fewest.data.samples import Samples
from fewest.selection.core_search import choose_features

TABLE_SCORES = ("info_gain", "gain_ratio", "symmetrical_uncertainty", "chi_squared")
QUADRATIC_ROWS = 12_000
N_CHOSEN, N_OFFERED = 10, 12


def _ranked(method: str, samples: Samples) -> Timing:
    values = for_fewest(samples)
    timing = timed(lambda: fewest.RankSelector(method).fit(values, samples.labels))
    return timing.having(scores=timing.result.scores_)


def table_scores(samples: Samples) -> Iterator[Race]:
    samples = head(samples, weka.MOST_ROWS)
    values = for_fewest(samples)
    ours = timed(lambda: fewest.ConsensusSelector(TABLE_SCORES).fit(values, samples.labels))
    yield Race(
        f"four table scores against information gain, {size(samples)}",
        ours.having(scores=ours.result.rankings_[0].scores),
        {"Weka": partial(weka.rank, "InfoGainAttributeEval", samples)},
        {"Weka": 6},
    )


def oner(samples: Samples) -> Iterator[Race]:
    samples = head(samples, weka.MOST_ROWS)
    most_features = min(200, 100_000 // samples.n_rows)
    yield Race(
        f"OneR, {size(samples)}",
        _ranked("oner", samples),
        {"Weka": partial(weka.oner, samples, most_features)},
        {"Weka": 10},
    )


def relieff(samples: Samples) -> Iterator[Race]:
    samples = head(samples, QUADRATIC_ROWS)

    def theirs() -> Timing:
        from fast_select import ReliefF

        model, values = ReliefF(n_neighbors=10, backend="cpu", n_jobs=1), filled(samples)
        timing = timed(lambda: model.fit(values, samples.labels))
        return timing.having(scores=model.feature_importances_)

    ours = _ranked("relieff", samples)
    yield Race(f"ReliefF, {size(samples)}", ours, {"fast-select": theirs}, {"fast-select": 4})


def choose(samples: Samples) -> Iterator[Race]:
    samples = head(samples, QUADRATIC_ROWS)

    def theirs() -> Timing:
        """Scaled by the subsets tried. Those timed are smaller on average, so this flatters it."""
        values = filled(samples)[:, evenly(samples.n_features, N_OFFERED)]
        search = SequentialFeatureSelector(
            LinearDiscriminantAnalysis(solver="lsqr"), n_features_to_select=N_CHOSEN
        )
        timing, taken = timed(lambda: search.fit(values, samples.labels)), np.arange(N_CHOSEN)
        factor = np.sum(samples.n_features - taken) / np.sum(N_OFFERED - taken)
        return timing.scaled(factor, f"{N_OFFERED} candidates")

    yield Race(
        f"choosing {N_CHOSEN} features, {size(samples)}",
        timed(lambda: choose_features(replace(samples), N_CHOSEN)),  # a copy has nothing cached
        {"scikit-learn": theirs},
        {"scikit-learn": 20},
    )
