import numpy as np
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from fewest.classifiers.rbf_network import RBFNetworkClassifier
from fewest.data.samples import Feature, Samples


def shares(model, values):
    return model.bases_.shares(model.inputs_.matrix(values, float), model.inputs_.known(values)).T


def test_one_cluster_a_class_gives_naive_bayes_bases_and_a_logistic_regression():
    rng = np.random.default_rng(0)
    labels = rng.choice(3, 200, p=[0.5, 0.3, 0.2])
    columns = rng.normal(labels), rng.binomial(2, 0.2 + labels / 4), rng.binomial(1, 0.3, 200)
    features = Feature("size"), Feature("colour", ("r", "g", "b")), Feature("hairy", ("n", "y"))
    samples = Samples(np.column_stack(columns), features, labels, ("a", "b", "c"))
    model = RBFNetworkClassifier(1, ridge=2.0).fit_samples(samples)

    plain = np.empty((200, 3))
    for label in range(3):
        size, *codes = (column[labels == label] for column in columns)
        plain[:, label] = len(size) * norm.pdf(columns[0], size.mean(), size.std())
        for own, column, count in zip(codes, columns[1:], (3, 2), strict=True):
            plain[:, label] *= (np.bincount(own, minlength=count) + 1)[column] / (len(own) + count)
    plain /= plain.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(shares(model, samples.values), plain)
    regression = LogisticRegression(C=1 / 4, tol=1e-8).fit(scale(plain), labels)
    expected = regression.predict_proba(scale(plain))
    np.testing.assert_allclose(model.probabilities(samples.values), expected, atol=2e-3)
    np.testing.assert_allclose(shares(model, np.full((1, 3), np.nan))[0], np.bincount(labels) / 200)


def test_two_clusters_a_class_solve_exclusive_or():
    rng = np.random.default_rng(0)
    corners = rng.integers(2, size=(400, 2))
    X, y = rng.normal(corners, 0.1), corners.sum(axis=1) % 2
    assert RBFNetworkClassifier(random_state=0).fit(X[:200], y[:200]).score(X[200:], y[200:]) == 1
