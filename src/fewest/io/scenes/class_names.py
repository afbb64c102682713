"""The user's names and colours for class codes."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from fewest.data.colours import hex_colour
from fewest.data.errors import FewestError
from fewest.data.phrases import listed
from fewest.data.table import Table
from fewest.data.table_text import in_order
from fewest.io.scenes.truth import LARGEST_CODE, MapClass
from fewest.io.tables.files import read_table
from fewest.io.text import read_text

_UNLABELLED = r"un(label+ed|classified|assigned|defined|known)|background|no[ _]?(data|label|class)"
_LIST_SUFFIXES = (".csv", ".tsv", ".txt")
_CODE_HEADER = r"(class[ _]?)?(code|id|value)"
_NAME_HEADER = r"(class[ _]?)?(name|label)"


def means_unlabelled(name: str) -> bool:
    return bool(re.fullmatch(_UNLABELLED, name, re.IGNORECASE))


def named_classes(
    codes: Sequence[int],
    given: Sequence[str],
    own_names: Mapping[int, str] | None = None,
    own_colours: Mapping[int, str] | None = None,
) -> dict[int, MapClass]:
    """A class for each code. What is `given` with --class-names beats what the labels hold."""
    stated = _stated(given, codes)
    classes = {}
    for code in codes:
        _, name, colour = stated.get(code, (code, None, None))
        name = name or (own_names or {}).get(code) or str(code)
        classes[code] = MapClass(code, name, colour or (own_colours or {}).get(code))
    return classes


def coded_classes(cells: Collection[str], given: Sequence[str]) -> dict[str, MapClass]:
    """A class for each value of an attribute. Names take stated codes, or the next free ones."""
    if all(cell.isdecimal() and int(cell) <= LARGEST_CODE for cell in cells):
        classes = named_classes(sorted({int(cell) for cell in cells}), given)
        return {cell: classes[int(cell)] for cell in cells}
    stated = {each.name: each for each in _stated(given, range(1, len(cells) + 1)).values()}
    if stated and stated.keys().isdisjoint(cells):
        raise FewestError(
            f"The labels have names of their own ({listed(in_order(cells))}), and --class-names "
            'has none of them. To rename a class, use --classes "new=old".'
        )
    free = max((each.code for each in stated.values()), default=0) + 1
    others = enumerate(in_order(cell for cell in cells if cell not in stated), free)
    known = stated | {name: MapClass(code, name) for code, name in others}
    return {cell: known[cell] for cell in cells}


def _stated(given: Sequence[str], codes: Sequence[int]) -> dict[int, MapClass]:
    names = [str(given)] if isinstance(given, str | Path) else [str(name) for name in given]
    if len(names) == 1 and Path(names[0]).suffix.lower() in _LIST_SUFFIXES:
        path = Path(names[0])
        if not path.is_file():
            raise FewestError(f"There is no file {path}.")
        names = read_text(path).strip().split("\n")
        if len(names) > 1 and (coded := _coded_rows(read_table(path))):
            return coded
        if len(names) > 1 and re.fullmatch(f"class(es)?|{_NAME_HEADER}s?", names[0], re.IGNORECASE):
            names = names[1:]
    names = [name.strip() for name in (names[0].split(",") if len(names) == 1 else names)]
    pairs = [pair for name in names if (pair := re.fullmatch(r"(\d+) *[=:] *(.+)", name))]
    if len(pairs) == len(names):
        return {int(pair[1]): MapClass(int(pair[1]), pair[2]) for pair in pairs}
    return {c: MapClass(c, name) for c, name in zip(_codes_of(names, codes), names, strict=True)}


def _codes_of(names: Sequence[str], codes: Sequence[int]) -> Sequence[int]:
    """The codes that a bare list of names stands for."""
    positive = [code for code in codes if code]
    if means_unlabelled(names[0]):
        return [0, *_codes_of(names[1:], positive)] if names[1:] else [0]
    if len(names) == len(positive):
        return positive
    if len(names) == len(codes) and len(names) != max(codes):
        return codes
    if len(names) >= max(codes, default=0):
        return range(1, len(names) + 1)
    raise FewestError(
        f"--class-names gives {len(names)} names for the {len(positive)} codes {listed(positive)}. "
        "Give a name for each, or pairs such as 1=water."
    )


def _coded_rows(table: Table) -> dict[int, MapClass]:
    """From a column of codes, one of names and perhaps colours. Empty if it has no such columns."""
    columns = {name: [cell.strip() for cell in table.cells(name)] for name in table.names}
    if table.names[0].isdecimal():  # what looked like a header is the first class
        columns = {name: [name, *cells] for name, cells in columns.items()}
    whole = [name for name, cells in columns.items() if all(map(str.isdecimal, cells))]
    hexes = [
        n for n, cells in columns.items() if all(re.fullmatch("#[0-9a-fA-F]{6}", c) for c in cells)
    ]
    texts = [name for name in columns if name not in whole + hexes]
    if not (whole and texts):
        return {}
    codes = [int(cell) for cell in columns[_likeliest(whole, _CODE_HEADER)]]
    if len(set(codes)) < len(codes):
        raise FewestError(f"{table.name} names a class code twice. Keep one row for each code.")
    channels = [
        n for c in ("r(ed)?", "g(reen)?", "b(lue)?") for n in whole if re.fullmatch(c, n.lower())
    ]
    colours: Sequence[str | None] = [None] * len(codes)
    if hexes:
        colours = [cell.lower() for cell in columns[hexes[0]]]
    elif len(channels) == 3:
        levels = ([min(int(cell), 255) for cell in columns[name]] for name in channels)
        colours = list(map(hex_colour, *levels))
    rows = map(MapClass, codes, columns[_likeliest(texts, _NAME_HEADER)], colours)
    return {row.code: row for row in rows}


def _likeliest(headers: Sequence[str], usual: str) -> str:
    return next((name for name in headers if re.fullmatch(usual, name, re.IGNORECASE)), headers[0])
