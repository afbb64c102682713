"""The core on simulated data whose answer is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import recall_score
from sklearn.neighbors import KNeighborsClassifier

from fewest import CARTClassifier, CoreClassifier, FewestError, Noise
from fewest.data.costs import Costs


def shifted(shifts, n_rows=400, n_idle=0, seed=0):
    """Two classes, `shifts` deviations apart in the first features, and features that are idle."""
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows) % 2
    X = rng.normal(size=(n_rows, len(shifts) + n_idle))
    X[:, : len(shifts)] += np.outer(y, shifts)
    return X, y


def core_of(X, y, groups=None, **options):
    return CoreClassifier(random_state=0, **options).fit(X, y, groups).core_.tolist()


def test_finds_the_informative_features_among_500_irrelevant_and_duplicated_ones():
    X, y = shifted([1.8] * 3, n_rows=600, n_idle=485)
    X = np.column_stack([X, *[X[:, :3] * unit for unit in (1, 2, 10, -1, 1000)]])
    originals = [column if column < 488 else (column - 488) % 3 for column in core_of(X, y)]
    assert sorted(originals) == [0, 1, 2]


@pytest.mark.parametrize("max_features", [None, 2])
def test_finds_a_pair_that_only_works_together(max_features):
    X, _ = shifted([], n_rows=600, n_idle=502)
    y = X[:, 40] * X[:, 300] > 0
    model = CoreClassifier(max_features, random_state=0).fit(X[:400], y[:400])
    assert sorted(model.core_) == [40, 300]
    assert model.score(X[400:], y[400:]) > 0.9


@pytest.mark.parametrize("n_levels", [2, 3])
def test_finds_a_pair_of_nominal_features_that_only_works_together(n_levels):
    codes = np.random.default_rng(0).integers(n_levels, size=(400, 60))
    y = (codes[:, 7] + codes[:, 31]) % n_levels
    assert sorted(core_of(np.array(list("abc"))[codes], y)) == [7, 31]


@pytest.mark.parametrize("sturdy", [0, 1])
def test_prefers_the_sturdy_one_of_two_equals_under_noise(sturdy):
    X, y = shifted([3], n_idle=3)
    X = np.column_stack([X[:, 0], X]) + 100
    X[:, sturdy] -= 95  # the same information, on which a relative error is 20 times smaller
    assert core_of(X, y, noise=0.05) == [sturdy]


def test_a_drift_shared_by_all_features_is_met_with_a_reference_feature():
    X, y = shifted([4, 0], n_idle=2)
    X[:, 1] *= 0.1
    X[:, :2] += 100
    assert core_of(X, y) == [0]
    assert core_of(X, y, noise=Noise(drift=0.1)) == [0, 1]


@pytest.mark.parametrize("cheap", [0, 1])
def test_prefers_the_cheap_one_of_two_equals(cheap):
    X, y = shifted([3], n_idle=3)
    X = np.column_stack([X[:, 0] + np.random.default_rng(1).normal(0, 0.02, len(y)), X])
    costs = {f"x{i}": 1 if i == cheap else 10 for i in range(5)}
    model = CoreClassifier(costs=costs, random_state=0).fit(X, y)
    assert model.core_.tolist() == [cheap]
    assert model.path_[0].cost == 1


def test_a_budget_buys_an_assay_whose_features_are_weaker_alone():
    X, y = shifted([2, 1.5, 1.5, 1.5], n_rows=800)
    costs = Costs({"x0": 5, "x1": 6, "x2": 6, "x3": 6}, dict.fromkeys(["x1", "x2", "x3"], "GC"))
    assert sorted(core_of(X, y, costs=costs, budget=6)) == [1, 2, 3]
    assert core_of(X, y, costs=costs, budget=5) == [0]
    assert len(core_of(X, y, costs=costs, budget=11)) == 4


@pytest.mark.parametrize("noise", [None, 0.05])
def test_the_order_and_units_of_the_columns_change_nothing(noise):
    X, y = shifted([1, 0.8, 0.6, 0.5, 0.4], n_rows=120, n_idle=25)
    order, units = np.random.default_rng(1).permutation(30), 10.0 ** np.linspace(-8, 8, 30)
    plain = CoreClassifier(6, noise, 0).fit(X, y)
    shuffled = CoreClassifier(6, noise, 0).fit(X[:, order] * units, y)
    assert order[shuffled.core_].tolist() == plain.core_.tolist()
    assert np.mean(shuffled.predict(X[:, order] * units) == plain.predict(X)) > 0.97


def test_pure_noise_gives_a_small_core_and_a_curve_at_chance():
    tables = [shifted([], n_rows=100, n_idle=2000, seed=seed) for seed in range(4)]
    models = [CoreClassifier(random_state=0).fit(*table) for table in tables]
    assert all(len(model.core_) <= 2 for model in models)
    accuracies = [step.accuracy for model in models for step in model.path_]
    assert np.mean(accuracies) == pytest.approx(0.5, abs=0.06)


def test_groups_keep_a_feature_that_names_the_plant_from_seeming_useful():
    rng = np.random.default_rng(0)
    plants = np.repeat(np.arange(40), 10)
    X, y = rng.normal(size=(400, 1)), plants % 2
    frame = pd.DataFrame({"real": X[:, 0] + 1.5 * y, "plant": [f"p{i}" for i in plants]})
    assert core_of(frame, y, max_features=1) == [1]
    assert core_of(frame, y, plants, max_features=1) == [0]


def test_a_nominal_feature_of_many_categories_is_judged_by_what_it_tells():
    rng = np.random.default_rng(0)
    telling, idle = rng.integers(30, size=600), rng.integers(200, size=600)
    frame = pd.DataFrame(
        {"idle": idle.astype(str), "telling": telling.astype(str)}, dtype="category"
    )
    frame.loc[::20, "telling"] = None
    model = CoreClassifier(random_state=0).fit(frame[:400], telling[:400] % 3)
    assert model.get_feature_names_out().tolist() == ["telling"]
    assert model.score(frame[400:], telling[400:] % 3) > 0.9


def test_a_rare_class_is_not_ignored():
    rng = np.random.default_rng(0)
    y = np.arange(6000) % 50 == 0
    X = rng.normal(size=(6000, 5)) + np.outer(y, [0, 1.6, 0, 0, 0])
    for classifiers in (None, ["gaussian"]):
        model = CoreClassifier(random_state=0, classifiers=classifiers).fit(X[:3000], y[:3000])
        assert model.core_[0] == 1
        assert recall_score(y[3000:], model.predict(X[3000:])) > 0.25  # unweighted, 0.06 is best
        assert any("True" in note for note in model.notes_)


def test_the_size_follows_max_loss_and_max_features():
    X, y = shifted([2, 1.5, 1, 0.2], n_rows=2000, n_idle=4)
    model = CoreClassifier(random_state=0).fit(X, y)
    assert model.core_.tolist() == [0, 1, 2]
    assert model.path_[2].features == (0, 1, 2)
    assert 0 <= model.given_up_ <= 0.01
    assert model.all_features_accuracy_ == pytest.approx(0.912, abs=0.025)  # the best possible
    assert core_of(X, y, max_loss=0.1) == [0]
    assert len(core_of(X, y, max_features=5)) == 5


def test_kept_features_stay_in():
    X, y = shifted([3, 2], n_idle=3)
    assert core_of(X, y, keep=["x4"], max_features=2) == [0, 4]


def test_values_outside_the_core_are_ignored_and_the_narrowed_model_agrees():
    X, y = shifted([0, 2, 3], n_idle=3)
    model = CoreClassifier(2, random_state=0).fit(X, y)
    expected = model.predict_proba(X)
    assert np.array_equal(model.predict_proba(np.where(model.get_support(), X, np.inf)), expected)
    narrow = model.narrowed()
    saved = CoreClassifier.from_arrays(narrow.to_arrays(), narrow.features_, narrow.class_names_)
    assert np.array_equal(saved.predict_proba(X[:, model.core_]), expected)


def test_threads_change_nothing():
    X, y = shifted([1, 1, 1], n_rows=150, n_idle=10)
    one = CoreClassifier(noise=0.05, random_state=3).fit(X, y)
    two = clone(one).set_params(n_jobs=2).fit(X, y)
    assert one.path_ == two.path_
    assert np.array_equal(one.predict_proba(X), two.predict_proba(X))


def test_the_better_of_the_named_classifiers_is_recommended():
    X, y = shifted([1.5, 1.5])
    model = CoreClassifier(classifiers=[KNeighborsClassifier(1), "gaussian"], random_state=0)
    assert model.fit(X, y).recommended_ == "Gaussian ML"
    assert isinstance(model.set_params(classifiers=["cart"]).fit(X, y).model_, CARTClassifier)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_features": 0}, "max_features"),
        ({"max_loss": 5}, "max_loss"),
        ({"keep": ["x9"]}, "no feature 'x9'"),
        ({"keep": [0, 1], "max_features": 1}, "to be kept"),
        ({"budget": 3}, "needs the features' costs"),
        ({"costs": {"x0": 1}}, "No cost is given for x1"),
        ({"costs": {"x0": 2, "x1": 3}, "budget": 1}, "cheapest feature costs 2"),
        ({"classifiers": []}, "empty"),
        ({"noise": Noise({"x7": 0.1})}, "no feature 'x7'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(FewestError, match=message):
        core_of(*shifted([1, 1], n_rows=20), **options)


def test_a_budget_finds_the_weak_cheap_features_among_many_strong_dear_ones():
    X, y = shifted([0.6, *[2] * 700], n_rows=200, n_idle=3)
    costs = {f"x{i}": 50 if 1 <= i <= 700 else 1 for i in range(704)}
    assert core_of(X, y, costs=costs, budget=1) == [0]


def test_a_tie_between_classes_is_not_counted_as_right():
    X, y = np.eye(100, 1), np.arange(100) % 2
    assert CoreClassifier(random_state=0).fit(X, y).path_[0].accuracy <= 0.52
