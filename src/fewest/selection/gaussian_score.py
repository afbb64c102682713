"""A subset's worth: how well bell-shaped classes on it predict rows that they haven't seen."""

from collections.abc import Sequence

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.search.score import Subset, SubsetScore
from fewest.selection.gaussian_kernels import ClassModels, HeldOut, judge_candidates
from fewest.selection.space import Space
from fewest.validation.splits import Split, fold_of_rows, splits_of

STRENGTHS = (
    20.0,
    0.7,
)  # for each column, the pooled covariance counts as this many of a class's rows
RIDGE = 0.3  # over the number of independent samples: the share added to each variance
FOLDS = 5
MOST_REPEATS = 4
NOISY_TESTS = 2000
EXACT_NOMINALS = 3
CACHED_CELLS = 2**23


def repeated_splits(space: Space, enough_rows: int, seed: int) -> list[Split]:
    """Folds that keep groups whole, dealt again until about `enough_rows` are tested."""
    repeats = int(np.clip(round(enough_rows / len(space.labels)), 1, MOST_REPEATS))
    seeds = np.random.default_rng(seed).integers(2**31, size=repeats).tolist()
    folds = (fold_of_rows(space.labels, space.groups, FOLDS, each) for each in seeds)
    everything = np.arange(len(space.labels))
    return [s for fold in folds for s in splits_of(fold)] or [Split(everything, everything)]


class GaussianScore(SubsetScore):
    """Minus the mean loss (see `judge_candidates`) of the splits' test rows.

    Two models are tried, and the better counts: one whose classes nearly share a covariance, and
    one whose classes nearly have their own. In training, each group of a class weighs the same.
    With measurement error, the models include its covariance and the test rows carry draws of it.
    """

    def __init__(self, space: Space, splits: Sequence[Split]) -> None:
        self.space = space
        self._columns_of: dict[int, list[int]] = {}
        for column, feature in enumerate(space.source.tolist()):
            self._columns_of.setdefault(feature, []).append(column)
        self._held = _held_out(space, splits)
        members = np.array([_memberships(space, train) for train, _ in splits])
        self._members, self._counts = members.reshape(-1, members.shape[2]), members.sum(axis=2)
        tie_breaks = 1 - 1e-6 * np.arange(len(space.shares))  # or a tie would count as a hit
        self._priors = (self._counts > 0) * space.shares * tie_breaks
        self._means = self._sums(self._members, space.matrix)
        self._means /= np.maximum(self._counts, 1)[..., None]
        self._freedom = np.maximum(self._counts - 1, 0)
        self._variances = self._model_variances()
        self._products: dict[int, Floats] = {}

    def of(self, subset: Subset) -> float:
        columns = self._columns(subset)
        if not columns:
            shares = self.space.shares
            return -float(shares @ ((1 - shares) ** 2 + 1 - np.sqrt(shares))) / 2
        return -float(self._judge(columns[:-1], columns[-1:])[:, 0].min())

    def with_each(self, subset: Subset, candidates: Ints) -> Floats:
        """A feature of several columns is judged by its best, and in full if that is promising."""
        groups = [self._columns_of[feature] for feature in candidates.tolist()]
        columns = [column for group in groups for column in group]
        scores = -self._judge(self._columns(subset), columns)[:, 0].min(axis=0)
        if len(columns) == len(groups):
            return scores
        sizes = np.array([len(group) for group in groups])
        scores = np.maximum.reduceat(scores, np.cumsum(sizes) - sizes)
        several = np.flatnonzero(sizes > 1)
        for place in several[np.argsort(-scores[several], kind="stable")[:EXACT_NOMINALS]]:
            scores[place] = self.of((*subset, int(candidates[place])))
        return scores

    def accuracies(self, subset: Subset) -> Floats:
        """Each model's share of right answers."""
        columns = self._columns(subset)
        if not columns:
            return np.full(len(STRENGTHS), self.space.shares.max())
        return self._judge(columns[:-1], columns[-1:])[:, 1, 0]

    def work(self, size: int) -> int:
        """Roughly the arithmetic in trying every column on a subset of this size."""
        return self._held.values.size * len(self.space.shares) * (size + 10) + (
            self._means.size * size**2 * 4
        )

    def _columns(self, subset: Subset) -> list[int]:
        return [column for feature in subset for column in self._columns_of.get(feature, ())]

    def _judge(self, base: list[int], candidates: list[int]) -> Floats:
        """Model, (loss, accuracy), candidate."""
        columns = np.array(base + candidates)
        n_splits, n_classes = self._counts.shape
        products = np.empty((len(base), n_splits, n_classes + 1, len(columns)))
        for column, out in zip(base, products, strict=True):
            self._products_with(column).take(columns, axis=2, out=out, mode="clip")
        means = self._means.take(columns, axis=2)
        held = self._held._replace(values=self._held.values[columns])
        variances = self._variances.take(columns, axis=2)
        strengths = np.multiply(STRENGTHS, len(base) + 1)
        poolings = (strength / (strength + self._freedom) for strength in strengths)
        models = (ClassModels(self._priors, means, variances, products, p) for p in poolings)
        return np.array([judge_candidates(model, held) for model in models])

    def _sums(self, weights: Floats, matrix: Floats) -> Floats:
        return (weights @ matrix).reshape(*self._counts.shape, -1)

    def _covariances(self, scatters: Floats, added: Floats) -> Floats:
        """Split, class, column, with the pooled covariances as one more class."""
        own = scatters / np.maximum(self._freedom, 1)[..., None] + added
        pooled = scatters.sum(axis=1) / np.maximum(self._freedom.sum(axis=1), 1)[:, None]
        return np.concatenate([own, (pooled + self.space.shares @ added)[:, None]], axis=1)

    def _model_variances(self) -> Floats:
        space = self.space
        squares = self._sums(self._members, space.matrix**2)
        scatters = squares - self._counts[..., None] * self._means**2
        variances = self._covariances(scatters, space.error + space.drift**2)
        return variances + (1e-4 + RIDGE / space.n_units) * variances[:, -1:] + 1e-6

    def _products_with(self, column: int) -> Floats:
        if column not in self._products:
            if len(self._products) * self._means.size > CACHED_CELLS:
                del self._products[next(iter(self._products))]
            matrix, drift = self.space.matrix, self.space.drift
            scatters = self._sums(self._members * matrix[:, column], matrix)
            scatters -= (self._counts * self._means[..., column])[..., None] * self._means
            self._products[column] = self._covariances(scatters, drift[:, [column]] * drift)
        return self._products[column]


def _memberships(space: Space, train: Ints) -> Floats:
    """Class, row: the weights of the training rows, which in each class sum to their number."""
    n_classes, labels = len(space.shares), space.labels[train]
    members = np.zeros((n_classes, len(space.labels)))
    members[labels, train] = 1
    if space.groups is not None:
        cells = space.groups[train] * n_classes + labels
        _, cell, sizes = np.unique(cells, return_inverse=True, return_counts=True)
        weights = 1 / sizes[cell]
        members[labels, train] = (
            weights / np.bincount(labels, weights)[labels] * np.bincount(labels)[labels]
        )
    return members


def _held_out(space: Space, splits: Sequence[Split]) -> HeldOut:
    """Each test takes the next noisy copy of its rows. A class's rows weigh its share in all."""
    n_copies = len(space.copies)
    draws = int(np.clip(NOISY_TESTS // sum(len(test) for _, test in splits), 1, n_copies))
    tests = [np.tile(test, draws) for _, test in splits]
    rows = np.concatenate(tests)
    turn = np.empty(len(rows), np.intp)
    ordered = np.sort(rows)
    turn[np.argsort(rows, kind="stable")] = np.arange(len(rows)) - np.searchsorted(ordered, ordered)
    labels = space.labels[rows]
    weights = (
        space.shares / np.maximum(np.bincount(space.labels, minlength=len(space.shares)), 1)
    )[labels]
    return HeldOut(
        np.ascontiguousarray(space.copies[turn % n_copies, rows].T),
        labels.astype(np.int32),
        (weights / weights.sum()).astype(np.float32),
        np.cumsum([0, *map(len, tests)]),
    )
