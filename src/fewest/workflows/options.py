"""What a user can say about an input file. Light to import."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class DataOptions:
    target: str | None = None
    group: str | None = None  # a column; "none" for row by row; None to look for groups
    ignore: Sequence[str] = ()
    include: Sequence[str] = ()  # columns to keep that would be left out as giving the answer away
    classes: Sequence[str] = ()  # see `choose_classes`

    nominal: Sequence[str] = ()
    missing: Sequence[str] | None = None  # the marks of a missing cell, in place of the usual ones
    sheet: str | None = None
    transpose: bool = False
    decimal: str | None = None  # "." or ",", for a file that leaves it open

    labels: Path | None = None
    class_names: Sequence[str] = ()  # a CSV of codes and names, or names in the order of the codes
    wavelengths: Path | None = None
    drop_bands: str | None = None  # "104-108,150-163"
    variable: str | None = None  # the cube, in a .mat file that holds several
