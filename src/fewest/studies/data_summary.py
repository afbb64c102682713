"""What was read, as plain data."""

from dataclasses import dataclass

import numpy as np

from fewest.data.colours import class_colours
from fewest.data.dataset import Dataset
from fewest.data.samples import Feature


@dataclass(frozen=True)
class DataSummary:
    source: str
    target: str
    scene: bool
    rows: int
    features: list[Feature]
    missing_values: int
    classes: list[str]
    colours: list[str]
    groups: int | None
    grouping: str | None
    groups_found: bool
    notes: list[str]

    @classmethod
    def of(cls, dataset: Dataset) -> "DataSummary":
        samples, legend = dataset.samples, dataset.legend
        return cls(
            source=dataset.source,
            target=dataset.target,
            scene=dataset.positions is not None,
            rows=samples.n_rows,
            features=list(samples.features),
            missing_values=int(np.isnan(samples.values).sum()),
            classes=list(samples.classes),
            colours=list(legend.colours if legend else class_colours(samples.n_classes)),
            groups=None if samples.groups is None else len(np.unique(samples.groups)),
            grouping=dataset.grouping,
            groups_found=dataset.groups_found,
            notes=list(dataset.notes),
        )
