"""The scoreboard's contest on six more tables: python -m benchmarks.more_scoreboard

It needs the shared data, and the scoreboard itself, beside the checkout.
"""

import sys
from functools import partial
from importlib import import_module

import numpy as np

from tests.shared_files import SHARED, reference_samples

SIZES = {"diabetes": 3, "glass": 4, "ionosphere": 5, "segment-challenge": 4, "wdbc": 4, "wine": 3}


def load(name: str) -> tuple[np.ndarray, np.ndarray, None]:
    samples = reference_samples(name)
    varied = np.ptp(samples.values, axis=0) > 0  # scikit-learn's LDA fails on a constant
    return samples.values[:, varied], samples.labels, None


def main() -> None:
    sys.path.append(str(SHARED))
    board = import_module("scoreboard")
    tasks = {name: board.Task(partial(load, name), size, 0.05) for name, size in SIZES.items()}
    product = {n: board.measure(t, board.score_product, 1)["product"] for n, t in tasks.items()}
    board.report(product, {n: board.measure(t, board.score_peers, 1) for n, t in tasks.items()})


if __name__ == "__main__":
    main()
