"""The support vector machine."""

from functools import cache
from typing import Any, Literal

import numpy as np

from fewest.classifiers.inputs import Inputs, check_shapes
from fewest.classifiers.svm_machines import Machines, coupled, fit_machines, voted
from fewest.classifiers.training import (
    at_most,
    descend,
    for_all_classes,
    saved_classes,
    surprise,
    tuning_splits,
)
from fewest.data.arrays import Arrays, Floats, nested, unnested
from fewest.data.errors import unknown
from fewest.data.estimator import Classifier, seed_from
from fewest.data.hardening import hardened
from fewest.data.noise import Noise
from fewest.data.parameters import check_positive
from fewest.data.samples import Samples

RBF_COSTS = (1.0, 10.0, 100.0)
LINEAR_COSTS = (0.1, 1.0, 10.0, 100.0)  # over the total variance of the inputs, as are the gammas
GAMMAS = (1 / 54, 1 / 18, 1 / 6, 1 / 2, 3 / 2, 9 / 2)
SLOPES = (0.1, 0.3, 0.6, 1.0, 1.5, 2.0, 2.6, 3.3, 4.2, 5.5, 7.0, 9.0)
USUAL_SLOPE = 6  # its place among the slopes
TUNING_ROWS = 1800
NOISY_ROWS = 1500


class SVMClassifier(Classifier):
    """A support vector machine for each pair of classes, trained by libsvm's SMO.

    Parameters
    ----------
    kernel : {"rbf", "linear"}
    C : float, optional
        The cost of a row on the wrong side. By default it is tuned, on splits that keep
        groups whole.
    gamma : float, optional
        The RBF kernel is `exp(-gamma * distance²)` on the scaled inputs. By default it is tuned.
    scaling : {"standard", "range"}
        Inputs get mean 0 and deviation 1, or span [0, 1] as in Weka.
    calibrate : bool
        Whether the margins become probabilities, by a slope fitted on held-out rows.
        If not, the pairs vote as in Weka, and the "probabilities" are shares of the votes.
    max_rows : int or None
        Training time grows with the square of the rows, so more than this are sampled.
    noise : Noise or float, optional
        Measurement error to train for, by learning from noisy copies of the rows.
    random_state : int, optional
        Seeds the splits, the sample of rows and the noise.

    Attributes
    ----------
    machines_ : the support vectors, their weights, and the gamma in use.
    """

    def __init__(
        self,
        kernel: Literal["rbf", "linear"] = "rbf",
        *,
        C: float | None = None,
        gamma: float | None = None,
        scaling: Literal["standard", "range"] = "standard",
        calibrate: bool = True,
        max_rows: int | None = 6000,
        noise: Noise | float | None = None,
        random_state: Any = None,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.scaling = scaling
        self.calibrate = calibrate
        self.max_rows = max_rows
        self.noise = noise
        self.random_state = random_state

    def _learn(self, samples: Samples) -> None:
        check_positive(self, whole=("max_rows",), real=("C", "gamma"))
        for name, choices in (("kernel", ("rbf", "linear")), ("scaling", ("standard", "range"))):
            if getattr(self, name) not in choices:
                raise unknown(name, getattr(self, name), choices)
        seed = seed_from(self.random_state)
        samples = at_most(samples, self.max_rows, seed)
        most_rows = min(NOISY_ROWS, self.max_rows or NOISY_ROWS)
        copies = hardened(samples, self.noise, seed, most_copies=3, most_rows=most_rows)
        self.inputs_ = Inputs.fit(copies, self.scaling)
        matrix = self.inputs_.matrix(copies.values)
        C, gamma, self.slope_ = self._tuned(samples, matrix[: samples.n_rows], seed)
        cost_of_copy = C * samples.n_rows / copies.n_rows
        self.machines_ = fit_machines(matrix, copies.labels, cost_of_copy, gamma)

    def _tuned(self, samples: Samples, matrix: Floats, seed: int) -> tuple[float, float, float]:
        """C, gamma and the slope, each searched in turn for the least held-out log-loss."""
        costs, gammas = self._candidates(float(matrix.var(axis=0).sum()) or 1.0)
        if len(costs) == len(gammas) == 1 and not self.calibrate:
            return costs[0], gammas[0], 0.0
        splits, labels = tuning_splits(samples, seed, TUNING_ROWS), samples.labels

        @cache
        def trial(cost: int, gamma: int) -> tuple[float, float]:
            held_out = []
            for train, test in splits:
                machines = fit_machines(matrix[train], labels[train], costs[cost], gammas[gamma])
                margins = np.concatenate(list(machines.margins(matrix[test])), axis=2)
                truth = np.searchsorted(machines.classes, labels[test]), np.arange(len(test))
                held_out.append((margins, truth))

            @cache
            def loss(slope: int) -> float:
                return sum(surprise(coupled(m, SLOPES[slope])[t]).sum() for m, t in held_out)

            slope = descend(loss, USUAL_SLOPE, len(SLOPES))
            return loss(slope), SLOPES[slope]

        usual = len(costs) // 2
        gamma = descend(lambda g: trial(usual, g)[0], len(gammas) // 2, len(gammas))
        cost = descend(lambda c: trial(c, gamma)[0], usual, len(costs))
        return costs[cost], gammas[gamma], trial(cost, gamma)[1] if self.calibrate else 0.0

    def _candidates(self, variance: float) -> tuple[list[float], list[float]]:
        if self.kernel == "linear":
            return [self.C] if self.C else [cost / variance for cost in LINEAR_COSTS], [0.0]
        gammas = [float(self.gamma)] if self.gamma else [gamma / variance for gamma in GAMMAS]
        return [self.C] if self.C else list(RBF_COSTS), gammas

    def probabilities(self, values: Floats) -> Floats:
        blocks = self.machines_.margins(self.inputs_.matrix(values))
        chances = np.hstack([coupled(m, self.slope_) if self.slope_ else voted(m) for m in blocks])
        return for_all_classes(chances.T, self.machines_.classes, len(self.class_names_))

    def to_arrays(self) -> Arrays:
        machines = {name: np.asarray(part) for name, part in self.machines_._asdict().items()}
        inputs = nested("inputs", self.inputs_.to_arrays())
        return inputs | machines | {"slope": np.array(self.slope_)}  # a slope of 0 means a vote

    def _restore(self, arrays: Arrays) -> None:
        self.inputs_ = Inputs.from_arrays(unnested("inputs", arrays), self.n_features_in_)
        classes = saved_classes(arrays["classes"], len(self.class_names_))
        counts = arrays["counts"].astype(np.int64)
        vectors, weights, biases = (arrays[name] for name in ("vectors", "weights", "biases"))
        size, total = len(classes), int(np.abs(counts).sum())
        check_shapes(
            (counts, (size,)),
            (vectors, (total, self.inputs_.width)),
            (weights, (size, total)),
            (biases, (size, size)),
        )
        self.machines_ = Machines(classes, counts, vectors, weights, biases, float(arrays["gamma"]))
        self.slope_ = float(arrays["slope"])
