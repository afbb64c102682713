"""Ground truth on a cube's grid, whatever form it came in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fewest.data.arrays import Ints
from fewest.data.class_choice import choose_classes
from fewest.data.colours import class_colours
from fewest.data.dataset import Legend
from fewest.data.errors import FewestError
from fewest.data.phrases import counted, listed
from fewest.io.scenes.runs import NOTHING, Runs, connected_fields

MOST_CLASSES = 1000
LARGEST_CODE = 2**31 - 3


class MapClass(NamedTuple):
    code: int
    name: str
    colour: str | None = None


@dataclass(frozen=True, eq=False)
class Truth:
    runs: Runs
    labels: Ints  # each run's place in `classes`
    classes: tuple[MapClass, ...]
    target: str
    grouping: str  # "field" in a raster; else "polygon", "point" or an attribute's name
    notes: tuple[str, ...] = ()
    drawn: bool = False  # the runs' marks number polygons or points
    stated_groups: Ints | None = None  # for each mark

    def groups(self) -> Ints:
        """Each run's group."""
        if self.stated_groups is not None:
            return self.stated_groups[self.runs.marks]
        return connected_fields(self.runs, self.labels, join_marks=self.drawn)

    def legend(self) -> Legend:
        """The user's colours, if they tell all the classes apart."""
        own = [each.colour for each in self.classes if each.colour]
        colours = own if len(set(own)) == len(self.classes) else class_colours(len(self.classes))
        return Legend(tuple(each.code for each in self.classes), tuple(colours))

    def choose(self, wishes: Sequence[str]) -> dict[str, str]:
        """`choose_classes`, where a code may stand for its class's name."""
        names = list(dict.fromkeys(each.name for each in self.classes))
        meant = {str(each.code): each.name for each in self.classes} | {n: n for n in names}
        spelt = []
        for wish in map(str, wishes):
            merger, merges, members = wish.partition("=")
            if wish in meant or not merges or members in names:
                spelt.append(meant.get(wish, wish))
            else:
                spelt += [f"{merger}={meant.get(m.strip(), m)}" for m in members.split(",")]
        return choose_classes(names, spelt)

    def narrowed(self, chosen: dict[str, str]) -> "Truth":
        """Only the chosen classes. Merged ones take the code and colour of their first."""
        kept: dict[str, MapClass] = {}
        for each in self.classes:
            if each.name in chosen:
                kept.setdefault(chosen[each.name], each._replace(name=chosen[each.name]))
        places: dict[str | None, int] = {name: place for place, name in enumerate(kept)}
        becomes = [places.get(chosen.get(each.name), NOTHING) for each in self.classes]
        labels = np.array(becomes, np.int32)[self.labels]
        stays, notes = labels != NOTHING, self.notes
        if others := [each.name for each in self.classes if each.name not in chosen]:
            pixels = counted(self.runs.lengths[~stays].sum(), "pixel")
            notes += (f"Left out {pixels} of the classes not chosen: {listed(others)}.",)
        runs, classes = self.runs.only(stays), tuple(kept.values())
        return replace(self, runs=runs, labels=labels[stays], classes=classes, notes=notes)


def check_class_count(count: int, source: str) -> None:
    if count > MOST_CLASSES:
        raise FewestError(
            f"{source} has {count:,} different values, and the limit is {MOST_CLASSES:,} classes. "
            "Are they measurements or ids rather than classes?"
        )
