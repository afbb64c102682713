"""CART against rpart's trees, which may differ only from a node where two features tie."""

import numpy as np
import pytest

from fewest.trees.cart import CARTClassifier
from tests.shared_files import REFERENCE_SETS, expected, needs_shared, reference_samples

pytestmark = needs_shared

KINDS = ["gini", "information", "gini_no_surrogates", "information_no_surrogates"]
SETTLED_BY_ROUNDING = {
    ("soybean", "gini"),
    ("soybean", "gini_no_surrogates"),
    ("soybean", "information"),
    ("vowel", "information"),
    ("vowel", "information_no_surrogates"),
}


def like_rpart(kind, cp=0.01):
    return CARTClassifier(
        "gini" if kind.startswith("gini") else "entropy",
        cp=cp,
        cv=None,
        min_samples_split=20,
        min_samples_leaf=7,
        max_surrogates=0 if kind.endswith("no_surrogates") else 5,
    )


def count_ties(ours, nodes, number=1):
    """Compare two subtrees, and count the tied nodes at which they part."""
    node = nodes[number]
    split = node["split"]
    assert list(ours.counts) == node["counts"]
    assert ours.label == node["label"]
    assert bool(ours.children) == bool(split)
    if not split:
        return 0
    condition = ours.children[0].condition
    if condition.feature != split["attribute"]:
        assert node["runner_up"]["improve"] == pytest.approx(split["improve"], abs=1e-9)
        return 1
    if split["levels"] is None:
        assert condition.threshold == pytest.approx(split["threshold"], rel=1e-12)
        side = split["below_goes"]
    else:
        side = split["levels"][condition.levels[0]]
        assert condition.levels == tuple(i for i, s in enumerate(split["levels"]) if s == side)
    left, right = ours.children if side == "L" else ours.children[::-1]
    return count_ties(left, nodes, 2 * number) + count_ties(right, nodes, 2 * number + 1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", REFERENCE_SETS)
def test_trees_predictions_and_importances_are_those_of_rpart(name, kind):
    samples, rpart = reference_samples(name), expected(name)["rpart"][kind]
    model = like_rpart(kind).fit_samples(samples)
    if count_ties(model.describe(), {node["id"]: node for node in rpart["nodes"]}):
        assert (name, kind) in SETTLED_BY_ROUNDING
        return
    assert model.decide(samples.values).tolist() == rpart["predicted"]
    importance = np.array(rpart["variable_importance"])
    shares = importance / (importance.sum() or 1)
    np.testing.assert_allclose(model.feature_importances_, shares, atol=1e-8)


@pytest.mark.parametrize("name", ["credit-g", "diabetes", "glass", "segment-challenge"])
def test_each_complexity_gives_the_size_in_rparts_table(name):
    for row in expected(name)["rpart"]["gini"]["cptable"]:
        model = like_rpart("gini", row["cp"] + 1e-9).fit_samples(reference_samples(name))
        assert model.describe().n_leaves == row["nsplit"] + 1
