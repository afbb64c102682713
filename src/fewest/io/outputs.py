"""Writing results whole or not at all, and never over someone else's file."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from threading import Lock

from fewest.data.errors import FewestError

# What stands near the start or the end of each kind of file that fewest writes.
_SIGNATURES = (
    b'<meta name="generator" content="fewest',
    b'"fewest_version":',
    b"fewest-model.json",
    b"fewest class map",
)
# The end of a predictions file's header, unless it has a column added or a spreadsheet saved it.
_PREDICTIONS = re.compile(
    rb"[^\n]*predicted,confidence,not_ruled_out,unlike_any_class,missing_values"
    rb'(,p\([^,\n]*\)|,"p\([^\n]*?\)"|,claim\w*|,others_not_ruled_out|,lot_\w+)+\n'
)
_SEARCHED_BYTES = 1 << 20

_moving = Lock()
_scratch_folders: set[Path] = set()


def check_outputs(paths: Iterable[Path], inputs: Sequence[Path], overwrite: bool) -> None:
    """Refuse, before any work, outputs that can't be written or that would destroy something."""
    for path in paths:
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not folder.is_dir():
            raise FewestError(f"Can't write {path}: {folder} is a file, not a folder.")
        if not os.access(folder, os.W_OK):
            raise FewestError(f"Can't write {path}: the folder {folder} is read-only.")
        if not path.exists():
            continue
        if not path.is_file():
            raise FewestError(f"Can't write {path}: it is a folder or a device. Name a file.")
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise FewestError(f"{path} is an input of this run. Choose another --out.")
        if not (overwrite or written_by_fewest(path)):
            raise FewestError(
                f"{path} exists, and fewest did not write it as it stands. "
                "Choose another --out, or add --overwrite."
            )


def written_by_fewest(path: Path) -> bool:
    with path.open("rb") as file:
        ends = file.read(_SEARCHED_BYTES)
        file.seek(max(0, path.stat().st_size - _SEARCHED_BYTES))
        ends += file.read()
    return any(signature in ends for signature in _SIGNATURES) or bool(_PREDICTIONS.match(ends))


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` only once all are written and on disk."""
    with _moving:
        home = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        scratch = Path(mkdtemp(prefix=".fewest-", dir=home))
        _scratch_folders.add(scratch)
    try:
        yield scratch
        files = sorted(scratch.iterdir())
        for path in files:
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        with _moving:
            folder.mkdir(parents=True, exist_ok=True)
            for path in files:
                path.replace(folder / path.name)
    finally:
        rmtree(scratch, ignore_errors=True)
        _scratch_folders.discard(scratch)


def abandon_outputs() -> None:
    """Before an abrupt exit: let a move finish, allow no other, and delete what is half written."""
    _moving.acquire()
    for scratch in list(_scratch_folders):
        rmtree(scratch, ignore_errors=True)


def write_whole(path: Path, content: bytes) -> None:
    with staged(path.parent) as scratch:
        (scratch / path.name).write_bytes(content)
