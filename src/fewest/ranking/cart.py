"""The importances of a pruned CART tree."""

from typing import Any

from fewest.classifiers.registry import make_classifier
from fewest.data.samples import Samples
from fewest.ranking.method import Scores, Settings, at_most
from fewest.ranking.ties import tie_order

_QUICK_ROWS = 4000


def cart(samples: Samples, settings: Settings) -> Scores:
    # Of two equally good splits a tree takes the earlier column's.
    columns, note = samples.derived(tie_order), None
    if settings.quick:
        samples, note = at_most(samples, _QUICK_ROWS, settings.seed)
    tree: Any = make_classifier("cart", settings.seed).fit_samples(samples.columns(columns))
    return Scores(tree.feature_importances_[columns.argsort()], note)
