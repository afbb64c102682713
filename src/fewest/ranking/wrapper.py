"""The wrapper: subsets of features scored by a classifier's cross-validated accuracy."""

from typing import Any

import numpy as np

from fewest.classifiers.registry import make_classifier
from fewest.compute.parallel import on_threads
from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Samples
from fewest.ranking.bayes_accuracy import BayesAccuracy
from fewest.ranking.method import Scores, Settings, at_most
from fewest.ranking.ties import tie_order
from fewest.search.score import Subset, SubsetScore, without
from fewest.search.sequential import forward_search
from fewest.validation.splits import Split, stratified_splits

N_FOLDS = 5
PATIENCE = 5
_QUICK_ROWS, _QUICK_SIZE = 4000, 20


def wrapper(samples: Samples, settings: Settings) -> Scores:
    """A feature scores the accuracy that a forward search had still to gain when it took it.

    So scores fall in the order of entry, and are zero outside the best subset.
    """
    candidates, notes = samples.derived(tie_order), []
    if settings.quick:
        samples, sampled = at_most(samples, _QUICK_ROWS, settings.seed)
        notes += [sampled] if sampled else []
    accuracy = cross_validated(
        samples, settings.classifier, N_FOLDS, settings.seed, settings.n_jobs
    )
    most = _QUICK_SIZE if settings.quick and samples.n_features > _QUICK_SIZE else None
    best, path = forward_search(accuracy, candidates, max_size=most, patience=PATIENCE)
    if len(path[-1].subset) == most:
        notes.append(f"The search ended at {most} features.")

    entered = list(path[-1].subset)
    values, entry = np.zeros((2, samples.n_features))
    values[entered] = best.score - np.maximum.accumulate([step.score for step in path])[:-1]
    entry[entered] = np.arange(len(entered), 0, -1)
    return Scores(values, " ".join(notes) or None, tie_break=entry)


def cross_validated(
    samples: Samples, classifier: Any, n_folds: int, seed: int, n_jobs: int | None
) -> SubsetScore:
    """Accuracy on folds that keep groups whole. With no classifier, that of naive Bayes."""
    splits = stratified_splits(samples, n_folds, seed)
    if classifier is None:
        return BayesAccuracy(samples, splits, n_jobs)
    return RefitAccuracy(samples, splits, classifier, seed, n_jobs)


class RefitAccuracy(SubsetScore):
    """Fits the classifier afresh for every subset and fold."""

    def __init__(
        self, samples: Samples, splits: list[Split], classifier: Any, seed: int, n_jobs: int | None
    ) -> None:
        self._samples, self._splits = samples, splits
        self._classifier, self._seed, self._n_jobs = classifier, seed, n_jobs
        self._known: dict[frozenset[int], float] = {}

    def of(self, subset: Subset) -> float:
        key = frozenset(subset)
        if key not in self._known:
            narrowed = self._samples.columns(subset)
            right = sum(self._count_right(narrowed, split) for split in self._splits)
            self._known[key] = right / narrowed.n_rows
        return self._known[key]

    def with_each(self, subset: Subset, candidates: Ints) -> Floats:
        return self._of_all([(*subset, feature) for feature in candidates.tolist()])

    def without_each(self, subset: Subset) -> Floats:
        return self._of_all([without(subset, place) for place in range(len(subset))])

    def _of_all(self, subsets: list[Subset]) -> Floats:
        return np.array(on_threads(self.of, subsets, self._n_jobs))

    def _count_right(self, samples: Samples, split: Split) -> int:
        train = samples.rows(split.train)
        decided: Ints = np.full(len(split.test), train.class_counts.argmax())
        if samples.n_features and np.count_nonzero(train.class_counts) > 1:
            fitted = make_classifier(self._classifier, self._seed).fit_samples(train)
            decided = fitted.decide(samples.values[split.test])
        return int(np.count_nonzero(decided == samples.labels[split.test]))
