"""C4.5 against the trees, predictions and cross-validation counts of Weka's J48."""

import numpy as np
import pytest

from fewest.trees.c45 import C45Classifier
from fewest.validation.splits import splits_of
from tests.shared_files import REFERENCE_SETS, expected, needs_shared, reference_samples

pytestmark = [needs_shared, pytest.mark.parametrize("name", REFERENCE_SETS)]


def assert_same_tree(ours, theirs):
    if "children" not in theirs:
        assert not ours.children
        np.testing.assert_allclose(ours.counts, theirs["counts"], atol=1e-9)
        return
    assert len(ours.children) == len(theirs["children"])
    for child, their_child in zip(ours.children, theirs["children"], strict=True):
        assert child.condition.feature == theirs["attribute"]
        assert child.condition.threshold == theirs["threshold"]
        assert_same_tree(child, their_child)


@pytest.mark.parametrize("kind", ["pruned", "unpruned"])
def test_trees_and_predictions_are_those_of_j48(name, kind):
    samples, j48 = reference_samples(name), expected(name)["j48"][kind]
    model = C45Classifier(pruned=kind == "pruned", min_gap=1e-5).fit_samples(samples)
    assert_same_tree(model.describe(), j48["tree"])
    assert model.describe().n_leaves == j48["leaves"]
    assert model.decide(samples.values).tolist() == j48["predicted"]


def test_cross_validation_gets_as_many_right_as_j48(name):
    samples, answers = reference_samples(name), expected(name)
    for folds, correct in zip(answers["cv_folds"], answers["cv"]["j48"]["correct"], strict=True):
        right = 0
        for train, test in splits_of(np.array(list(folds), int)):
            model = C45Classifier(min_gap=1e-5).fit_samples(samples.rows(train))
            right += np.sum(model.decide(samples.values[test]) == samples.labels[test])
        assert right == correct
