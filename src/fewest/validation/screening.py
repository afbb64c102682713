"""Taking out of a table what would flatter a study, once and before any split."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fewest.data.errors import FewestError
from fewest.data.phrases import listed
from fewest.data.samples import Samples
from fewest.data.table_features import Features
from fewest.validation.giveaways import GROUP_ID, giveaways, group_numberings
from fewest.validation.hidden_groups import GroupSearch
from fewest.validation.partitions import Partition


class Screened(NamedTuple):
    samples: Samples
    grouping: str | None  # what one group is, where groups were found
    notes: list[str]


def screen(
    samples: Samples, clues: Features, dates: Features, include: Collection[str], find_groups: bool
) -> Screened:
    """Find hidden groups, and leave out the columns that give the answer away.

    `clues` and `dates` are further columns, which may reveal groups but are no features.
    """
    everything = _with_clues(samples, clues)
    reasons = giveaways(everything)
    days = {feature.name: dates.values[:, i] for i, feature in enumerate(dates.features)}
    ignored = range(samples.n_features, everything.n_features)
    search = GroupSearch(everything, reasons, ignored, days)
    found = search.groups() if find_groups else None
    reasons = reasons | dict.fromkeys(search.id_columns(with_crossed=find_groups), GROUP_ID)
    notes = []
    if found:
        samples = replace(samples, groups=found.groups.codes)
        notes.append(
            f"Found {found.groups.count:,} groups, and kept each whole: {found.evidence}. "
            "--group COL or --group none overrules this."
        )
    if samples.groups is not None:
        reasons = group_numberings(samples, Partition(samples.groups)) | reasons
    names = samples.names
    dropped = {
        c: reasons[c] for c, name in enumerate(names) if c in reasons and name not in include
    }
    parts = [
        f"as {reason}: {listed(names[c] for c in dropped if dropped[c] == reason)}"
        for reason in dict.fromkeys(dropped.values())
    ]
    if dropped:
        notes.append(f"Left out {'; '.join(parts)}. --include keeps a column.")
        samples = samples.columns([c for c in range(len(names)) if c not in dropped])
    if not samples.n_features:
        raise FewestError(f"No feature is left. {notes[-1]}")
    return Screened(samples, found.grouping if found else None, notes)


def _with_clues(samples: Samples, clues: Features) -> Samples:
    if not clues.features:
        return samples
    values = np.hstack([samples.values, clues.values])
    return replace(samples, values=values, features=samples.features + clues.features)
