"""The search for the best features at each size or cost."""

from collections.abc import Iterator

import numpy as np

from fewest.classifiers.rare_classes import class_shares, thinned
from fewest.data.noise import Noise
from fewest.data.samples import Samples
from fewest.search.score import Step, Subset, SubsetScore, outside
from fewest.search.sequential import forward_search
from fewest.selection.gaussian_score import GaussianScore, repeated_splits
from fewest.selection.limits import Limits, PricedScore
from fewest.selection.screening import hidden_pairs, screened
from fewest.selection.space import Space

MOST_ROWS = 3000
MOST_COLUMNS = 600
LARGEST_FREE_SIZE = 50
TESTED_ROWS = 1000
PATIENCE, MIN_GAIN = 6, 0.001
RATES = (0.002, 0.01, 0.05)  # of score, for the cost of a typical feature
SWAP_ROUNDS = 3


def choose_features(
    samples: Samples, count: int, noise: Noise | None = None, seed: int = 0
) -> list[int]:
    """The search alone: the best `count` features that it finds, the most useful first."""
    search = Search(search_space(samples, noise, seed), Limits(max_size=count), seed)
    return list(search.ranked(search.improved(search.front()[-1])))


def search_space(samples: Samples, noise: Noise | None, seed: int) -> Space:
    return Space.of(thinned(samples, MOST_ROWS, seed), class_shares(samples), noise, seed)


class Search:
    """Subsets of one space's features, judged on its own splits."""

    def __init__(self, space: Space, limits: Limits, seed: int, tested: int = TESTED_ROWS) -> None:
        self.limits = limits
        self.pairs = tuple(outside(limits.keep, hidden_pairs(space)).tolist())
        space = screened(space, MOST_COLUMNS, limits.keep + self.pairs)
        self.candidates = space.features
        self.score = GaussianScore(space, repeated_splits(space, tested, seed))

    def front(self) -> list[Subset]:
        """The best subset found at each size, or each that beats all the cheaper ones."""
        limits = self.limits
        steps = [step for step in self._steps() if step.subset]
        steps.sort(key=lambda step: (limits.cost(step.subset), len(step.subset), -step.score))
        front = steps[:1]
        for step in steps[1:]:
            grown = len(step.subset) > len(front[-1].subset)
            if grown if limits.bills is None else step.score > front[-1].score + MIN_GAIN / 10:
                front.append(step)
        return [step.subset for step in front]

    def _steps(self) -> Iterator[Step]:
        limits = self.limits
        most = limits.max_size or max(LARGEST_FREE_SIZE, len(limits.keep))
        fixed = limits.max_size is not None and limits.bills is None
        starts = [limits.keep]
        if paired := self.pairs[: (most - len(limits.keep)) // 2 * 2]:
            starts += {limits.keep + paired[:2]: 0, limits.keep + paired: 0}
        for rate in self._rates():
            for start in (start for start in starts if limits.affords(limits.cost(start))):
                found = forward_search(
                    self._priced(rate, limits.budget),
                    self.candidates,
                    start=start,
                    max_size=most,
                    patience=None if fixed else PATIENCE,
                    min_gain=MIN_GAIN,
                )
                yield from (Step(s, score + rate * limits.cost(s)) for s, score in found.path)

    def _rates(self) -> list[float]:
        """The prices that the search puts on cost. Each leads it along another path."""
        if self.limits.bills is None:
            return [0.0]
        costs = [cost for i in self.candidates.tolist() if (cost := self.limits.cost((i,)))]
        if not costs:
            return [0.0]
        return [RATES[0] / max(costs), *(rate / float(np.median(costs)) for rate in RATES[1:])]

    def _priced(self, rate: float, most: float | None) -> SubsetScore:
        if self.limits.bills is None:
            return self.score
        return PricedScore(self.score, self.limits, rate, most)

    def improved(self, subset: Subset) -> Subset:
        """Swap each member in turn for the best outsider, at no greater cost, until none gains."""
        score, keep = self._priced(0.0, self.limits.cost(subset)), self.limits.keep
        free = tuple(outside(keep, subset).tolist())
        settled = 0
        for _ in range(SWAP_ROUNDS * len(free)):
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
