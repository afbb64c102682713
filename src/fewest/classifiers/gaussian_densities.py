"""A multivariate Gaussian for each class: its moments, their shrinkage, and the probabilities."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from fewest.classifiers.inputs import check_shapes
from fewest.classifiers.training import softmax
from fewest.data.arrays import Arrays, Floats, Ints

LEAST_VARIANCE = 1e-10  # of inputs whose variance is about 1


class Densities(NamedTuple):
    means: Floats  # class, input
    whiteners: Floats  # class, axis, input: each turns its class's covariance into the identity
    log_heights: Floats  # of each class's peak, its prior included

    def probabilities(self, matrix: Floats, tails: float | None = None) -> Floats:
        """Rows x classes. `tails` makes the classes Student's t, with that many degrees."""
        squares = np.empty((len(self.means), len(matrix)))
        for square, mean, whitener in zip(squares, self.means, self.whiteners, strict=True):
            white = whitener @ matrix.T
            white -= (whitener @ mean)[:, None]
            np.einsum("ij,ij->j", white, white, out=square)
        if tails:
            squares = (tails + matrix.shape[1]) * np.log1p(squares / tails)
        return softmax(self.log_heights[:, None] - squares / 2).T

    @classmethod
    def from_arrays(cls, arrays: Arrays, n_classes: int, width: int) -> "Densities":
        saved = cls(*(arrays[name] for name in cls._fields))
        shapes = (n_classes, width), (n_classes, width, width), (n_classes,)
        check_shapes(*zip(saved, shapes, strict=True))
        return saved


class Moments(NamedTuple):
    counts: Ints
    means: Floats
    scatters: Floats  # each class's sums of products about its mean

    @classmethod
    def of(cls, matrix: Floats, labels: Ints, classes: Ints) -> "Moments":
        members = [matrix[labels == label] for label in classes]
        means = np.array([rows.sum(axis=0) / max(len(rows), 1) for rows in members])
        residuals = (rows - mean for rows, mean in zip(members, means, strict=True))
        counts = np.array([len(rows) for rows in members])
        return cls(counts, means, np.array([rows.T @ rows for rows in residuals]))

    @property
    def pooled(self) -> Floats:
        """The covariance within classes."""
        return self.scatters.sum(axis=0) / max(np.maximum(self.counts - 1, 0).sum(), 1)

    def densities(
        self, pooling: Floats | float, ridge: float, added: Floats | float = 0.0
    ) -> Densities:
        """Move each covariance the share `pooling` of the way to the pooled one, then add `ridge`
        times the pooled variances, and `added`."""
        pooled, share = self.pooled, np.reshape(pooling, (-1, 1, 1))
        own = self.scatters / np.maximum(self.counts - 1, 1)[:, None, None]
        diagonal = np.diag(ridge * pooled.diagonal() + LEAST_VARIANCE)
        roots = np.linalg.cholesky((1 - share) * own + (share * pooled + diagonal) + added)
        whiteners = np.array([lapack.dtrtri(root, lower=True)[0] for root in roots])
        log_volumes = np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        return Densities(self.means, whiteners, np.log(self.counts + 1e-300) - log_volumes)

    def pooling(self, strength: float) -> Floats:
        """Each class's share of pooling, if the pooled covariance counts as `strength` rows."""
        return strength / (strength + np.maximum(self.counts - 1, 0))


def class_means(matrix: Floats, labels: Ints, n_classes: int) -> Floats:
    """Classes x columns, with zeros for a class that has no rows."""
    members = labels == np.arange(n_classes)[:, None]
    return members / np.maximum(members.sum(axis=1, keepdims=True), 1) @ matrix
