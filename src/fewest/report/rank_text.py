"""Rankings as tables."""

from collections.abc import Sequence

from fewest.data.phrases import counted
from fewest.data.samples import Feature
from fewest.report.table import Table
from fewest.report.terminal import blocks, paragraph, table_text
from fewest.report.wording import joined, number, percent
from fewest.studies.rankings import Rankings

_PLACES_SHOWN = 30


def rank_text(rankings: Rankings, features: Sequence[Feature]) -> str:
    """Every feature's scores. A method under which none scores anything is left out."""
    useful = [method for method in rankings.methods if method.top]
    if not useful:
        return "No feature scores above zero, so there is no ranking."
    titles = {feature.name: feature.title for feature in features}
    rows = [
        [titles[name], *(number(method.scores[name]) for method in useful)]
        for name in _by_mean_place(rankings)
    ]
    scores = Table("scores", ["Feature", *(method.method for method in useful)], rows)
    agreed = paragraph(agreement(rankings, features)) if useful[1:] else None
    return blocks(table_text(scores, fit=False), agreed)


def rank_notes(rankings: Rankings) -> list[str]:
    notes = [f"{method.title}: {method.note}" for method in rankings.methods if method.note]
    return notes + _uninformative(rankings)


def agreement(rankings: Rankings, features: Sequence[Feature]) -> str:
    titles = {feature.name: feature.title for feature in features}
    agreed = joined(titles[name] for name in rankings.consensus)
    if not rankings.consensus:
        return rankings.consensus_note or ""
    voters = counted(rankings.consensus_voters, "method")
    if rankings.consensus_voters < len(rankings.methods):
        voters = f"{voters} of the chestnut paper"
    text = f"In the top {rankings.top} of all {voters}: {agreed}."
    if rankings.consensus_note:
        text = f"{rankings.consensus_note.removesuffix('.')}: {agreed}."
    if rankings.agreement is None:
        return text
    return (
        f"{text} Two methods' top lists share {percent(rankings.agreement, 0)} on average; "
        f"random lists would share {percent(rankings.agreement_by_chance, 0)}."
    )


def places(rankings: Rankings, features: Sequence[Feature]) -> Table:
    """Methods against features: each feature's place, where it is in a method's top."""
    titles = {feature.name: feature.title for feature in features}
    tops = [{name: i + 1 for i, name in enumerate(method.top)} for method in rankings.methods]
    voted = [name for name in _by_mean_place(rankings) if any(name in top for top in tops)]
    voted.sort(key=lambda name: -sum(name in top for top in tops))
    return Table(
        "rankings",
        ["Feature", *(method.title for method in rankings.methods)],
        [[titles[name], *(str(top.get(name, "")) for top in tops)] for name in voted],
        shades=[
            [1 - top.get(n, rankings.top + 2) / (rankings.top + 2) for top in tops] for n in voted
        ],
        shown=_PLACES_SHOWN,
    )


def overlaps(rankings: Rankings) -> Table:
    titles, shares = [method.title for method in rankings.methods], rankings.pairwise_agreement
    rows = [[t, *(f"{100 * s:.0f}" for s in row)] for t, row in zip(titles, shares, strict=True)]
    return Table("agreement", ["Method", *titles], rows, shades=shares, square=True)


def _uninformative(rankings: Rankings) -> list[str]:
    silent = [method.title for method in rankings.methods if not method.top]
    return [f"No feature scores above zero by {joined(silent)}: no ranking."] if silent else []


def _by_mean_place(rankings: Rankings) -> list[str]:
    totals = dict.fromkeys(rankings.methods[0].scores, 0)
    for method in rankings.methods:
        for place, name in enumerate(method.scores if method.top else ()):
            totals[name] += place
    return sorted(totals, key=totals.__getitem__)
