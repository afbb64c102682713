"""The features on which several rankings agree, and how far they do."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fewest.data.arrays import Bools, Floats, Ints
from fewest.data.errors import FewestError
from fewest.data.estimator import seed_from
from fewest.data.parameters import whole
from fewest.data.samples import Samples
from fewest.ranking.ranking import Ranking, rank_features
from fewest.ranking.registry import PAPER_RANKERS
from fewest.selection.frame_selector import FrameSelector


class Consensus(NamedTuple):
    features: Ints  # positions: most votes first, then best mean place
    votes: Ints  # for every feature
    needed: int  # the votes that it took to be chosen
    note: str | None  # why that is fewer than asked for


class Agreement(NamedTuple):
    """The share of the shorter of two methods' top lists that the longer holds too."""

    pairwise: Floats  # in the order of the rankings; 0 for a method with an empty list
    overall: float | None  # the mean over pairs; None unless two methods have a list
    by_chance: float | None  # what `overall` would be for random lists of those lengths


def consensus(rankings: Sequence[Ranking], top: int = 10, votes: int | None = None) -> Consensus:
    """The features that stand in the `top` of at least `votes` rankings; None asks for all.

    A feature that scores nothing gets no vote. If no feature has enough votes, those with the
    most are chosen, and the note says so. The choice is empty only if no vote was cast.
    """
    tally = _ballots(rankings, top).sum(axis=0)
    asked = _votes_asked(votes, len(rankings))
    most = int(tally.max())
    needed, note = min(asked, max(most, 1)), None
    if not most:
        note = "No method finds a feature that tells the classes apart."
    elif most < asked:
        note = (
            f"No feature is in the top {top} of {asked} methods, "
            f"so those in the top {top} of {most} are taken."
        )
    places = np.array([ranking.order.argsort() for ranking in rankings])
    order = np.lexsort([places[0], places.sum(axis=0), -tally])
    return Consensus(order[tally[order] >= needed], tally, needed, note)


def agreement(rankings: Sequence[Ranking], top: int = 10) -> Agreement:
    ballots = _ballots(rankings, top).astype(float)
    lengths = ballots.sum(axis=1)
    shorter, longer = np.minimum.outer(lengths, lengths), np.maximum.outer(lengths, lengths)
    pairwise = ballots @ ballots.T / np.maximum(shorter, 1)
    pairs = np.triu(shorter > 0, k=1)
    if not pairs.any():
        return Agreement(pairwise, None, None)
    by_chance = longer[pairs].mean() / ballots.shape[1]
    return Agreement(pairwise, float(pairwise[pairs].mean()), float(by_chance))


def _ballots(rankings: Sequence[Ranking], top: int) -> Bools:
    whole("top", top, least=1)
    if not rankings:
        raise FewestError("A consensus needs at least one ranking method.")
    ballots = np.zeros((len(rankings), len(rankings[0].scores)), bool)
    for ballot, ranking in zip(ballots, rankings, strict=True):
        ballot[ranking.top(top)] = True
    return ballots


def _votes_asked(votes: int | None, n_methods: int) -> int:
    if votes is None:
        return n_methods
    whole("votes", votes, least=1)
    if votes > n_methods:
        raise FewestError(f"votes can be at most {n_methods}, the number of methods, not {votes}.")
    return votes


class ConsensusSelector(FrameSelector):
    """Keep the features that stand near the top of every method's ranking.

    A feature that scores nothing gets no vote. If no feature has enough votes, those with the
    most are kept, and `consensus_.note` says so.

    Parameters
    ----------
    methods : sequence of str
        Names from `fewest.ranking.registry.RANKERS`; by default the chestnut paper's seven.
    top : int
        How many of its best features each method votes for.
    votes : int or None
        The votes that a feature needs. None asks for every method's.
    random_state : int, RandomState or None
        Draws the folds of OneR, the wrapper and CART. With 0, OneR's are Weka's.
    n_jobs : int or None
        Threads.

    Attributes
    ----------
    rankings_ : list of Ranking
    consensus_ : Consensus
    agreement_ : Agreement
    selected_ : ndarray
        The positions of the features kept, best first.
    """

    def __init__(
        self,
        methods: Sequence[str] = PAPER_RANKERS,
        top: int = 10,
        votes: int | None = None,
        *,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.methods = methods
        self.top = top
        self.votes = votes
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _learn(self, samples: Samples) -> None:
        methods = [self.methods] if isinstance(self.methods, str) else dict.fromkeys(self.methods)
        seed = seed_from(self.random_state)
        self.rankings_ = [rank_features(samples, name, seed, self.n_jobs) for name in methods]
        self.consensus_ = consensus(self.rankings_, self.top, self.votes)
        self.agreement_ = agreement(self.rankings_, self.top)
        self.selected_ = self.consensus_.features
