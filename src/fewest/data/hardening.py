"""Training for measurement error, on noisy copies of the rows."""

import numpy as np

from fewest.data.noise import Noise
from fewest.data.samples import Samples


def hardened(
    samples: Samples, noise: Noise | float | None, seed: int, most_copies: int, most_rows: int
) -> Samples:
    """Noisy copies, one after another and as many as the limits allow; without noise, the rows."""
    stated = Noise.of(noise)
    if stated is None:
        return samples
    count = int(np.clip(most_rows // samples.n_rows, 1, most_copies))
    return stated.copies(samples, count, np.random.default_rng(seed))
