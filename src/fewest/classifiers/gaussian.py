"""Gaussian maximum likelihood."""

from functools import cache
from numbers import Real
from typing import Any, Literal

import numpy as np

from fewest.classifiers.gaussian_densities import Densities, Moments
from fewest.classifiers.inputs import Inputs, check_shapes
from fewest.classifiers.training import (
    descend,
    for_all_classes,
    in_blocks,
    saved_classes,
    surprise,
    tuning_splits,
)
from fewest.data.arrays import Arrays, Floats, Ints, nested, unnested
from fewest.data.errors import FewestError
from fewest.data.estimator import Classifier, seed_from
from fewest.data.noise import Noise
from fewest.data.samples import Samples

STRENGTHS = (0.3, 1.5, 6.0, 30.0, 1e6)  # of the pooled covariance, in rows for each input
RIDGES = (1e-4, 1e-3, 1e-2, 0.1, 0.5, 3.0, 20.0)
USUAL_STRENGTH, USUAL_RIDGE = 2, 2  # their places
CODE_VARIANCE = 0.02  # added to 0/1 columns, which are often constant within a class
FEW_INPUTS, MOST_INPUTS, MOST_AXES = 50, 300, 200
AXES_ROWS = 1000
TUNING_ROWS = 9000


class GaussianMLClassifier(Classifier):
    """Each class is a multivariate Gaussian, and a row goes to the most probable class.

    Priors are the classes' shares of the rows. More than 300 inputs, or more than 50 that
    outnumber the rows, are first reduced to at most 200 principal components.

    Parameters
    ----------
    shrinkage : "auto" or float from 0 to 1
        How far each class's covariance moves towards the pooled one: 0 is the plain, quadratic
        classifier and 1 a linear one. A hundredth as much of each variance is added to it.
        "auto" tunes the two apart, on splits that keep groups whole, and pools small classes most.
    noise : Noise or float, optional
        Measurement error to train for, by adding its covariance to each class's.
    random_state : int, optional
        Seeds the splits.

    Attributes
    ----------
    densities_ : each class's mean, whitening matrix and height.
    """

    def __init__(
        self,
        shrinkage: float | Literal["auto"] = "auto",
        noise: Noise | float | None = None,
        random_state: Any = None,
    ) -> None:
        self.shrinkage = shrinkage
        self.noise = noise
        self.random_state = random_state

    def _learn(self, samples: Samples) -> None:
        shrinkage: Any = self.shrinkage
        if shrinkage != "auto" and not (isinstance(shrinkage, Real) and 0 <= float(shrinkage) <= 1):
            raise FewestError(f"shrinkage must be 'auto' or from 0 to 1, not {shrinkage!r}.")
        self.trained_: Ints = np.flatnonzero(samples.class_counts)
        self.inputs_ = Inputs.fit(samples)
        full = self.inputs_.matrix(samples.values, float)
        wide = self.inputs_.width > np.clip(samples.n_rows, FEW_INPUTS, MOST_INPUTS)
        self.axes_ = _principal_axes(full) if wide else None
        matrix = self._reduced(full)
        moments = Moments.of(matrix, samples.labels, self.trained_)
        added = np.array([self._added(full[samples.labels == c]) for c in self.trained_])
        if shrinkage == "auto":
            strength, ridge = self._tuned(samples, matrix, added)
            self.densities_ = self._shrunk(moments, moments.pooling(strength), ridge, added)
        else:
            self.densities_ = self._shrunk(moments, shrinkage, shrinkage / 100 + 1e-9, added)

    def _shrunk(self, moments: Moments, pooling: Floats, ridge: float, added: Floats) -> Densities:
        if self.axes_ is None:
            return moments.densities(pooling, ridge, added)
        # The ridge belongs to the inputs, whose variance is 1, not to their components.
        return moments.densities(pooling, 1e-9, added + ridge * np.eye(self.axes_.shape[1]))

    def _reduced(self, matrix: Floats) -> Floats:
        return matrix if self.axes_ is None else matrix @ self.axes_

    def _added(self, members: Floats) -> Floats:
        """The covariance that measurement error adds to one class, given its scaled rows."""
        source, centre, scale = self.inputs_.source, self.inputs_.centre, self.inputs_.scale
        coded = np.array([not feature.measured for feature in self.features_])[source]
        own = CODE_VARIANCE * coded
        shared: Floats = np.zeros((1, len(source)))
        if noise := Noise.of(self.noise):
            relative, absolute, drift = (part[source] for part in noise.variances(self.features_))
            miscoded = noise.amounts("miscoded", self.features_)[source]
            mean, variance = members.mean(axis=0) + centre / scale, members.var(axis=0)
            with np.errstate(over="ignore"):
                own = own + relative * (mean**2 + variance) + absolute / scale / scale
            own = np.minimum(own + drift**2 * variance + miscoded * (1 - miscoded), 1e12)
            shared[0] = (drift * mean).clip(-1e3, 1e3)
        shared = self._reduced(shared)
        some = np.flatnonzero(own)
        axes = np.eye(len(own))[some] if self.axes_ is None else self.axes_[some]
        apart = (axes.T * own[some]) @ axes
        return apart + shared.T @ shared

    def _tuned(self, samples: Samples, matrix: Floats, added: Floats) -> tuple[float, float]:
        """The strength of pooling and the ridge, searched in turn for the least held-out loss."""
        labels, width = samples.labels, matrix.shape[1]
        folds = [
            (Moments.of(matrix[train], labels[train], self.trained_), _thinned(test))
            for train, test in tuning_splits(samples, seed_from(self.random_state), TUNING_ROWS)
        ]

        @cache
        def loss(strength: int, ridge: int) -> float:
            total = 0.0
            for moments, test in folds:
                pooling = moments.pooling(STRENGTHS[strength] * width)
                densities = self._shrunk(moments, pooling, RIDGES[ridge], added)
                truth = np.arange(len(test)), np.searchsorted(self.trained_, labels[test])
                total += surprise(densities.probabilities(matrix[test])[truth]).sum()
            return total

        ridge = descend(lambda r: loss(USUAL_STRENGTH, r), USUAL_RIDGE, len(RIDGES))
        strength = descend(lambda s: loss(s, ridge), USUAL_STRENGTH, len(STRENGTHS))
        return STRENGTHS[strength] * width, RIDGES[ridge]

    def probabilities(self, values: Floats) -> Floats:
        def of_block(block: Floats) -> Floats:
            return self.densities_.probabilities(self._reduced(self.inputs_.matrix(block, float)))

        return for_all_classes(in_blocks(of_block, values), self.trained_, len(self.class_names_))

    def to_arrays(self) -> Arrays:
        axes = {} if self.axes_ is None else {"axes": self.axes_}
        inputs = nested("inputs", self.inputs_.to_arrays())
        return inputs | axes | self.densities_._asdict() | {"classes": self.trained_}

    def _restore(self, arrays: Arrays) -> None:
        self.inputs_ = Inputs.from_arrays(unnested("inputs", arrays), self.n_features_in_)
        self.trained_ = saved_classes(arrays["classes"], len(self.class_names_))
        self.axes_, width = arrays.get("axes"), self.inputs_.width
        if self.axes_ is not None:
            width = self.axes_.size // width
            check_shapes((self.axes_, (self.inputs_.width, width)))
        self.densities_ = Densities.from_arrays(arrays, len(self.trained_), width)


def _thinned(test: Ints) -> Ints:
    return test[:: -(-len(test) // 800)]


def _principal_axes(matrix: Floats) -> Floats:
    """Inputs x axes."""
    rows = matrix[:: -(-len(matrix) // AXES_ROWS)]
    axes = rows.T @ np.linalg.eigh(rows @ rows.T)[1][:, -MOST_AXES:]
    lengths = np.linalg.norm(axes, axis=0)
    return axes / np.where(lengths > 1e-4, lengths, np.inf)
