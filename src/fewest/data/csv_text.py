"""CSV that a spreadsheet opens as it was written."""

import polars as pl

_FORMULA = r"^\s*[=+\-@]\s*\S|^[\t\r]"
_NUMBER = r"^\s*[+\-]?[\d.,]+([eE][+\-]?\d+)?\s*%?\s*$"


def csv_bytes(frame: pl.DataFrame, header: bool = True) -> bytes:
    """Text that would run as a formula gets a leading apostrophe, in the header too.

    >>> csv_bytes(pl.DataFrame({"=a": ["=1+1", "-2.5"]})).decode().split()
    ["'=a", "'=1+1", '-2.5']
    """
    names = pl.DataFrame([frame.columns], orient="row")
    # Polars would take a name like ^a$ for a pattern.
    body = frame.rename(dict(zip(frame.columns, names.columns, strict=True)))
    parts = (names, body) if header else (body,)
    text = "".join(_defused(part).write_csv(include_header=False) for part in parts)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # Excel needs the mark


def _defused(frame: pl.DataFrame) -> pl.DataFrame:
    def defuse(cell: pl.Expr) -> pl.Expr:
        runs = cell.str.contains(_FORMULA) & ~cell.str.contains(_NUMBER)
        return pl.when(runs).then("'" + cell).when(cell != "").then(cell)

    texts = [name for name, dtype in frame.schema.items() if dtype == pl.String]
    return frame.with_columns(defuse(pl.col(name)).alias(name) for name in texts)
