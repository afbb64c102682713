"""The samples as the search sees them: a few standardised columns for each feature."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fewest.classifiers.gaussian_densities import class_means
from fewest.classifiers.inputs import Inputs
from fewest.classifiers.warp import Warp
from fewest.data.arrays import Bools, Floats, Ints
from fewest.data.noise import Noise
from fewest.data.samples import Samples
from fewest.validation.splits import fold_of_rows

MOST_INDICATORS = 5  # a nominal feature with more categories is described by their class shares
SHARE_AXES, SHARE_FOLDS = 4, 5
PRIOR_ROWS = 3
NOISY_ROWS = 4000
MOST_COPIES = 8
CODE_VARIANCE = 0.1  # added to the columns of codes, which are often constant within a class


@dataclass(frozen=True, eq=False)
class Space:
    matrix: Floats  # row, column
    copies: Floats  # copy, row, column: the rows with measurement error; else just the matrix
    error: Floats  # class, column: the variance that a column's own error adds
    drift: Floats  # class, column: the deviation that the error shared by a row adds
    source: Ints  # the feature that each column describes
    labels: Ints
    groups: Ints | None
    shares: Floats  # how much each class counts; they sum to 1

    @classmethod
    def of(cls, samples: Samples, shares: Floats, noise: Noise | None, seed: int) -> "Space":
        """Constant features get no column. Nothing depends on the features' order or units."""
        order = _canonical_order(samples)
        samples = samples.columns(order)
        encode = _Encoder(samples, seed)
        matrix, labels, n_classes = encode(samples.values), samples.labels, samples.n_classes
        copies = matrix[None]
        drift: Floats = np.zeros((n_classes, matrix.shape[1]))
        error = drift + CODE_VARIANCE * encode.coded
        if noise:
            rng = np.random.default_rng(seed)
            count = int(np.clip(NOISY_ROWS // samples.n_rows, 1, MOST_COPIES))
            noisy = np.split(noise.copies(samples, count, rng).values, count)
            copies = np.array([encode(values) for values in noisy])
            drifted = samples.values * (1 + noise.variances(samples.features)[2])
            drift = class_means(encode(drifted) - matrix, labels, n_classes)
            squares = ((copies - matrix) ** 2).mean(axis=0)
            own = np.maximum(class_means(squares, labels, n_classes) - drift**2, 0)
            error += (1 - (pooled := 1 / (1 + count * samples.class_counts[:, None] / 5))) * own
            error += pooled * (samples.class_counts @ own / samples.n_rows)
        source = order[encode.source]
        space = cls(
            matrix, copies.astype(np.float32), error, drift, source, labels, samples.groups, shares
        )
        return space.columns(np.ptp(matrix, axis=0) > 0)

    @cached_property
    def features(self) -> Ints:
        """The features that have columns, in the columns' order."""
        return self.source[np.flatnonzero(np.diff(self.source, prepend=-1))]

    @property
    def n_units(self) -> int:
        """The number of independent samples."""
        return len(self.labels if self.groups is None else np.unique(self.groups))

    def rows(self, index: Ints) -> "Space":
        return replace(
            self,
            matrix=self.matrix[index],
            copies=self.copies[:, index],
            labels=self.labels[index],
            groups=None if self.groups is None else self.groups[index],
        )

    def columns(self, kept: Bools) -> "Space":
        if kept.all():
            return self
        names = "matrix", "copies", "error", "drift", "source"
        return replace(self, **{name: getattr(self, name).compress(kept, -1) for name in names})


def _canonical_order(samples: Samples) -> Ints:
    """An order of the features that follows from their values, so that ties fall the same way."""
    known = np.nan_to_num(samples.values)
    scaled = known / np.maximum(np.abs(known).max(axis=0), np.finfo(float).tiny)
    weights = np.random.default_rng(0).random(samples.n_rows)
    return np.argsort((scaled * weights[:, None]).sum(axis=0), kind="stable")


class _Encoder:
    """Turns the samples' values, or a noisy copy of them, into columns of deviation 1."""

    def __init__(self, samples: Samples, seed: int) -> None:
        self.warp = Warp.fit(samples)
        many = samples.level_counts > MOST_INDICATORS
        self.folds = fold_of_rows(samples.labels, samples.groups, SHARE_FOLDS, seed)
        self.tables = {i: self._share_table(samples, i) for i in np.flatnonzero(many).tolist()}
        plain = tuple(
            replace(feature, levels=None) if coded else feature
            for feature, coded in zip(samples.features, many, strict=True)
        )
        self.inputs = Inputs.fit(replace(self.warp.samples(samples), features=plain))
        self.kept = ~many[self.inputs.source] & (self.inputs.level != 0)
        extra = [np.full(table.shape[2], feature) for feature, table in self.tables.items()]
        self.source = np.concatenate([self.inputs.source[self.kept], *extra])
        self.coded = np.array([not feature.measured for feature in samples.features])[self.source]
        columns = self._columns(samples.values)
        self.centre, self.scale = columns.mean(axis=0), np.maximum(columns.std(axis=0), 1e-9)

    def __call__(self, values: Floats) -> Floats:
        return (self._columns(values) - self.centre) / self.scale

    def _columns(self, values: Floats) -> Floats:
        parts = [self.inputs.matrix(self.warp.values(values), float).compress(self.kept, axis=1)]
        for feature, table in self.tables.items():
            parts.append(table[self.folds, np.nan_to_num(values[:, feature], nan=-1).astype(int)])
        return np.hstack(parts)

    def _share_table(self, samples: Samples, feature: int) -> Floats:
        """Fold, category, axis: how a category's class shares differ from the usual, as seen in
        the other folds. Counted in its own fold, every rare category would seem to tell."""
        counts = np.zeros((SHARE_FOLDS, samples.level_counts[feature] + 1, samples.n_classes))
        codes = np.nan_to_num(samples.values[:, feature], nan=-1).astype(int)
        np.add.at(counts, (self.folds, codes, samples.labels), 1)
        counts = counts.sum(axis=0) - counts
        usual = counts.sum(axis=1, keepdims=True)
        usual /= np.maximum(usual.sum(axis=2, keepdims=True), 1)
        rows = counts.sum(axis=2, keepdims=True)
        lifts = (counts - rows * usual) / (rows + PRIOR_ROWS)
        seen = lifts[self.folds, codes]
        count = int(np.clip(np.count_nonzero(samples.class_counts) - 1, 1, SHARE_AXES))
        return lifts @ np.linalg.eigh(seen.T @ seen)[1][:, -count:]
