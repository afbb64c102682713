"""How far a sample lies from each known class, and whether it is far from them all."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from fewest.classifiers.inputs import Inputs, check_shapes
from fewest.classifiers.training import in_blocks
from fewest.data.arrays import Arrays, Bools, Floats, Ints, nested, unnested
from fewest.data.samples import Samples
from fewest.studies.conformal import equal_group_weights
from fewest.validation.splits import fold_of_rows, groups_in_each_class, splits_of

FALSE_ALARMS = 0.018
FOLDS = 10
MOST_EXAMPLES = 100  # of each class
POOLED_GROUPS = 4  # the pooled covariance weighs as much as this many groups of the class's own
NUMERIC_FLOOR = 1e-4  # added to each variance, on standardised inputs
CODE_FLOOR = 0.05  # the same for a 0/1 column, so that one rare category is not decisive


class Clouds(NamedTuple):
    """A Gaussian for each class, and some of its rows to show where it is not Gaussian."""

    means: Floats
    covariances: Floats
    examples: Floats  # classes x examples x inputs

    def distances(self, matrix: Floats) -> Floats:
        """Rows x classes: the squared distance to the nearest example, plus half that to the mean.

        Both are Mahalanobis distances on the known inputs, divided by the number of these.
        """
        missing = np.isnan(matrix)
        if not missing.any():
            return self._complete_distances(matrix)
        distances = np.zeros((len(matrix), len(self.means)))
        packed = np.ascontiguousarray(np.packbits(missing, axis=1))
        pattern = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
        for rows in np.split(np.argsort(pattern), np.cumsum(np.bincount(pattern))[:-1]):
            if (known := ~missing[rows[0]]).any():
                covariances = self.covariances[:, known][:, :, known]
                marginal = Clouds(self.means[:, known], covariances, self.examples[:, :, known])
                distances[rows] = marginal._complete_distances(matrix[rows][:, known])
        return distances

    def _complete_distances(self, matrix: Floats) -> Floats:
        whiteners = np.linalg.inv(np.linalg.cholesky(self.covariances))
        centres = whiteners @ self.means[:, :, None]
        examples = (self.examples - self.means[:, None]) @ whiteners.transpose(0, 2, 1)
        # |x - e|² is |x|² plus this times (x, 1).
        factors = np.dstack([-2 * examples, (examples**2).sum(axis=2)])

        def of_block(block: Floats) -> Floats:
            offsets = np.ones((len(centres), block.shape[1] + 1, len(block)))
            offsets[:, :-1] = whiteners @ block.T - centres
            to_mean = np.einsum("kjr,kjr->kr", offsets[:, :-1], offsets[:, :-1])
            nearest = [(f @ own).min(axis=0) for f, own in zip(factors, offsets, strict=True)]
            return (np.maximum(to_mean + nearest, 0) + to_mean / 2).T

        return in_blocks(of_block, matrix) / matrix.shape[1]


@dataclass(frozen=True, eq=False)
class Novelty:
    inputs: Inputs
    clouds: Clouds
    present: Bools  # the classes that have rows
    limit: Floats  # one number: a sample further than this from every class is unknown

    @classmethod
    def fit(cls, core: Samples, units: Ints) -> tuple[Self, Floats]:
        """The model of all rows, and each row's distances by a model that never saw its unit."""
        inputs = Inputs.fit(core)
        matrix, labels = _with_gaps(inputs, core.values), core.labels
        weights = equal_group_weights(labels, units)
        coded = [not core.features[i].measured for i in inputs.source]
        floor = np.diag(np.where(coded, CODE_FLOOR, NUMERIC_FLOOR))

        def clouds_of(rows: Ints) -> Clouds:
            return _fit_clouds(matrix[rows], labels[rows], weights[rows], core.n_classes, floor)

        held_out = np.zeros((core.n_rows, core.n_classes))
        for train, test in splits_of(fold_of_rows(labels, units, FOLDS, seed=0)):
            held_out[test] = clouds_of(train).distances(matrix[test])
        present = core.class_counts > 0
        # A class with one group can't show how far its new groups lie.
        telling = (groups_in_each_class(labels, units, core.n_classes) > 1)[labels]
        telling |= not telling.any()
        nearest = held_out[telling][:, present].min(axis=1)
        limit = np.quantile(
            nearest, 1 - FALSE_ALARMS, weights=weights[telling], method="inverted_cdf"
        )
        everything = clouds_of(np.arange(core.n_rows))
        return cls(inputs, everything, present, np.array(max(limit, 1.0))), held_out

    def distances(self, values: Floats) -> Floats:
        return self.clouds.distances(_with_gaps(self.inputs, values))

    def unknown(self, values: Floats) -> Bools:
        return self.distances(values)[:, self.present].min(axis=1) > self.limit

    def to_arrays(self) -> Arrays:
        own = {"present": self.present, "limit": self.limit}
        return nested("inputs", self.inputs.to_arrays()) | self.clouds._asdict() | own

    @classmethod
    def from_arrays(cls, arrays: Arrays, n_features: int) -> Self:
        inputs = Inputs.from_arrays(unnested("inputs", arrays), n_features)
        clouds = Clouds(*(arrays[name] for name in Clouds._fields))
        present, limit, width = arrays["present"].astype(bool), arrays["limit"], inputs.width
        check_shapes(
            (clouds.means, (len(present), width)),
            (clouds.covariances, (len(present), width, width)),
            (clouds.examples, (len(present), max(clouds.examples[:1].size // width, 1), width)),
            (limit, ()),
        )
        np.linalg.cholesky(clouds.covariances)  # a ValueError unless they are covariances
        return cls(inputs, clouds, present, limit)


def _with_gaps(inputs: Inputs, values: Floats) -> Floats:
    matrix = inputs.matrix(values, float)
    matrix[~inputs.known(values)] = np.nan
    return matrix


def _fit_clouds(
    matrix: Floats, labels: Ints, weights: Floats, n_classes: int, floor: Floats
) -> Clouds:
    """Each class's mean, and its covariance drawn toward the pooled one. A gap is the mean."""
    width = matrix.shape[1]
    means, scatters = np.zeros((n_classes, width)), np.zeros((n_classes, width, width))
    examples = np.zeros((n_classes, min(np.bincount(labels).max(), MOST_EXAMPLES), width))
    for label in np.unique(labels):
        own, weight = matrix[labels == label], weights[labels == label]
        known = ~np.isnan(own)
        means[label] = weight @ np.where(known, own, 0) / np.maximum(weight @ known, 1e-12)
        offsets = np.where(known, own - means[label], 0)
        scatters[label] = (offsets.T * weight) @ offsets
        evenly_spaced = np.arange(examples.shape[1]) * len(own) // examples.shape[1]
        examples[label] = means[label] + offsets[evenly_spaced]
    groups = np.bincount(labels, weights, n_classes)
    pooled = scatters.sum(axis=0) / groups.sum()
    # With few groups for the number of inputs, the correlations are not to be trusted.
    doubt = width / (width + groups.sum()) / 4
    pooled = (1 - doubt) * pooled + doubt * np.diag(pooled.diagonal())
    shrunk = (scatters + POOLED_GROUPS * pooled) / (groups + POOLED_GROUPS)[:, None, None]
    return Clouds(means, shrunk + floor, examples)
