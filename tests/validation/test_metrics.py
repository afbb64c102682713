import numpy as np
import pytest
from sklearn import metrics

from fewest.validation.metrics import performance

RNG = np.random.default_rng(0)
TRUE = RNG.choice(3, 300, p=[0.6, 0.3, 0.1])
CALLED = np.where(RNG.random(300) < 0.7, TRUE, RNG.integers(3, size=300))
ROWS = np.arange(300)


def test_figures_are_scikit_learns():
    scored = performance(TRUE, "abc", ROWS, CALLED, ROWS, np.ones(3, bool))
    assert scored.accuracy.value == pytest.approx(metrics.accuracy_score(TRUE, CALLED))
    assert scored.kappa == pytest.approx(metrics.cohen_kappa_score(TRUE, CALLED))
    assert scored.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(TRUE, CALLED))
    assert scored.confusion == metrics.confusion_matrix(TRUE, CALLED).tolist()
    precisions = metrics.precision_score(TRUE, CALLED, average=None)
    assert [each.precision for each in scored.classes] == pytest.approx(precisions)
    assert scored.baseline == pytest.approx(np.mean(TRUE == 0))


def test_testing_the_same_rows_again_narrows_no_interval():
    once = performance(TRUE, "abc", ROWS, CALLED, ROWS, np.ones(3, bool))
    again = performance(TRUE, "abc", np.tile(ROWS, 2), np.tile(CALLED, 2), ROWS, np.ones(3, bool))
    assert again == once


def test_the_headline_covers_only_its_classes():
    scored = performance(TRUE, "abc", ROWS, CALLED, ROWS, np.array([True, True, False]))
    assert scored.accuracy.value == pytest.approx(np.mean((TRUE == CALLED)[TRUE < 2]))
    assert scored.other_accuracy == pytest.approx(np.mean(CALLED[TRUE == 2] == 2))
