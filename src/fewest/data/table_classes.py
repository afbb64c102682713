"""The column of a table that holds the classes."""

import numpy as np

from fewest.data.arrays import Ints, outermost
from fewest.data.errors import FewestError
from fewest.data.phrases import listed
from fewest.data.table import Categories, Table
from fewest.data.table_limits import MOST_CLASSES
from fewest.data.table_text import as_number

_SEARCHED_COLUMNS = 100


def read_classes(table: Table, target: str, nominal: bool) -> Categories:
    """Raises unless the column can be classes. Levels may have no rows."""
    found = table.categories(target)
    counts = np.bincount(found.codes[found.codes >= 0], minlength=len(found.levels))
    used = [level for level, count in zip(found.levels, counts, strict=True) if count]
    if len(used) < 2:
        holds = f"only one class, {used[0]!r}" if used else "no labels"
        raise FewestError(f"Column {target!r} has {holds}. At least two classes are needed.")
    declared = nominal or table.column(target).kind == "category"
    if not declared and _is_continuous(used, counts[counts > 0]):
        raise FewestError(
            f"Column {target!r} holds {len(used)} different numbers, so it is a measurement and "
            "not classes. Cut it into classes first or, if they are codes, add --nominal."
        )
    if len(used) > MOST_CLASSES:
        raise FewestError(
            f"Column {target!r} has {len(used):,} classes, and the limit is {MOST_CLASSES}. "
            "Is it the right --target?"
        )
    if counts.max() == 1 and np.mean(found.codes < 0) > 0.5:
        raise FewestError(f"Column {target!r} names each class once. Fill it in for every row.")
    if counts.max() == 1 and len(used) > 2:
        raise FewestError(f"Column {target!r} differs in every row. Is it the right --target?")
    return found


def no_target(table: Table) -> FewestError:
    """An error that lists the columns with few different cells, those of text first."""
    columns = [table.columns[i] for i in outermost(range(len(table.columns)), _SEARCHED_COLUMNS)]
    counts = {column: column.cells.drop_nulls().n_unique() for column in columns}
    likely = [c for c in columns if 2 <= counts[c] <= min(50, max(2, table.n_rows / 2))]
    likely.sort(key=lambda c: (as_number(str(c.cells.drop_nulls()[0])) is not None, counts[c]))
    names = listed([f"{c.name} ({counts[c]} values)" for c in likely], most=6)
    hint = f"Likely: {names}." if likely else f"The columns are {listed(table.names)}."
    return FewestError(f"Name the column that holds the classes with --target. {hint}")


def _is_continuous(labels: list[str], counts: Ints) -> bool:
    numbers = [number for label in labels if (number := as_number(label)) is not None]
    if len(numbers) < 0.9 * len(labels):
        return False
    if all(number.is_integer() for number in numbers):
        return len(numbers) > 20 and bool(np.mean(counts <= 2) > 0.15)
    return len(numbers) > min(15, max(2, counts.sum() / 3))
