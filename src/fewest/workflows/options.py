"""What a user can say about input and output files. Light to import."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fewest.data.errors import FewestError

LARGEST_SMOOTH = 99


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


@dataclass(frozen=True, kw_only=True)
class OutputOptions:
    out: Path | None = None
    overwrite: bool = False  # even files that fewest did not write
    smooth: int = 0  # the width of a map's majority filter
    mark_unknown: bool = False  # give pixels like no known class a code of their own

    def __post_init__(self) -> None:
        if self.smooth and not (0 < self.smooth <= LARGEST_SMOOTH and self.smooth % 2):
            raise FewestError(
                "--smooth is the width of a square around each pixel: an odd number from 3 to "
                f"{LARGEST_SMOOTH}, not {self.smooth}."
            )
