"""Columns that give the answer away: row ids, counters, and the label in other words."""

from functools import reduce
from operator import and_

import numpy as np

from fewest.data.arrays import Bools, Floats, Ints, outermost
from fewest.data.samples import Feature, Samples
from fewest.validation.partitions import Partition, are_whole

ROW_ID = "ids or free text"
COUNTER = "counting the rows"
GROUP_ID = "naming groups of rows"
RESTATES = "restating the class"

_SPARE_ROWS = 10  # with fewer rows beyond one a value, agreement with the class may be chance
_EXPECTED_TIES = 8  # a measurement then has none once in 3,000 times
_PRESENCE = {"yes", "no", "y", "n", "true", "false", "present", "absent", "+", "-"}


def giveaways(samples: Samples) -> dict[int, str]:
    """Each such column's place, with the reason."""
    classes = Partition.by(samples.labels)
    found = dict.fromkeys(_row_ids(samples), ROW_ID)
    everything = Partition(np.zeros(samples.n_rows, np.intp))
    found |= dict.fromkeys(_counters(samples, everything) + _counters(samples, classes), COUNTER)
    return dict.fromkeys(_restating(samples, classes, set(found)), RESTATES) | found


def group_numberings(samples: Samples, groups: Partition) -> dict[int, str]:
    """Once the groups are known: columns that count the rows of each, or count the groups."""
    found = dict.fromkeys(_counters(samples, groups), COUNTER)
    if groups.paired > 0.5:
        one_of_each = samples.rows(groups.one_of_each)
        for column in _counters(one_of_each, Partition.by(one_of_each.labels)):
            if groups.lies_within(Partition.by(samples.values[:, column])):
                found[column] = GROUP_ID
    return found


def _counters(samples: Samples, within: Partition) -> list[int]:
    """Whole numbers that go up in ones within each group. Measurements so dense would tie."""
    head = samples.values[:50]
    whole = (head == np.floor(head)).any(axis=0) & ~(np.abs(head - np.floor(head)) > 0).any(axis=0)
    whole &= samples.level_counts == 0
    return [
        c for c in outermost(np.flatnonzero(whole), 60) if _counts(samples.values[:, c], within)
    ]


def _counts(values: Floats, within: Partition) -> bool:
    known = np.abs(values) < 1e15
    values, groups = values[known], within.codes[known]
    if len(values) < 6 or not are_whole(values):
        return False
    order = np.lexsort((values, groups))
    steps = np.diff(values[order])[np.diff(groups[order]) == 0]
    ones, ties = int(np.sum(steps == 1)), int(np.sum(steps == 0))
    if within.count > 1:
        return ones >= 10 * (ties + 1) and ones >= 0.7 * len(steps)
    if (np.diff(values) == 1).all() or ones >= max(10 * (ties + 1), len(steps) / 2):
        return True
    # Ids in tens, or with most numbers unused. A measurement ties half as often as it steps by one.
    stride = np.gcd.reduce(steps.astype(np.int64))
    return not ties and int(np.sum(steps <= 3 * stride)) / 6 >= _EXPECTED_TIES


def _row_ids(samples: Samples) -> list[int]:
    """Text that differs in most rows, and serial numbers that only rise or only fall."""
    found = []
    for column in np.flatnonzero(samples.level_counts).tolist():
        values = samples.values[:, column]
        filled = values[~np.isnan(values)]
        distinct = len(np.unique(filled))
        if distinct > max(20, 0.6 * len(filled)) or distinct == len(filled) >= 4:
            found.append(column)
    if samples.n_rows >= 30:
        steady = _only_rise_or_fall(samples.values[:30]) & (samples.level_counts == 0)
        found += [c for c in np.flatnonzero(steady).tolist() if _are_serials(samples, c)]
    return found


def _only_rise_or_fall(values: Floats) -> Bools:
    return np.asarray((values[1:] > values[:-1]).all(0) | (values[1:] < values[:-1]).all(0))


def _are_serials(samples: Samples, column: int) -> bool:
    """Whole numbers in the first column, or long ones that begin alike, as time stamps do."""
    values = samples.values[:, column]
    long = 1e6 < values.min() > 0.9 * values.max()
    return bool(_only_rise_or_fall(values)) and (long or (column == 0 and are_whole(values)))


def _restating(samples: Samples, classes: Partition, settled: set[int]) -> list[int]:
    """The class renamed, split finer, pooled coarser, or spread over several columns."""
    coded = [c for c, f in enumerate(samples.features) if not f.measured and c not in settled]
    fixed = {c: p for c in _steady(samples, classes) if (p := _fixed_by_class(samples, c, classes))}
    # Among many descriptors, some are bound to be the same throughout each class.
    descriptors = len(set(coded) - fixed.keys()) >= max(5, len(fixed), samples.n_features / 3)
    renamed = [c for c, values in fixed.items() if values.lies_within(classes, 0.005)]
    if descriptors:
        return renamed
    if fixed and _count_scores(samples) - len(fixed) >= max(5, len(fixed), samples.n_features / 3):
        fixed = {c: p for c, p in fixed.items() if c in renamed or samples.features[c].nominal}
    finer = [c for c in outermost(coded, 200) if _tells_class(samples, c, classes)]
    if fixed and reduce(and_, fixed.values()).lies_within(classes, 0.005):
        others = [values for c, values in fixed.items() if c not in renamed]
        if others and reduce(and_, others).lies_within(classes, 0.005):
            return [*fixed, *finer]
    pooled = [c for c, values in fixed.items() if not _is_presence(samples.features[c], values)]
    return [*renamed, *finer, *pooled]


def _count_scores(samples: Samples) -> int:
    """The numeric columns with a handful of values, such as allele counts or ratings."""
    ordered = np.sort(samples.values[:: samples.n_rows // 500 + 1], axis=0)
    steps = (ordered[1:] > ordered[:-1]).sum(axis=0)
    return int(np.count_nonzero((steps > 0) & (steps < 5) & (samples.level_counts == 0)))


def _steady(samples: Samples, classes: Partition) -> list[int]:
    """A quick screen for columns that rarely differ between rows of one class."""
    first, second = (
        samples.values[rows] for rows in classes.neighbours(np.random.default_rng(0), 500)
    )
    differ = ((first < second) | (first > second)).sum(axis=0)
    steady: Ints = np.flatnonzero(differ <= 0.05 * len(first))
    return outermost(steady, 200)


def _fixed_by_class(samples: Samples, column: int, classes: Partition) -> Partition | None:
    """The classes pooled by the column's value, if it has one value in each."""
    known = ~np.isnan(samples.values[:, column])
    if known.sum() < max(samples.n_rows / 2, classes.count + _SPARE_ROWS):
        return None
    values = Partition.by(samples.values[known, column])
    if values.count < 2 or not Partition.by(classes.codes[known]).lies_within(values, 0.005):
        return None
    usual = np.zeros((classes.count, values.count))
    np.add.at(usual, (classes.codes[known], values.codes), 1)
    return Partition.by(np.where(usual.any(axis=1), usual.argmax(axis=1), -1)[classes.codes])


def _tells_class(samples: Samples, column: int, classes: Partition) -> bool:
    known = ~np.isnan(samples.values[:, column])
    if known.sum() < samples.n_rows / 2:
        return False
    values, labels = Partition.by(samples.values[known, column]), Partition.by(classes.codes[known])
    by_chance = (known.sum() - values.count) * (1 - labels.largest)
    return by_chance >= _SPARE_ROWS / 2 and values.lies_within(labels, 0.005)


def _is_presence(feature: Feature, values: Partition) -> bool:
    """A trait that some classes have and the others lack is what a key is made of."""
    words = {level.casefold() for level in feature.levels or ()}
    return values.count == 2 and words <= _PRESENCE
