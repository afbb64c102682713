"""How many noisy copies of its rows a tree is trained on."""

from typing import Any

from fewest.data.hardening import hardened
from fewest.data.samples import Samples

_ROWS_WANTED = 10_000
_CELLS_ALLOWED = 20_000_000
_MOST_COPIES = 20


def training_copies(samples: Samples, noise: Any, seed: int, least: int = 3) -> tuple[Samples, int]:
    """The rows to train on, one copy after another, and the number of copies."""
    most_rows = min(max(_ROWS_WANTED, least * samples.n_rows), _CELLS_ALLOWED // samples.n_features)
    training = hardened(samples, noise, seed, _MOST_COPIES, most_rows)
    return training, training.n_rows // samples.n_rows
