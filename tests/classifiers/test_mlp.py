import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.datasets import make_moons

from fewest.classifiers.mlp import MLPClassifier
from fewest.classifiers.mlp_adam import PEAK_RATE, Schedule, train_adam
from fewest.classifiers.mlp_weka import train_weka
from fewest.data.errors import FewestError

MATRIX = np.random.default_rng(0).uniform(-1, 1, (24, 3)).astype(np.float32)
LABELS = (MATRIX[:, 0] > 0).astype(int) + (MATRIX[:, 1] > 0)
ROWS = np.column_stack([MATRIX, np.ones(24)])


def test_weka_training_matches_plain_backpropagation():
    hidden, output = (w.astype(float) for w in train_weka(MATRIX, LABELS, (4, 3), 0, seed=1))
    hidden_change = output_change = 0
    for row in np.tile(np.random.default_rng(1).permutation(24), 30):
        units = np.append(expit(hidden @ ROWS[row]), 1)
        answers = expit(output @ units)
        errors = (np.eye(3)[LABELS[row]] - answers) * answers * (1 - answers)
        blame = (errors @ output * units * (1 - units))[:-1]
        output_change = 0.3 * np.outer(errors, units) + 0.2 * output_change
        hidden_change = 0.3 * np.outer(blame, ROWS[row]) + 0.2 * hidden_change
        hidden, output = hidden + hidden_change, output + output_change
    ours = train_weka(MATRIX, LABELS, (4, 3), 30, seed=1)
    np.testing.assert_allclose(ours.hidden, hidden, atol=1e-4)
    np.testing.assert_allclose(ours.output, output, atol=1e-4)


def test_adam_matches_the_textbook_steps_on_numerical_gradients():
    def flat(steps):
        layers = train_adam(MATRIX, LABELS, (4, 3), 0.01, Schedule(steps, batch=24), seed=1)
        return np.concatenate(layers, axis=None).astype(float)

    def loss(weights):
        units = np.maximum(ROWS @ weights[:16].reshape(4, 4).T, 0)
        chances = softmax(np.column_stack([units, np.ones(24)]) @ weights[16:].reshape(3, 5).T, 1)
        return 0.005 * weights @ weights - np.log(chances[np.arange(24), LABELS]).mean()

    weights, mean, square = flat(0), 0, 0
    for step in range(1, 21):
        slope = np.array([loss(weights + h) - loss(weights - h) for h in np.eye(31) * 1e-7]) / 2e-7
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        rate = PEAK_RATE * min(step / 10, 1) * (1 - (step - 1) / 20)
        weights = weights - rate * mean / np.sqrt(square / (1 - 0.99**step))
    np.testing.assert_allclose(flat(20), weights, atol=1e-3)


def test_tuning_takes_a_larger_net_for_a_curved_boundary_than_for_noise():
    X, y = make_moons(600, noise=0.1, random_state=0)
    curved = MLPClassifier(random_state=0).fit(X[:400], y[:400])
    rng = np.random.default_rng(0)
    pointless = MLPClassifier(random_state=0).fit(rng.normal(size=(400, 10)), y[:400])
    assert curved.score(X[400:], y[400:]) > 0.98
    assert len(curved.layers_.hidden) > len(pointless.layers_.hidden)


def test_given_sizes_are_kept_and_weka_has_its_own():
    assert MLPClassifier(7).fit(MATRIX, LABELS).layers_.hidden.shape == (7, 4)
    assert MLPClassifier(training="weka").fit(MATRIX, LABELS).layers_.hidden.shape == (3, 4)


def test_weka_size_is_bounded_on_wide_data():
    wide = np.random.default_rng(0).normal(size=(24, 1000))
    assert len(MLPClassifier(training="weka", epochs=1).fit(wide, LABELS).layers_.hidden) == 100


@pytest.mark.parametrize("wrong", [{"hidden": 0}, {"epochs": 1.5}, {"training": "sgd"}])
def test_bad_settings_are_named(wrong):
    with pytest.raises(FewestError, match=next(iter(wrong))):
        MLPClassifier(**wrong).fit(MATRIX, LABELS)
