"""Training a tree for measurement error, on noisy copies of its rows."""

from typing import Any

import numpy as np

from fewest.data.noise import Noise
from fewest.data.samples import Samples

_ROWS_WANTED = 10_000
_CELLS_ALLOWED = 20_000_000
_MOST_COPIES = 20


def training_copies(samples: Samples, noise: Any, seed: int, least: int = 3) -> tuple[Samples, int]:
    """The rows to train on, one copy after another, and the number of copies."""
    stated = Noise.of(noise)
    if stated is None:
        return samples, 1
    count = int(np.clip(_ROWS_WANTED // samples.n_rows, least, _MOST_COPIES))
    count = max(1, min(count, _CELLS_ALLOWED // samples.values.size))
    return stated.copies(samples, count, np.random.default_rng(seed)), count
