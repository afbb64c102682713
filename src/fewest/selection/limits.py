"""What a core must hold, and what it may cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.search.score import Subset, SubsetScore

ROUNDING = 1 + 1e-9  # so that 0.1 + 0.2 fits a budget of 0.3


@dataclass(frozen=True)
class Limits:
    keep: Subset = ()
    max_size: int | None = None
    bills: Sequence[dict[str, float]] | None = None  # for each feature: see `Costs.bills`
    budget: float | None = None

    def cost(self, subset: Subset) -> float:
        """Without bills, each feature costs 1."""
        if self.bills is None:
            return float(len(subset))
        return fsum({item: p for i in subset for item, p in self.bills[i].items()}.values())

    def affords(self, cost: float) -> bool:
        return self.budget is None or cost <= self.budget * ROUNDING


class PricedScore(SubsetScore):
    """A score less `rate` for each unit of cost. Subsets that cost over `most` are ruled out."""

    def __init__(self, score: SubsetScore, limits: Limits, rate: float, most: float | None) -> None:
        self.score, self.limits, self.rate = score, limits, rate
        self.most = np.inf if most is None else most * ROUNDING

    def of(self, subset: Subset) -> float:
        cost = self.limits.cost(subset)
        return self.score.of(subset) - self.rate * cost if cost <= self.most else -np.inf

    def with_each(self, subset: Subset, candidates: Ints) -> Floats:
        costs = np.array([self.limits.cost((*subset, i)) for i in candidates.tolist()])
        scores, allowed = np.full(len(candidates), -np.inf), costs <= self.most
        if allowed.any():
            scores[allowed] = self.score.with_each(subset, candidates[allowed])
        return scores - self.rate * costs
