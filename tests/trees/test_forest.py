"""The forest."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from fewest.trees.forest import ForestClassifier
from tests.trees.tables import random_table, table, tables


def slow_probabilities(arrays, values):
    n_classes = arrays["mixed"].shape[1]
    outcomes = np.vstack([np.eye(n_classes), arrays["mixed"]])

    def leaf_shares(at, row):
        while arrays["feature"][at] >= 0:
            value, branch = row[arrays["feature"][at]], arrays["fallback"][at]
            if arrays["n_routes"][at]:
                routes = arrays["routes"][arrays["first_route"][at] :][: arrays["n_routes"][at]]
                branch = dict(routes.tolist()).get(value, branch)
            elif not np.isnan(value):
                branch = value > arrays["threshold"][at]
            at = arrays["child"][at] + branch
        return outcomes[arrays["child"][at]]

    return [np.mean([leaf_shares(root, row) for root in arrays["roots"]], axis=0) for row in values]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(tables(levels=(0, 0, 3, 30, 31)), st.sampled_from(["binned", "best", "random"]))
def test_probabilities_are_those_of_a_plain_walk_down_the_saved_trees(samples, splitter):
    forest = ForestClassifier(4, splitter=splitter, random_state=0).fit_samples(samples)
    values = np.random.default_rng(0).permuted(samples.values, axis=0)
    expected = slow_probabilities(forest.to_arrays(), values)
    np.testing.assert_allclose(forest.probabilities(values), expected)


def test_deep_trees_place_ties_gaps_and_stray_codes_as_the_plain_walk_does():
    samples = random_table(2, 1500, [0, 0, 5, 30], 4, missing=0.1)
    forest = ForestClassifier(3, random_state=0).fit_samples(samples)
    arrays, rng = forest.to_arrays(), np.random.default_rng(0)
    assert len(arrays["feature"]) > 3 * 300
    odd = np.concatenate([arrays["threshold"], [-0.0, -1, 2.5, 29, 30, 31, 64, -1e300, 1e300] * 50])
    values = samples.values.copy()
    changed = rng.random(values.shape) < 0.4
    values[changed] = rng.choice(odd, changed.sum())
    np.testing.assert_allclose(forest.probabilities(values), slow_probabilities(arrays, values))


@pytest.mark.parametrize(
    "pair", [(1.0, np.nextafter(1.0, 2)), (1e300, 1.7e308), (-np.inf, 0.0), (-0.0, 5e-324)]
)
def test_the_closest_and_the_largest_values_are_told_apart(pair):
    samples = table(pair * 20, [0, 1] * 20)
    forest = ForestClassifier(5, random_state=0).fit_samples(samples)
    assert forest.decide(samples.values).tolist() == samples.labels.tolist()


@pytest.mark.parametrize("noise", [None, 0.05])
def test_threads_change_nothing(noise):
    samples = random_table(1, 2500, [0, 0, 4], 3, missing=0.1)
    one, three = (
        ForestClassifier(7, noise=noise, n_jobs=n_jobs, random_state=5).fit_samples(samples)
        for n_jobs in (1, 3)
    )
    assert (one.probabilities(samples.values) == three.probabilities(samples.values)).all()
    assert (one.feature_importances_ == three.feature_importances_).all()
    assert one.oob_score_ == three.oob_score_


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (ForestClassifier(60), RandomForestClassifier(60)),
        (ForestClassifier(60, splitter="random", bootstrap=False), ExtraTreesClassifier(60)),
    ],
)
def test_accuracy_and_importances_are_close_to_scikit_learns(ours, theirs):
    X, y = load_digits(return_X_y=True)
    for forest in (ours, theirs):
        forest.set_params(random_state=0).fit(X[::2], y[::2])
    assert ours.score(X[1::2], y[1::2]) > theirs.score(X[1::2], y[1::2]) - 0.015
    assert np.corrcoef(ours.feature_importances_, theirs.feature_importances_)[0, 1] > 0.9


@pytest.mark.parametrize("noise", [None, 0.01])
def test_the_out_of_bag_score_is_at_chance_where_there_is_nothing_to_learn(noise):
    samples = random_table(3, 400, [0, 0, 0], 2)
    shuffled = replace(samples, labels=np.random.default_rng(0).permutation(samples.labels))
    forest = ForestClassifier(40, noise=noise, random_state=0).fit_samples(shuffled)
    assert np.mean(forest.decide(shuffled.values) == shuffled.labels) > 0.95
    assert forest.oob_score_ == pytest.approx(0.5, abs=0.08)


def test_missing_values_go_to_the_side_that_suits_them():
    samples = table([0.0] * 60 + [1.0] * 10 + [np.nan] * 10, [0] * 60 + [1] * 20)
    forest = ForestClassifier(10, random_state=0).fit_samples(samples)
    assert forest.decide(np.array([[np.nan]])).tolist() == [1]


def test_leaves_with_the_same_shares_keep_them_once():
    samples = table([0.0] * 4 + [1.0] * 4 + [2.0] * 2, [0, 0, 0, 1, 0, 1, 1, 1, 2, 2])
    forest = ForestClassifier(5, bootstrap=False, random_state=0).fit_samples(samples)
    assert len(forest.to_arrays()["mixed"]) == 2
    expected = [[0.75, 0.25, 0], [0.25, 0.75, 0], [0, 0, 1]]
    assert forest.probabilities(np.array([[0.0], [1.0], [2.0]])).tolist() == expected
