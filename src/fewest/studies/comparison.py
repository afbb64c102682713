"""The folds' trials, summed up: classifiers side by side, clean and under error."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import make_interp_spline

from fewest.data.arrays import Floats
from fewest.data.noise import Noise
from fewest.data.samples import Feature
from fewest.studies.folds import RECOMMENDED, Fold, Trials
from fewest.studies.robustness import LEVELS, STRESS_TEST, Trial, counts_tried
from fewest.validation.metrics import Estimate, Scoring, row_means
from fewest.validation.significance import Comparison, compare_pairs


@dataclass(frozen=True)
class Contender:
    name: str
    hardened: bool
    clean: Estimate
    noisy: Estimate
    balanced_accuracy: float
    by_level: list[Estimate]
    by_count: list[Estimate]


@dataclass(frozen=True)
class Robustness:
    noise: str  # in words, as it falls on the core
    stated: bool  # by the user; otherwise it is the paper's stress test
    draws: int  # for each test of a row
    curve_rows: int
    levels: list[float]  # multiples of the noise
    counts: list[int]  # of features with noise
    recommended: Contender
    contenders: list[Contender]
    clean_pairs: list[Comparison]
    noisy_pairs: list[Comparison]  # among the hardened classifiers, where an error was stated


def compare(
    folds: Sequence[Fold],
    scoring: Scoring,
    noise: Noise | None,
    core: Sequence[Feature],
    draws: int,
    n_folds: int,
) -> Robustness:
    trials = [fold.trials for fold in folds if fold.trials]
    rows, curve_rows = [fold.rows for fold in folds], [t.curve_rows for t in trials]
    counts = counts_tried(len(core))

    def contender(name: str, hardened: bool, runs: list[Trial]) -> Contender:
        tested, right = row_means(*scoring.joined(rows, [run.clean for run in runs]))
        by_count = [_at_shares(r, t, counts / len(core)) for r, t in zip(runs, trials, strict=True)]
        return Contender(
            name,
            hardened,
            scoring.estimate(rows, [run.clean for run in runs]),
            scoring.estimate(rows, [run.noisy for run in runs]),
            float(row_means(scoring.labels[tested], right)[1].mean()),
            curve([run.by_level for run in runs]),
            curve(by_count),
        )

    def curve(points_by_fold: list[Floats]) -> list[Estimate]:
        return [scoring.estimate(curve_rows, point) for point in zip(*points_by_fold, strict=True)]

    def pairs(runs: dict[str, list[Trial]], of: Callable[[Trial], Floats]) -> list[Comparison]:
        means = {
            name: row_means(*scoring.joined(rows, [of(run) for run in its_runs]))
            for name, its_runs in runs.items()
        }
        tested = next(iter(means.values()))[0]
        correct = {name: right for name, (_, right) in means.items()}
        return compare_pairs(correct, scoring.units[tested], n_folds)

    plain = {name: [t.plain[name] for t in trials] for name in trials[0].plain}
    hardened = {name: [t.hardened[name] for t in trials] for name in trials[0].hardened}
    return Robustness(
        noise=(noise or STRESS_TEST).describe(core),
        stated=noise is not None,
        draws=draws,
        curve_rows=len(np.unique(np.concatenate(curve_rows))),
        levels=list(LEVELS),
        counts=counts.tolist(),
        recommended=contender(RECOMMENDED, noise is not None, [t.recommended for t in trials]),
        contenders=[contender(name, False, runs) for name, runs in plain.items()]
        + [contender(name, True, runs) for name, runs in hardened.items()],
        clean_pairs=pairs(plain, lambda run: run.clean),
        noisy_pairs=pairs(hardened or plain, lambda run: run.noisy),
    )


def _at_shares(run: Trial, trials: Trials, shares: Floats) -> Floats:
    """Folds choose cores of different sizes, so they are lined up by the share that is noisy."""
    line = make_interp_spline(trials.counts / trials.counts[-1], run.by_count, k=1)
    return line(shares).clip(0, 1)
