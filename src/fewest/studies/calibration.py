"""What held-out predictions say about how to read a model's scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize_scalar

from fewest.classifiers.inputs import check_shapes
from fewest.classifiers.training import softmax
from fewest.data.arrays import Arrays, Bools, Floats, Ints, nested, unnested
from fewest.data.samples import Feature, Samples
from fewest.studies.conformal import Conformal, equal_group_weights
from fewest.studies.novelty import Novelty
from fewest.validation.splits import sample_by_class

FLOORS = (1e-6, 1e-3, 3e-2)
MOST_ROWS = 20_000  # plenty to fit two numbers


@dataclass(frozen=True, eq=False)
class Calibration:
    """Calibrated probabilities, p-values for claimed classes, and a flag for unknown samples.

    `raw` is always the classifier's probabilities, and `values` has the core's columns.
    """

    tempering: Floats  # a floor added to the raw probabilities, and a power to raise them to
    conformal: Conformal
    novelty: Novelty

    @classmethod
    def fit(cls, core: Samples, rows: Ints, probabilities: Floats, units: Ints) -> Self:
        """Learn from the out-of-fold `probabilities` of `rows`, in which a row may recur.

        `core` has all the rows, and `units` has the group of each.
        """
        return cls.fit_with_scores(core, rows, probabilities, units)[0]

    @classmethod
    def fit_with_scores(
        cls, core: Samples, rows: Ints, probabilities: Floats, units: Ints
    ) -> tuple[Self, Floats]:
        """Also how strange each of `rows` looked as a member of each class, when held out."""
        labels = core.labels[rows]
        tempering = _fit_tempering(probabilities, labels, units[rows])
        novelty, distances = Novelty.fit(core, units)
        scores = _strangeness(_tempered(probabilities, *tempering), distances[rows])
        own = scores[np.arange(len(rows)), labels]
        conformal = Conformal.fit(own, labels, units[rows], core.class_counts)
        return cls(tempering, conformal, novelty), scores

    def probabilities(self, raw: Floats) -> Floats:
        """Probabilities that mean what they say, with the classes in the same order of merit."""
        return _tempered(raw, *self.tempering)

    def p_values(self, raw: Floats, values: Floats) -> Floats:
        """Rows x classes. Refuse a claim where p is at most the level. Untestable ones get 1."""
        scores = _strangeness(self.probabilities(raw), self.novelty.distances(values))
        return self.conformal.p_values(scores)

    @property
    def testable(self) -> Bools:
        """For each class, whether at least two of its groups were held out."""
        return self.conformal.testable

    def approximate(self, level: float) -> Bools:
        """For each class, whether it has too few groups for an exact test at this level."""
        return self.conformal.approximate(level)

    def unknown(self, values: Floats) -> Bools:
        """For each row, whether it is like none of the known classes."""
        return self.novelty.unknown(values)

    def to_arrays(self) -> Arrays:
        conformal = nested("conformal", self.conformal.to_arrays())
        novelty = nested("novelty", self.novelty.to_arrays())
        return {"tempering": self.tempering} | conformal | novelty

    @classmethod
    def from_arrays(cls, arrays: Arrays, features: Sequence[Feature]) -> Self:
        """`features` are the core's."""
        check_shapes((arrays["tempering"], (2,)))
        novelty = Novelty.from_arrays(unnested("novelty", arrays), len(features))
        conformal = Conformal.from_arrays(unnested("conformal", arrays), len(novelty.present))
        return cls(arrays["tempering"], conformal, novelty)


def _strangeness(probabilities: Floats, distances: Floats) -> Floats:
    """A sample fits a class badly if another is likelier, or if it is far from that class."""
    return 2 * np.sqrt(distances) - np.log(probabilities + 1e-12)


def _tempered(raw: Floats, floor: float, power: float) -> Floats:
    return softmax(power * np.log(raw.T.astype(float) + floor)).T


def _fit_tempering(raw: Floats, labels: Ints, units: Ints) -> Floats:
    """The floor and power of least log-loss."""
    if not len(labels):
        return np.array([FLOORS[0], 1.0])
    rows = sample_by_class(labels, MOST_ROWS, seed=0)
    raw, labels, n_classes = raw[rows], labels[rows], raw.shape[1]
    # One imagined group of every class alike keeps a faultless record from meaning certainty.
    doubt = 1 / (equal_group_weights(labels, units[rows]).sum() + 1)
    targets = (1 - doubt) * np.eye(n_classes)[labels] + doubt / n_classes

    def best_for(floor: float) -> tuple[float, float, float]:
        logs = np.log(raw + floor) - np.log(raw.max(axis=1, keepdims=True) + floor)
        agreement = (targets * logs).sum()
        found = minimize_scalar(
            lambda power: np.log(np.exp(power * logs).sum(axis=1)).sum() - power * agreement,
            bounds=(0.01, 10),
            options={"xatol": 1e-3},
        )
        return found.fun, floor, found.x

    return np.array(min(map(best_for, FLOORS))[1:])
