from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_moons

from fewest import GaussianMLClassifier
from fewest.classifiers.blend import BlendClassifier
from fewest.classifiers.blend_views import jittered
from fewest.classifiers.rare_classes import class_shares, thinned
from fewest.classifiers.warp import Warp
from fewest.data.samples import Feature
from tests.made_up import samples_of


def test_it_follows_a_border_that_gaussians_cannot():
    X, y = make_moons(1200, noise=0.15, random_state=0)
    assert GaussianMLClassifier(random_state=0).fit(X[:200], y[:200]).score(X[200:], y[200:]) < 0.9
    assert BlendClassifier(random_state=0).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.96


def test_hardened_it_leans_on_the_sturdier_feature():
    rng = np.random.default_rng(0)
    y = np.arange(1300) % 2
    X = rng.normal(size=(1300, 2)) + np.outer(y, [6, 3]) + [1000, 0]
    noisy = X[300:] * (1 + 0.05 * rng.uniform(-1, 1, (1000, 2)))
    assert BlendClassifier(None, 0).fit(X[:300], y[:300]).score(noisy, y[300:]) < 0.8
    assert BlendClassifier(0.05, 0).fit(X[:300], y[:300]).score(noisy, y[300:]) > 0.9


def test_categories_without_rows_get_no_input():
    codes = np.arange(60) % 3
    samples = samples_of(codes[:, None].astype(float), codes % 2)
    samples = replace(samples, features=(Feature("colour", tuple("abcdefgh")),))
    blend = BlendClassifier(random_state=0).fit_samples(samples)
    assert blend.views_.inputs.level.tolist() == [0, 1, 2]
    assert np.array_equal(blend.decide(samples.values), samples.labels)


def test_only_a_skewed_feature_is_bent():
    labels = np.arange(500) % 2
    bell = np.random.default_rng(0).normal(size=500) + labels
    samples = samples_of(np.column_stack([bell + 6, np.exp(bell)]), labels)
    for column in Warp.fit(samples).values(samples.values).T:
        assert np.corrcoef(column, bell)[0, 1] > 0.999


def test_jitter_has_the_pooled_shape_in_every_class():
    rng = np.random.default_rng(0)
    labels, covariance = np.arange(2000) % 2, np.array([[1, 1.8], [1.8, 4]])
    values = rng.multivariate_normal([0, 0], covariance, 2000) * labels[:, None]
    blurred = jittered(samples_of(values, labels), 20, 0.5, seed=0)
    constant_class = blurred.values[blurred.labels == 0]
    assert np.cov(constant_class.T) == pytest.approx(0.5**2 * covariance / 2, rel=0.1)


def test_rare_classes_are_lifted_and_survive_thinning():
    labels = np.repeat([0, 1, 2], [8898, 100, 2])
    samples = samples_of(np.zeros((9000, 1)), labels)
    assert class_shares(samples) == pytest.approx(np.array([8898, 1000, 2]) / 9900)
    assert thinned(samples, 1000, seed=0).class_counts.tolist() == [988, 100, 2]
