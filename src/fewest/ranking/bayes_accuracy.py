"""The cross-validated accuracy of naive Bayes, for all the candidates of a step at once.

Its features don't interact, so one model of each feature in each fold serves every subset.
"""

from collections.abc import Iterator

import numpy as np

from fewest.compute.parallel import on_threads
from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Samples
from fewest.ranking.scaling import unit_scaled
from fewest.search.score import Subset, SubsetScore
from fewest.validation.splits import Split

_BLOCK_CELLS = 200_000


class BayesAccuracy(SubsetScore):
    def __init__(self, samples: Samples, splits: list[Split], n_jobs: int | None) -> None:
        columns = np.ascontiguousarray(unit_scaled(samples).T)
        self._folds = on_threads(lambda split: _Fold(samples, columns, split), splits, n_jobs)
        self._n_tested = max(sum(len(split.test) for split in splits), 1)
        self._n_jobs = n_jobs

    def of(self, subset: Subset) -> float:
        right = (fold.count_right(fold.belief(subset)[None])[0] for fold in self._folds)
        return float(np.round(sum(right), 6) / self._n_tested)

    def with_each(self, subset: Subset, candidates: Ints) -> Floats:
        right = on_threads(lambda f: f.right_with(subset, candidates), self._folds, self._n_jobs)
        return sum(right, np.zeros(len(candidates))).round(6) / self._n_tested


class _Fold:
    """A Gaussian for each numeric feature and class, and add-one shares for each nominal one."""

    def __init__(self, samples: Samples, columns: Floats, split: Split) -> None:
        members = [split.train[samples.labels[split.train] == c] for c in range(samples.n_classes)]
        counts = np.array([len(rows) for rows in members])
        self._prior = np.log(counts, out=np.full(len(counts), -np.inf), where=counts > 0)
        self._truth = samples.labels[split.test]
        self._tested = columns.take(split.test, axis=1).astype(np.float32)
        self._gaps = np.count_nonzero(np.isnan(self._tested), axis=1)
        means, variances = _class_moments(columns, members)
        self._means = means.astype(np.float32)[..., None]
        self._curvatures = (-0.5 / variances).astype(np.float32)[..., None]
        self._peaks = (-0.5 * np.log(variances)).astype(np.float32)[..., None]
        self._shares = {
            feature: _log_shares(columns[feature], members, samples.level_counts[feature])
            for feature in np.flatnonzero(samples.level_counts).tolist()
        }

    def belief(self, subset: Subset) -> Floats:
        """The log-probability, but for a constant, of [class, tested row]."""
        belief = np.zeros((len(self._prior), len(self._truth))) + self._prior[:, None]
        for evidence in self._evidence(np.array(subset, np.intp)):
            belief += evidence.sum(axis=0)
        return belief

    def right_with(self, subset: Subset, candidates: Ints) -> Ints:
        belief = self.belief(subset)
        belief = (belief - belief.max(axis=0)).astype(np.float32)
        blocks = (np.add(block, belief, out=block) for block in self._evidence(candidates))
        return np.concatenate([self.count_right(block) for block in blocks])

    def count_right(self, beliefs: Floats) -> Floats:
        """For each [class, row] table. A tie of several classes earns its share."""
        winners = beliefs == beliefs.max(axis=1, keepdims=True)
        won = winners[:, self._truth, np.arange(len(self._truth))]
        return (won / winners.sum(axis=1, dtype=np.uint16)).sum(axis=1)

    def _evidence(self, features: Ints) -> Iterator[Floats]:
        """Log-likelihoods of [feature, class, tested row], some features at a time."""
        size = max(1, _BLOCK_CELLS // (len(self._prior) * len(self._truth)))
        for start in range(0, len(features), size):
            block = features[start : start + size]
            values = self._tested[block]
            evidence = values[:, None] - self._means[block]
            evidence *= evidence
            evidence *= self._curvatures[block]
            evidence += self._peaks[block]
            for place, feature in enumerate(block.tolist() if self._shares else ()):
                if feature in self._shares:
                    codes = np.fmax(values[place], 0).astype(np.intp)
                    evidence[place] = self._shares[feature][:, codes]
            if self._gaps[block].any():
                np.copyto(evidence, 0, where=np.isnan(values)[:, None])
            yield evidence


def _class_moments(columns: Floats, members: list[Ints]) -> tuple[Floats, Floats]:
    """Means and variances of [feature, class]. Each variance takes one row's worth of the pooled
    one, so that a class with a single value is not infinitely sure."""
    counts, sums, scatters = np.empty((3, len(columns), len(members)))
    for label, rows in enumerate(members):
        values = columns.take(rows, axis=1)
        known = ~np.isnan(values)
        counts[:, label], sums[:, label] = known.sum(axis=1), np.nansum(values, axis=1)
        values -= (sums[:, label] / np.maximum(counts[:, label], 1))[:, None]
        scatters[:, label] = np.nansum(values * values, axis=1)
    total = np.maximum(counts.sum(axis=1, keepdims=True), 1)
    overall = sums.sum(axis=1, keepdims=True) / total
    means = np.where(counts > 0, sums / np.maximum(counts, 1), overall)
    between = (counts * (means - overall) ** 2).sum(axis=1, keepdims=True) / total
    pooled = scatters.sum(axis=1, keepdims=True) / total + 1e-6 * between
    variances = (scatters + pooled) / np.maximum(counts, 1)
    return means, np.where(pooled > 1e-24, variances, 1.0)


def _log_shares(codes: Floats, members: list[Ints], n_levels: int) -> Floats:
    known = (rows[~np.isnan(codes[rows])] for rows in members)
    counts = 1 + np.array(
        [np.bincount(codes[r].astype(np.intp), minlength=n_levels) for r in known]
    )
    return np.log(counts / counts.sum(axis=1, keepdims=True))
