"""What marks a class: the few tests of a small CART tree, against the rest or another class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fewest.compute.parallel import on_threads
from fewest.data.arrays import Ints
from fewest.data.samples import Samples
from fewest.selection.marker_rules import answers, nodes_with_stand_ins, recounted
from fewest.trees.describe import Condition, TreeNode
from fewest.validation.splits import Split, shuffled_by_class

MOST_ROWS_A_SIDE = 1200
MOST_DEPTH = 3
LEAST_GAIN = 0.01  # of balanced accuracy, for each test
_NEITHER = -1


@dataclass(frozen=True)
class Sign:
    """One test of a marker's tree."""

    condition: Condition  # the side of the test that speaks for the marked class
    stand_ins: tuple[int, ...]  # other features that would do as well there, the best first


@dataclass(frozen=True)
class Marker:
    label: int  # the marked class
    other: int | None  # the class that it is told from, or None for all the rest
    tree: TreeNode  # label 0 is the marked class and 1 the other side; it counts all their rows
    signs: tuple[Sign, ...]  # from the root down; none if nothing marks the class
    # Of held-out rows, or None where none could be tested:
    missed: float | None  # the share of the class's that were taken for the other side
    false_alarms: float | None  # the share of the other side's that were taken for the class
    error: float | None  # the mean of the two, so guessing gets 0.5
    n_rows: int  # that the tree was grown on

    def sides(self, classes: Sequence[str]) -> tuple[str, str]:
        """Names for the tree's two labels."""
        return classes[self.label], "the rest" if self.other is None else classes[self.other]


def class_markers(
    samples: Samples, splits: Sequence[Split], seed: int, n_jobs: int | None = None
) -> list[Marker]:
    """A marker for each class that has rows, against all the others."""
    pairs = [(label, None) for label in range(samples.n_classes)]
    return pair_markers(samples, pairs, splits, seed, n_jobs)


def pair_markers(
    samples: Samples,
    pairs: Sequence[tuple[int, int | None]],
    splits: Sequence[Split],
    seed: int,
    n_jobs: int | None = None,
) -> list[Marker]:
    """A marker for the first class of each pair against the second, where both have rows."""
    found = on_threads(lambda pair: _marker(samples, *pair, splits, seed), pairs, n_jobs)
    return [marker for marker in found if marker is not None]


def _marker(
    samples: Samples, label: int, other: int | None, splits: Sequence[Split], seed: int
) -> Marker | None:
    opposed = True if other is None else samples.labels == other
    sides = np.where(samples.labels == label, 0, np.where(opposed, 1, _NEITHER))
    two_sided = replace(samples, labels=sides, classes=("marked", "other"))
    rows = np.flatnonzero(sides != _NEITHER)
    training = _some_of_each_side(two_sided, rows, seed)
    if not training.class_counts.all():
        return None
    tree = _small_tree(training, seed)
    tests = nodes_with_stand_ins(tree, training, np.arange(training.n_rows))
    signs = tuple(_sign(node, stand_ins) for node, stand_ins in tests)
    missed, false_alarms = _held_out_errors(two_sided, splits, seed)
    return Marker(
        int(label),
        None if other is None else int(other),
        recounted(tree, samples.values, rows, sides[rows]),
        signs,
        missed,
        false_alarms,
        None if missed is None or false_alarms is None else (missed + false_alarms) / 2,
        training.n_rows,
    )


def _some_of_each_side(two_sided: Samples, rows: Ints, seed: int) -> Samples:
    rows = rows[two_sided.labels[rows] != _NEITHER]
    order, place = shuffled_by_class(two_sided.labels[rows], np.random.default_rng(seed))
    return two_sided.rows(rows[np.sort(order[place < MOST_ROWS_A_SIDE])])


def _small_tree(training: Samples, seed: int) -> TreeNode:
    from fewest.trees.cart import CARTClassifier

    cart = CARTClassifier(
        "entropy",
        cp=2 * LEAST_GAIN,
        max_depth=MOST_DEPTH,
        max_surrogates=0,
        balanced=True,
        random_state=seed,
    )
    return cart.fit_samples(training).describe()


def _held_out_errors(two_sided: Samples, splits: Sequence[Split], seed: int) -> list[float | None]:
    """Each side's share of errors, by trees grown and pruned anew in each split."""
    wrong, tested = np.zeros(2), np.zeros(2)
    for train, test in splits:
        training = _some_of_each_side(two_sided, train, seed)
        rows = test[two_sided.labels[test] != _NEITHER]
        if len(rows) and training.class_counts.all():
            sides = two_sided.labels[rows]
            answered = answers(_small_tree(training, seed), two_sided.values, rows)
            wrong += np.bincount(sides[answered != sides], minlength=2)
            tested += np.bincount(sides, minlength=2)
    return [float(w / n) if n else None for w, n in zip(wrong, tested, strict=True)]


def _sign(node: TreeNode, as_good: Ints) -> Sign:
    condition = max(node.children, key=lambda child: child.counts[0] / sum(child.counts)).condition
    assert condition is not None
    others = tuple(feature for feature in as_good.tolist() if feature != condition.feature)
    return Sign(condition, others)
