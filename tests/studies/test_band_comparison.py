"""Chosen bands against components and against all bands."""

import numpy as np
import pytest

from fewest.studies.band_comparison import compare_bands
from fewest.validation.splits import stratified_splits
from tests.trees.tables import table


def accuracy_by_size(comparison, method):
    (curve,) = (curve for curve in comparison.curves if curve.method == method)
    return dict(zip(curve.sizes, curve.accuracies, strict=True))


def test_one_telling_band_among_loud_ones_is_found_by_cart_and_not_by_components():
    rng, labels = np.random.default_rng(0), np.arange(300) % 2
    values = rng.normal(size=(300, 1)) + rng.normal(0, 0.3, (300, 12))
    values[:, 1] = labels + rng.normal(0, 0.1, 300)
    samples = table(values, labels)
    paths = [{1: [1], 2: [1, 0], 4: [1, 0, 2, 3]}, {1: [1], 2: [1, 5]}]
    comparison = compare_bands(samples, stratified_splits(samples, 2, 0), paths, 2, 0)
    assert accuracy_by_size(comparison, "cart") == {1: 1.0}
    assert list(accuracy_by_size(comparison, "core")) == [1, 2]
    assert accuracy_by_size(comparison, "pca")[1] < 0.7
    assert accuracy_by_size(comparison, "even")[1] < 0.7
    assert (comparison.gaussian_all.n_bands, comparison.gaussian_core.n_bands) == (12, 2)
    assert comparison.gaussian_core.plain > 0.98
    assert (comparison.n_rows, comparison.n_svm_rows, comparison.n_test_rows) == (150, 150, 150)


def test_noise_scores_at_chance_since_all_is_learnt_inside_the_splits():
    samples = table(np.random.default_rng(0).normal(size=(120, 150)), np.arange(120) % 2)
    splits = stratified_splits(samples, 3, 0)
    comparison = compare_bands(samples, splits, [], 2, 0)
    assert comparison.gaussian_core is None
    for curve in comparison.curves:
        assert np.mean(curve.accuracies) == pytest.approx(0.5, abs=0.1)
    assert compare_bands(samples, splits, [], 2, 0, n_jobs=2) == comparison
