"""A blend of classifiers that err in different ways."""

from functools import partial
from typing import Any

import numpy as np

from fewest.classifiers.blend_views import Views, jittered
from fewest.classifiers.gaussian_densities import Densities
from fewest.classifiers.inputs import check_shapes
from fewest.classifiers.mlp import MLPClassifier
from fewest.classifiers.rare_classes import class_shares, thinned
from fewest.classifiers.registry import classifier_class
from fewest.classifiers.svm import SVMClassifier
from fewest.classifiers.training import at_most, in_blocks
from fewest.data.arrays import Arrays, Floats, nested, unnested
from fewest.data.estimator import Classifier, seed_from
from fewest.data.hardening import hardened
from fewest.data.noise import Noise
from fewest.data.samples import Samples
from fewest.trees.forest import ForestClassifier

WEIGHTS = {"forest": 2.5, "mlp": 1.6, "svm": 1.2}
GAUSSIAN_WEIGHT, GAUSSIAN_UNITS = 4.0, 150  # it is halved at this many independent samples
TAILS = 8.0
MOST_ROWS = 40_000
MOST_SVM_ROWS = 3000  # beyond this, the SVM makes prediction slow and adds little
MOST_FOREST_ROWS = 10_000
NOISY_ROWS = 20_000
BLOCK_ROWS = 8192  # the trees are slow on small blocks, for each of which they are read again
TREES = 50
UNITS = 64
EPOCHS = 200
JITTER = 0.3
SVM_NOISY_ROWS = 2000


class BlendClassifier(Classifier):
    """A weighted mean of Student-t classes, extremely randomised trees, an MLP and an SVM.

    It is meant for a few features, such as a core. Only the SVM is tuned, and rare classes are
    weighted up.

    Parameters
    ----------
    noise : Noise or float, optional
        Measurement error to train for, by learning from noisy copies of the rows.
    random_state : int, optional
        Seeds the members and the noise.
    """

    def __init__(self, noise: Noise | float | None = None, random_state: Any = None) -> None:
        self.noise = noise
        self.random_state = random_state

    def _learn(self, samples: Samples) -> None:
        seed, shares = seed_from(self.random_state), class_shares(samples)
        samples = thinned(samples, MOST_ROWS, seed)
        copies = hardened(samples, self.noise, seed, most_copies=20, most_rows=NOISY_ROWS)
        n_rows, n_copies = samples.n_rows, copies.n_rows // samples.n_rows
        self.views_, moments, added = Views.fit(samples, copies)
        width = moments.means.shape[1]
        pooling = moments.pooling(width * n_copies)
        self.densities_ = moments.densities(pooling, 1e-4 + 0.1 * width / n_rows, added)
        seen = self.views_.samples(copies)
        self.members_: dict[str, Classifier] = {
            "forest": _forest(seen["forest"], n_rows, seed),
            "mlp": _mlp(seen["mlp"], n_rows, seed),
        }
        if n_rows <= MOST_SVM_ROWS:
            self.members_["svm"] = _svm(seen["svm"], n_rows, seed)
        n_units = n_rows if samples.groups is None else len(np.unique(samples.groups))
        gaussian = GAUSSIAN_WEIGHT / (1 + n_units / GAUSSIAN_UNITS)
        self.weights_ = np.array([gaussian, *(WEIGHTS[name] for name in self.members_)])
        self.class_weights_ = shares / np.maximum(samples.class_counts, 1)

    def probabilities(self, values: Floats) -> Floats:
        return in_blocks(self._of_block, values, BLOCK_ROWS)

    def _of_block(self, values: Floats) -> Floats:
        matrix, seen = self.views_.values(values)
        student = partial(self.densities_.probabilities, tails=TAILS)
        chances = self.weights_[0] * in_blocks(student, matrix)
        for weight, (name, member) in zip(self.weights_[1:], self.members_.items(), strict=True):
            chances += weight * member.probabilities(seen[name])
        chances *= self.class_weights_
        return chances / chances.sum(axis=1, keepdims=True)

    def to_arrays(self) -> Arrays:
        arrays = self.views_.to_arrays() | nested("gaussian", self.densities_._asdict())
        for name, member in self.members_.items():
            arrays |= nested(name, member.to_arrays())
        return arrays | {"weights": self.weights_, "class_weights": self.class_weights_}

    def _restore(self, arrays: Arrays) -> None:
        classes = self.class_names_
        self.views_ = Views.from_arrays(arrays, self.features_)
        width = self.views_.inputs.width
        self.densities_ = Densities.from_arrays(unnested("gaussian", arrays), len(classes), width)
        self.members_ = {
            name: classifier_class(name).from_arrays(saved, self.views_.features_of(name), classes)
            for name in WEIGHTS
            if (saved := unnested(name, arrays))
        }
        self.weights_, self.class_weights_ = arrays["weights"], arrays["class_weights"]
        check_shapes(
            (self.weights_, (len(self.members_) + 1,)), (self.class_weights_, (len(classes),))
        )


def _first_copies(copies: Samples, n_rows: int, count: int) -> Samples:
    return copies.rows(np.arange(min(copies.n_rows, n_rows * max(count, 1))))


def _forest(copies: Samples, n_rows: int, seed: int) -> Classifier:
    some = at_most(_first_copies(copies, n_rows, min(3, 6000 // n_rows)), MOST_FOREST_ROWS, seed)
    forest = ForestClassifier(
        TREES,
        splitter="random",
        bootstrap=False,
        oob_score=False,
        max_features=int(np.clip(0.4 * some.n_features, 1, 16)),
        min_samples_leaf=2,
        random_state=seed,
    )
    return forest.fit_samples(some)


def _mlp(copies: Samples, n_rows: int, seed: int) -> Classifier:
    """The more rows there are, the less the net needs jitter and the more units it can fill."""
    count = int(np.clip(30_000 // n_rows, 1, 30)) * n_rows // copies.n_rows
    rows = jittered(copies, max(count, 1), JITTER / (1 + n_rows / 2000), seed)
    visits = np.clip(EPOCHS * n_rows, 20_000, 1_000_000)
    net = MLPClassifier(
        UNITS if n_rows < 2000 else 2 * UNITS,
        penalty=0.1 * rows.n_rows / n_rows,
        epochs=-(-int(visits) // rows.n_rows),
        random_state=seed,
    )
    return net.fit_samples(rows)


def _svm(copies: Samples, n_rows: int, seed: int) -> Classifier:
    some = _first_copies(copies, n_rows, min(4, SVM_NOISY_ROWS // n_rows))
    return SVMClassifier(random_state=seed).fit_samples(some)
