"""Each fast method against a plain statement of it."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, entropy, norm

from fewest.ranking import neighbours
from fewest.ranking.bayes_accuracy import BayesAccuracy
from fewest.ranking.discretise import mdl_bins
from fewest.ranking.ranking import rank_features
from fewest.ranking.sorted_columns import sorted_columns
from fewest.validation.splits import stratified_splits
from fewest.validation.weka_folds import weka_folds
from tests.ranking.tables import mixed_table, mixed_tables, table


def bits(labels):
    return entropy(np.bincount(labels), base=2)


def slow_cuts(x, y):
    candidates = [(a + b) / 2 for a, b in pairwise(np.unique(x))]
    if not candidates:
        return []
    cut = min(candidates, key=lambda c: round(sum(s.sum() * bits(y[s]) for s in (x < c, x > c)), 9))
    low, high = x < cut, x > cut
    gain = bits(y) - low.mean() * bits(y[low]) - high.mean() * bits(y[high])
    saved = [len(set(part)) * bits(part) for part in (y, y[low], y[high])]
    price = np.log2(len(candidates) * (3 ** len(set(y)) - 2)) - saved[0] + saved[1] + saved[2]
    if gain <= max(price / len(y), 1e-12):
        return []
    return [*slow_cuts(x[low], y[low]), cut, *slow_cuts(x[high], y[high])]


@given(mixed_tables)
@example(mixed_table(seed=1800, n_rows=52, n_features=9, n_classes=4, missing=0))  # two cuts tie
def test_bins(samples):
    bins = mdl_bins(samples)
    for feature in np.flatnonzero(samples.level_counts == 0):
        x = samples.values[:, feature]
        known = ~np.isnan(x)
        cuts = slow_cuts(x[known], samples.labels[known])
        wanted = np.where(known, np.searchsorted(cuts, x), len(cuts) + 1)
        assert bins.codes[feature].tolist() == wanted.tolist()


def test_table_scores_are_scipys():
    counts = np.array([[9, 2, 1], [3, 8, 4]])
    codes, labels = np.indices(counts.shape).reshape(2, -1).repeat(counts.ravel(), axis=1)
    samples = table(codes[:, None], labels, levels=[2])
    gain = bits(codes) + bits(labels) - entropy(counts.ravel(), base=2)
    wanted = {
        "info_gain": gain,
        "gain_ratio": gain / bits(codes),
        "symmetrical_uncertainty": 2 * gain / (bits(codes) + bits(labels)),
        "chi_squared": chi2_contingency(counts).statistic,
    }
    assert {m: rank_features(samples, m).scores[0] for m in wanted} == pytest.approx(wanted)


def slow_rule(x, y, nominal):
    def majority(labels):
        return np.bincount(labels, minlength=1).argmax()

    buckets, bounds, last = [], [], None
    for value in np.unique(x[~np.isnan(x)]):
        run = y[x == value].tolist()
        if buckets and (
            np.bincount(buckets[-1]).max() < 6 or majority(run) == majority(buckets[-1])
        ):
            buckets[-1] += run
        else:
            bounds += [(last + value) / 2] if buckets else []
            buckets.append(run)
        last = value

    def predict(value):
        if np.isnan(value):
            return majority(y[np.isnan(x)])
        if nominal or not buckets:
            return majority(y[x == value])
        return majority(buckets[np.searchsorted(bounds, value, side="right")])

    return predict


@given(mixed_tables)
def test_oner(samples):
    y, folds = samples.labels, weka_folds(samples.labels, 10, 1)
    wanted = []
    for x, feature in zip(samples.values.T, samples.features, strict=True):
        rules = [slow_rule(x[folds != f], y[folds != f], feature.nominal) for f in range(10)]
        wanted.append(100 * np.mean([rules[f](v) for f, v in zip(folds, x, strict=True)] == y))
    assert rank_features(samples, "oner").scores == pytest.approx(wanted)


def exact_differences(column, n_levels):
    """[row, row] in fractions, from whole numbers."""
    known = [int(value) for value in column[~np.isnan(column)]] or [0]
    low, span = min(known), max(known) - min(known) or 1

    def difference(a, b):
        there = [Fraction(int(v) - low, span) for v in (a, b) if v == v]
        if n_levels:
            return int(a != b) if len(there) == 2 else 1 - Fraction(1, int(n_levels))
        if len(there) == 2:
            return abs(there[0] - there[1])
        return max(there[0], 1 - there[0]) if there else 1

    return np.array([[difference(a, b) for b in column] for a in column], object)


def slow_relieff(samples):
    differences = np.array(list(map(exact_differences, samples.values.T, samples.level_counts)))
    distances, counts = differences.sum(axis=0), samples.class_counts
    scores = np.zeros(samples.n_features)
    for row, own in enumerate(samples.labels):
        for label in range(samples.n_classes):
            others = [i for i in np.flatnonzero(samples.labels == label) if i != row]
            slots = others[:10]
            for other in others[10:]:
                farthest = distances[row, slots].argmax()
                if distances[row, other] < distances[row, slots[farthest]]:
                    slots[farthest] = other
            if slots:
                weight = -1 if label == own else counts[label] / (samples.n_rows - counts[own])
                scores += weight * differences[:, row, slots].astype(float).mean(axis=1)
    return np.where(np.isnan(samples.values).all(axis=0), 0, scores)


@settings(max_examples=15)
@given(mixed_tables)
def test_relieff(samples):
    wanted = slow_relieff(samples) / samples.n_rows
    assert rank_features(samples, "relieff").scores == pytest.approx(wanted, abs=1e-10)


def test_relieff_is_the_same_in_any_size_of_tile(monkeypatch):
    samples = mixed_table(0, n_rows=300, n_features=14)
    whole = rank_features(samples, "relieff").scores
    monkeypatch.setattr(neighbours, "_TILE", 32)
    assert rank_features(samples, "relieff").scores.tolist() == whole.tolist()


def slow_bayes(train, row):
    belief = np.log(train.class_counts)
    for x, value, n_levels in zip(train.values.T, row, train.level_counts, strict=True):
        parts = [x[(train.labels == c) & ~np.isnan(x)] for c in range(train.n_classes)]
        pooled = sum(len(p) * p.var() for p in parts) / sum(map(len, parts))
        for label, part in enumerate([] if np.isnan(value) else parts):
            belief[label] += (
                np.log((np.sum(part == value) + 1) / (len(part) + n_levels))
                if n_levels
                else norm.logpdf(value, part.mean(), np.sqrt(part.var() + pooled / len(part)))
            )
    return belief.argmax()


@pytest.mark.parametrize("seed", range(3))
def test_a_step_of_naive_bayes(seed):
    samples = mixed_table(seed, n_rows=70)
    splits = stratified_splits(samples, 3, seed)
    candidates = np.array([1, 3, 4, 5, 6])
    wanted = []
    for candidate in candidates:
        part = samples.columns([0, 2, candidate])
        right = [
            slow_bayes(part.rows(train), part.values[row]) == part.labels[row]
            for train, test in splits
            for row in test
        ]
        wanted.append(np.mean(right))
    accuracy = BayesAccuracy(samples, splits, None)
    assert accuracy.with_each((0, 2), candidates) == pytest.approx(wanted)
    assert accuracy.of((0, 2, 6)) == pytest.approx(wanted[-1])


@given(
    st.lists(
        st.floats(allow_infinity=False) | st.integers(-40, 40).map(lambda n: 1 + n * 2.0**-52),
        min_size=1,
    )
)
def test_the_sort_sees_every_bit(column):
    values = np.c_[column, np.negative(column)]
    found = sorted_columns(table(values, [0] * len(column)))
    wanted = np.where(np.isnan(values), np.inf, values).T
    assert found.values.tolist() == np.sort(wanted).tolist()
    assert np.take_along_axis(wanted, found.rows, axis=1).tolist() == found.values.tolist()
    assert np.sort(found.rows).tolist() == [list(range(len(column)))] * 2
    assert found.n_known.tolist() == (~np.isnan(values)).sum(axis=0).tolist()
