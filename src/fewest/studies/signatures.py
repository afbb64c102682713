"""Each class's mean spectrum."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fewest.data.arrays import Floats
from fewest.data.samples import Feature, Samples

_FEWEST_POINTS = 12  # fewer numbered columns are more likely just numbered


@dataclass(frozen=True)
class Signatures:
    axis: str
    positions: list[float]  # of each feature on that axis
    means: list[list[float]]  # classes by features; NaN where a class has no value
    deviations: list[list[float]]


def signatures(samples: Samples) -> Signatures | None:
    """None unless the features lie along a spectrum."""
    axis = spectral_axis(samples.features)
    if axis is None:
        return None
    classes = [samples.values[samples.labels == c] for c in range(samples.n_classes)]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        means = [np.nanmean(rows, axis=0).tolist() for rows in classes]
        deviations = [np.nanstd(rows, axis=0).tolist() for rows in classes]
    return Signatures(axis[0], axis[1].tolist(), means, deviations)


def spectral_axis(features: Sequence[Feature]) -> tuple[str, Floats] | None:
    if all(feature.wavelength for feature in features):
        return "Wavelength (nm)", np.array([feature.wavelength for feature in features])
    if all(feature.band for feature in features):
        return "Band", np.array([feature.band for feature in features], float)
    if len(features) < _FEWEST_POINTS or any(feature.nominal for feature in features):
        return None
    try:
        return "Wavelength or wavenumber", np.array(
            [f.name.replace(",", ".") for f in features], float
        )
    except ValueError:
        return None
