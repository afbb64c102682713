from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fewest.classifiers.registry import make_classifier
from fewest.data.errors import FewestError
from fewest.data.samples import Feature, Samples

LABELS = np.arange(60) % 2 * 2  # the middle class has no rows
VALUES = np.random.default_rng(0).normal(LABELS[:, None], 1, (60, 2))
SAMPLES = Samples(VALUES, (Feature("x"), Feature("y")), LABELS, ("a", "b", "c"))


def test_probabilities_are_the_estimators_own():
    ours = make_classifier(LogisticRegression(), 0).fit_samples(SAMPLES).probabilities(VALUES)
    theirs = LogisticRegression().fit(VALUES, LABELS).predict_proba(VALUES)
    np.testing.assert_allclose(ours, np.insert(theirs, 1, 0, axis=1))


def test_an_estimator_without_probabilities_gives_its_predictions():
    ours = make_classifier(RidgeClassifier(), 0).fit_samples(SAMPLES).decide(VALUES)
    np.testing.assert_array_equal(ours, RidgeClassifier().fit(VALUES, LABELS).predict(VALUES))


def test_categories_and_gaps_are_made_numeric():
    values = np.column_stack([np.where(VALUES[:, 0] > 2, np.nan, VALUES[:, 0]), LABELS])
    samples = replace(SAMPLES, values=values, features=(Feature("x"), Feature("y", tuple("pqr"))))
    model = make_classifier(LogisticRegression(), 0).fit_samples(samples)
    np.testing.assert_array_equal(model.decide(values), LABELS)


def test_the_steps_of_a_pipeline_are_seeded():
    pipeline = make_pipeline(StandardScaler(), RandomForestClassifier(3))
    first, second = (make_classifier(pipeline, 7).fit_samples(SAMPLES) for _ in range(2))
    np.testing.assert_array_equal(first.probabilities(VALUES), second.probabilities(VALUES))
    assert pipeline[-1].random_state is None


@pytest.mark.parametrize("wrong", [LinearRegression(), LogisticRegression, 3])
def test_what_is_no_classifier_is_refused(wrong):
    with pytest.raises(FewestError, match="not a classifier"):
        make_classifier(wrong, 0).fit_samples(SAMPLES)


def test_saving_is_refused():
    with pytest.raises(FewestError, match="without pickle"):
        make_classifier(RidgeClassifier(), 0).fit_samples(SAMPLES).to_arrays()
