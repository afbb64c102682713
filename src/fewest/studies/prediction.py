"""What a run of prediction found, as plain data."""

from dataclasses import dataclass, field

from fewest.studies.map_summary import MapSummary
from fewest.validation.metrics import Performance


@dataclass(frozen=True)
class Lot:
    name: str
    rows: int
    predicted: str | None
    confidence: float | None


@dataclass(frozen=True)
class PredictionSummary:
    source: str
    core: list[str]
    counts: dict[str, int]  # rows, or pixels, of each predicted class
    unknown: int  # like none of the known classes
    notes: list[str]
    claims: dict[str, int] = field(default_factory=dict)  # rows with each verdict
    lots: list[Lot] = field(default_factory=list)
    truth: Performance | None = None
    map: MapSummary | None = None
