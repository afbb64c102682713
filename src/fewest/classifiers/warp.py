"""Logarithms of the features whose spread grows with their size."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fewest.classifiers.gaussian_densities import class_means
from fewest.classifiers.inputs import check_shapes
from fewest.data.arrays import Arrays, Floats, Ints
from fewest.data.samples import Samples

MIN_GAIN = 0.05  # in log-likelihood for each row: less isn't worth bending a straight relation
STRAIGHT = 30  # a width of this many spreads bends only wild outliers


@dataclass(frozen=True, eq=False)
class Warp:
    """`asinh((x - origin) / width)`: straight within a width of the origin, a logarithm beyond."""

    columns: Ints  # the measured features; codes are left alone
    origin: Floats
    width: Floats

    @classmethod
    def fit(cls, samples: Samples) -> Self:
        """For each feature, the straight or the logarithmic form: whichever makes it more nearly
        a Gaussian of one variance about each class's mean."""
        columns = np.flatnonzero([feature.measured for feature in samples.features])
        values = samples.values[:, columns]
        low, lower, median, upper, high = _quantiles(values, (0, 0.1, 0.5, 0.9, 1))
        values = np.where(np.isnan(values), median, values)
        spread = np.where(upper > lower, upper / 2 - lower / 2, high / 2 - low / 2)
        spread = np.where(spread > 1e-300, np.minimum(spread, 1e306), 1.0) * 2
        straight = np.array([median, STRAIGHT * spread])
        from_zero = np.array([np.zeros_like(low), np.maximum(low, spread / 100) / 2])
        bent = np.where(low > 0, from_zero, [low, spread / 10])
        gain = _likelihood(values, samples, *bent) - _likelihood(values, samples, *straight)
        origin, width = np.where(gain > MIN_GAIN + 2 / samples.n_rows, bent, straight)
        return cls(columns, origin, width)

    def values(self, values: Floats) -> Floats:
        warped = np.array(values, float)
        warped[:, self.columns] = np.arcsinh(
            _scaled(values[:, self.columns], self.origin, self.width)
        )
        return warped

    def samples(self, samples: Samples) -> Samples:
        return replace(samples, values=self.values(samples.values))

    def to_arrays(self) -> Arrays:
        return dict(vars(self))

    @classmethod
    def from_arrays(cls, arrays: Arrays, n_features: int) -> Self:
        columns, origin, width = (arrays[name] for name in ("columns", "origin", "width"))
        check_shapes(*((array, (columns.size,)) for array in (columns, origin, width)))
        if not ((columns >= 0) & (columns < n_features) & (width > 0)).all():
            raise ValueError("The warped columns don't fit the features.")
        return cls(columns.astype(np.int64), origin, width)


def _quantiles(values: Floats, shares: tuple[float, ...]) -> Floats:
    """Of each column's known values; zeros where there are none."""
    last = np.maximum(np.count_nonzero(~np.isnan(values), axis=0) - 1, 0)
    places = np.outer(shares, last).astype(np.intp)
    return np.nan_to_num(np.take_along_axis(np.sort(values, axis=0), places, axis=0))


def _scaled(values: Floats, origin: Floats, width: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return ((values - origin) / width).clip(-1e12, 1e12)


def _likelihood(values: Floats, samples: Samples, origin: Floats, width: Floats) -> Floats:
    """The mean log-density of each feature's values, if its warped form is Gaussian."""
    scaled = _scaled(values, origin, width)
    warped = np.arcsinh(scaled)
    warped -= class_means(warped, samples.labels, samples.n_classes)[samples.labels]
    log_slope = -np.log(width) - np.log1p(scaled**2).mean(axis=0) / 2
    return log_slope - np.log((warped**2).mean(axis=0) + 1e-30) / 2
