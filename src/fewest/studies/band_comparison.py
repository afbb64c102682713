"""The CART paper's claims, tested: a few chosen bands against components, and against all bands."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fewest.classifiers.inputs import Inputs
from fewest.classifiers.registry import make_classifier
from fewest.compute.parallel import on_threads
from fewest.data.arrays import Ints
from fewest.data.samples import Feature, Samples
from fewest.validation.splits import Split, sample_by_class

SIZES = (1, 2, 3, 5, 10, 20)
METHODS = {
    "core": "The core",
    "cart": "CART's bands",
    "pca": "Principal components",
    "even": "Evenly spaced bands",
}
MOST_ROWS = 4000  # for CART, the components and the Gaussians
MOST_SVM_ROWS = 1200
MOST_TEST_ROWS = 1000
SVM_COST = 30.0

CorePath = Mapping[int, Sequence[int] | Ints]


@dataclass(frozen=True)
class BandCurve:
    """An SVM's held-out accuracy, at the sizes that a method reached in every split."""

    method: str  # a key of METHODS
    title: str
    sizes: tuple[int, ...]
    accuracies: tuple[float, ...]


@dataclass(frozen=True)
class GaussianAccuracy:
    """Gaussian maximum likelihood's held-out accuracy on one set of bands."""

    n_bands: int
    plain: float
    shrunk: float


@dataclass(frozen=True)
class BandComparison:
    curves: tuple[BandCurve, ...]
    gaussian_all: GaussianAccuracy
    gaussian_core: GaussianAccuracy | None  # at the size nearest the core's that every split has
    # The most rows that a split used:
    n_rows: int  # to choose bands and components, and to train the Gaussians
    n_svm_rows: int
    n_test_rows: int


def compare_bands(
    samples: Samples,
    splits: Sequence[Split],
    core_paths: Sequence[CorePath],
    core_size: int,
    seed: int,
    n_jobs: int | None = None,
) -> BandComparison:
    """`core_paths[i]` gives, by size, the columns chosen on the training rows of `splits[i]`."""
    core_paths = [*core_paths, *[{}] * len(splits)][: len(splits)]
    shared = [size for size in core_paths[0] if size and all(size in path for path in core_paths)]
    few = min(shared, key=lambda size: abs(size - core_size), default=None)
    sizes = sorted({size for size in SIZES if size <= samples.n_features} | {few or 1})
    trials = [_Trial(samples, split, seed) for split in splits]
    scores = on_threads(
        lambda pair: pair[0].scores(pair[1], sizes, few),
        zip(trials, core_paths, strict=True),
        n_jobs,
    )
    accuracy: dict[str, dict[int, float]] = defaultdict(dict)
    for method, size in scores[0]:
        if all((method, size) in score for score in scores):
            by_split = [score[method, size] for score in scores]
            accuracy[method][size] = float(
                np.average(by_split, weights=[len(s.test) for s in splits])
            )

    def gaussian(bands: str, size: int) -> GaussianAccuracy:
        return GaussianAccuracy(
            size, accuracy[f"plain {bands}"][size], accuracy[f"shrunk {bands}"][size]
        )

    return BandComparison(
        tuple(
            BandCurve(method, title, tuple(accuracy[method]), tuple(accuracy[method].values()))
            for method, title in METHODS.items()
            if accuracy[method]
        ),
        gaussian("all", samples.n_features),
        gaussian("core", few) if few else None,
        max(trial.train.n_rows for trial in trials),
        max(len(trial.svm_rows) for trial in trials),
        max(trial.test.n_rows for trial in trials),
    )


class _Trial:
    """The rows sampled from one split, on which every method is trained and tested."""

    def __init__(self, samples: Samples, split: Split, seed: int) -> None:
        train, test = split
        self.seed = seed
        self.train = samples.rows(train[sample_by_class(samples.labels[train], MOST_ROWS, seed)])
        self.test = samples.rows(np.random.default_rng(seed).permutation(test)[:MOST_TEST_ROWS])
        self.svm_rows = sample_by_class(self.train.labels, MOST_SVM_ROWS, seed)

    def scores(
        self, path: CorePath, sizes: list[int], few: int | None
    ) -> dict[tuple[str, int], float]:
        """The accuracy of each method at each size."""
        scores = {}
        for method, train, test in self._reductions(path, sizes):
            svm = self._classifier("svm", C=SVM_COST, gamma=1 / train.n_features, calibrate=False)
            scores[method, train.n_features] = _accuracy(svm, train, test)
        bands = {"all": list(range(self.train.n_features))} | (
            {"core": list(path[few])} if few else {}
        )
        for name, columns in bands.items():
            train, test = self.train.columns(columns), self.test.columns(columns)
            for kind, shrinkage in (("plain", 0.0), ("shrunk", "auto")):
                gaussian = self._classifier("gaussian", shrinkage=shrinkage)
                scores[f"{kind} {name}", len(columns)] = _accuracy(gaussian, train, test)
        return scores

    def _reductions(
        self, path: CorePath, sizes: list[int]
    ) -> Iterator[tuple[str, Samples, Samples]]:
        """Each method's training and test rows for the SVM, at each size that it reaches."""
        train, important = self.train.rows(self.svm_rows), self._bands_by_importance()
        train_components, test_components = self._components(max(sizes), train, self.test)
        for size in sizes:
            even = ((np.arange(size) + 0.5) * train.n_features / size).astype(int)
            chosen = {"core": path.get(size, ()), "cart": important[:size], "even": even}
            for method, columns in chosen.items():
                if len(columns) == size:
                    yield method, train.columns(columns), self.test.columns(columns)
            if size <= train_components.n_features:
                leading = range(size)
                yield "pca", train_components.columns(leading), test_components.columns(leading)

    def _bands_by_importance(self) -> Ints:
        cart = self._classifier("cart", criterion="entropy", pruned=False, max_surrogates=0)
        importances = cart.fit_samples(self.train).feature_importances_
        return np.argsort(-importances, kind="stable")[: np.count_nonzero(importances)]

    def _components(self, count: int, *parts: Samples) -> list[Samples]:
        """The parts on the leading principal components of the standardised training rows."""
        inputs = Inputs.fit(self.train)
        matrix = inputs.matrix(self.train.values, np.float64)
        axes = np.linalg.eigh(matrix.T @ matrix).eigenvectors[:, ::-1][:, :count]
        features = tuple(Feature(f"component {i + 1}") for i in range(axes.shape[1]))
        return [
            replace(part, values=inputs.matrix(part.values, np.float64) @ axes, features=features)
            for part in parts
        ]

    def _classifier(self, name: str, **settings: Any) -> Any:
        return make_classifier(name, self.seed).set_params(**settings)


def _accuracy(classifier: Any, train: Samples, test: Samples) -> float:
    return float(np.mean(classifier.fit_samples(train).decide(test.values) == test.labels))
