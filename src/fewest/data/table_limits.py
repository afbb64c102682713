"""How large a table may be."""

from fewest.data.errors import FewestError

MOST_CELLS = 100_000_000
MOST_COLUMNS = 200_000
MOST_BYTES = 1_500_000_000
MOST_CLASSES = 500


def check_shape(name: str, rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS or columns > MOST_COLUMNS:
        raise FewestError(
            f"{name} has {rows:,} rows of {columns:,} columns, and the limits are {MOST_CELLS:,} "
            f"cells and {MOST_COLUMNS:,} columns. Use a part of it."
        )


def check_bytes(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise FewestError(
            f"{name} holds {size / 1e9:.1f} GB, and the limit for a table is "
            f"{MOST_BYTES / 1e9:g} GB. Use a part of it."
        )
