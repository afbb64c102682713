"""What a command says on stderr while it works."""

import shlex
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from fewest.cli.arguments import Running
from fewest.workflows.options import DataOptions
from fewest.workflows.scheduler import connected

if TYPE_CHECKING:
    from fewest.data.dataset import Dataset

COMPILING = "Compiling for this machine. Later runs skip this."


def command_line() -> str:
    return shlex.join(["fewest", *sys.argv[1:]])


class Commentary:
    """Holds the cluster and the progress bar. In a pipe, progress is a line for each stage."""

    def __init__(self, running: Running) -> None:
        self._running, self._stack = running, ExitStack()
        self._bar: Any = None
        self._stage: str | None = None
        self._said_compiling = False

    def __enter__(self) -> Self:
        from fewest.compute.kernel import when_compiling

        self._stack.enter_context(connected(self._running.scheduler))
        self._stack.enter_context(when_compiling(self._compiling))
        return self

    def __exit__(self, *raised: Any) -> None:
        self._stack.__exit__(*raised)

    def read(self, data: Path, options: DataOptions) -> "Dataset":
        from fewest.report.wording import what_was_read
        from fewest.studies.data_summary import DataSummary
        from fewest.workflows.inputs import load_dataset

        dataset = load_dataset(data, options, self._running.seed)
        self.tell(what_was_read(DataSummary.of(dataset)), *dataset.notes)
        return dataset

    def tell(self, *lines: str) -> None:
        from fewest.report.terminal import printable

        for line in () if self._running.quiet else lines:
            print(printable(line), file=sys.stderr)

    def progress(self, stage: str, done: int, total: int) -> None:
        if self._running.quiet:
            return
        if self._bar is None and sys.stderr.isatty():
            self._bar = self._stack.enter_context(_progress_bar())
            self._bar.add_task(stage)
        if self._bar is not None:
            self._bar.reset(0, description=stage, completed=done, total=total)
        elif stage != self._stage:
            self.tell(f"{stage}...")
        self._stage = stage

    def _compiling(self) -> None:
        if not self._said_compiling:
            self._said_compiling = True
            self.tell(COMPILING)


def _progress_bar() -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn

    columns = (SpinnerColumn(), "{task.description}", BarColumn(), MofNCompleteColumn())
    return Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=5)
