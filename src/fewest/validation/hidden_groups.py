"""Rows that come from one plant, animal or batch, found in a table that doesn't say so."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from fewest.data.arrays import Floats, Ints, outermost
from fewest.data.phrases import listed
from fewest.data.samples import Samples
from fewest.validation.duplicate_rows import exact_copies, near_copies
from fewest.validation.giveaways import RESTATES
from fewest.validation.id_columns import IdColumn, IdJudge, counts_up
from fewest.validation.partitions import Partition, are_whole, lone_shares
from fewest.validation.repeated_blocks import Blocks, repeated_blocks
from fewest.validation.resemblance import Resemblance


@dataclass(frozen=True, eq=False)
class HiddenGroups:
    groups: Partition
    grouping: str  # what one group is
    evidence: str  # a clause that says how it shows


@dataclass(frozen=True, eq=False)
class GroupSearch:
    """`samples` has all the columns that may be clues, whether or not they will be features."""

    samples: Samples
    giveaways: Mapping[int, str]
    ignored: Collection[int]
    dates: Mapping[str, Floats]  # no features, but a day's samples may be a batch

    def id_columns(self, with_crossed: bool) -> list[int]:
        """The columns that name groups and measure nothing. Those that span classes give no answer
        away, so they count only `with_crossed`, and only where they give the groups."""
        best = self._best_id if with_crossed else None
        naming = [i for i in self._ids if (i.nested and not i.afresh) or i is best]
        return [i.column for i in naming if self._is_name(i) and not (i.stem or i.restarts)]

    def groups(self) -> HiddenGroups | None:
        best, blocks = self._best_id, self._blocks
        if blocks and not (best and _serves_for(best.groups, blocks.groups)):
            names = listed((self.samples.names[c] for c in blocks.columns), most=3)
            return HiddenGroups(blocks.groups, "block of rows", f"rows that repeat {names}")
        if best:
            return self._described(best)
        for name, days in self.dates.items():
            if self._judge.are_batches(groups := Partition.by(days, missing_apart=True)):
                return HiddenGroups(groups, name, f"rows with the same {name}")
        if runs := self._resemblance.regular_runs():
            return HiddenGroups(runs, "run of rows", f"runs of {runs.sizes[0]} rows that are alike")
        return self._copies()

    def _described(self, found: IdColumn) -> HiddenGroups:
        name = self.samples.names[found.column]
        if found.stem:
            evidence = f"rows whose {name} shares a stem, such as {found.stem}"
            return HiddenGroups(found.groups, f"{name} stem", evidence)
        if found.restarts:
            return HiddenGroups(found.groups, "run of rows", f"rows that {name} counts through")
        evidence = f"rows with the same {name}{' in one class' * found.afresh}"
        return HiddenGroups(found.groups, name, evidence)

    def _copies(self) -> HiddenGroups | None:
        skipped = {*self.giveaways, *self.ignored}
        kept = (
            self.samples.columns([c for c in range(self.samples.n_features) if c not in skipped])
            if skipped
            else self.samples
        )
        if not kept.n_features:
            return None
        copies = exact_copies(kept.values)
        measured = [feature.measured for feature in kept.features]
        distinct = copies or Partition(np.arange(kept.n_rows))
        values = kept.values if all(measured) else kept.values[:, measured]
        if near := near_copies(values, self._classes, distinct):
            return HiddenGroups(near, "set of near-duplicate rows", "rows that are nearly the same")
        if copies:
            evidence = f"rows that are the same ({kept.n_rows - copies.count} repeat another)"
            return HiddenGroups(copies, "set of duplicate rows", evidence)
        return None

    @cached_property
    def _best_id(self) -> IdColumn | None:
        """The likeliest, unless its groups lie within far fewer: plants within orchards."""
        ids = [i for i in self._ids if not self._is_treatment(i)] or self._ids
        ids = sorted(ids, key=lambda i: (not self._is_name(i), i.stem is not None, not i.nested))
        best = ids[0] if ids else None
        for other in ids:
            if best and other.groups.count <= 0.6 * best.groups.count:
                best = other if best.groups.lies_within(other.groups, 0.05) else best
        return best

    @cached_property
    def _ids(self) -> list[IdColumn]:
        lone, judge, nominal = self._lone_shares, self._judge, self.samples.level_counts > 0
        columns = outermost(np.flatnonzero(nominal & (lone <= 0.7)), 60)
        columns += outermost(np.flatnonzero(~nominal & (lone <= 0.5)), self._most_numeric)
        found = [i for c in sorted(columns) if (i := judge.by_values(c)) and self._stands_out(i)]
        for column, reason in self.giveaways.items():
            if reason != RESTATES:
                found += judge.by_stems(column)
        sparse = np.flatnonzero(np.isnan(self.samples.values[1:10]).any(axis=0) & (lone == 1))
        found += filter(None, map(judge.by_headings, outermost(sparse, 10)))
        if found or self._blocks:
            return found
        return [i for c in columns if not nominal[c] and (i := judge.by_restarts(c))]

    @cached_property
    def _blocks(self) -> Blocks | None:
        repeating = self._lone_shares <= 0.4
        repeating[list(self.giveaways)] = False
        columns: Ints = np.array(outermost(np.flatnonzero(repeating), 200), np.intp)
        numeric = self.samples.level_counts[columns] == 0
        if len(columns) < 2:
            return None
        found = repeated_blocks(self.samples.columns(columns).values, numeric, self._classes)
        if found is None or len(found.columns) >= self.samples.n_features - len(self.giveaways):
            return None
        return Blocks(found.groups, columns[found.columns])

    def _stands_out(self, found: IdColumn) -> bool:
        """Of the numbers that repeat in blocks, one is an id only if it tells the blocks apart."""
        nominal = self.samples.features[found.column].nominal
        if nominal or not (self._blocks and self._in_blocks(found.column)):
            return True
        as_fine = found.groups.count >= self._blocks.groups.count
        return (as_fine or (found.nested and not found.afresh)) and self._is_numbering(found)

    def _is_name(self, found: IdColumn) -> bool:
        """Rather than something measured once for each group."""
        if found.stem or self.samples.features[found.column].nominal or self._is_numbering(found):
            return True
        only_clue = len(self._ids) == 1 and self.samples.groups is None
        alone = found.nested and only_clue and not self._in_blocks(found.column)
        return alone and are_whole(self.samples.values[:, found.column])

    def _is_numbering(self, found: IdColumn) -> bool:
        values = self.samples.values[:, found.column]
        return (found.column == 0 and are_whole(values)) or counts_up(values, self._classes)

    def _is_treatment(self, found: IdColumn) -> bool:
        """Whether the groups are just each class under each combination of two factors."""
        each = found.groups.count / self._classes.count
        if not found.nested or each > 12:
            return False
        few = np.flatnonzero((self.samples.level_counts > 1) & (self.samples.level_counts < each))
        factors = [Partition.by(self.samples.values[:, c]) for c in outermost(few, 20)]
        return any(
            a.count * b.count == each and (a & b & self._classes).count == found.groups.count
            for a, b in combinations([f for f in factors if found.groups.lies_within(f)], 2)
        )

    def _in_blocks(self, column: int) -> bool:
        return self._blocks is not None and column in self._blocks.columns

    @property
    def _most_numeric(self) -> int:
        return int(np.clip(3_000_000 // self.samples.n_rows, 6, 60))

    @cached_property
    def _judge(self) -> IdJudge:
        return IdJudge(self.samples, self._classes, self._resemblance)

    @cached_property
    def _resemblance(self) -> Resemblance:
        measured = np.array([feature.measured for feature in self.samples.features])
        measured[list(self.giveaways)] = False
        return Resemblance(self.samples, np.flatnonzero(measured))

    @cached_property
    def _classes(self) -> Partition:
        return Partition.by(self.samples.labels)

    @cached_property
    def _lone_shares(self) -> Floats:
        return lone_shares(self.samples.values)


def _serves_for(named: Partition, blocks: Partition) -> bool:
    """Whether holding out the named groups holds out the blocks too, but for chance ties."""
    return named.count <= blocks.count / 0.6
