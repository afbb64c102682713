"""What a core must hold, and what it may cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum
from typing import Any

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

    def costs_with_each(self, subset: Subset, candidates: Ints) -> Floats:
        """The cost of the subset plus each candidate."""
        assert self.bills is not None
        paid = {item for feature in subset for item in self.bills[feature]}
        unpaid = (self.bills[feature].items() for feature in candidates.tolist())
        extra = [sum(price for item, price in bill if item not in paid) for bill in unpaid]
        return self.cost(subset) + np.array(extra, float)

    def affords(self, cost: Any) -> Any:
        """For a cost, or an array of them."""
        return cost <= (np.inf if self.budget is None else self.budget * ROUNDING)


class PricedScore(SubsetScore):
    """A score less `rate` for each unit of cost. Subsets over the budget are ruled out."""

    def __init__(self, score: SubsetScore, limits: Limits, rate: float) -> None:
        self.score, self.limits, self.rate = score, limits, rate

    def of(self, subset: Subset) -> float:
        cost = self.limits.cost(subset)
        return self.score.of(subset) - self.rate * cost if self.limits.affords(cost) else -np.inf

    def with_each(self, subset: Subset, candidates: Ints) -> Floats:
        costs = self.limits.costs_with_each(subset, candidates)
        scores, allowed = np.full(len(candidates), -np.inf), self.limits.affords(costs)
        if allowed.any():
            scores[allowed] = self.score.with_each(subset, candidates[allowed])
        return scores - self.rate * costs
