"""The axes along which each member of the blend sees the rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fewest.classifiers.gaussian_densities import Moments
from fewest.classifiers.inputs import Inputs, check_shapes
from fewest.classifiers.warp import Warp
from fewest.data.arrays import Arrays, Floats, nested, unnested
from fewest.data.samples import Feature, Samples

MOST_INPUTS = 250
CODE_VARIANCE = 0.05  # added to 0/1 columns, which are often constant within a class


@dataclass(frozen=True, eq=False)
class Views:
    """Correlated features hide their differences in narrow directions, which these bring out.

    The MLP and the SVM see the inputs half whitened: stretched half-way, on a logarithmic scale,
    to round classes. The trees see the features and, beside them, the discriminant axes.
    """

    features: tuple[Feature, ...]
    warp: Warp
    inputs: Inputs
    half_white: Floats  # input, axis
    discriminants: Floats  # input, axis

    @classmethod
    def fit(cls, samples: Samples, copies: Samples) -> tuple[Self, Moments, Floats]:
        """Also gives the moments of the inputs, and the covariance to add to each class's."""
        warp = Warp.fit(samples)
        warped = warp.samples(copies)
        inputs = _liveliest(Inputs.fit(warped), warped.values)
        matrix = inputs.matrix(warped.values, float)
        moments = Moments.of(matrix, copies.labels, np.arange(samples.n_classes))
        coded = np.array([not feature.measured for feature in samples.features])[inputs.source]
        within = moments.pooled + np.diag(0.3 * coded + 1e-6)
        within += np.diag((1e-4 + 0.1 * inputs.width / samples.n_rows) * within.diagonal())
        variances, axes = np.linalg.eigh(within)
        white = axes / np.sqrt(variances) @ axes.T
        centres = moments.means @ white
        discriminants = white @ np.linalg.eigh(centres.T * moments.counts @ centres)[1]
        discriminants *= np.where(discriminants.sum(axis=0) < 0, -1, 1)
        half_white = axes / variances**0.25 @ axes.T
        views = cls(samples.features, warp, inputs, half_white, discriminants)
        return views, moments, np.diag(CODE_VARIANCE * coded)

    def values(self, values: Floats) -> tuple[Floats, dict[str, Floats]]:
        """The inputs, and what each member sees."""
        warped = self.warp.values(values)
        matrix = self.inputs.matrix(warped, float)
        smooth, both = matrix @ self.half_white, np.hstack([matrix @ self.discriminants, warped])
        return matrix, {"forest": both, "mlp": smooth, "svm": smooth}

    def features_of(self, member: str) -> tuple[Feature, ...]:
        axes = tuple(Feature(f"axis {i + 1}") for i in range(self.inputs.width))
        return axes + self.features if member == "forest" else axes

    def samples(self, samples: Samples) -> dict[str, Samples]:
        return {
            member: replace(samples, values=values, features=self.features_of(member))
            for member, values in self.values(samples.values)[1].items()
        }

    def to_arrays(self) -> Arrays:
        arrays = nested("warp", self.warp.to_arrays()) | nested("inputs", self.inputs.to_arrays())
        return arrays | {"half_white": self.half_white, "discriminants": self.discriminants}

    @classmethod
    def from_arrays(cls, arrays: Arrays, features: tuple[Feature, ...]) -> Self:
        warp = Warp.from_arrays(unnested("warp", arrays), len(features))
        inputs = Inputs.from_arrays(unnested("inputs", arrays), len(features))
        axes = arrays["half_white"], arrays["discriminants"]
        check_shapes(*((each, (inputs.width, inputs.width)) for each in axes))
        return cls(features, warp, inputs, *axes)


def jittered(samples: Samples, count: int, amount: float, seed: int) -> Samples:
    """`count` copies of the rows, blurred by `amount` times the scatter within classes.

    All classes get the same blur. If each had its own, a net would learn to read the class from
    the blur, above all along a feature that is constant in one class.
    """
    classes = np.flatnonzero(samples.class_counts)
    variances, axes = np.linalg.eigh(Moments.of(samples.values, samples.labels, classes).pooled)
    root = axes * np.sqrt(np.abs(variances)) @ axes.T
    values = np.tile(samples.values, (count, 1))
    values += amount * np.random.default_rng(seed).standard_normal(values.shape) @ root
    return replace(samples, values=values, labels=np.tile(samples.labels, count), groups=None)


def _liveliest(inputs: Inputs, values: Floats) -> Inputs:
    """The inputs without the constant ones or, where there are too many, the rarest categories."""
    varied = np.isfinite(inputs.scale)
    variances = inputs.matrix(values[:: -(-len(values) // 2000)]).var(axis=0).round(2) + varied
    count = np.clip(varied.sum(), 1, MOST_INPUTS)
    kept = np.sort(np.argsort(-variances, kind="stable")[:count])
    return Inputs(**{name: array[kept] for name, array in inputs.to_arrays().items()})
