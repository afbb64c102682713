"""Weka's RBF network: Gaussian clusters within each class, under a logistic regression."""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from fewest.classifiers.inputs import Inputs, check_shapes
from fewest.classifiers.training import at_most, for_all_classes, in_blocks, saved_classes, softmax
from fewest.data.arrays import Arrays, Bools, Floats, Ints, nested, unnested
from fewest.data.estimator import Classifier, seed_from
from fewest.data.hardening import hardened
from fewest.data.noise import Noise
from fewest.data.parameters import check_positive
from fewest.data.samples import Samples

MOST_ROWS = 20_000
MOST_KMEANS_ROUNDS = 30
MOST_REGRESSION_STEPS = 100


class Bases(NamedTuple):
    """A row for each cluster. Its log-density is a sum of one quadratic for each known input."""

    prior: Floats  # as a logarithm
    constant: Floats
    linear: Floats
    quadratic: Floats

    def shares(self, matrix: Floats, known: Bools) -> Floats:
        """Clusters x rows: the weighted densities, scaled to sum to 1 for each row."""
        x = (matrix * known).T
        logs = self.constant @ known.T.astype(float) + self.linear @ x + self.quadratic @ x**2
        return softmax(logs + self.prior[:, None])


class RBFNetworkClassifier(Classifier):
    """A normalised Gaussian radial basis function network.

    Parameters
    ----------
    clusters : int
        The number of k-means clusters in each class. Each gives one basis function.
    min_deviation : float
        The least width of a basis function, in standard deviations of the feature.
    ridge : float
        The penalty on the squared weights of the logistic regression. Weka's is 1e-8.
    noise : Noise or float, optional
        Measurement error to train for, by learning from noisy copies of the rows.
    random_state : int, optional
        Seeds k-means and the noise.
    """

    def __init__(
        self,
        clusters: int = 2,
        *,
        min_deviation: float = 0.1,
        ridge: float = 1.0,
        noise: Noise | float | None = None,
        random_state: Any = None,
    ) -> None:
        self.clusters = clusters
        self.min_deviation = min_deviation
        self.ridge = ridge
        self.noise = noise
        self.random_state = random_state

    def _learn(self, samples: Samples) -> None:
        check_positive(self, whole=("clusters",), real=("min_deviation", "ridge"))
        seed = seed_from(self.random_state)
        samples = at_most(samples, MOST_ROWS, seed)
        copies = hardened(samples, self.noise, seed, most_copies=5, most_rows=3000)
        self.trained_, labels = np.unique(copies.labels, return_inverse=True)
        self.inputs_ = Inputs.fit(copies)
        matrix, known = self.inputs_.matrix(copies.values, float), self.inputs_.known(copies.values)
        ranges = np.ptp(matrix, axis=0)
        rng = np.random.default_rng(seed)
        by_class = []
        for rows in (labels == label for label in range(len(self.trained_))):
            own = np.where(known[rows], matrix[rows], _known_mean(matrix[rows], known[rows]))
            members = _kmeans(own / np.where(ranges > 0, ranges, 1), self.clusters, rng)
            by_class.append(self._class_bases(own, members, varies=ranges > 0))
        self.bases_ = Bases(*map(np.concatenate, zip(*by_class, strict=True)))
        ridge = self.ridge * copies.n_rows / samples.n_rows
        self.weights_ = _logistic_regression(self.bases_.shares(matrix, known), labels, ridge)

    def _class_bases(self, matrix: Floats, members: Floats, varies: Bools) -> Bases:
        """A Gaussian for each numeric input, and add-one frequencies for each nominal feature."""
        sizes = members.sum(axis=1, keepdims=True)
        mean = members @ matrix / sizes
        variance = members @ matrix**2 / sizes - mean**2
        least = self.min_deviation**2
        variance = np.where(variance > least, variance, np.maximum(matrix.var(axis=0), least))
        gaussian = -(np.log(variance) + mean**2 / variance) / 2, mean / variance, -0.5 / variance

        source, numeric = self.inputs_.source, self.inputs_.level < 0
        n_columns = np.bincount(source)[source]
        frequency = (np.where(numeric, 0, mean) * sizes + 1) / (sizes + np.maximum(n_columns, 2))
        unmarked = np.where(n_columns == 1, np.log1p(-frequency), 0)  # the other of two categories
        nominal = unmarked, np.log(frequency) - unmarked, np.zeros_like(mean)

        prior = np.log(len(matrix) * (sizes.ravel() + 1) / (len(matrix) + len(sizes)))
        terms = (np.where(numeric, *pair) * varies for pair in zip(gaussian, nominal, strict=True))
        return Bases(prior, *terms)

    def probabilities(self, values: Floats) -> Floats:
        def of_block(block: Floats) -> Floats:
            shares = self.bases_.shares(
                self.inputs_.matrix(block, float), self.inputs_.known(block)
            )
            return softmax(self.weights_[:, :-1] @ shares + self.weights_[:, -1:]).T

        return for_all_classes(in_blocks(of_block, values), self.trained_, len(self.class_names_))

    def to_arrays(self) -> Arrays:
        parts = nested("inputs", self.inputs_.to_arrays()) | nested("bases", self.bases_._asdict())
        return parts | {"classes": self.trained_, "weights": self.weights_}

    def _restore(self, arrays: Arrays) -> None:
        self.inputs_ = Inputs.from_arrays(unnested("inputs", arrays), self.n_features_in_)
        self.trained_ = saved_classes(arrays["classes"], len(self.class_names_))
        self.bases_ = prior, *terms = Bases(*(arrays[f"bases/{name}"] for name in Bases._fields))
        self.weights_ = arrays["weights"]
        check_shapes(
            (prior, (prior.size,)),
            (self.weights_, (len(self.trained_), prior.size + 1)),
            *((term, (prior.size, self.inputs_.width)) for term in terms),
        )


def _known_mean(matrix: Floats, known: Bools) -> Floats:
    """Each column's mean over its known cells, or over the filled ones if it has none."""
    counted = known | ~known.any(axis=0)
    return (matrix * counted).sum(axis=0) / counted.sum(axis=0)


def _kmeans(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Clusters x rows of 0/1 membership, from one random start. Empty clusters are dropped."""
    unused = points[rng.permutation(len(points))]
    starts: list[Floats] = []
    while len(unused) and len(starts) < count:
        starts.append(unused[0])
        unused = unused[(unused != unused[0]).any(axis=1)]
    centres, members = np.array(starts), np.empty(0)
    for _ in range(MOST_KMEANS_ROUNDS):
        nearest = (centres @ points.T - (centres**2).sum(axis=1)[:, None] / 2).argmax(axis=0)
        previous, members = (
            members,
            1.0 * (np.flatnonzero(np.bincount(nearest))[:, None] == nearest),
        )
        if np.array_equal(members, previous):
            break
        centres = members @ points / members.sum(axis=1, keepdims=True)
    return members


def _logistic_regression(inputs: Floats, labels: Ints, ridge: float) -> Floats:
    """Classes x (inputs + 1) weights, the biases last. The ridge acts on standardised inputs."""
    mean, deviation = inputs.mean(axis=1), np.maximum(inputs.std(axis=1), 1e-3)
    design = np.vstack([(inputs - mean[:, None]) / deviation[:, None], np.ones(len(labels))])
    shape, truth = (labels.max() + 1, len(design)), (labels, np.arange(len(labels)))

    def loss_and_slope(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(shape)
        errors = softmax(weights @ design)
        loss = ridge * (weights[:, :-1] ** 2).sum() - np.log(errors[truth] + 1e-300).sum()
        errors[truth] -= 1
        slope = errors @ design.T
        slope[:, :-1] += 2 * ridge * weights[:, :-1]
        return loss / len(labels), slope.ravel() / len(labels)

    options = {"maxiter": MOST_REGRESSION_STEPS, "ftol": 1e-7}
    found = minimize(
        loss_and_slope, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", options=options
    ).x.reshape(shape)
    weights = found[:, :-1] / deviation
    return np.column_stack([weights, found[:, -1] - weights @ mean])
