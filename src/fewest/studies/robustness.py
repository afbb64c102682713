"""Held-out rows measured again with error. Every classifier is shown the same draws."""

from dataclasses import dataclass

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.data.estimator import Classifier
from fewest.data.noise import Noise
from fewest.data.samples import Samples

STRESS_LEVEL = 0.05  # the chestnut paper's
STRESS_TEST = Noise(STRESS_LEVEL)
LEVELS = (0.0, 0.1, 0.2, 0.4, 1.0, 2.0, 4.0)  # multiples of the stated error or the stress test
MOST_COUNTS = 11


@dataclass(frozen=True, eq=False)
class Trial:
    """One classifier's share of right answers for each held-out row."""

    clean: Floats
    noisy: Floats
    by_level: Floats  # LEVELS by the rows that the curves use
    by_count: Floats  # counts of noisy features by the same rows


class NoisyDraws:
    """Draws of `noise` on some held-out rows: on all their features, on a few, and scaled."""

    def __init__(self, test: Samples, noise: Noise, draws: int, curve_rows: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.test, self.draws = test, draws
        self.curve_rows = np.sort(rng.permutation(test.n_rows)[:curve_rows])
        self.counts = counts_tried(test.n_features)
        # The same seeds at every level, so that a curve shows the level and not the luck.
        seeds = rng.integers(2**31, size=draws)

        def drawn(noise: Noise) -> Floats:
            generators = map(np.random.default_rng, seeds)
            return np.stack([noise.apply(test.values, test.features, g) for g in generators])

        self._noisy = drawn(noise)
        self._levels = [level for level in LEVELS if level not in (0, 1)]
        at_levels = [drawn(noise.scaled(level))[:, self.curve_rows] for level in self._levels]
        noisy, clean = self._noisy[:, self.curve_rows], test.values[self.curve_rows]
        turns = rng.permuted(np.broadcast_to(np.arange(test.n_features), noisy.shape), axis=2)
        at_counts = [np.where(turns < count, noisy, clean) for count in self.counts[1:-1]]
        self._curves = np.stack(at_levels + at_counts)

    def trial(self, classifier: Classifier) -> Trial:
        labels = self.test.labels
        clean = _right(classifier, self.test.values[None], labels)
        noisy = _right(classifier, self._noisy, labels)
        curves = _right(classifier, self._curves, labels[self.curve_rows])
        none, full = clean[self.curve_rows], noisy[self.curve_rows]
        at_level = {0.0: none, 1.0: full} | dict(zip(self._levels, curves, strict=False))
        by_level = np.stack([at_level[level] for level in LEVELS])
        return Trial(clean, noisy, by_level, np.stack([none, *curves[len(self._levels) :], full]))


def counts_tried(n_features: int) -> Ints:
    """From no noisy feature to all of them."""
    return np.unique(np.linspace(0, n_features, MOST_COUNTS).round().astype(int))


def _right(classifier: Classifier, draws: Floats, labels: Ints) -> Floats:
    """`draws` ends in the axes draw, row and feature. The mean is over the draws."""
    decided = classifier.decide(np.ascontiguousarray(draws.reshape(-1, draws.shape[-1])))
    return (decided.reshape(draws.shape[:-1]) == labels).mean(axis=-2)
