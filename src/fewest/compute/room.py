"""Buffers for kernels, which allocate nothing themselves."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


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
