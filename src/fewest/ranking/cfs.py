"""Correlation-based feature selection: features that go with the class, not with each other."""

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Samples
from fewest.ranking.contingency import association, class_association
from fewest.ranking.discretise import mdl_bins
from fewest.ranking.method import Scores, Settings
from fewest.ranking.ties import best_first
from fewest.search.best_first import best_first_search
from fewest.search.score import Subset, SubsetScore

_QUICK_SIZE = 100


def cfs(samples: Samples, settings: Settings) -> Scores:
    """The class correlation of each feature in the chosen subset, and zero for the rest."""
    merit = Merit(samples)
    most = _QUICK_SIZE if settings.quick else None
    found = best_first_search(merit, merit.candidates, max_size=most)
    chosen = list(merit.with_locally_predictive(found.best.subset, most))
    values = np.zeros(samples.n_features)
    values[chosen] = merit.relevance[chosen]
    note = f"The subset was held to {most} features." if len(chosen) == most else None
    return Scores(values, note, tie_break=merit.relevance)


class Merit(SubsetScore):
    """Correlation is symmetrical uncertainty. Only the rows of its matrix that a search reaches
    are worked out, so memory grows with the features, not with their square."""

    def __init__(self, samples: Samples) -> None:
        self.relevance = _as_weka_stores(samples.derived(class_association).symmetrical_uncertainty)
        self.candidates = best_first(samples, self.relevance)
        self._bins = samples.derived(mdl_bins)
        self._rows: dict[int, Floats] = {}

    def of(self, subset: Subset) -> float:
        return float(self.with_each(subset[:-1], np.array(subset[-1:]))[0]) if subset else 0.0

    def with_each(self, subset: Subset, candidates: Ints) -> Floats:
        overlap, within = np.zeros(len(self.relevance)), 0.0
        for feature in subset:
            within += overlap[feature]
            overlap += self.redundancy(feature)
        relevance = self.relevance[list(subset)].sum() + self.relevance[candidates]
        return relevance / np.sqrt(len(subset) + 1 + 2 * (within + overlap[candidates]))

    def redundancy(self, feature: int) -> Floats:
        """Its correlation with every feature. As in Weka, none at all counts as complete."""
        if feature not in self._rows:
            others = np.delete(np.arange(len(self.relevance)), feature)
            codes, size = self._bins.codes[feature], self._bins.sizes[feature]
            row = association(self._bins, others, codes, size).symmetrical_uncertainty
            self._rows[feature] = _as_weka_stores(np.where(row < 1e-6, 1.0, row))
        return self._rows[feature]

    def with_locally_predictive(self, subset: Subset, max_size: int | None = None) -> Subset:
        """Add each feature that goes with the class at least as much as with any chosen one."""
        wanted = self.relevance > 0
        for feature in subset:
            wanted &= self.redundancy(feature) <= self.relevance
        wanted[list(subset)] = False
        for feature in self.candidates[wanted[self.candidates]].tolist():
            if wanted[feature] and len(subset) != max_size:
                subset += (feature,)
                wanted &= self.redundancy(feature) <= self.relevance
        return subset


def _as_weka_stores(correlations: Floats) -> Floats:
    return correlations.astype(np.float32).astype(np.float64)
