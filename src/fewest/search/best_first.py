"""A search that can go back to a subset it passed over."""

from collections.abc import Sequence

import numpy as np

from fewest.data.arrays import Ints
from fewest.search.score import Found, Step, Subset, SubsetScore, outside


def best_first_search(
    score: SubsetScore,
    candidates: Sequence[int] | Ints,
    *,
    start: Subset = (),
    max_size: int | None = None,
    patience: int = 5,
    min_gain: float = 1e-5,
) -> Found:
    """Keep the `patience` best open subsets, and try each candidate on the best of them.

    A subset becomes the best if it gains more than `min_gain`, and `patience` such expansions in
    a row without a new best end the search. The defaults are those of Weka's BestFirst.
    """
    best = Step(start, score.of(start))
    path, queue, stale = [best], [best], 0
    while queue and stale < patience:
        subset = queue.pop(0).subset
        rest = outside(subset, candidates)
        if not len(rest) or (max_size is not None and len(subset) >= max_size):
            continue
        scores = score.with_each(subset, rest)
        stale += 1
        for place in np.flatnonzero(scores > best.score + min_gain):
            if scores[place] > best.score + min_gain:
                best, stale = Step((*subset, int(rest[place])), float(scores[place])), 0
        leaders = [
            Step((*subset, int(rest[place])), float(scores[place]))
            for place in np.argsort(-scores, kind="stable")[:patience]
            if scores[place] > -np.inf
        ]
        queue = sorted(queue + leaders, key=lambda step: -step.score)[:patience]
        if leaders:
            _record(path, leaders[0])
    return Found(best, path)


def _record(path: list[Step], step: Step) -> None:
    size = len(step.subset) - len(path[0].subset)
    if size == len(path):
        path.append(step)
    elif step.score > path[size].score:
        path[size] = step
