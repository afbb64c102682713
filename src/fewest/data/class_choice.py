"""Narrowing a job to some classes, and merging classes."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from fewest.data.errors import FewestError, unknown


def choose_classes(labels: Sequence[str], wanted: Sequence[str]) -> dict[str, str]:
    """The class that each kept label becomes. With nothing wanted, every label is its own class.

    A wish is a label, a pattern with `*`, or `name=label,pattern,...` to merge some as one.

    >>> choose_classes(["Corn", "Corn-notill", "Oats", "Woods"], ["maize=corn*", "Woods"])
    {'Corn': 'maize', 'Corn-notill': 'maize', 'Woods': 'Woods'}
    """
    chosen: dict[str, str] = {}
    for wish in map(str, wanted or labels):
        name, merges, members = wish.partition("=")
        if wish in labels or not merges:
            pairs = [(label, label) for label in _matching(labels, wish)]
        else:
            patterns = [members] if members in labels else members.split(",")
            pairs = [(label, name.strip()) for p in patterns for label in _matching(labels, p)]
        for label, becomes in pairs:
            if chosen.setdefault(label, becomes) != becomes:
                raise FewestError(
                    f"--classes puts {label!r} in both {chosen[label]!r} and {becomes!r}."
                )
    return chosen


def _matching(labels: Sequence[str], pattern: str) -> list[str]:
    if pattern in labels:
        return [pattern]
    folded = pattern.strip().casefold()
    found = [label for label in labels if fnmatchcase(label.casefold(), folded)]
    if not found:
        raise unknown("class", pattern, labels)
    return found
