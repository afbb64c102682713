"""The search for the best features at each size or cost."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fewest.classifiers.rare_classes import class_shares, thinned
from fewest.data.noise import Noise
from fewest.data.samples import Samples
from fewest.search.score import Step, Subset, SubsetScore, outside
from fewest.search.sequential import forward_search
from fewest.selection.gaussian_score import GaussianScore, repeated_splits
from fewest.selection.limits import Limits, PricedScore
from fewest.selection.regrouping import regrouped
from fewest.selection.screening import hidden_pairs, screened
from fewest.selection.shortlist import Shortlisted
from fewest.selection.space import Space

MOST_ROWS = 3000
MOST_COLUMNS = 600
FREE_SIZES, ROWS_FOR_A_FEATURE = (10, 50), 5  # bound the largest size tried, when none is given
TESTED_ROWS = 1000
PATIENCE, MIN_GAIN = 6, 0.001
RATES = (0.002, 0.01, 0.05)  # of score, for the cost of a typical feature
MOST_ASSAYS = 4
SWAP_ROUNDS = 3
SWAP_WORK = 4e9
MOST_RESTARTS = 3


def choose_features(
    samples: Samples, count: int, noise: Noise | None = None, seed: int = 0
) -> list[int]:
    """The search alone: the best `count` features that it finds, the most useful first."""
    search = Search(search_space(samples, noise, seed), Limits(max_size=count), seed)
    return list(search.ranked(search.improved([(), *search.front()][-1])))


def search_space(samples: Samples, noise: Noise | None, seed: int) -> Space:
    return Space.of(thinned(samples, MOST_ROWS, seed), class_shares(samples), noise, seed)


class Search:
    """Subsets of one space's features, judged on its own splits."""

    def __init__(self, space: Space, limits: Limits, seed: int, quick: bool = False) -> None:
        """A `quick` search judges on a single round of splits, and on the rows as they are."""
        self.limits, self.seed = limits, seed
        self.largest = limits.max_size or max(
            int(np.clip(len(space.labels) // ROWS_FOR_A_FEATURE, *FREE_SIZES)), len(limits.keep)
        )
        if limits.budget is not None:
            space = space.columns(limits.affords(limits.costs_with_each(limits.keep, space.source)))
        self.pairs = [pair for pair in hidden_pairs(space) if not set(pair) & set(limits.keep)]
        space = screened(space, MOST_COLUMNS, sum(self.pairs, limits.keep))
        space = space if quick else regrouped(space, seed)
        self.candidates = space.features
        self.score = GaussianScore(space, repeated_splits(space, 0 if quick else TESTED_ROWS, seed))

    def front(self) -> list[Subset]:
        """The best subset found at each size, or each that beats all the cheaper ones."""
        limits = self.limits
        steps = [step for step in self._steps() if step.subset]
        steps.sort(key=lambda step: (limits.cost(step.subset), len(step.subset), -step.score))
        front = steps[:1]
        for step in steps[1:]:
            grown = len(step.subset) > len(front[-1].subset)
            better = step.score > front[-1].score + MIN_GAIN / 10
            if grown if limits.bills is None else better:
                front.append(step)
        return [step.subset for step in front]

    def _steps(self) -> list[Step]:
        """The steps of several forward searches, which differ in their start or their prices."""
        keep, bills = self.limits.keep, self.limits.bills
        costs = [] if bills is None else self.limits.costs_with_each((), self.candidates).tolist()
        costs = [cost for cost in costs if cost]
        slight = RATES[0] / max(costs) if costs else 0.0
        steps = self._forward(keep, slight)
        pairs = [pair for pair in self.pairs if self._overtakes(pair, steps)]
        for count in range(1, len(pairs) + 1):
            steps += self._forward(sum(pairs[:count], keep), slight)
        if bills and costs:
            rates = [rate / float(np.median(costs)) for rate in RATES[1:]]
            routes = [(keep, rate) for rate in rates]
            routes += [((*keep, opener), rates[0]) for opener in self._assay_openers(bills)]
            steps += [step for route in routes for step in self._forward(*route)]
        return steps

    def _forward(self, start: Subset, rate: float) -> list[Step]:
        """A forward search that pays `rate` of score for each unit of cost."""
        limits = self.limits
        if len(start) > self.largest or not limits.affords(limits.cost(start)):
            return []
        found = forward_search(
            Shortlisted(self._priced(rate, limits.budget), self.candidates.max(initial=0) + 1),
            self.candidates,
            start=start,
            max_size=self.largest,
            patience=None if limits.max_size and limits.bills is None else PATIENCE,
            min_gain=MIN_GAIN,
        )
        return [Step(subset, score + rate * limits.cost(subset)) for subset, score in found.path]

    def _overtakes(self, pair: Subset, path: list[Step]) -> bool:
        """Whether, somewhere early on the path, the pair gains more than the next two steps did."""
        return any(
            self.score.of(step.subset + pair) > path[min(place + 2, len(path) - 1)].score
            for place, step in enumerate(path[:12])
            if not set(pair) & set(step.subset)
        )

    def _assay_openers(self, bills: Sequence[dict[str, float]]) -> list[int]:
        """The best feature of each of the best assays: an assay may pay only through several."""
        rest = outside(self.limits.keep, self.candidates)
        if not len(rest):
            return []
        assays: dict[frozenset[str], list[int]] = {}
        scores = self.score.with_each(self.limits.keep, rest)
        for feature in rest[np.argsort(-scores, kind="stable")].tolist():
            assays.setdefault(frozenset(bills[feature]), []).append(feature)
        return [features[0] for features in assays.values() if len(features) > 1][:MOST_ASSAYS]

    def _priced(self, rate: float, budget: float | None) -> SubsetScore:
        if self.limits.bills is None:
            return self.score
        return PricedScore(self.score, replace(self.limits, budget=budget), rate)

    def improved(self, subset: Subset) -> Subset:
        """The best subset that swaps reach, at no greater cost: from this one and, as far as the
        work allowed goes, from random ones."""
        keep, size = self.limits.keep, len(subset)
        free = tuple(outside(keep, subset).tolist())
        others = outside(keep, self.candidates)
        if not free or len(others) <= len(free) or not set(free) <= set(others.tolist()):
            return subset
        score = self._priced(0.0, self.limits.cost(subset))
        swaps, most = int(SWAP_WORK // self.score.work(size)), SWAP_ROUNDS * len(free)
        starts, rng = [free], np.random.default_rng(self.seed)
        if self.limits.bills is None:
            restarts = min(swaps // most - 1, MOST_RESTARTS)
            starts += [
                tuple(rng.permutation(others)[: len(free)].tolist()) for _ in range(restarts)
            ]
        reached = [self._swapped(score, start, min(swaps, most)) for start in starts]
        return max(reached, key=score.of)

    def _swapped(self, score: SubsetScore, free: Subset, most_swaps: int) -> Subset:
        """Replace each member in turn by the best feature for its place, until none changes."""
        keep, settled = self.limits.keep, 0
        for _ in range(most_swaps):
            rest = outside(keep + free[1:], self.candidates)
            best = int(rest[np.argmax(score.with_each(keep + free[1:], rest))])
            settled = settled + 1 if best == free[0] else 1
            free = (*free[1:], best)
            if settled == len(free):
                break
        return keep + free

    def ranked(self, subset: Subset) -> Subset:
        """The members, each next one adding the most to those before it."""
        ranked = forward_search(self.score, self.candidates[np.isin(self.candidates, subset)])
        order = ranked.path[-1].subset
        return order + tuple(outside(order, subset).tolist())
