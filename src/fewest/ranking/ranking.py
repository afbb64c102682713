"""Features in order of merit, by any of the registered methods."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.data.errors import FewestError
from fewest.data.samples import Samples
from fewest.ranking.method import Settings
from fewest.ranking.registry import ranker
from fewest.ranking.ties import best_first

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Ranking:
    method: str
    scores: Floats  # one for each feature; higher is better
    order: Ints  # the features' positions, best first
    informative: bool  # whether any feature scores above the baseline
    note: str | None = None
    baseline: float = 0.0  # what a feature that tells nothing scores; not zero for OneR

    def top(self, count: int) -> Ints:
        """The best `count` features, less those that score no more than the baseline."""
        leaders = self.order[:count]
        return leaders[self.scores[leaders] > self.baseline + _ROUNDING]


def rank_features(
    samples: Samples,
    method: str,
    seed: int = 0,
    n_jobs: int | None = None,
    quick: bool = False,
    *,
    classifier: Any = None,
) -> Ranking:
    """Rank by one of `RANKERS`. `quick` lets slow methods sample, which the note then says.

    `classifier` is the wrapper's: a registry name or any scikit-learn classifier.
    """
    score = ranker(method)
    if classifier is not None and method != "wrapper":
        raise FewestError(f"Only the wrapper takes a classifier, and {method!r} does not.")
    if not (samples.n_rows and samples.n_features):
        raise FewestError("There is nothing to rank: give at least one row and one feature.")
    scores = score(samples, Settings(seed, n_jobs, quick, classifier))
    values = np.where(np.abs(scores.values) > _ROUNDING, scores.values, 0.0)
    return Ranking(
        method=method,
        scores=values,
        order=best_first(samples, values, scores.tie_break),
        informative=bool(values.max() > scores.baseline + _ROUNDING),
        note=scores.note,
        baseline=scores.baseline,
    )
