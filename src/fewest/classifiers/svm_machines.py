"""A support vector machine for each pair of classes: fitted by libsvm, applied by our own code."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from fewest.data.arrays import Floats, Ints

BLOCK_ROWS = 256
MOST_PRECOMPUTED = 2500  # rows; a larger kernel matrix takes too much memory
_UNUSED_SEED = np.random.RandomState(0)  # SVC draws a seed even where it needs none


class Machines(NamedTuple):
    classes: Ints  # those that had training rows
    counts: Ints  # the number of support vectors of each
    vectors: Floats  # class by class
    weights: Floats  # classes x vectors: a vector's pull for its own class against each other
    biases: Floats  # classes x classes, for the row's class against the column's
    gamma: float  # 0 for the linear kernel

    def margins(self, matrix: Floats) -> Iterator[Floats]:
        """For each block of rows, classes x classes x rows: how far one class beats another."""
        vectors = _left_factor(self.vectors, self.gamma)
        ends = np.cumsum(self.counts)
        spans = [slice(end - count, end) for end, count in zip(ends, self.counts, strict=True)]
        pulls = np.empty((len(spans), len(spans), BLOCK_ROWS), np.float32)
        # Every block is full-sized, so that a row's rounding doesn't depend on the other rows.
        block = np.zeros((BLOCK_ROWS, matrix.shape[1]), np.float32)
        for start in range(0, max(len(matrix), 1), BLOCK_ROWS):
            used = min(BLOCK_ROWS, len(matrix) - start)
            block[:used] = matrix[start : start + used]
            rows = _right_factor(block, self.gamma)
            for span, pull in zip(spans, pulls, strict=True):
                np.matmul(self.weights[:, span], _kernel(vectors[span], rows, self.gamma), pull)
            yield (pulls - pulls.transpose(1, 0, 2) + self.biases[:, :, None])[:, :, :used]


def fit_machines(matrix: Floats, labels: Ints, C: float, gamma: float) -> Machines:
    classes = np.unique(labels)
    size = len(classes)
    biases = np.zeros((size, size), np.float32)
    if size == 1:
        return Machines(classes, np.zeros(1, np.int64), matrix[:0], biases[:, :0], biases, gamma)
    if 2 * size > len(labels):
        # The same problem, in a form that scikit-learn doesn't warn of as a likely regression.
        matrix, labels, C = np.repeat(matrix, 2, axis=0), np.repeat(labels, 2), C / 2
    solver = _solve(matrix, labels, C, gamma)
    # libsvm lists a vector's coefficients for the other classes only.
    others = np.arange(size) != np.repeat(np.arange(size), solver.n_support_)[:, None]
    weights = np.zeros(others.shape, np.float32)
    weights[others] = np.abs(solver.dual_coef_).T.ravel()
    # With two classes, scikit-learn turns the sign around.
    biases[np.triu_indices(size, 1)] = -solver.intercept_ if size == 2 else solver.intercept_
    counts, vectors = solver.n_support_.astype(np.int64), matrix[solver.support_]
    return Machines(classes, counts, vectors, weights.T.copy(), biases - biases.T, gamma)


def coupled(margins: Floats, slope: float) -> Floats:
    """Classes x rows of probabilities, where `slope` times a margin is a pair's log-odds."""
    odds_against = np.exp(np.clip(margins * np.float32(-slope), -60, 60))
    chances = 1 / odds_against.sum(axis=1).astype(float)
    return chances / chances.sum(axis=0)


def voted(margins: Floats) -> Floats:
    """Classes x rows: each class's share of the pairs' votes, a draw going to the earlier one."""
    earlier = np.triu(np.ones(margins.shape[:2], bool))[:, :, None]
    votes = np.where(earlier, margins >= 0, margins > 0).sum(axis=1) - (len(margins) > 1)
    return votes / votes.sum(axis=0)


def _solve(matrix: Floats, labels: Ints, C: float, gamma: float) -> SVC:
    solver = SVC(C=C, kernel="precomputed", random_state=_UNUSED_SEED)
    if len(matrix) <= MOST_PRECOMPUTED:
        exact = matrix.astype(float)
        matrix = _kernel(_left_factor(exact, gamma), _right_factor(exact, gamma), gamma)
    else:
        solver.set_params(kernel="rbf" if gamma else "linear", gamma=gamma)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return solver.fit(matrix, labels)


def _left_factor(points: Floats, gamma: float) -> Floats:
    """Times `_right_factor`, this gives the dot products, or -gamma times the squared distances."""
    if not gamma:
        return points
    squares = np.einsum("ij,ij->i", points, points)
    return -gamma * np.column_stack([-2 * points, squares, np.ones_like(squares)])


def _right_factor(points: Floats, gamma: float) -> Floats:
    if not gamma:
        return points.T
    factor = np.ones((points.shape[1] + 2, len(points)), points.dtype)
    factor[:-2], factor[-1] = points.T, np.einsum("ij,ij->i", points, points)
    return factor


def _kernel(left: Floats, right: Floats, gamma: float) -> Floats:
    products = left @ right
    if gamma:
        products.clip(-60, 0, out=products)  # subnormal numbers are slow
        np.exp(products, out=products)
    return products
