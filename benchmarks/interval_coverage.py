"""Check the intervals and tests on simulated data: python -m benchmarks.interval_coverage [RUNS]"""

import sys

import numpy as np
from scipy.optimize import brentq

from benchmarks.simulated_groups import (
    N_FOLDS,
    Learner,
    World,
    cross_validated,
    gaussian,
    nearest_neighbour,
)
from fewest.data.arrays import Floats
from fewest.validation.intervals import accuracy_interval, beats_guessing, wilson
from fewest.validation.significance import compare_pairs

REPEATS = 2
WORLDS = {
    "no groups, 20 rows a class": World((20,) * 3),
    "no groups, 100 rows a class": World((100,) * 3),
    "3 groups a class": World((3,) * 3, rows=10),
    "6 groups a class": World((6,) * 3, rows=10),
    "20 groups a class": World((20,) * 3, rows=10),
    "6 groups a class, rows nearly alike": World((6,) * 3, rows=10, shared=0.95),
    "6 groups a class, very unequal": World((6,) * 3, rows=10, unevenness=1.2),
    "20 groups a class, very unequal": World((20,) * 3, rows=5, unevenness=1.2),
    "60 groups a class, 95% single rows": World((60,) * 3, rows=5, shared=0.95, single=0.95),
}
NOISE_WORLDS = WORLDS | {
    "no groups, 50 and 50 rows": World((50, 50)),
    "no groups, 190 and 10 rows": World((190, 10)),
    "20 and 4 groups": World((20, 4), rows=10),
}


def fresh_accuracy(world: World, separation: float, rng: np.random.Generator) -> float:
    """Of a classifier fitted to one draw, averaged over 30 draws."""
    means, accuracies = world.means(separation), []
    for _ in range(30):
        known, fresh = world.draw(means, rng), world.draw(means, rng, times=5)
        accuracies.append(np.mean(gaussian(*known[:2], fresh.values) == fresh.labels))
    return float(np.mean(accuracies))


def coverage(world: World, accuracy: float, runs: int) -> tuple[float, float]:
    """How often the interval holds the accuracy on fresh groups; its mean width over Wilson's."""
    separation = brentq(
        lambda s: fresh_accuracy(world, s, np.random.default_rng(0)) - accuracy, 0, 12, xtol=0.02
    )
    rng, means = np.random.default_rng(1), world.means(separation)
    fresh = World((4000,) * len(world.groups)).draw(means, rng)
    covered, widths = [], []
    for _ in range(runs):
        draw = world.draw(means, rng)
        correct = (cross_validated([gaussian], draw, REPEATS)[0] == draw.labels).mean(axis=0)
        low, high = accuracy_interval(correct, draw.units)
        covered.append(low <= np.mean(gaussian(*draw[:2], fresh.values) == fresh.labels) <= high)
        widths.append((high - low) / np.ptp(wilson(correct.mean(), sum(world.groups))))
    return float(np.mean(covered)), float(np.mean(widths))


def beats_guessing_rates(world: World, separation: float, runs: int) -> list[float]:
    """For the Gaussian classifier and the nearest neighbour."""
    rng, verdicts = np.random.default_rng(2), []
    for _ in range(runs):
        draw = world.draw(world.means(separation), rng)
        both = cross_validated([gaussian, nearest_neighbour], draw, REPEATS)
        verdicts.append([beats_guessing(draw.labels, predicted, draw.units) for predicted in both])
    return np.mean(verdicts, axis=0).tolist()


def on_columns(learner: Learner, columns: slice) -> Learner:
    return lambda train, labels, test: learner(train[:, columns], labels, test[:, columns])


def clear_differences(
    world: World, learners: list[Learner], means: Floats, runs: int
) -> tuple[float, float]:
    """How often two classifiers differ clearly, and the mean gap between them."""
    rng, clear, gaps = np.random.default_rng(3), [], []
    for _ in range(runs):
        draw = world.draw(means, rng)
        first, second = (cross_validated(learners, draw, REPEATS) == draw.labels).mean(axis=1)
        clear.append(compare_pairs({"a": first, "b": second}, draw.units, N_FOLDS)[0].clear)
        gaps.append(first.mean() - second.mean())
    return float(np.mean(clear)), float(np.mean(gaps))


def on_halves(learner: Learner, first: float, second: float) -> tuple[list[Learner], Floats]:
    """One learner on each half of the features, and class means that separate each half so far."""
    learners = [on_columns(learner, slice(3)), on_columns(learner, slice(3, 6))]
    return learners, np.hstack([first * np.eye(3), second * np.eye(3)])


def main(runs: int) -> None:
    print("Coverage (width over Wilson's on the groups) near 60%, 80% and 98% accuracy")
    for name, world in WORLDS.items():
        cells = (coverage(world, accuracy, runs) for accuracy in (0.6, 0.8, 0.98))
        print(f"| {name} |", *(f"{share:.1%} ({width:.2f}) |" for share, width in cells))
    print("Beats guessing: Gaussian and nearest neighbour on noise; Gaussian at a separation of 2")
    for name, world in NOISE_WORLDS.items():
        rates = [
            *beats_guessing_rates(world, 0, runs),
            beats_guessing_rates(world, 2, runs // 5)[0],
        ]
        print(f"| {name} |", *(f"{rate:.1%} |" for rate in rates))
    print("Clear differences between equally good Gaussians (weak, strong), nearest neighbours")
    equals = on_halves(gaussian, 0.7, 0.7), on_halves(gaussian, 2, 2)
    equals += (on_halves(nearest_neighbour, 0.7, 0.7),)
    for name, world in WORLDS.items():
        rates = [clear_differences(world, *pair, runs)[0] for pair in equals]
        print(f"| {name} |", *(f"{rate:.1%} |" for rate in rates))
    print("Clear differences (true gap) on 60 groups of 10 rows, by the variance shared in a group")
    unequals = [
        ([gaussian, nearest_neighbour], World((20,) * 3).means(1.5)),
        on_halves(gaussian, 2.7, 1.93),
        on_halves(gaussian, 1.7, 1.28),
    ]
    for shared in (0.2, 0.5, 0.8):
        world = World((20,) * 3, rows=10, shared=shared)
        cells = (clear_differences(world, *pair, runs) for pair in unequals)
        print(f"| {shared:.0%} |", *(f"{rate:.0%} ({gap:.1%}) |" for rate, gap in cells))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
