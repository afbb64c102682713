"""Pruning, hardening, text, bad parameters and damaged arrays."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from fewest.data.errors import FewestError
from fewest.data.noise import Noise
from fewest.data.samples import Feature
from fewest.trees.c45 import C45Classifier
from fewest.trees.cart import CARTClassifier
from fewest.trees.forest import ForestClassifier
from tests.trees.tables import random_table, table, tables

KINDS = [C45Classifier, CARTClassifier, ForestClassifier]


def test_cross_validation_prunes_to_the_true_rule():
    rng = np.random.default_rng(0)
    values = rng.random((600, 5))
    labels = ((values[:, 0] > 0.4) & (values[:, 1] > 0.4)) ^ (rng.random(600) < 0.1)
    assert CARTClassifier(pruned=False).fit(values, labels).describe().n_leaves > 30
    assert CARTClassifier(random_state=0).fit(values, labels).describe().n_leaves == 3


def test_pruning_by_groups_sees_through_a_tree_that_only_knows_its_plants():
    rng = np.random.default_rng(0)
    plants = np.repeat(np.arange(80), 8)
    values = rng.random((80, 3))[plants] + rng.normal(0, 1e-4, (640, 3))
    by_row = CARTClassifier(random_state=0).fit(values, plants % 2)
    by_plant = CARTClassifier(random_state=0).fit(values, plants % 2, groups=plants)
    assert by_plant.describe().n_leaves < by_row.describe().n_leaves / 2


def test_a_surrogate_places_a_row_whose_value_is_missing():
    x = np.arange(30.0)
    model = CARTClassifier(cv=None).fit(np.column_stack([x, -x]), x >= 20)
    assert model.predict([[np.nan, -25], [np.nan, -5], [np.nan, np.nan]]).tolist() == [1, 0, 0]


def test_balancing_gives_a_rare_class_the_values_where_it_is_likelier():
    samples = table([0] * 80 + [1] * 25, [0] * 100 + [1] * 5)
    assert CARTClassifier(cv=None).fit_samples(samples).decide(np.ones((1, 1))) == 0
    assert CARTClassifier(cv=None, balanced=True).fit_samples(samples).decide(np.ones((1, 1))) == 1


@pytest.mark.parametrize("model", [C45Classifier(pruned=False), CARTClassifier(pruned=False)])
def test_a_very_deep_tree_grows_and_prints(model):
    rows = np.arange(900)
    samples = table(np.eye(300)[rows // 3, :150], rows < 450, [2] * 150)
    assert (model.fit_samples(samples).decide(samples.values) == samples.labels).all()
    assert len(model.rules().splitlines()) == 151


@pytest.mark.parametrize("kind", KINDS)
def test_hardening_prefers_the_sturdy_feature_to_the_sharp_one(kind):
    rng = np.random.default_rng(0)
    labels = np.arange(600) % 2
    sharp, sturdy = 1000 + labels + rng.normal(0, 0.1, 600), labels + rng.normal(0, 0.3, 600)
    samples = table(np.column_stack([sharp, sturdy]), labels)
    noisy = Noise(0.05).apply(samples.values[300:], samples.features, rng)
    plain, hardened = (
        kind(noise=noise, random_state=0).fit_samples(samples.rows(np.arange(300))).decide(noisy)
        for noise in (None, 0.05)
    )
    assert np.mean(plain == labels[300:]) < 0.8 < 0.9 < np.mean(hardened == labels[300:])


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=15, deadline=None, derandomize=True)
@given(tables())
def test_units_change_no_probability(kind, samples):
    scales = np.where(samples.level_counts, 1, 2.0**-400)
    rescaled = replace(samples, values=samples.values * scales)
    shares = kind(random_state=0).fit_samples(samples).probabilities(samples.values)
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    assert (
        kind(random_state=0).fit_samples(rescaled).probabilities(rescaled.values) == shares
    ).all()


def test_text_and_rules_use_the_users_names():
    rows = [(x, soil) for x in (1, 2, 3) for soil in (0, 1, 2) for _ in range(2)]
    samples = table(rows, [x == 2 and soil > 0 for x, soil in rows])
    features = (
        Feature("band 9", band=9, wavelength=479.2),
        Feature("soil", ("clay", "loam", "sand")),
    )
    samples = replace(samples, features=features, classes=("corn", "woods"))
    model = CARTClassifier(cv=None).fit_samples(samples)
    assert model.text().splitlines() == [
        "band 9 (479 nm) <= 1.5: corn (6 rows)",
        "band 9 (479 nm) > 1.5",
        "|   band 9 (479 nm) <= 2.5",
        "|   |   soil in {loam, sand}: woods (4 rows)",
        "|   |   soil = clay: corn (2 rows)",
        "|   band 9 (479 nm) > 2.5: corn (6 rows)",
    ]
    assert model.rules().splitlines()[1] == "if band 9 (479 nm) > 2.5 then corn (6 rows)"
    assert CARTClassifier(cp=1).fit_samples(samples).rules() == "always corn (18 rows, 4 wrong)"


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (C45Classifier, "confidence", 0.9),
        (C45Classifier, "min_gap", -1),
        (CARTClassifier, "criterion", "ginny"),
        (CARTClassifier, "cp", "high"),
        (CARTClassifier, "cv", 1),
        (ForestClassifier, "n_estimators", 0),
        (ForestClassifier, "max_features", 1.5),
        (ForestClassifier, "min_samples_leaf", 0.5),
    ],
)
def test_a_bad_parameter_is_named(kind, name, value):
    with pytest.raises(FewestError, match=name):
        kind(**{name: value}).fit_samples(random_table(1, 50, [0], 2))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("name", "value"),
    [("child", 0), ("child", 10**6), ("feature", 3), ("n_routes", 10**6), ("fallback", 2)],
)
def test_arrays_that_would_loop_or_stray_are_refused(kind, name, value):
    samples = random_table(1, 200, [0, 0, 4], 3)
    arrays = kind(random_state=0).fit_samples(samples).to_arrays()
    arrays[name][0] = value
    with pytest.raises(ValueError, match="saved tree"):
        kind.from_arrays(arrays, samples.features, samples.classes)
