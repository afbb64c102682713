"""A score that saves time on long searches by trying only some of many candidates."""

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.search.score import Subset, SubsetScore

FULL_SIZES = 4  # the first steps try every candidate
FEW_CANDIDATES = 60
TURNS = 5


class Shortlisted(SubsetScore):
    """Each step tries the tenth of the candidates that did best when last tried, and a fifth of
    all in turn. The others are ruled out for that step. Make one for each forward search."""

    def __init__(self, score: SubsetScore, n_features: int) -> None:
        self.score = score
        self._gains = np.full(n_features, np.inf)
        self._latest = 0.0  # the score of the subset that the search holds

    def of(self, subset: Subset) -> float:
        self._latest = self.score.of(subset)
        return self._latest

    def with_each(self, subset: Subset, candidates: Ints) -> Floats:
        tried = np.ones(len(candidates), bool)
        if len(subset) >= FULL_SIZES and len(candidates) > FEW_CANDIDATES:
            gains = self._gains[candidates]
            tried = gains >= np.sort(gains)[-(len(gains) // 10)]
            tried[len(subset) % TURNS :: TURNS] = True
        scores = np.full(len(candidates), -np.inf)
        scores[tried] = self.score.with_each(subset, candidates[tried])
        if scores.max() == -np.inf and not tried.all():  # all that were tried are ruled out
            scores = self.score.with_each(subset, candidates)
        self._gains[candidates[tried]] = scores[tried] - self._latest
        self._latest = scores.max()
        return scores
