"""Columns that give the answer away: row ids, counters, and the label in other words."""

from functools import reduce
from operator import and_

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Feature, Samples
from fewest.validation.partitions import Partition, are_whole, outermost

ROW_ID = "ids or free text"
COUNTER = "counting the rows"
GROUP_ID = "naming groups of rows"
RESTATES = "restating the class"

_SPARE_ROWS = 10  # with fewer rows beyond one a value, agreement with the class may be chance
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
    ones, ties = np.count_nonzero(steps == 1), np.count_nonzero(steps == 0)
    if within.count == 1 and (np.diff(values) == 1).all():
        return True
    return ones >= 10 * (ties + 1) and ones >= (0.5 if within.count == 1 else 0.7) * len(steps)


def _row_ids(samples: Samples) -> list[int]:
    """Text that differs in most rows, and a first column of whole numbers that only rise."""
    found = []
    for column in np.flatnonzero(samples.level_counts).tolist():
        values = samples.values[:, column]
        filled = values[~np.isnan(values)]
        distinct = len(np.unique(filled))
        if distinct > max(20, 0.6 * len(filled)) or distinct == len(filled) >= 4:
            found.append(column)
    first = samples.values[:, 0]
    rises = (first[1:] > first[:-1]).all() and are_whole(first)
    if samples.n_rows >= 30 and rises and not samples.features[0].nominal:
        found.append(0)
    return found


def _restating(samples: Samples, classes: Partition, settled: set[int]) -> list[int]:
    """The class renamed, split finer, pooled coarser, or spread over several columns."""
    coded = [c for c, f in enumerate(samples.features) if not f.measured and c not in settled]
    fixed = {c: p for c in _steady(samples, classes) if (p := _fixed_by_class(samples, c, classes))}
    # Among many descriptors, some are bound to be the same throughout each class.
    descriptors = len(set(coded) - fixed.keys()) >= max(5, len(fixed), samples.n_features / 3)
    renamed = [c for c, values in fixed.items() if values.lies_within(classes, 0.005)]
    if descriptors:
        return renamed
    finer = [c for c in outermost(np.array(coded), 200) if _tells_class(samples, c, classes)]
    if fixed and reduce(and_, fixed.values()).lies_within(classes, 0.005):
        others = [values for c, values in fixed.items() if c not in renamed]
        if others and reduce(and_, others).lies_within(classes, 0.005):
            return [*fixed, *finer]
    pooled = [c for c, values in fixed.items() if not _is_presence(samples.features[c], values)]
    return [*renamed, *finer, *pooled]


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
