"""Options that several commands share, in the groups that `--help` shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter, Token

from fewest.classifiers.registry import CLASSIFIERS
from fewest.data.errors import check_seed_and_jobs

COLUMNS = Group("What to tell apart", sort_key=1)
CORE = Group("The core", sort_key=2)
ERROR = Group("Measurement error", sort_key=3)
TESTING = Group("Testing", sort_key=4)
TABLES = Group("Reading a table", sort_key=5)
SCENES = Group("Reading a scene", sort_key=6)
OUTPUT = Group("Output", sort_key=7)
RUNNING = Group("Running", sort_key=8)


def _as_typed(_: Any, tokens: Sequence[Token]) -> str:
    """Cyclopts would read the word "none" as no value."""
    return tokens[0].value


def _share(_: Any, tokens: Sequence[Token]) -> float:
    text = tokens[0].value.strip().replace(",", ".")
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise ValueError(f"{text!r} is not a share. Write it as 5% or 0.05.") from None
    if not 0 <= share < 1:
        hint = f" Did you mean {text}%?" if 1 <= share < 100 and "%" not in text else ""
        raise ValueError(f"{text} is not a share from 0 to under 100%.{hint}")
    return share


Name = Annotated[str | None, Parameter(converter=_as_typed, metavar="NAME")]
Names = Annotated[tuple[str, ...], Parameter(consume_multiple=True, metavar="NAME...")]
Share = Annotated[float | None, Parameter(converter=_share, metavar="SHARE")]
Data = Annotated[Path, Parameter(help="A table (CSV, Excel, ARFF, Parquet, .mat) or a cube.")]


@Parameter(name="*", group=COLUMNS)
@dataclass(frozen=True, kw_only=True)
class Columns:
    target: Name = None
    """The column of classes, or the field of the label polygons."""
    group: Name = None
    """The column that names the plant, animal or batch; `none` for no groups. Found if left out."""
    ignore: Names = ()
    """Columns that are not features."""
    include: Names = ()
    """Columns to keep although they look like ids or restate the class."""
    classes: Names = ()
    """Only these classes. `maize=Corn*,Sweetcorn` merges some."""


@Parameter(name="*", group=TABLES)
@dataclass(frozen=True, kw_only=True)
class TableFile:
    sheet: Name = None
    """The workbook's sheet."""
    transpose: bool = False
    """Each sample is a column."""
    nominal: Names = ()
    """Columns whose numbers are codes."""
    missing: Names = ()
    """The marks of a missing cell, in place of NA, ?, - and the like."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, where the file leaves it open."""


@Parameter(name="*", group=SCENES)
@dataclass(frozen=True, kw_only=True)
class SceneFile:
    labels: Path | None = None
    """Ground truth: a raster, polygons or points."""
    class_names: Names = ()
    """A CSV of codes and names, or the names in the order of the codes."""
    wavelengths: Path | None = None
    """A file of the bands' wavelengths."""
    drop_bands: Annotated[str | None, Parameter(metavar="RANGES")] = None
    """Bands to leave out, counted from 1: `104-108,150-163`."""
    variable: Name = None
    """The array to read from a .mat file."""


@Parameter(name="*", group=CORE)
@dataclass(frozen=True, kw_only=True)
class Core:
    max_features: int | None = None
    """The most features to measure. By default the size is chosen."""
    max_loss: Share = None
    """Accuracy that a smaller core may give up (default 1%)."""
    keep: Names = ()
    """Features that the core must hold."""
    features: Path | None = None
    """A sheet with the columns feature, error, cost and assay."""
    budget: float | None = None
    """The most that the core may cost."""
    classifiers: Annotated[
        Names, Parameter(help=f"Compare and choose among these only: {', '.join(CLASSIFIERS)}.")
    ] = ()


@Parameter(name="*", group=ERROR)
@dataclass(frozen=True, kw_only=True)
class Error:
    noise: Share = None
    """Random error expected in use, such as 5%. The core and model are trained for it."""
    noise_shape: Literal["uniform", "gaussian"] = "uniform"
    """Whether errors are bounds or standard deviations."""
    drift: Share = None
    """Random error shared by all the features of a sample."""
    bias: Share = None
    """Constant error, as from a new instrument."""
    miscoded: Share = None
    """The share of categories that are recorded wrongly."""


@Parameter(name="*", group=TESTING)
@dataclass(frozen=True, kw_only=True)
class Testing:
    protocol: Literal["default", "paper"] = "default"
    """`paper` follows the chestnut paper."""
    first_features: Names = ()
    """The columns of the paper's table 1, or how many from the left."""
    split: Literal["groups", "random"] = "groups"
    """`random` splits rows or pixels one by one."""
    train_share: Share = None
    """The share of rows to train on in a random split (default 70%)."""


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class Maps:
    smooth: int | None = None
    """Smooth the map by a majority filter this many pixels wide."""
    mark_unknown: bool = False
    """Give pixels that are like no known class a code of their own."""


@Parameter(name="*", group=RUNNING)
@dataclass(frozen=True, kw_only=True)
class Running:
    seed: int = 0
    """One seed gives one result."""
    jobs: int | None = None
    """Threads. By default, one for each core."""
    scheduler: Annotated[str | None, Parameter(metavar="ADDRESS")] = None
    """Run on this Dask cluster."""
    quiet: bool = False
    """Print no progress and no notes, only the answer."""

    def __post_init__(self) -> None:
        check_seed_and_jobs(self.seed, self.jobs)

    @property
    def threads(self) -> int:
        return self.jobs or -1


Overwrite = Annotated[
    bool, Parameter(group=OUTPUT, help="Replace even files that fewest did not write.")
]
Json = Annotated[bool, Parameter(group=OUTPUT, help="Print JSON.")]


def keywords(*groups: Any) -> dict[str, Any]:
    """The options that were given."""
    pairs = (pair for group in groups if group is not None for pair in vars(group).items())
    return {name: value for name, value in pairs if value is not None and value != ()}
