"""How a study holds rows out."""

from dataclasses import dataclass

import numpy as np

from fewest.data.arrays import Bools, Ints
from fewest.data.phrases import listed
from fewest.data.samples import Samples
from fewest.validation.splits import (
    Split,
    groups_in_each_class,
    shuffled_by_class,
    stratified_splits,
)

N_FOLDS = 5
SAME_GROUPS = "rows of the same groups"  # held out where under two classes have several groups


@dataclass(frozen=True, eq=False)
class Plan:
    repeats: list[list[Split]]  # within one repeat, no row is tested twice
    units: Ints  # for each row, the independent unit that intervals count: its group, or itself
    headline: Bools  # for each class, whether it is tested well enough to count in the headline
    held_out: str  # what is held out, in the plural: "samples", "fields", "blocks"
    notes: tuple[str, ...] = ()

    @property
    def splits(self) -> list[Split]:
        return [split for repeat in self.repeats for split in repeat]


def table_plan(samples: Samples, seed: int) -> Plan:
    """Stratified folds of whole groups, repeated where the data is small."""
    units = np.arange(samples.n_rows) if samples.groups is None else samples.groups
    n_units = len(np.unique(units))
    held_out = "samples" if n_units > 0.8 * samples.n_rows else "groups"  # as with a few duplicates
    repeats = [
        stratified_splits(samples, N_FOLDS, seed + repeat)
        for repeat in range(_repeats(samples.n_rows, n_units))
    ]
    headline = groups_in_each_class(samples.labels, units, samples.n_classes) > 1
    if samples.groups is None or headline.all():
        return Plan(repeats, units, np.ones_like(headline), held_out)
    lone = listed(np.array(samples.classes)[~headline])
    note = (
        f"One group only, so not testable on new groups: {lone}. Such a class is tested on "
        "held-out rows of the group that it was learnt from, which flatters it"
    )
    if headline.sum() > 1:
        return Plan(repeats, units, headline, held_out, (f"{note}, so the headline omits it.",))
    units = np.where(headline[samples.labels], units, -1 - np.arange(samples.n_rows))
    units = np.unique(units, return_inverse=True)[1]
    return Plan(repeats, units, np.ones_like(headline), SAME_GROUPS, (f"{note}.",))


def random_plan(samples: Samples, train_share: float, repeats: int, seed: int) -> Plan:
    """The literature's protocol: rows drawn one by one, the same share from each class."""
    counts, rng = samples.class_counts, np.random.default_rng(seed)
    quotas = np.clip(np.round(counts * train_share), np.minimum(2, counts - 1), counts - 1)
    splits = []
    for _ in range(repeats):
        order, place = shuffled_by_class(samples.labels, rng)
        trains = place < quotas[samples.labels[order]]
        splits.append([Split(np.sort(order[trains]), np.sort(order[~trains]))])
    return Plan(splits, np.arange(samples.n_rows), counts > 0, "random rows")


def _repeats(rows: int, units: int) -> int:
    """With few units, the luck of one split moves the figure by points."""
    if units <= 300 and rows <= 3000:
        return 5 if rows <= 700 and units <= 60 else 3
    return 2 if rows <= 1000 else 1
