"""Searches that hold one subset and change it a feature at a time."""

from collections.abc import Sequence

import numpy as np

from fewest.data.arrays import Ints
from fewest.search.score import Found, Step, Subset, SubsetScore, outside, without


def forward_search(
    score: SubsetScore,
    candidates: Sequence[int] | Ints,
    *,
    start: Subset = (),
    max_size: int | None = None,
    patience: int | None = None,
    min_gain: float = 0.0,
) -> Found:
    """Add the best candidate, again and again. Of equals, the earlier candidate wins.

    The features of `start` stay in. A larger subset becomes the best only if it gains more than
    `min_gain`. The search ends at `max_size` features, or `patience` features past the best.
    """
    path = [Step(start, score.of(start))]
    while grown := _grown(path[-1].subset, score, candidates, max_size):
        path.append(grown)
        if _stalled(path, patience, min_gain):
            break
    return Found(_best(path, min_gain), path)


def floating_search(
    score: SubsetScore,
    candidates: Sequence[int] | Ints,
    *,
    start: Subset = (),
    max_size: int | None = None,
    patience: int | None = None,
    min_gain: float = 0.0,
) -> Found:
    """`forward_search`, but after each addition features are dropped for as long as that beats
    the best subset known of the smaller size."""
    path = [Step(start, score.of(start))]
    held = path[0]
    while grown := _grown(held.subset, score, candidates, max_size):
        size = len(grown.subset) - len(start)
        if size == len(path):
            path.append(grown)
        elif _beats(grown, path[size]):
            path[size] = grown
        held = _drop_while_better(path, size, score)
        if held is path[-1] and _stalled(path, patience, min_gain):
            break
    return Found(_best(path, min_gain), path)


def _grown(
    subset: Subset, score: SubsetScore, candidates: Sequence[int] | Ints, max_size: int | None
) -> Step | None:
    rest = outside(subset, candidates)
    if not len(rest) or (max_size is not None and len(subset) >= max_size):
        return None
    scores = score.with_each(subset, rest)
    place = int(np.argmax(scores))
    if scores[place] == -np.inf:
        return None
    return Step((*subset, int(rest[place])), float(scores[place]))


def _drop_while_better(path: list[Step], size: int, score: SubsetScore) -> Step:
    """Shrink `path[size]`, improving the path on the way, and return where that ends."""
    fixed = len(path[0].subset)
    while size > 2:  # the best single addition is known already
        subset = path[size].subset
        scores = score.without_each(subset)
        place = fixed + int(np.argmax(scores[fixed:]))
        shrunk = Step(without(subset, place), float(scores[place]))
        if not _beats(shrunk, path[size - 1]):
            break
        size -= 1
        path[size] = shrunk
    return path[size]


def _beats(step: Step, holder: Step) -> bool:
    """One set can score differently by rounding when it is reached in another order."""
    return step.score > holder.score and set(step.subset) != set(holder.subset)


def _best(path: list[Step], min_gain: float) -> Step:
    best = path[0]
    for step in path[1:]:
        if step.score > best.score + min_gain:
            best = step
    return best


def _stalled(path: list[Step], patience: int | None, min_gain: float) -> bool:
    past_best = len(path[-1].subset) - len(_best(path, min_gain).subset)
    return patience is not None and past_best >= patience
