"""Features that repeat over the rows of a plant, because they were measured once for it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fewest.data.arrays import Bools, Floats, Ints
from fewest.validation.partitions import Partition

_CONSTANT = 0.98  # the share of a group's pairs that agree in a feature measured once for it


class Blocks(NamedTuple):
    groups: Partition
    columns: Ints


def repeated_blocks(values: Floats, numeric: Bools, classes: Partition) -> Blocks | None:
    """Split the classes by one column after another, each time by the one whose ties coincide
    best with the groups so far, until the groups look sampled rather than accidental."""
    gaps = np.isnan(values)
    search = _Search(np.where(gaps, np.inf, values) if gaps.any() else values, numeric, classes)
    found = next(filter(None, map(search.grow, search.seeds())), None)
    if found is None:
        return None
    # The first seed may have been a fruit's own feature, which splits the plants needlessly.
    again = filter(None, map(search.grow, search.richest(found.columns)))
    found = min([found, *again], key=lambda blocks: blocks.groups.count)
    across = search.partition_by(found.columns)
    return Blocks(across, found.columns) if across.count <= found.groups.count / 2 else found


class _Search:
    def __init__(self, values: Floats, numeric: Bools, classes: Partition) -> None:
        self.values, self.numeric, self.classes = values, numeric, classes
        self.rng = np.random.default_rng(0)
        self.chance = self._agreement(*classes.neighbours(self.rng))
        self.varies = self.chance < 0.9

    def seeds(self) -> Iterator[Ints]:
        """The columns that stay the same from row to row, then each rich column alone."""
        rows = np.arange(min(len(self.values) - 1, 20_000))
        sticky = self._beyond_chance(self._agreement(rows, rows + 1))
        if sticky.max(initial=0) >= 0.4:
            yield np.flatnonzero(sticky >= 0.8 * sticky.max())
        yield from self.richest(np.flatnonzero(self.varies))

    def richest(self, columns: Ints) -> Ints:
        """As seeds of one column each, the numeric ones that least often tie by chance."""
        columns = columns[self.numeric[columns]]
        tries = int(np.clip(1_000_000 // len(self.values), 3, 30))
        return columns[np.argsort(self.chance[columns], kind="stable")][:tries, None]

    def grow(self, seed: Ints) -> Blocks | None:
        groups, used, found = self.classes & self.partition_by(seed), len(seed), None
        while groups.paired >= 0.6 and len(self.values) - groups.count >= 10:
            agreement = self._agreement(*groups.neighbours(self.rng))
            members = self.varies & (agreement >= _CONSTANT)
            if self._look_sampled(groups, np.flatnonzero(members), used):
                found = Blocks(groups, np.flatnonzero(members))
            gains = np.where(members, 0, self._beyond_chance(agreement))
            if gains.max() < (0.5 if found else 0.05) or used >= 12:
                break
            groups, used = groups & Partition.by(self.values[:, gains.argmax()]), used + 1
        return found

    def partition_by(self, columns: Ints) -> Partition:
        groups = Partition.by(self.values[:, columns[0]])
        for column in columns[1:]:
            groups &= Partition.by(self.values[:, column])
        return groups

    def _look_sampled(self, groups: Partition, members: Ints, used: int) -> bool:
        """Accidental ties give many lone rows, a few large groups, and no further columns."""
        if len(members) < 2 or groups.count < max(6, 1.5 * self.classes.count):
            return False
        if groups.largest > 0.25 or groups.sizes.std() > 1.2 * groups.sizes.mean():
            return False
        one_of_each = groups.one_of_each
        ranks = np.array([Partition.by(self.values[one_of_each, c]).codes for c in members])
        unrelated = _unrelated(ranks)
        levels = ranks.max(axis=1)[unrelated] + 1
        rich = int(np.count_nonzero(self.numeric[members][unrelated] & (levels >= 4)))
        if np.log(levels).sum() < np.log(2 * self.partition_by(members).count):
            return False  # every combination occurs, as in a factorial experiment
        lone = float(np.mean(groups.sizes == 1))
        few_lone = lone <= 0.1
        if groups.planned or (groups.in_runs and few_lone):
            return rich >= 2 or len(levels) >= 5
        # Rounded lengths that tie by chance take their ratios and products with them.
        return rich >= used + (1 if few_lone else 3) and (lone <= 0.25 or groups.in_runs)

    def _agreement(self, first: Ints, second: Ints) -> Floats:
        return (self.values[first] == self.values[second]).sum(axis=0) / max(len(first), 1)

    def _beyond_chance(self, agreement: Floats) -> Floats:
        """Cohen's kappa."""
        return self.varies * (agreement - self.chance) / (1 - self.chance).clip(0.1)


def _unrelated(ranks: Ints) -> Bools:
    """Which rows of ranks don't follow an earlier one, as one length in two units does."""
    centred = ranks - ranks.mean(axis=1, keepdims=True)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-12)
    return ~np.tril(np.abs(centred @ centred.T) > 0.95, -1).any(axis=1)
