"""What every estimator must do."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.utils.estimator_checks import check_estimator

import fewest
from fewest.classifiers.registry import CLASSIFIERS, classifier_class
from tests.made_up import flowers

ESTIMATORS = [name for name in fewest.__all__ if name.endswith(("Classifier", "Selector"))]
PREDICTORS = [*map(classifier_class, CLASSIFIERS), fewest.CoreClassifier]


def seeded(kind, **settings):
    return kind(random_state=0, **settings)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("name", ESTIMATORS)
def test_passes_scikit_learns_checks(name):
    results = check_estimator(getattr(fewest, name)(), on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize("kind", PREDICTORS)
@pytest.mark.parametrize("noise", [None, 0.05])
def test_learns_from_nominal_and_missing_values_and_survives_its_arrays(kind, noise):
    train, test = flowers(150), flowers(150, seed=1)
    fitted = seeded(kind, noise=noise).fit(train.drop("kind"), train["kind"])
    assert fitted.score(test.drop("kind"), test["kind"]) > 0.85
    restored = kind.from_arrays(fitted.to_arrays(), fitted.features_, fitted.class_names_)
    values = fitted._values(test.drop("kind"))
    np.testing.assert_array_equal(restored.probabilities(values), fitted.probabilities(values))


@pytest.mark.parametrize("kind", PREDICTORS)
def test_pandas_polars_and_object_arrays_give_one_answer(kind):
    X, y = flowers().drop("kind"), flowers()["kind"].to_numpy()
    in_pandas = pd.DataFrame(X.to_dict(as_series=False))
    answers = [
        seeded(kind).fit(x, y).predict_proba(x) for x in (X, in_pandas, in_pandas.to_numpy())
    ]
    np.testing.assert_array_equal(answers[0], answers[1])
    np.testing.assert_allclose(answers[0], answers[2], atol=0.35)


def test_groups_reach_the_inner_splits_by_metadata_routing():
    seen = []

    class Spy(fewest.CoreClassifier):
        def _learn(self, samples):
            seen.append(samples.groups)
            super()._learn(samples)

    X, y, groups = flowers().drop("kind"), flowers()["kind"], np.arange(90) // 6
    with sklearn.config_context(enable_metadata_routing=True):
        cross_validate(Spy(random_state=0), X, y, cv=GroupKFold(3), params={"groups": groups})
    assert [len(np.unique(groups)) for groups in seen] == [10, 10, 10]


def test_the_core_ignores_whatever_stands_outside_it():
    X, y = flowers().select("junk", "length", "width").to_numpy(), flowers()["kind"]
    fitted = seeded(fewest.CoreClassifier, max_features=2).fit(X, y)
    spoilt = np.where(fitted.get_support(), X, np.inf)
    np.testing.assert_array_equal(fitted.predict(spoilt), fitted.predict(X))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("kind", PREDICTORS)
@settings(max_examples=15)
@given(
    rows=st.integers(2, 25),
    columns=st.lists(
        st.sampled_from(["plain", "constant", "empty", "huge", "tiny"]), min_size=1, max_size=3
    ),
    classes=st.integers(2, 4),
)
def test_odd_tables_give_probabilities(kind, rows, columns, classes):
    rng = np.random.default_rng(rows)
    scales = {"plain": 1, "constant": 0, "empty": np.nan, "huge": 1e300, "tiny": 1e-300}
    X = rng.normal(size=(rows, len(columns))) * [scales[column] for column in columns]
    probabilities = seeded(kind).fit(X, np.arange(rows) % classes).predict_proba(X)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)


def test_a_word_among_numbers_is_refused_and_not_made_a_category():
    X = pd.DataFrame({"length": [*map(str, np.linspace(1, 2, 29)), "n.d."]})
    with pytest.raises(fewest.FewestError, match=r"'length' holds numbers, but also 'n\.d\.'"):
        fewest.C45Classifier().fit(X, np.arange(30) % 2)
