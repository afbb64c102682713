"""What it costs to measure a set of features."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import fsum, inf
from numbers import Real

from fewest.data.errors import FewestError
from fewest.data.phrases import listed


@dataclass(frozen=True)
class Costs:
    """The cost of each feature, and the assays that features share.

    features: each feature's cost. Without an assay, that is paid for the feature alone. With one
        assay, it is the assay's price, paid once for all its features (the highest, if they
        differ). Otherwise it is what the feature costs on top of its needs, and may be left out.
    assays: the assay, or assays, that a feature needs. The name of another feature stands for
        all that this feature needs, so a ratio can name its two lengths.

    >>> costs = Costs(
    ...     {"length": 1, "width": 1, "oleic": 40, "linoleic": 40},
    ...     {"oleic": "GC", "linoleic": "GC", "shape": ["length", "width"]},
    ... )
    >>> costs.total(["oleic", "linoleic"]), costs.total(["shape", "length"])
    (40.0, 2.0)
    """

    features: Mapping[str, float]
    assays: Mapping[str, str | Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, cost in self.features.items():
            if not (isinstance(cost, Real) and 0 <= cost < inf):
                raise FewestError(f"The cost of {name!r} must be 0 or more, not {cost!r}.")
        self.bills(self.assays)

    @staticmethod
    def of(costs: "Costs | Mapping[str, float] | None") -> "Costs | None":
        """What a `costs` argument means: a mapping gives each feature a cost of its own."""
        return costs if costs is None or isinstance(costs, Costs) else Costs(costs)

    @property
    def named_features(self) -> set[str]:
        return {*self.features, *self.assays}

    def total(self, names: Iterable[str]) -> float:
        """The cost of measuring these features on one sample."""
        items = {item: price for bill in self.bills(names) for item, price in bill.items()}
        return fsum(items.values())

    def bills(self, names: Iterable[str]) -> list[dict[str, float]]:
        """For each feature, the price of each item that it needs. Items are paid for once."""
        names, known = list(names), self.named_features
        if unpriced := [name for name in names if name not in known]:
            raise FewestError(f"No cost is given for {listed(unpriced)}. Give 0 for a free one.")
        prices: dict[str, float] = {}
        for name, cost in self.features.items():
            needs = self._needs(name)
            item = needs[0] if len(needs) == 1 and needs[0] not in known else name
            prices[item] = max(prices.get(item, 0.0), float(cost))
        return [self._bill(name, prices) for name in names]

    def _needs(self, name: str) -> list[str]:
        needs = self.assays.get(name, ())
        return [need for need in ([needs] if isinstance(needs, str) else needs) if need != name]

    def _bill(self, name: str, prices: dict[str, float]) -> dict[str, float]:
        items = [name]
        for item in items:
            items += [need for need in self._needs(item) if need not in items]
        for item in items:
            if item not in prices and not self._needs(item):
                raise FewestError(
                    f"{item!r} has no cost. Give one for it, or for a feature that needs it alone."
                )
        return {item: prices[item] for item in items if item in prices}
