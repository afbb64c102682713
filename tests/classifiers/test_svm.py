import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.svm import SVC

from fewest.classifiers import svm_machines
from fewest.classifiers.svm import SVMClassifier
from fewest.classifiers.svm_machines import coupled, fit_machines, voted


def blobs(n_rows, n_classes):
    X, y = make_blobs(n_rows, 3, centers=n_classes, cluster_std=4, random_state=0)
    return (X / 5).astype(np.float32), y


@pytest.mark.parametrize("precomputed", [0, 1000])
@pytest.mark.parametrize("gamma", [0, 0.5])
@pytest.mark.parametrize("n_classes", [2, 5])
def test_margins_and_votes_are_libsvms(monkeypatch, n_classes, gamma, precomputed):
    monkeypatch.setattr(svm_machines, "MOST_PRECOMPUTED", precomputed)
    X, y = blobs(300, n_classes)
    kernel = "rbf" if gamma else "linear"
    theirs = SVC(kernel=kernel, C=3, gamma=gamma, decision_function_shape="ovo").fit(X, y)
    margins = np.concatenate(list(fit_machines(X, y, 3, gamma).margins(X)), axis=2)
    pairs = -margins[0, 1] if n_classes == 2 else margins[np.triu_indices(n_classes, 1)].T
    np.testing.assert_allclose(pairs, theirs.decision_function(X), atol=0.01)
    assert np.mean(voted(margins).argmax(axis=0) == theirs.predict(X)) > 0.99


def test_coupling_recovers_the_probabilities_behind_consistent_margins():
    logs = np.log([[0.7], [0.2], [0.1]])
    np.testing.assert_allclose(coupled((logs[:, None] - logs) / 2, slope=2), np.exp(logs))


def test_probabilities_are_calibrated_on_new_rows():
    X, y = blobs(5000, 4)
    model = SVMClassifier(random_state=0).fit(X[:1000], y[:1000])
    confidence = model.predict_proba(X[1000:]).max(axis=1)
    assert confidence.mean() == pytest.approx(model.score(X[1000:], y[1000:]), abs=0.04)


def test_calibration_holds_out_whole_groups():
    rng = np.random.default_rng(0)
    groups = np.arange(400) // 5
    X = rng.normal(size=(80, 6))[groups] + rng.normal(0, 0.05, (400, 6))
    new = rng.normal(size=(500, 6))
    model = SVMClassifier(random_state=0)
    assert model.fit(X, groups % 2).predict_proba(new).max(axis=1).mean() > 0.75
    assert model.fit(X, groups % 2, groups=groups).predict_proba(new).max(axis=1).mean() < 0.65


def test_a_row_gets_the_same_answer_alone_as_among_others():
    X, y = blobs(700, 3)
    model = SVMClassifier(random_state=0).fit(X, y)
    np.testing.assert_array_equal(model.predict_proba(X)[[600]], model.predict_proba(X[[600]]))


def test_max_rows_bounds_the_support_vectors():
    X, y = blobs(3000, 2)
    model = SVMClassifier(max_rows=100, random_state=0).fit(X, np.sort(y))
    assert 50 < len(model.machines_.vectors) <= 100


@pytest.mark.filterwarnings("error")
def test_many_classes_of_one_row_raise_no_warning():
    X, _ = blobs(30, 2)
    machines = fit_machines(X, np.arange(30), C=10, gamma=1)
    assert voted(next(machines.margins(X))).argmax(axis=0).tolist() == list(range(30))
