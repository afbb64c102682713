"""A study's figures must hold on samples that it never saw."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

import fewest
from fewest.examples.chestnuts import NAMED_FEATURES, simulate_chestnuts
from tests.made_up import flower_study, flowers


def test_pure_noise_is_at_chance():
    X = np.random.default_rng(0).normal(size=(100, 2000))
    found = fewest.study(X, np.arange(100) % 2, classifiers=["gaussian", "c45"])
    assert found.accuracy < 0.62
    assert str(found).startswith("No better than guessing")


def test_plants_with_no_sign_of_origin_and_no_id_are_at_chance():
    fruits = simulate_chestnuts(origin_signal=0).drop("plant").gather_every(4)
    found = fewest.study(fruits, "place", classifiers="forest")
    assert found.n_groups == pytest.approx(80, abs=1)  # two plants may tie in most features
    assert found.accuracy < 0.25 < 0.6 < found.validation.beside.value
    assert str(found).startswith("No better than guessing")


def test_one_seed_gives_one_result_whatever_the_jobs():
    one, two = (fewest.study(flowers(), "kind", noise=0.05, jobs=jobs) for jobs in (1, 2))
    assert one.to_json().replace("jobs=1", "jobs=2") == two.to_json()


def test_the_interval_holds_the_accuracy_on_fresh_samples():
    found = flower_study()
    fresh = found.model.score(flowers(6000, seed=9), "kind").accuracy.value
    assert found.accuracy_interval[0] <= fresh <= found.accuracy_interval[1]


@pytest.mark.parametrize("signs", [(1, 1), (1, -1), (-1, 1), (-1, -1)])
def test_tolerances_hold_together_on_fresh_samples(signs):
    found, fresh, rng = flower_study(), flowers(20_000, seed=9), np.random.default_rng(0)
    off = fresh.with_columns(
        pl.col(f.name)
        + sign * f.tolerance.bias
        + f.tolerance.random * rng.uniform(-1, 1, len(fresh))
        for f, sign in zip(found.selection.features, signs, strict=True)
    )
    clean, noisy = (found.model.score(data, "kind").accuracy.value for data in (fresh, off))
    assert clean - noisy <= 0.01
    assert all(f.tolerance.random > 0.02 for f in found.selection.features)


def test_tolerances_hold_for_a_bias_along_the_direction_that_tells_the_classes_apart():
    rng = np.random.default_rng(0)
    direction = rng.choice([-1, 1], 12)

    def drawn(rows):
        y = np.arange(rows) % 2 == 1
        return 50 + 0.6 * y[:, None] * direction + rng.normal(size=(rows, 12)), y

    found = fewest.study(*drawn(1200), keep=[f"x{i}" for i in range(12)], classifiers="gaussian")
    limits = {f.name: f.tolerance for f in found.selection.features}
    bias, random = np.array([(limits[f"x{i}"].bias, limits[f"x{i}"].random) for i in range(12)]).T
    X, y = drawn(60_000)
    for sign in (1, -1):
        off = X + sign * direction * bias + random * rng.uniform(-1, 1, X.shape)
        assert np.mean(found.model.predict(X) == y) - np.mean(found.model.predict(off) == y) <= 0.01


def test_a_row_with_no_core_value_gets_no_class():
    answers = flower_study().model.predict({"length": [14, None], "width": [20, None]})
    assert answers.tolist() == ["nigra", None]


def test_unstated_noise_changes_no_choice_and_curves_join_the_clean_figure():
    robustness = flower_study().robustness
    assert not robustness.stated
    for contender in (robustness.recommended, *robustness.contenders):
        assert not contender.hardened
        assert contender.by_level[0].value == pytest.approx(contender.clean.value)
        assert contender.by_count[0].value == pytest.approx(contender.clean.value)
        assert contender.by_count[-1].value == pytest.approx(contender.noisy.value)
        assert contender.by_level[-1].value < contender.clean.value


def test_classes_of_one_or_two_rows_are_named_and_left_out():
    strays = flowers(3, seed=1).with_columns(kind=pl.Series(["once", "twice", "twice"]))
    found = fewest.study(pl.concat([flowers(), strays]), "kind", classifiers="gaussian")
    assert found.model.classes == ("alba", "nigra", "rubra")
    assert any(note.endswith("once, twice.") for note in found.data.notes)


def test_any_scikit_learn_classifier_can_be_compared():
    found = fewest.study(flowers(), "kind", classifiers=[KNeighborsClassifier(), "gaussian"])
    assert [c.name for c in found.robustness.contenders] == ["KNeighborsClassifier", "Gaussian ML"]
    assert found.robustness.contenders[0].clean.value > 0.85


def test_a_winner_from_another_library_gets_a_report_but_no_model_file(tmp_path):
    flower_study().save(tmp_path)
    found = fewest.study(flowers(), "kind", classifiers=KNeighborsClassifier(), out=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["report.html", "result.json"]
    assert np.mean(found.model.predict(flowers()) == flowers()["kind"].to_numpy()) > 0.85


def test_true_claims_measured_with_the_stated_error_are_not_over_refused():
    found = fewest.study(flowers(600), "kind", noise=0.2, classifiers="gaussian")
    fresh, rng = flowers(3000, seed=9), np.random.default_rng(0)
    off = fresh.with_columns(
        pl.col(name) * rng.uniform(0.8, 1.2, 3000) for name in fresh.drop("soil", "kind").columns
    )
    assert (found.model.assess(off, claimed="kind")["claim"] == "rejected").mean() < 0.075


def test_a_study_of_arrays_predicts_arrays_in_the_labels_own_type():
    X, y = flowers().select("junk", "length", "width").to_numpy(), np.arange(90) % 3 * 10
    found = fewest.study(X, y, group=np.arange(90) // 6, max_features=2)
    assert (set(found.core), found.n_groups) == ({"x1", "x2"}, 15)
    assert np.mean(found.model.predict(X) == y) == found.model.score(X, y).accuracy.value > 0.9
    assert found.lots[-1].accuracy.value >= found.lots[0].accuracy.value


def test_the_papers_protocol_gives_its_tables_beside_the_default_figure():
    fruits = simulate_chestnuts().gather_every(2)
    found = fewest.study(
        fruits, "place", protocol="paper", first_features=19, classifiers="gaussian"
    )
    assert set(found.core) <= {*NAMED_FEATURES, *found.rankings.methods[0].top}
    assert list(found.paper.table_1) == ["MLP", "RBF network", "C4.5", "Random forest", "SVM"]
    assert all(0.3 < accuracy < 0.65 for accuracy in found.paper.table_1.values())
    assert (found.paper.train_rows, found.paper.test_rows, len(found.paper.t_tests)) == (
        560,
        240,
        3,
    )
    assert found.paper.scores["MLP"].core == pytest.approx(found.accuracy)
    assert found.paper.scores["Random forest"].core > 0.97 > 0.9 > found.validation.beside.value
    assert found.validation.paper_model.value < 0.9
    assert "Paired t-tests" in found.to_html()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=20)
@given(
    rows=st.integers(1, 24),
    columns=st.lists(
        st.sampled_from(["plain", "constant", "empty", "huge", "words", "zero-one"]),
        min_size=1,
        max_size=3,
    ),
    classes=st.integers(1, 3),
    options=st.sampled_from([{}, {"noise": 0.05}, {"protocol": "paper"}, {"group": "c0"}]),
)
def test_odd_tables_end_in_a_report_or_a_clear_error(rows, columns, classes, options):
    rng = np.random.default_rng(rows)
    cells = {
        "plain": lambda: rng.normal(size=rows),
        "constant": lambda: np.full(rows, 2.5),
        "empty": lambda: np.full(rows, np.nan),
        "huge": lambda: rng.normal(size=rows) * 1e300,
        "words": lambda: rng.choice(["a", "b"], rows),
        "zero-one": lambda: rng.integers(2, size=rows),
    }
    table = {f"c{i}": cells[kind]() for i, kind in enumerate(columns)}
    try:
        found = fewest.study(table | {"y": rng.choice(list("pqr")[:classes], rows)}, "y", **options)
    except fewest.FewestError as error:
        assert "\n" not in str(error)
    else:
        assert 0 <= found.accuracy <= 1
        assert found.core[0] in found.to_html()
        assert found.core[0] in found.to_json()
        assert found.core[0] in str(found)


def test_the_groups_names_change_nothing():
    plants = np.arange(90) // 6
    found = [
        fewest.study(flowers(), "kind", group=names, classifiers="gaussian")
        for names in (plants, np.char.add("p", (99 - plants).astype(str)))
    ]
    assert found[0].to_json() == found[1].to_json()


def test_a_faultless_result_on_few_groups_is_not_called_guessing():
    plants = np.arange(80) // 10
    X = 20 + 10 * (plants % 2)[:, None] + np.random.default_rng(0).normal(size=(80, 2))
    found = fewest.study(X, plants % 2, group=plants, classifiers="gaussian")
    assert str(found).startswith("Too little data to rule out luck: 100.0% right")
