"""A file's bytes as text."""

from math import inf
from pathlib import Path

from charset_normalizer import from_bytes

from fewest.data.errors import FewestError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: Path) -> str:
    """With one kind of line end, and without the NULs that pad fixed-width exports."""
    # One short chunk: given more, it judges which reading looks like prose, and garbles UTF-8.
    found = from_bytes(
        path.read_bytes(), steps=1, chunk_size=1, threshold=inf, cp_isolation=_ENCODINGS
    ).best()
    if found is None:
        raise FewestError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(found).replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
