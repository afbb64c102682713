"""Running a study's many small tasks, and telling how far they have come."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeAlias

from fewest.compute.parallel import Run, sharing
from fewest.data.samples import Samples

Progress: TypeAlias = Callable[[str, int, int], None]  # the stage, tasks done, tasks in all
Task: TypeAlias = Callable[[Samples], Any]


@dataclass(frozen=True)
class Work:
    run: Run
    progress: Progress

    def stage(self, title: str, *batches: Sequence[Task]) -> list[list[Any]]:
        """Run batches of independent tasks side by side. The results come batch by batch."""
        tasks, results = list(chain(*batches)), []
        self.progress(title, 0, len(tasks))
        for result in self.run(_do, tasks):
            results.append(result)
            self.progress(title, len(results), len(tasks))
        in_order = iter(results)
        return [list(islice(in_order, len(batch))) for batch in batches]


@contextmanager
def working_on(samples: Samples, jobs: int, progress: Progress | None) -> Iterator[Work]:
    with sharing(samples, jobs) as run:
        yield Work(run, progress or (lambda *_: None))


def _do(samples: Samples, task: Task) -> Any:
    return task(samples)
