"""The sort and CART's split search, against plain slow twins."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import entropy

from fewest.trees.cart import CARTClassifier
from fewest.trees.columns import ranked_columns
from fewest.trees.forest import ForestClassifier
from tests.trees.tables import random_table, table, tables

quick = settings(max_examples=40, deadline=None, derandomize=True)


def impurity(labels, criterion):
    shares = np.bincount(labels) / len(labels)
    return len(labels) * (1 - shares @ shares if criterion == "gini" else entropy(shares))


def gain(labels, left, criterion):
    parts = impurity(labels[left], criterion) + impurity(labels[~left], criterion)
    return impurity(labels, criterion) - parts


def best_gain(samples, criterion, min_leaf=1):
    gains = [0.0]
    for feature, column in zip(samples.features, samples.values.T, strict=True):
        labels, column = samples.labels[~np.isnan(column)], column[~np.isnan(column)]
        distinct = np.unique(column)
        if feature.nominal:
            sizes = range(1, len(distinct))
            lefts = (np.isin(column, c) for size in sizes for c in combinations(distinct, size))
        else:
            lefts = (column <= value for value in distinct)
        gains += [
            gain(labels, left, criterion)
            for left in lefts
            if min_leaf <= left.sum() <= len(left) - min_leaf
        ]
    return max(gains)


def root_gain(node, samples, criterion):
    if not node.children:
        return 0.0
    condition = node.children[0].condition
    column = samples.values[:, condition.feature]
    known = ~np.isnan(column)
    return gain(samples.labels[known], condition.holds(column[known]), criterion)


@quick
@given(tables())
def test_ranks_give_back_the_values_in_their_order(samples):
    columns = ranked_columns(samples)
    for i, column in enumerate(samples.values.T):
        np.testing.assert_array_equal(columns.distinct[i, columns.ranks[i]], column)
        assert (np.diff(columns.distinct[i, : columns.missing[i]]) > 0).all()


@quick
@given(tables(), st.sampled_from(["gini", "entropy"]))
def test_the_root_gains_as_much_as_any_split(samples, criterion):
    model = CARTClassifier(criterion, pruned=False).fit_samples(samples)
    found = root_gain(model.describe(), samples, criterion)
    assert found == pytest.approx(best_gain(samples, criterion), abs=1e-8)


@settings(quick, max_examples=15)
@given(tables(levels=(0,), missing=(0.0,)), st.integers(1, 5))
def test_every_node_gains_as_much_as_any_cut_that_leaves_enough_rows(samples, min_leaf):
    model = CARTClassifier(pruned=False, min_samples_leaf=min_leaf).fit_samples(samples)
    for path, node in model.describe().walk():
        meets = [c.holds(samples.values[:, c.feature]) for c in path]
        here = samples.rows(np.all([np.ones(samples.n_rows, bool), *meets], axis=0))
        assert list(node.counts) == here.class_counts.tolist()
        assert root_gain(node, here, "gini") == pytest.approx(best_gain(here, "gini", min_leaf))


@pytest.mark.parametrize("n_rows", [2, 24, 25, 300, 5000, 70_000])
def test_distinct_values_of_any_number_are_cut_where_the_classes_meet(n_rows):
    values = np.random.default_rng(0).permutation(n_rows)
    model = CARTClassifier(pruned=False).fit_samples(table(values, values > n_rows // 3))
    assert [child.condition.threshold for child in model.describe().children] == [
        n_rows // 3 + 0.5
    ] * 2


@pytest.mark.parametrize("n_classes", [2, 3])
def test_hundreds_of_levels_are_sorted_out_in_the_fewest_splits(n_classes):
    rng = np.random.default_rng(0)
    codes, class_of_level = rng.integers(300, size=3000), rng.integers(n_classes, size=300)
    samples = table(codes, class_of_level[codes], [300])
    model = CARTClassifier(random_state=0).fit_samples(samples)
    assert model.describe().n_leaves == n_classes
    assert (model.decide(samples.values) == samples.labels).all()


def test_the_binned_search_cuts_its_winner_exactly():
    samples = random_table(3, 500, [0], 3)
    stump = ForestClassifier(1, bootstrap=False, max_depth=1, random_state=0).fit_samples(samples)
    left = samples.values[:, 0] <= stump.to_arrays()["threshold"][0]
    assert gain(samples.labels, left, "gini") == pytest.approx(best_gain(samples, "gini"))
