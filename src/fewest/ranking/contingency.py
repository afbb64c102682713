"""How strongly binned features go with one other column of codes."""

import math
from typing import NamedTuple

import numpy as np

from fewest.compute.kernel import ENTRY, INNER, kernel
from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Samples
from fewest.ranking.discretise import Bins, mdl_bins


class Association(NamedTuple):
    """For each feature. Entropies are in bits."""

    gain: Floats
    own_entropy: Floats
    other_entropy: Floats
    chi_squared: Floats

    @property
    def gain_ratio(self) -> Floats:
        return _ratio(self.gain, self.own_entropy)

    @property
    def symmetrical_uncertainty(self) -> Floats:
        return _ratio(2 * self.gain, self.own_entropy + self.other_entropy)


def class_association(samples: Samples) -> Association:
    bins = samples.derived(mdl_bins)
    return association(bins, np.arange(samples.n_features), samples.labels, samples.n_classes)


def association(bins: Bins, features: Ints, other: Ints, other_size: int) -> Association:
    """`other` holds codes below `other_size`, and `other_size` itself for missing."""
    other = other.astype(np.int32)
    features = features[bins.sizes[features] > 1].astype(np.int64)
    measures = np.zeros((len(bins.sizes), 4))
    room = np.empty((bins.sizes[features].max(initial=0) + 1, other_size + 1))
    sums = np.empty(len(room)), np.empty(other_size + 1)
    _measure_each(bins.codes, bins.sizes, features, other, room, sums, measures)
    return Association(*measures.T)


def _ratio(gain: Floats, entropy: Floats) -> Floats:
    return np.divide(gain, entropy, out=np.zeros_like(gain), where=gain > 0)


@kernel(**ENTRY)
def _measure_each(
    codes: Ints,
    sizes: Ints,
    features: Ints,
    other: Ints,
    table: Floats,
    sums: tuple[Floats, Floats],
    measures: Floats,
) -> None:
    height_sums, width_sums = sums
    width = table.shape[1] - 1
    for feature in features:
        height = sizes[feature]
        for i in range(height + 1):
            for j in range(width + 1):
                table[i, j] = 0.0
        for row in range(len(other)):
            table[np.uint32(codes[feature, row]), np.uint32(other[row])] += 1.0
        total = _add_up(table, height + 1, width + 1, height_sums, width_sums)
        if height_sums[height] == total or width_sums[width] == total:
            continue
        if height_sums[height] or width_sums[width]:
            _share_out_missing(table, height, total, height_sums, width_sums)
            total = _add_up(table, height, width, height_sums, width_sums)
        _measure(table, height, total, sums, measures[feature])


@kernel(**INNER)
def _add_up(
    table: Floats, height: int, width: int, height_sums: Floats, width_sums: Floats
) -> float:
    total = 0.0
    for j in range(width):
        width_sums[j] = 0.0
    for i in range(height):
        across = 0.0
        for j in range(width):
            across += table[i, j]
            width_sums[j] += table[i, j]
        height_sums[i] = across
        total += across
    return total


@kernel(**INNER)
def _share_out_missing(
    table: Floats, height: int, total: float, height_sums: Floats, width_sums: Floats
) -> None:
    """Rows that lack one code go by its totals, and rows that lack both by the complete rows."""
    width = table.shape[1] - 1
    own_known, other_known = total - height_sums[height], total - width_sums[width]
    complete = own_known - width_sums[width] + table[height, width]
    growth = 1.0 + table[height, width] / complete if complete else 1.0
    for i in range(height):
        for j in range(width):
            table[i, j] = (
                table[i, j] * growth
                + table[height, j] * height_sums[i] / own_known
                + table[i, width] * width_sums[j] / other_known
            )


@kernel(**INNER)
def _measure(
    table: Floats, height: int, total: float, sums: tuple[Floats, Floats], measures: Floats
) -> None:
    height_sums, width_sums = sums
    gain = own_entropy = other_entropy = chi_squared = 0.0
    for i in range(height):
        own_entropy += _bits(height_sums[i], total)
        for j in range(table.shape[1] - 1):
            expected = height_sums[i] * width_sums[j] / total
            if expected > 0:
                excess = table[i, j] - expected
                chi_squared += excess * excess / expected
                gain -= _bits(table[i, j], expected)
    for j in range(table.shape[1] - 1):
        other_entropy += _bits(width_sums[j], total)
    measures[0] = gain / total if gain > 1e-13 * total else 0.0
    measures[1] = own_entropy / total
    measures[2] = other_entropy / total
    measures[3] = chi_squared


@kernel(**INNER)
def _bits(count: float, out_of: float) -> float:
    return count * math.log2(out_of / count) if count > 0 else 0.0
