import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression

from benchmarks.weka_accuracy import WEKA_NAMES, accuracies
from fewest.classifiers.mlp import MLPClassifier
from fewest.classifiers.registry import make_classifier
from fewest.classifiers.training import descend, tuning_splits
from fewest.compute.parallel import on_threads
from fewest.data.noise import Noise
from fewest.data.samples import Feature, Samples
from tests.shared_files import needs_shared


def fragile_and_sturdy(rng, n_rows=400):
    """The first feature separates the classes perfectly, by less than its measurement error."""
    labels = np.arange(n_rows) % 2
    values = np.column_stack([rng.normal(100 + labels, 0.1), rng.normal(10 + 3 * labels)])
    return Samples(values, (Feature("fragile"), Feature("sturdy")), labels, ("a", "b"))


@pytest.mark.parametrize(
    "choice", ["mlp", MLPClassifier(training="weka"), "svm", "rbf_network", LogisticRegression()]
)
def test_training_for_the_noise_pays(choice):
    rng, noise = np.random.default_rng(0), Noise(0.05)
    known, new = fragile_and_sturdy(rng), noise.copies(fragile_and_sturdy(rng), 3, rng)
    plain, hardened = (
        np.mean(make_classifier(choice, 0, n).fit_samples(known).decide(new.values) == new.labels)
        for n in (None, noise)
    )
    assert plain < 0.8 < 0.9 < hardened


@pytest.mark.parametrize("name", ["mlp", "svm", "rbf_network"])
def test_neither_units_nor_column_order_matter(name):
    X, y = load_wine(return_X_y=True)
    other = (X * np.logspace(-6, 6, 13))[:, ::-1]
    first, second = (make_classifier(name, 0).fit(Z, y).predict_proba(Z) for Z in (X, other))
    np.testing.assert_allclose(first, second, atol=2e-3)


@pytest.mark.parametrize("name", ["mlp", "svm", "rbf_network"])
def test_fits_on_several_threads_agree(name):
    known = fragile_and_sturdy(np.random.default_rng(0))

    def fitted(_):
        return make_classifier(name, 0, Noise(0.05)).fit_samples(known).probabilities(known.values)

    assert not np.ptp(on_threads(fitted, range(4), n_jobs=4), axis=0).any()


@pytest.mark.parametrize("name", ["mlp", "svm", "rbf_network"])
def test_a_saved_array_of_the_wrong_shape_is_refused(name):
    known = fragile_and_sturdy(np.random.default_rng(0), 40)
    model = make_classifier(name, 0).fit_samples(known)
    for key, array in model.to_arrays().items():
        if array.ndim:
            with pytest.raises(ValueError):
                model.from_arrays(model.to_arrays() | {key: array[1:]}, known.features, ("a", "b"))


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 5)), min_size=1, max_size=60))
def test_tuning_splits_test_only_trained_classes_and_keep_groups_whole(pairs):
    labels, plants = np.array(pairs).T
    groups = labels * 10 + plants
    samples = Samples(np.zeros((len(labels), 1)), (Feature("x"),), labels, tuple("abc"), groups)
    for train, test in tuning_splits(samples, seed=0, most_rows=100):
        assert set(labels[test]) <= set(labels[train])
        for group in set(groups[train]) & set(groups[test]):
            assert set(groups[labels == group // 10]) == {group}


@given(st.integers(0, 6), st.integers(0, 6))
def test_descent_finds_the_bottom_of_a_valley(start, bottom):
    assert descend(lambda place: abs(place - bottom), start, 7) == bottom


@needs_shared
@pytest.mark.parametrize("classifier", WEKA_NAMES)
def test_accuracy_at_wekas_settings_is_near_wekas(classifier):
    pairs = [accuracies(classifier, name, 1) for name in ("glass", "iris", "labor", "vote", "wine")]
    ours, wekas = np.mean(pairs, axis=0)
    assert ours >= wekas - 1
