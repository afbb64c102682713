"""One tree on all rows, with the accuracy of such trees on held-out ones."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from fewest.classifiers.registry import classifier_title, make_classifier
from fewest.data.arrays import Bools
from fewest.data.dataset import Dataset
from fewest.data.samples import Samples
from fewest.studies.design import held_out_plan
from fewest.studies.work import Progress, working_on
from fewest.trees.describe import TreeNode
from fewest.trees.single import SingleTree
from fewest.validation.metrics import Estimate, Scoring
from fewest.validation.splits import Split


@dataclass(frozen=True)
class GrownTree:
    title: str
    tree: TreeNode
    accuracy: Estimate
    held_out: str
    notes: tuple[str, ...]


def grow_tree(
    dataset: Dataset, kind: str, pruned: bool, seed: int, jobs: int, progress: Progress | None
) -> GrownTree:
    samples, plan = dataset.samples, held_out_plan(dataset, seed)
    grow = partial(_grown, kind=kind, pruned=pruned, seed=seed)
    with working_on(samples, jobs, progress) as work:
        (whole,), hits = work.stage(
            "Growing and testing the tree",
            [grow],
            [partial(_hits, grow=grow, split=split) for split in plan.splits],
        )
    accuracy = Scoring.of(samples.labels, plan).estimate([s.test for s in plan.splits], hits)
    return GrownTree(classifier_title(kind), whole.describe(), accuracy, plan.held_out, plan.notes)


def _grown(samples: Samples, kind: str, pruned: bool, seed: int) -> SingleTree:
    return make_classifier(kind, seed).set_params(pruned=pruned).fit_samples(samples)


def _hits(samples: Samples, grow: partial[SingleTree], split: Split) -> Bools:
    decided = grow(samples.rows(split.train)).decide(samples.values[split.test])
    return np.equal(decided, samples.labels[split.test])
