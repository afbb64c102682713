"""Values to a complete numeric matrix: categories as 0/1 columns, gaps filled, all on one scale."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np

from fewest.compute.kernel import ENTRY, kernel
from fewest.data.arrays import Arrays, Bools, Floats, Ints
from fewest.data.samples import Samples

Scaling: TypeAlias = Literal["standard", "range", "symmetric", "none"]

MOST_LEVELS = 100  # a nominal feature's rarer categories get no column
FARTHEST = 1e4  # scaled values stop here, so that their squares fit float32


@dataclass(frozen=True, eq=False)
class Inputs:
    """How to make each column of the matrix."""

    source: Ints  # the feature that it comes from
    level: Ints  # the category that it marks, or -1 for a numeric feature
    fill: Floats  # what stands for a missing value, before scaling
    centre: Floats
    scale: Floats

    @classmethod
    def fit(cls, samples: Samples, scaling: Scaling = "standard") -> Self:
        """Learn the columns from training rows.

        standard: numbers get mean 0 and deviation 1, and a gap is the column's mean.
        range: columns span [0, 1], and a gap is the mean or mode, as in Weka's SMO.
        symmetric: columns span [-1, 1], and a gap is 0, as in Weka's MLP.
        none: numbers keep their units, and a gap is the column's mean.
        """
        source, level = np.array(list(_columns(samples)), np.int64).T.copy()
        mean, deviation, low, high = _statistics(_expanded(samples.values, source, level))
        numeric, half_range = level < 0, high / 2 - low / 2
        fill, centre, scale = mean, np.zeros_like(mean), np.ones_like(mean)
        if scaling == "standard":
            centre, scale = np.where(numeric, mean, 0), np.where(numeric, deviation, 1)
        elif scaling == "range":
            fill = np.where(numeric, mean, level == _modes(samples)[source])
            centre, scale = low, 2 * np.minimum(half_range, np.finfo(float).max / 2)
        elif scaling == "symmetric":
            fill = centre = low + half_range
            scale = half_range
        if scaling != "none":
            scale = np.where((half_range > 0) & (scale > 0), scale, np.inf)  # a constant is 0
        return cls(source, level, fill, centre, scale)

    @property
    def width(self) -> int:
        return len(self.source)

    def matrix(self, values: Floats, dtype: type = np.float32) -> Floats:
        """The complete, scaled matrix."""
        values = np.require(values, np.float64, ["C", "W", "A"])
        if self.source.max(initial=-1) >= values.shape[1]:
            raise ValueError(f"Too few columns: {values.shape[1]}.")
        matrix: Floats = np.empty((len(values), self.width), dtype)
        recipe = np.array([self.level, self.fill, self.centre / 2, self.scale / 2])
        _scale(values, self.source.astype(np.uint32), recipe, matrix)
        return matrix

    def filled(self, values: Floats) -> Floats:
        """The complete matrix, in the features' own units."""
        columns = _expanded(values, self.source, self.level)
        np.copyto(columns, self.fill, where=np.isnan(columns))
        return columns

    def sorted_by_content(self, values: Floats) -> Self:
        """The columns in an order set by their values, for a learner that draws lots by column."""
        some = self.matrix(values[:: 1 + len(values) // 2000], float)
        order = np.argsort((np.sin(np.arange(len(some))) @ some).round(6), kind="stable")
        return type(self)(*(array[order] for array in vars(self).values()))

    def known(self, values: Floats) -> Bools:
        """Which cells of the matrix were measured rather than filled."""
        return ~np.isnan(values)[:, self.source]

    def to_arrays(self) -> Arrays:
        return dict(vars(self))

    @classmethod
    def from_arrays(cls, arrays: Arrays, n_features: int) -> Self:
        source, level = (arrays[name].astype(np.int64) for name in ("source", "level"))
        fill, centre, scale = (arrays[name].astype(float) for name in ("fill", "centre", "scale"))
        check_shapes(*((array, (source.size,)) for array in (source, level, fill, centre, scale)))
        if not ((source >= 0) & (source < n_features) & (scale > 0)).all():
            raise ValueError("The input columns don't fit the features.")
        return cls(source, level, fill, centre, scale)


@kernel(**ENTRY)
def _scale(values: Floats, source: Ints, recipe: Floats, matrix: Floats) -> None:
    level, fill, half_centre, half_scale = recipe[0], recipe[1], recipe[2], recipe[3]
    for row in range(len(values)):
        for j in range(len(source)):
            value = values[row, source[j]]
            known = value if level[j] < 0 else 1.0 * (value == level[j])
            # The difference of two halves is always finite.
            scaled = ((fill[j] if np.isnan(value) else known) / 2 - half_centre[j]) / half_scale[j]
            matrix[row, j] = min(max(scaled, -FARTHEST), FARTHEST)


def check_shapes(*pairs: tuple[Floats | Ints, tuple[int, ...]]) -> None:
    """Refuse saved arrays that don't have the shapes paired with them."""
    for array, shape in pairs:
        if array.shape != shape:
            raise ValueError(f"An array has the shape {array.shape} in place of {shape}.")


def _columns(samples: Samples) -> Iterator[tuple[int, int]]:
    for feature, count in enumerate(samples.level_counts.tolist()):
        if count <= 2:
            yield feature, count - 1
        else:
            commonest = np.argsort(-_level_totals(samples, feature), kind="stable")[:MOST_LEVELS]
            yield from ((feature, level) for level in sorted(commonest))


def _level_totals(samples: Samples, feature: int) -> Ints:
    codes = samples.values[:, feature]
    known = codes[~np.isnan(codes)].astype(np.intp)
    return np.bincount(known, minlength=samples.level_counts[feature])


def _modes(samples: Samples) -> Ints:
    counts = enumerate(samples.level_counts)
    return np.array([_level_totals(samples, i).argmax() if count else 0 for i, count in counts])


def _expanded(values: Floats, source: Ints, level: Ints) -> Floats:
    columns = np.take(values, source, axis=1).astype(float, copy=False)
    if (marks := level >= 0).any():
        codes = columns[:, marks]
        columns[:, marks] = np.where(np.isnan(codes), np.nan, codes == level[marks])
    return columns


def _statistics(columns: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Mean, deviation, least and greatest of the known values; zeros where there are none."""
    missing = np.isnan(columns)
    count = np.maximum(len(columns) - missing.sum(axis=0), 1)
    low, high = np.nan_to_num([np.fmin.reduce(columns), np.fmax.reduce(columns)])
    size = np.maximum(np.maximum(-low, high), np.finfo(float).tiny)
    shrunk = columns / size  # so that sums and squares can't overflow
    shrunk[missing] = 0
    mean = shrunk.sum(axis=0) / count
    shrunk -= mean
    shrunk[missing] = 0
    deviation = np.sqrt(np.einsum("ij,ij->j", shrunk, shrunk) / count)
    return mean * size, deviation * size, low, high
