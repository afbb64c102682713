"""Features that could take a core feature's place."""

from collections.abc import Sequence

import numpy as np

from fewest.data.noise import Noise
from fewest.data.samples import Samples
from fewest.search.score import outside, without
from fewest.selection.core_search import Search, search_space
from fewest.selection.limits import Limits

MOST_LOSS = 0.01  # of the search's score: about a point of accuracy
MOST_LISTED = 5


def stand_ins(
    samples: Samples, core: Sequence[int], noise: Noise | None, seed: int
) -> list[list[int]]:
    """For each core feature, the others that could replace it at little loss, the best first.

    A stand-in must also win back most of what dropping the feature loses. Otherwise anything at
    all could stand in for a feature that adds little.
    """
    subset = tuple(int(feature) for feature in core)
    search = Search(search_space(samples, noise, seed), Limits(keep=subset), seed)
    score, others = search.score, outside(subset, search.candidates)
    whole = score.of(subset)

    def replacing(place: int) -> list[int]:
        rest = without(subset, place)
        worth = whole - score.of(rest)
        if worth <= 0 or not len(others):
            return []
        losses = whole - score.with_each(rest, others)
        best = np.argsort(losses, kind="stable")[:MOST_LISTED]
        return others[best[losses[best] <= min(MOST_LOSS, worth / 3)]].tolist()

    return [replacing(place) for place in range(len(subset))]
