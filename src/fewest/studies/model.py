"""A fitted core classifier with all that it needs to judge new samples."""

from collections.abc import Mapping
from dataclasses import dataclass

from fewest.data.arrays import Bools, Floats, Ints
from fewest.data.dataset import Legend
from fewest.data.samples import Feature
from fewest.selection.core import CoreClassifier
from fewest.studies.calibration import Calibration
from fewest.studies.ranges import Ranges


@dataclass(frozen=True, eq=False)
class Model:
    """Its methods take the values of `features`, in that order."""

    estimator: CoreClassifier  # fitted on all rows, and narrowed to the core
    calibration: Calibration
    ranges: Ranges
    target: str
    grouping: str | None
    merged: Mapping[str, str]  # a label in the training file -> its class
    legend: Legend | None
    n_source_bands: int | None
    extrapolate: bool = False  # accept values far outside the training range

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.estimator.features_

    @property
    def core(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def classes(self) -> tuple[str, ...]:
        return self.estimator.class_names_

    def probabilities(self, values: Floats) -> Floats:
        return self.calibration.probabilities(self.estimator.probabilities(values))

    def classify(self, values: Floats) -> tuple[Ints, Floats]:
        """Each row's class, and its probability."""
        probabilities = self.probabilities(values)
        return probabilities.argmax(axis=1), probabilities.max(axis=1)

    def p_values(self, values: Floats) -> Floats:
        return self.calibration.p_values(self.estimator.probabilities(values), values)

    def unknown(self, values: Floats) -> Bools:
        return self.calibration.unknown(values)

    def check_units(self, values: Floats) -> None:
        if not self.extrapolate:
            self.ranges.check(values, self.features)
