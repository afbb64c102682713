"""Values freed of their units."""

import numpy as np

from fewest.data.arrays import Floats
from fewest.data.samples import Samples


def unit_scaled(samples: Samples) -> Floats:
    """Numeric features from 0 to 1, and 0 if constant. Nominal ones keep their codes."""
    scaled = samples.values / 2  # so that a range can't overflow
    low, high = np.fmin.reduce(scaled), np.fmax.reduce(scaled)
    nominal = samples.level_counts > 0
    scaled -= np.where(nominal, 0.0, low)
    scaled /= np.where(nominal, 0.5, np.where(high > low, high - low, 1.0))
    return scaled
