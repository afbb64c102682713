"""Options of the trees' kernels, which allocate nothing and so need count no references."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

# In a kernel this makes a plain integer, and keeps a literal from compiling a callee twice.
int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]

ENTRY: dict[str, Any] = {"_nrt": False}
INNER: dict[str, Any] = {**ENTRY, "no_cpython_wrapper": True}
INLINE: dict[str, Any] = {**INNER, "forceinline": True}
# Numba optimises a callee anew at each level above it, so a level less shortens the first run.
MERGED: dict[str, Any] = {**INNER, "inline": "always"}


class OutOfRoom(Exception):
    """A kernel filled a buffer whose size can't be known beforehand."""


def with_room(attempt: Callable[[int], T]) -> T:
    """`attempt(room)`, with ever more room until its buffers suffice."""
    room = 1
    while True:
        try:
            return attempt(room)
        except OutOfRoom:
            room *= 4
