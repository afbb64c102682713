"""Several rankings side by side, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass

from fewest.data.samples import Samples
from fewest.ranking.ranking import Ranking
from fewest.ranking.registry import PAPER_RANKERS, RANKERS
from fewest.selection.consensus import agreement, consensus

TOP = 10
EXACT_ROWS = 20_000  # above this, slow methods sample their rows even outside a study


@dataclass(frozen=True)
class MethodRanking:
    method: str
    title: str
    scores: dict[str, float]  # best first
    top: list[str]  # those that it votes for; empty when no feature scores anything
    note: str | None


@dataclass(frozen=True)
class Rankings:
    methods: list[MethodRanking]
    top: int
    consensus: list[str]  # of the chestnut paper's methods, where any was run
    consensus_voters: int
    consensus_note: str | None
    pairwise_agreement: list[list[float]]
    agreement: float | None
    agreement_by_chance: float | None


def side_by_side(samples: Samples, rankings: Sequence[Ranking], top: int | None) -> Rankings:
    """With no `top`, ten, or half the features if that is fewer, so that agreeing takes effort."""
    top = min(TOP, (samples.n_features + 1) // 2) if top is None else top
    names = samples.names
    voters = [ranking for ranking in rankings if ranking.method in PAPER_RANKERS] or rankings
    agreed, overlap = consensus(voters, top), agreement(rankings, top)
    return Rankings(
        methods=[
            MethodRanking(
                ranking.method,
                RANKERS[ranking.method].title,
                {names[i]: float(ranking.scores[i]) for i in ranking.order},
                [names[i] for i in ranking.top(top)],
                ranking.note,
            )
            for ranking in rankings
        ],
        top=top,
        consensus=[names[i] for i in agreed.features],
        consensus_voters=len(voters),
        consensus_note=agreed.note,
        pairwise_agreement=overlap.pairwise.tolist(),
        agreement=overlap.overall,
        agreement_by_chance=overlap.by_chance,
    )
