"""Columns whose values name the plant, animal or batch that a row came from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewest.data.arrays import Floats
from fewest.data.samples import Samples
from fewest.validation.partitions import Partition, are_whole
from fewest.validation.resemblance import Resemblance
from fewest.validation.splits import groups_in_each_class

_SEVERAL, _MANY = 8, 20
_LAST_PART = r"[\W_]*(?:\d+|[^\W\d_]+)[\W_]*$"


class IdColumn(NamedTuple):
    column: int
    groups: Partition
    nested: bool  # each group lies within one class
    afresh: bool = False  # the ids start again in each class
    stem: str | None = None  # an example, where a part of the id names the group
    restarts: bool = False  # the column counts the rows of each group


@dataclass(frozen=True, eq=False)
class IdJudge:
    samples: Samples
    classes: Partition
    resemblance: Resemblance

    def by_values(self, column: int) -> IdColumn | None:
        values = self.samples.values[:, column]
        groups = Partition.by(values, missing_apart=True)
        if not self._could_be_groups(groups):
            return None
        numeric = not self.samples.features[column].nominal
        if groups.lies_within(self.classes):
            found = self._nested_are_ids(groups, column, numeric)
            return IdColumn(column, groups, True) if found else None
        cells = self.classes & groups
        if self._start_afresh(groups, cells, column, numeric):
            return IdColumn(column, cells, True, afresh=True)
        found = self._crossed_are_ids(groups, cells, column, numeric)
        return IdColumn(column, groups, False) if found else None

    def by_stems(self, column: int) -> Iterator[IdColumn]:
        """For a column that differs in nearly every row: `309_1` and `309_2` share `309`."""
        levels, values = self.samples.features[column].levels, self.samples.values[:, column]
        for stems, example in _text_stems(levels, values) if levels else _number_stems(values):
            groups = Partition.by(stems, missing_apart=True)
            if not self._could_be_groups(groups):
                continue
            if nested := groups.lies_within(self.classes):
                found = self._nested_are_ids(groups, column, numeric=False)
            else:
                found = self._crossed_are_ids(groups, self.classes & groups, column, numeric=False)
            if found:
                yield IdColumn(column, groups, nested, stem=example)

    def by_restarts(self, column: int) -> IdColumn | None:
        """Fruits numbered 1 to 20, then 1 to 20 again, show where the next plant begins."""
        values = self.samples.values[:, column]
        starts = np.r_[True, values[1:] != values[:-1] + 1]
        if starts.mean() > 0.6 or np.mean(values[starts] == values[0]) < 0.8:
            return None
        groups = Partition(np.cumsum(starts) - 1)
        if groups.count < 2 * self.classes.count or not self.resemblance.within(groups, column):
            return None
        return IdColumn(column, groups, groups.lies_within(self.classes), restarts=True)

    def by_headings(self, column: int) -> IdColumn | None:
        groups = Partition.below_headings(self.samples.values[:, column])
        if groups is None or not self.are_batches(groups):
            return None
        return IdColumn(column, groups, True)

    def are_batches(self, groups: Partition) -> bool:
        """Whether the classes are made up of these groups, and the rows of each are alike."""
        return (
            self._could_be_groups(groups)
            and groups.count >= 2 * self.classes.count
            and groups.lies_within(self.classes)
            and self.resemblance.within(groups) > 0
        )

    def _could_be_groups(self, groups: Partition) -> bool:
        spare_rows = self.samples.n_rows - groups.count
        return groups.count >= 3 and groups.paired >= 0.3 and spare_rows >= 6

    def _nested_are_ids(self, groups: Partition, column: int, numeric: bool) -> bool:
        """Each value has one class. So has a count that tells the classes apart without fail."""
        in_each = groups_in_each_class(self.classes.codes, groups.codes)
        if groups.count < 2 * self.classes.count and np.mean(in_each > 1) <= 0.5:
            return False
        alike = self.resemblance.within(groups, column) > 0
        if not numeric:
            many = groups.count >= min(_MANY, 5 * self.classes.count) and groups.largest < 0.25
            return many or alike or groups.in_runs or groups.planned
        if self._ties_tell_class(groups) or (groups.planned and groups.count >= _MANY):
            return True
        consecutive = counts_up(self.samples.values[:, column], self.classes)
        if consecutive and groups.count >= _MANY and groups.even and groups.paired > 0.5:
            return True
        if groups.planned and (alike or groups.in_runs):
            return True
        if alike:
            repeats = groups.paired > (0.5 if consecutive else 0.8)
            return repeats and not self.resemblance.is_gradual(groups, column)
        return consecutive and groups.in_runs and groups.paired > 0.95

    def _start_afresh(
        self, groups: Partition, cells: Partition, column: int, numeric: bool
    ) -> bool:
        """Plant 1 of one class is no kin to plant 1 of another."""
        return (
            (not numeric or counts_up(self.samples.values[:, column], self.classes))
            and cells.paired > 0.8
            and self._is_sampling_plan(cells, column)
            and self.resemblance.within(cells, column) > 0
            and not self.resemblance.spans_classes(groups, column)
            and not (numeric and self.resemblance.is_gradual(cells, column))
        )

    def _is_sampling_plan(self, cells: Partition, column: int) -> bool:
        if cells.planned or cells.in_runs:
            return True
        return cells.count >= _MANY and self.resemblance.within(cells, column) > 0.2

    def _crossed_are_ids(
        self, groups: Partition, cells: Partition, column: int, numeric: bool
    ) -> bool:
        """Values span classes, as speakers do, and as the levels of any ordinary feature do."""
        if groups.count < _SEVERAL or groups.largest > 0.25:
            return False
        if numeric and (groups.paired < 0.9 or groups.sizes.std() > groups.sizes.mean()):
            return False
        if groups.count >= _MANY and numeric and self._ties_tell_class(groups):
            return True
        by_design = groups.planned or groups.in_runs or cells.in_runs
        needed = 0 if by_design or (groups.count >= _MANY and not numeric) else 0.25
        return (
            (by_design or groups.count >= 12)
            and self.resemblance.within(groups, column) > needed
            and not (numeric and self.resemblance.is_gradual(groups, column))
        )

    def _ties_tell_class(self, groups: Partition) -> bool:
        """Equal values share a class far more often than values that are next to each other."""
        if groups.count < _MANY or groups.paired < 0.8:
            return False
        rng, labels = np.random.default_rng(0), self.classes.codes
        first, second = groups.neighbours(rng)
        one_of_each = np.empty(groups.count, np.intp)
        shuffled = rng.permutation(len(labels))
        one_of_each[groups.codes[shuffled]] = labels[shuffled]
        tied = np.mean(labels[first] == labels[second])
        adjacent = np.mean(one_of_each[1:] == one_of_each[:-1])
        return bool(tied - adjacent > max(0.3, 2 / np.sqrt(groups.count)))


def counts_up(values: Floats, classes: Partition) -> bool:
    """Whether the different values are mostly 1, 2, 3, ..., over all or in each class."""
    known = ~np.isnan(values)
    if not (known.any() and are_whole(values)) or np.abs(values[known]).max() > 1e12:
        return False
    steps = np.diff(np.unique(values[known] + 4e12 * classes.codes[known]))
    steps = steps[steps < 2e12]
    return bool(steps.size and np.mean(steps == 1) >= 0.7)


def _text_stems(levels: Sequence[str], values: Floats) -> Iterator[tuple[Floats, str]]:
    """Ids without their last part, then without more parts, then without their first."""
    cuts = [_LAST_PART, r"[\W_]+[^\W_]+$", r"([\W_]+[^\W_]+){2}$", r"([\W_]+[^\W_]+){3}$"]
    known = ~np.isnan(values)
    places = values[known].astype(np.intp)
    for cut in map(re.compile, [*cuts, r"^[^\W_]+[\W_]+"]):
        if len({cut.sub("", level[-80:]) for level in levels[:2000]}) in (1, len(levels[:2000])):
            continue
        stems = [cut.sub("", level[-80:]) or level for level in levels]
        codes = np.full(len(values), np.nan)
        codes[known] = np.unique(stems, return_inverse=True)[1][places]
        yield codes, f"{stems[places[0]]!r} in {levels[places[0]]!r}"


def _number_stems(values: Floats) -> Iterator[tuple[Floats, str]]:
    """30901 and 30902 as fruits 1 and 2 of plant 309, where each stem counts from 1."""
    if not are_whole(values) or np.isnan(values).any():
        return
    for unit in (10, 100, 1000):
        stems, rests = np.divmod(values, unit)
        count = len(np.unique(stems))
        if np.count_nonzero(rests == 1) >= 0.9 * count and rests.min() > 0:
            yield stems, f"{stems[0]:.0f} in {values[0]:.0f}"
