"""The ways to rank features. Light to import: a method loads on first use."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from fewest.data.errors import unknown

if TYPE_CHECKING:
    from fewest.data.samples import Samples
    from fewest.ranking.method import Scores, Settings


class Entry(NamedTuple):
    title: str
    summary: str
    module: str  # holds a function named as the method


RANKERS = {
    "info_gain": Entry(
        "Information gain", "Bits of the class that the binned feature reveals.", "table_scores"
    ),
    "gain_ratio": Entry(
        "Gain ratio", "Information gain over the feature's own entropy.", "table_scores"
    ),
    "symmetrical_uncertainty": Entry(
        "Symmetrical uncertainty",
        "Information gain over the mean entropy of the feature and the class.",
        "table_scores",
    ),
    "chi_squared": Entry(
        "Chi-squared", "Pearson's statistic of the binned feature by class.", "table_scores"
    ),
    "relieff": Entry(
        "ReliefF",
        "How much more the feature differs between neighbours of two classes than of one.",
        "relieff",
    ),
    "oner": Entry(
        "OneR", "Cross-validated accuracy, in percent, of a rule on the feature alone.", "oner"
    ),
    "wrapper": Entry(
        "Wrapper",
        "Cross-validated accuracy still to gain when a forward search took the feature.",
        "wrapper",
    ),
    "cfs": Entry(
        "CFS",
        "Class correlation of the features in a subset chosen for little redundancy.",
        "cfs",
    ),
    "cart": Entry("CART importance", "The feature's share of a pruned tree's splitting.", "cart"),
}

PAPER_RANKERS = (
    "info_gain",
    "gain_ratio",
    "symmetrical_uncertainty",
    "chi_squared",
    "relieff",
    "oner",
    "wrapper",
)


def ranker(name: str) -> "Callable[[Samples, Settings], Scores]":
    if name not in RANKERS:
        raise unknown("ranking method", name, RANKERS)
    return getattr(import_module(f"fewest.ranking.{RANKERS[name].module}"), name)
