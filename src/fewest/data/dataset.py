"""Samples with what is known of where they came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from fewest.data.arrays import Bools, Ints
from fewest.data.samples import Samples


@dataclass(frozen=True)
class Legend:
    """How a map shows each class, in the order of the classes."""

    codes: tuple[int, ...]
    colours: tuple[str, ...]  # "#rrggbb"


@dataclass(frozen=True, eq=False)
class Dataset:
    samples: Samples
    source: str  # the file's name
    target: str  # what the classes are, such as the column's name
    notes: tuple[str, ...] = ()  # a sentence for each thing left out, changed or found
    grouping: str | None = None  # what one group is: "Population", "field", "duplicate row"
    groups_found: bool = False  # the groups were found in the values, not stated by the user
    merged: Mapping[str, str] = field(default_factory=dict)  # a label in the file -> its class
    positions: Ints | None = None  # a pixel's row and column in its scene
    legend: Legend | None = None
    n_source_bands: int | None = None  # all the bands of the cube, also those left out

    def rows(self, kept: Bools) -> "Dataset":
        """Only these rows, and only the classes that they have."""
        samples = self.samples.rows(kept)
        present = samples.class_counts > 0
        labels, classes = (np.cumsum(present) - 1)[samples.labels], samples.classes
        samples = replace(samples, labels=labels, classes=tuple(compress(classes, present)))
        legend = self.legend and Legend(
            tuple(compress(self.legend.codes, present)),
            tuple(compress(self.legend.colours, present)),
        )
        positions = None if self.positions is None else self.positions[kept]
        return replace(self, samples=samples, legend=legend, positions=positions)

    def noting(self, *notes: str) -> "Dataset":
        return replace(self, notes=self.notes + notes)
