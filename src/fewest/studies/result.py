"""All that a study found, as plain data. `result.json` is this, field for field."""

from dataclasses import dataclass

from fewest.selection.markers import Marker
from fewest.studies.band_comparison import BandComparison
from fewest.studies.comparison import Robustness
from fewest.studies.core_summary import CoreSummary
from fewest.studies.data_summary import DataSummary
from fewest.studies.lots import LotAccuracy
from fewest.studies.map_summary import MapSummary, ScenePreviews
from fewest.studies.paper import PaperSteps
from fewest.studies.rankings import Rankings
from fewest.studies.signatures import Signatures
from fewest.validation.metrics import Estimate, Performance


@dataclass(frozen=True)
class Validation:
    protocol: str
    by_row: bool  # the headline comes from a random split of rows
    held_out: str  # what the default protocol holds out
    folds: int
    repeats: int
    train_share: float | None
    # With `by_row`, the default protocol's accuracy; otherwise the optimistic one, row by row.
    beside: Estimate | None
    paper_model: Estimate | None  # the paper's model and core, tested by the default splits
    notes: list[str]


@dataclass(frozen=True)
class Claims:
    """The share of claims that pass, true class by claimed class. NaN where untestable."""

    level: float
    passed: list[list[float]]
    approximate: list[str]  # classes with too few groups for an exact test


@dataclass(frozen=True)
class Marks:
    classes: list[Marker]
    pairs: list[Marker]
    signatures: Signatures | None


@dataclass(frozen=True)
class Provenance:
    seed: int
    versions: dict[str, str]
    command: str  # or the Python call


@dataclass(frozen=True, repr=False)
class Result:
    fewest_version: str
    core: list[str]
    accuracy: float
    accuracy_interval: tuple[float, float]
    noisy_accuracy: float
    n_samples: int
    n_features: int
    n_groups: int | None
    classifier: str
    savable: bool  # a classifier from another library has no model file

    data: DataSummary
    validation: Validation
    performance: Performance
    selection: CoreSummary
    robustness: Robustness
    rankings: Rankings
    marks: Marks
    claims: Claims
    lots: list[LotAccuracy]
    band_comparison: BandComparison | None
    paper: PaperSteps | None
    provenance: Provenance
    map: MapSummary | None = None
    previews: ScenePreviews | None = None


@dataclass(frozen=True)
class BandsResult:
    fewest_version: str
    data: DataSummary
    held_out: str
    notes: list[str]
    marks: Marks
    provenance: Provenance
