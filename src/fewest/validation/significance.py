"""Whether one classifier is better than another."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import stdtr

from fewest.data.arrays import Floats, Ints

LEVEL = 0.05


@dataclass(frozen=True)
class Comparison:
    better: str
    worse: str
    difference: float  # in accuracy, never below 0
    p: float  # two-sided, corrected for the number of pairs
    clear: bool  # p is at most the level


def paired_t_test(correct_a: Floats, correct_b: Floats) -> tuple[float, float]:
    """The chestnut paper's test: t, and the one-tailed p for "a is better than b".

    It takes the rows as independent. Where no row differs t is 0; where all differ alike, infinite.
    """
    gaps = np.asarray(correct_a, float) - np.asarray(correct_b, float)
    if len(gaps) < 2 or not gaps.any():
        return 0.0, 0.5
    with np.errstate(divide="ignore"):
        t = gaps.mean() / gaps.std(ddof=1) * np.sqrt(len(gaps))
    return float(t), float(stdtr(len(gaps) - 1, -t))


def compare_pairs(correct: Mapping[str, Floats], units: Ints, n_folds: int) -> list[Comparison]:
    """Every pair of classifiers, from each row's share of right answers; the best ones first.

    The test counts `units`, allows for the overlap of `n_folds` training sets (1 for a single
    split), and is corrected for the number of pairs by Holm's method.
    """
    shares = {name: np.asarray(rows, float) for name, rows in correct.items()}
    pairs = list(combinations(sorted(shares, key=lambda name: -shares[name].mean()), 2))
    units = np.unique(units, return_inverse=True)[1]
    raw = np.array([_p_value(shares[a] - shares[b], units, n_folds) for a, b in pairs])
    return [
        Comparison(a, b, float(shares[a].mean() - shares[b].mean()), p, p <= LEVEL)
        for (a, b), p in zip(pairs, _holm(raw).tolist(), strict=True)
    ]


def _p_value(gaps: Floats, units: Ints, n_folds: int) -> float:
    sizes, totals = np.bincount(units), np.bincount(units, gaps)
    differing = int(np.count_nonzero(np.abs(totals) > 1e-9))
    if differing < 2:
        return 1.0
    weights = sizes / len(gaps)
    # How far the mean moves when each unit is left out.
    moves = (totals / len(gaps) - weights * gaps.mean()) / (1 - weights)
    variance = moves @ moves * (1 - 1 / len(sizes))
    freedom = max(1 / (weights @ weights) - 1, 1)
    if n_folds > 1:
        variance *= 1 + n_folds / (n_folds - 1)  # the corrected resampled t-test
    with np.errstate(divide="ignore"):
        p = 2 * stdtr(freedom, -abs(gaps.mean()) / np.sqrt(variance))
    # No evidence is stronger than all the units that differ falling on one side.
    return max(float(p), 0.5 ** (differing - 1))


def _holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)
