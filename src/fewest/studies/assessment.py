"""What a model says of new samples: their class, the classes left open, and claimed ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from fewest.data.arrays import Bools, Floats, Ints
from fewest.data.errors import FewestError
from fewest.studies.lots import lot_probabilities
from fewest.studies.model import Model
from fewest.validation.metrics import Performance, performance

NO_CLASS = -1


@dataclass(frozen=True, eq=False)
class Assessment:
    """Each method gives columns for the output, with a cell for each row of `values`."""

    model: Model
    values: Floats
    level: float
    probabilities: Floats
    p_values: Floats

    @classmethod
    def of(cls, model: Model, values: Floats, level: float) -> "Assessment":
        if not 0 < level < 1:
            raise FewestError(f"--level must lie between 0 and 1 (0.05 is 5%), not {level:g}.")
        model.check_units(values)
        return cls(model, values, level, model.probabilities(values), model.p_values(values))

    @property
    def measured(self) -> Bools:
        """A row with none of the core's values gets no answer."""
        return np.asarray(~np.isnan(self.values).all(axis=1))

    @property
    def labels(self) -> Ints:
        return np.where(self.measured, self.probabilities.argmax(axis=1), NO_CLASS)

    @property
    def likeliest_is_ruled_out(self) -> Bools:
        return ~self._open[np.arange(len(self.values)), self.labels]

    def answers(self) -> list[pl.Series]:
        classes = self.model.classes
        return [
            self._classes("predicted", self.labels),
            self._where_measured("confidence", self.probabilities.max(axis=1)),
            _names_marked("not_ruled_out", self._open, classes),
            _yes_or_no("unlike_any_class", self.model.unknown(self.values) & self.measured),
            _names_marked("missing_values", np.isnan(self.values), self.model.core),
            *(
                self._where_measured(f"p({name})", column)
                for name, column in zip(classes, self.probabilities.T, strict=True)
            ),
        ]

    def claims(self, claimed: Ints) -> list[pl.Series]:
        """`claimed` is each row's class, or NO_CLASS where it is empty or unknown to the model."""
        calibration = self.model.calibration
        testable = (claimed != NO_CLASS) & calibration.testable[claimed] & self.measured
        p = np.where(testable, self.p_values[np.arange(len(claimed)), claimed], np.nan)
        verdicts = np.select(
            [~testable, p <= self.level], ["untestable", "rejected"], "not rejected"
        )
        others = self._open & (np.arange(len(self.model.classes)) != claimed[:, None])
        return [
            pl.Series("claim", verdicts),
            pl.Series("claim_p_value", p.round(4), nan_to_null=True),
            _yes_or_no(
                "claim_p_approximate", testable & calibration.approximate(self.level)[claimed]
            ),
            _names_marked("others_not_ruled_out", others, self.model.classes),
        ]

    def lots(self, lots: Ints) -> list[pl.Series]:
        """`lots` numbers the rows' lots from 0."""
        means = lot_probabilities(self.probabilities * self.measured[:, None], lots)[lots]
        totals = means.sum(axis=1)
        confidence = means.max(axis=1) / np.where(totals > 0, totals, np.nan)
        return [
            self._classes("lot_predicted", np.where(totals > 0, means.argmax(axis=1), NO_CLASS)),
            pl.Series("lot_confidence", confidence.round(4), nan_to_null=True),
        ]

    @property
    def _open(self) -> Bools:
        return (self.p_values > self.level) | ~self.measured[:, None]

    def _classes(self, name: str, labels: Ints) -> pl.Series:
        return pl.Series(name, [*self.model.classes, None], pl.String).gather(labels)

    def _where_measured(self, name: str, shares: Floats) -> pl.Series:
        shown = np.where(self.measured, shares.astype(float).round(4), np.nan)
        return pl.Series(name, shown, nan_to_null=True)


def score_against(model: Model, truth: Ints, predicted: Ints, units: Ints | None) -> Performance:
    """Rows where either class is NO_CLASS don't count."""
    known = (truth != NO_CLASS) & (predicted != NO_CLASS)
    if not known.any():
        raise FewestError(f"No true class is one of the model's: {', '.join(model.classes)}.")
    rows, every_class = np.arange(known.sum()), np.ones(len(model.classes), bool)
    units = rows if units is None else units[known]
    return performance(truth[known], model.classes, rows, predicted[known], units, every_class)


def _yes_or_no(name: str, flags: Bools) -> pl.Series:
    return pl.Series(name, np.where(flags, "yes", "no"))


def _names_marked(name: str, marks: Bools, names: Any) -> pl.Series:
    patterns, pattern_of_row = np.unique(marks, axis=0, return_inverse=True)
    texts = ["; ".join(np.array(names)[pattern]) for pattern in patterns]
    return pl.Series(name, texts, pl.String).gather(pattern_of_row.ravel())
