"""The values seen in training, to catch a column that arrives in other units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fewest.data.arrays import Floats
from fewest.data.errors import FewestError
from fewest.data.samples import Feature

_TIMES = 3  # unit slips are tenfold or more, so threefold leaves room for honest newcomers


@dataclass(frozen=True, eq=False)
class Ranges:
    low: Floats
    high: Floats
    smallest: Floats  # the least size of a value other than 0

    @classmethod
    def of(cls, values: Floats) -> "Ranges":
        sizes = np.where(values == 0, np.nan, np.abs(values))
        return cls(np.fmin.reduce(values), np.fmax.reduce(values), np.fmin.reduce(sizes))

    def far_outside(self, values: Floats, features: Sequence[Feature]) -> list[str]:
        """A phrase for each feature of which most values lie far from any seen in training."""
        sizes, width = np.abs(values), self.high / 2 - self.low / 2
        beyond = np.maximum(values / 2 - self.high / 2, self.low / 2 - values / 2)
        far = (beyond / _TIMES > width) & (beyond > 0.25 * self.smallest)
        far |= sizes / _TIMES > np.maximum(np.abs(self.low), np.abs(self.high))
        # Where values straddle 0, any of them may be tiny by chance.
        far |= (sizes < self.smallest / _TIMES) & ((self.low >= 0) | (self.high <= 0))
        telling = sizes > 0
        mostly = 2 * (far & telling).sum(axis=0) > telling.sum(axis=0)
        return [
            f"{feature.title!r} is typically {np.median(values[telling[:, j], j]):.4g}, "
            f"but ran from {self.low[j]:.4g} to {self.high[j]:.4g} in training"
            for j, feature in enumerate(features)
            if mostly[j] and not feature.nominal
        ]

    def check(self, values: Floats, features: Sequence[Feature]) -> None:
        if faults := self.far_outside(values, features):
            more = f" ({len(faults) - 1} more features likewise)" if faults[1:] else ""
            raise FewestError(
                f"{faults[0]}{more}. Is it in other units? Convert it or, if the values are "
                "right, add --extrapolate."
            )
