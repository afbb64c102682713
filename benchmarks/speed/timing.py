"""Timing one piece of work, and what a comparison of two timings holds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

from threadpoolctl import threadpool_limits

from fewest.compute.kernel import when_compiling
from fewest.data.arrays import Bools, Floats

ENOUGH_SECONDS = 0.3
LONG_RUN = 1.0  # seconds, beside which warming up is negligible


class Absent(Exception):
    """A peer or a file is not on this machine."""


@contextmanager
def unless_absent(what: str) -> Iterator[None]:
    try:
        yield
    except (Absent, ModuleNotFoundError) as reason:
        print(f"| {what} | skipped: {reason} |", flush=True)


@dataclass(frozen=True)
class Timing:
    seconds: float
    result: Any = None
    scaled_from: str | None = None  # the part that was timed, if not all
    hits: Bools | None = None  # the held-out rows that it gets right
    scores: Floats | None = None  # a ranker's

    def scaled(self, factor: float, part: str) -> "Timing":
        if factor == 1:
            return self
        return Timing(self.seconds * factor, self.result, part)

    def having(self, **outcomes: Any) -> "Timing":
        return replace(self, **outcomes)


@dataclass(frozen=True)
class Race:
    """One job, done by fewest and by each peer."""

    job: str
    ours: Timing
    peers: dict[str, Callable[[], Timing]]
    targets: dict[str, float]  # for each peer, on the input that the targets were set for


def timed(work: Callable[[], Any]) -> Timing:
    """The fastest of several runs on one thread, or one long run. A run that compiles is void."""
    runs: list[float] = []
    compiled: list[None] = []
    with threadpool_limits(1), when_compiling(lambda: compiled.append(None)):
        while sum(runs) < (ENOUGH_SECONDS if len(runs) > 1 else LONG_RUN):
            compiled.clear()
            start = perf_counter()
            result = work()
            if not compiled:
                runs.append(perf_counter() - start)
    return Timing(min(runs), result)
