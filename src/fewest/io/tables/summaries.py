"""Rows among or below the samples that only sum them up or remark on them."""

import re

import numpy as np
import polars as pl

from fewest.data.arrays import Bools, Ints
from fewest.data.table_text import tidy
from fewest.io.tables.header import is_number, is_word

_TOTAL = r"((grand )?total[es]?|subtotal|sum|summe|gesamt|mean|average|avg|median)\W*"
_STATISTIC = r"(std?\.? ?(dev)?|s\.?[de]|sem|cv|min|max|n|count)\W*"
_REMARK = r"# |```|\*|(notes?|source):"
_LAST_ROWS = 30
_MANY_NAMES = 12


def comments(cells: pl.DataFrame, body: Ints, widths: Ints | None) -> Bools:
    if widths is None:
        return np.zeros(len(body), bool)
    return (_has(cells[:, 0], r"^(# |```)") & (widths < cells.width))[body]


def closing_rows(cells: pl.DataFrame, body: Ints, widths: Ints | None) -> Bools:
    """The totals and footnotes at the end, with all that follows the first of them."""
    closing = np.zeros(len(body), bool)
    for place in range(len(body) - 1, max(0, len(body) - _LAST_ROWS), -1):
        row = [tidy(cell or "") for cell in cells.row(int(body[place]))]
        first = next((i for i, cell in enumerate(row) if is_word(cell)), None)
        if first is None or any(map(is_word, row[first + 1 :])):
            break
        column, word = cells[:, first].gather(body), row[first]
        if (column == column[place]).sum() > 1:
            break
        alone = sum(map(bool, row)) == 1 and (len(row) > 1 or word == "```")
        sentence = alone and " " in word
        set_apart = body[place] - body[place - 1] > 1 or is_number(column[place - 1] or "")
        set_apart |= widths is not None and widths[body[place]] == 1
        remark = (sentence and set_apart) or (alone and re.match(_REMARK, word, re.I))
        if remark or re.fullmatch(_TOTAL, word, re.I):
            closing[place:] = True
        elif not (sentence or re.fullmatch(_STATISTIC, word, re.I)):
            break  # "Max" is a sample, unless it follows a total
    return closing


def subtotals(words: pl.DataFrame, body: Ints) -> Bools:
    """`Cuneo Total` below rows of `Cuneo`, and `Mean` among the names of single samples.

    `words` has the table's first column, and then others that hold text.
    """
    found = np.zeros(len(body), bool)
    for place, whole in enumerate(words):
        if not _has(whole, rf"(?i)\b{_TOTAL}$").any():
            continue
        column = whole.gather(body).str.strip_chars()
        summed = column.str.extract(rf"(?i)^(.+) {_TOTAL}$")
        follows = (summed == column.shift()).fill_null(False) & column.is_unique()
        found |= follows.to_numpy()
        if place == 0 and column.is_unique().sum() >= max(_MANY_NAMES, len(column) / 2):
            total, statistic = (_has(column, rf"(?i)^{word}$") for word in (_TOTAL, _STATISTIC))
            last_other = np.maximum.accumulate(np.where(statistic, 0, np.arange(len(body))))
            found |= total[last_other]
    return found


def _has(column: pl.Series, pattern: str) -> Bools:
    return column.str.contains(pattern).fill_null(False).to_numpy()
