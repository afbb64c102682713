import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal, multivariate_t
from sklearn.datasets import load_iris, load_wine

from fewest import FewestError, GaussianMLClassifier, Noise
from fewest.classifiers.gaussian_densities import Moments


def test_without_shrinkage_it_is_the_textbook_classifier():
    X, y = load_wine(return_X_y=True)
    classes = [X[y == label] for label in range(3)]
    logs = [multivariate_normal(c.mean(0), np.cov(c.T)).logpdf(X) + np.log(len(c)) for c in classes]
    chances = GaussianMLClassifier(0).fit(X, y).predict_proba(X)
    assert chances == pytest.approx(softmax(logs, axis=0).T, abs=1e-6)


def test_heavy_tails_are_students_t():
    X, y = load_iris(return_X_y=True)
    logs = [multivariate_t(X[y == c].mean(0), np.cov(X[y == c].T), 8).logpdf(X) for c in range(3)]
    chances = Moments.of(X, y, np.arange(3)).densities(0, 0).probabilities(X, tails=8)
    assert chances == pytest.approx(softmax(logs, axis=0).T, abs=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("width", [40, 2000])
def test_classes_with_fewer_rows_than_features(width):
    y = np.arange(230) % 3
    X = np.random.default_rng(0).normal(size=(230, width)) + y[:, None]
    assert GaussianMLClassifier(random_state=0).fit(X[:30], y[:30]).score(X[30:], y[30:]) > 0.9
    assert np.isfinite(GaussianMLClassifier(0).fit(X[:30], y[:30]).predict_proba(X)).all()


@pytest.mark.parametrize("noise", [Noise(0.2), Noise(absolute=0.5), Noise(0.05, drift=0.3)])
def test_added_covariance_is_like_training_on_many_noisy_copies(noise):
    X, y = load_iris(return_X_y=True)
    hardened = GaussianMLClassifier(0, noise).fit(X, y)
    noisy = noise.apply(np.tile(X, (200, 1)), hardened.features_, np.random.default_rng(0))
    on_copies = GaussianMLClassifier(0).fit(noisy, np.tile(y, 200))
    assert np.abs(hardened.predict_proba(noisy) - on_copies.predict_proba(noisy)).mean() < 0.01


@pytest.mark.parametrize("shrinkage", [-0.1, 2, "some", None])
def test_bad_shrinkage_is_refused(shrinkage):
    with pytest.raises(FewestError, match="shrinkage"):
        GaussianMLClassifier(shrinkage).fit(*load_iris(return_X_y=True))
