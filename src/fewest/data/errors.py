"""Errors that the user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches

from fewest.data.phrases import listed


class FewestError(ValueError):
    """Bad input. The message is one line that names the cause and, where it can, the fix."""


def unknown(kind: str, name: object, known: Iterable[str]) -> FewestError:
    """
    >>> print(unknown("column", "aera", ["area", "oleic"]))
    There is no column 'aera'. Did you mean 'area'?
    """
    by_folded = {choice.casefold(): choice for choice in known}
    near = get_close_matches(str(name).casefold(), by_folded, n=1)
    choices = listed(by_folded.values(), most=12)
    hint = f"Did you mean {by_folded[near[0]]!r}?" if near else f"Choose from: {choices}."
    return FewestError(f"There is no {kind} {name!r}. {hint}")


def check_seed_and_jobs(seed: int, jobs: int | None) -> None:
    if not 0 <= seed < 2**31:
        raise FewestError("--seed must be from 0 to 2147483647.")
    if jobs == 0:
        raise FewestError("--jobs must be 1 or more, or -1 for all cores.")
