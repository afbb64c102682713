"""Plain text for a terminal or a pipe: no colour, no markup."""

import re
import shutil
import textwrap
from collections.abc import Iterable
from io import StringIO
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fewest.report.table import Table

_UNWRAPPED = 32  # characters of a name
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Control characters in a user's names are shown, not obeyed."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def paragraph(text: str, label: str = "", indent: int = 0) -> str:
    return textwrap.fill(
        printable(text),
        _width(),
        initial_indent=label.ljust(indent),
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(paragraph(line, "  -", 4) for line in lines)


def labelled(pairs: Iterable[tuple[str, str | None]]) -> str:
    shown = [(label, text) for label, text in pairs if text]
    indent = max(len(label) for label, _ in shown) + 2
    return "\n".join(paragraph(text, label, indent) for label, text in shown)


def blocks(*texts: str | None) -> str:
    return "\n\n".join(text.strip("\n") for text in texts if text)


def table_text(table: "Table", fit: bool = True) -> str:
    """With `fit`, cells wrap to keep within the terminal."""
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    grid = Grid(box=None, pad_edge=False, header_style="")
    for place, title in enumerate(table.header):
        text = place in table.text_columns
        narrow = max((len(row[place]) for row in table.rows), default=0) <= _UNWRAPPED
        grid.add_column(
            Text(printable(title)),
            justify="left" if text else "right",
            overflow="fold",
            no_wrap=narrow and not (text and place) and len(title) <= 12,
        )
    for row in table.rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    page = StringIO()
    width = _width() if fit else 10_000
    Console(file=page, width=width, color_system=None, force_jupyter=False).print(grid)
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())


def _width() -> int:
    return min(max(shutil.get_terminal_size((100, 24)).columns, 60), 120)
