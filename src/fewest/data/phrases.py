"""Lists and counts, as messages put them."""

from collections.abc import Iterable
from typing import SupportsInt


def listed(names: Iterable[object], most: int = 8) -> str:
    """
    >>> listed("abcd", most=2)
    'a, b and 2 more'
    """
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(count: SupportsInt, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "pixel"), counted(1200, "pixel")
    ('1 pixel', '1,200 pixels')
    """
    return f"{int(count):,} {noun if count == 1 else plural or noun + 's'}"
