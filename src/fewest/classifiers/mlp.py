"""A perceptron with one hidden layer."""

from typing import Any, Literal

import numpy as np

from fewest.classifiers.inputs import Inputs, check_shapes
from fewest.classifiers.mlp_adam import Layers, Schedule, train_adam
from fewest.classifiers.mlp_weka import train_weka
from fewest.classifiers.training import (
    at_most,
    descend,
    for_all_classes,
    in_blocks,
    saved_classes,
    softmax,
    surprise,
    tuning_splits,
)
from fewest.data.arrays import Arrays, Floats, Ints, nested, unnested
from fewest.data.errors import unknown
from fewest.data.estimator import Classifier, seed_from
from fewest.data.hardening import hardened
from fewest.data.noise import Noise
from fewest.data.parameters import check_positive
from fewest.data.samples import Samples

# Hidden units and penalty, from the smoothest net to the most flexible.
LADDER = ((16, 10.0), (16, 2.5), (32, 0.6), (48, 0.15), (64, 0.03))
MIDDLE = 2
MOST_ROWS = 200_000
TUNING_ROWS = 6000


class MLPClassifier(Classifier):
    """A neural network with one hidden layer.

    Parameters
    ----------
    hidden : int, optional
        The number of hidden units. By default it is tuned, together with `penalty`, on splits
        that keep groups whole. Weka's training takes half of inputs plus classes, up to 100.
    penalty : float, optional
        The weight of half the sum of the squared weights, against the summed log-loss.
        By default it is tuned. Give both this and `hidden` to skip the tuning.
    epochs : int, optional
        Passes over the rows. By default enough for the number of rows; 500 in Weka's training.
    training : {"adam", "weka"}
        "adam" trains rectified units under a softmax, on mini-batches of standardised inputs.
        "weka" is Weka's MultilayerPerceptron, which has no penalty and tunes nothing.
    noise : Noise or float, optional
        Measurement error to train for, by learning from noisy copies of the rows.
    random_state : int, optional
        Seeds the first weights, the order of the rows, the splits and the noise.

    Attributes
    ----------
    layers_ : the weights of the hidden and the output units, with the biases last.
    """

    def __init__(
        self,
        hidden: int | None = None,
        *,
        penalty: float | None = None,
        epochs: int | None = None,
        training: Literal["adam", "weka"] = "adam",
        noise: Noise | float | None = None,
        random_state: Any = None,
    ) -> None:
        self.hidden = hidden
        self.penalty = penalty
        self.epochs = epochs
        self.training = training
        self.noise = noise
        self.random_state = random_state

    def _learn(self, samples: Samples) -> None:
        check_positive(self, whole=("hidden", "epochs"), real=("penalty",))
        if self.training not in ("adam", "weka"):
            raise unknown("training", self.training, ("adam", "weka"))
        seed = seed_from(self.random_state)
        self.sigmoid_ = self.training == "weka"
        self.trained_: Ints = np.flatnonzero(samples.class_counts)
        if self.epochs is None and not self.sigmoid_:
            samples = at_most(samples, MOST_ROWS, seed)
        copies = hardened(samples, self.noise, seed, most_copies=20, most_rows=60_000)
        inputs = Inputs.fit(copies, "symmetric" if self.sigmoid_ else "standard")
        self.inputs_ = inputs.sorted_by_content(samples.values)
        matrix = self.inputs_.matrix(copies.values)
        labels = np.searchsorted(self.trained_, copies.labels)
        if self.sigmoid_:
            units = self.hidden or min((self.inputs_.width + samples.n_classes) // 2, 100)
            epochs = -(-(self.epochs or 500) * samples.n_rows // copies.n_rows)
            self.layers_ = train_weka(matrix, labels, (units, len(self.trained_)), epochs, seed)
        else:
            rung = self._tuned_rung(samples, matrix, labels, seed)
            self.layers_ = self._train(matrix, labels, samples.n_rows, rung, seed)

    def _tuned_rung(self, samples: Samples, matrix: Floats, labels: Ints, seed: int) -> int:
        if self.hidden and self.penalty:
            return MIDDLE
        splits = tuning_splits(samples, seed, TUNING_ROWS)
        copy_starts = np.arange(0, len(matrix), samples.n_rows)[:, None]

        def loss(rung: int) -> float:
            total = 0.0
            for split in splits:
                train = (split.train + copy_starts).ravel()
                test = (split.test + copy_starts[:3]).ravel()
                layers = self._train(matrix[train], labels[train], len(split.train), rung, seed)
                chances = _forward(layers, matrix[test], sigmoid=False)
                total += surprise(chances[np.arange(len(test)), labels[test]]).sum()
            return total

        return descend(loss, MIDDLE, len(LADDER))

    def _train(self, matrix: Floats, labels: Ints, n_rows: int, rung: int, seed: int) -> Layers:
        """`n_rows` leaves noisy copies uncounted, since they add no evidence."""
        units, penalty = self.hidden or LADDER[rung][0], self.penalty or LADDER[rung][1]
        batch = 32 if n_rows < 2000 else 64 if n_rows < 8000 else 128
        visits = self.epochs * n_rows if self.epochs else np.clip(90 * n_rows, 6000, 1_500_000)
        schedule = Schedule(-(-int(visits) // batch), batch)
        shape = units, len(self.trained_)
        return train_adam(matrix, labels, shape, penalty / n_rows, schedule, seed)

    def probabilities(self, values: Floats) -> Floats:
        def of_block(block: Floats) -> Floats:
            return _forward(self.layers_, self.inputs_.matrix(block, float), self.sigmoid_)

        return for_all_classes(in_blocks(of_block, values), self.trained_, len(self.class_names_))

    def to_arrays(self) -> Arrays:
        return nested("inputs", self.inputs_.to_arrays()) | {
            "classes": self.trained_,
            "hidden": self.layers_.hidden,
            "output": self.layers_.output,
            "sigmoid": np.array(self.sigmoid_),
        }

    def _restore(self, arrays: Arrays) -> None:
        self.inputs_ = Inputs.from_arrays(unnested("inputs", arrays), self.n_features_in_)
        self.trained_ = saved_classes(arrays["classes"], len(self.class_names_))
        self.layers_ = hidden, output = Layers(arrays["hidden"], arrays["output"])
        self.sigmoid_ = bool(arrays["sigmoid"])
        units = hidden.size // (self.inputs_.width + 1)
        check_shapes(
            (hidden, (units, self.inputs_.width + 1)), (output, (len(self.trained_), units + 1))
        )


def _forward(layers: Layers, matrix: Floats, sigmoid: bool) -> Floats:
    hidden, output = layers
    activations: Floats = hidden[:, :-1] @ matrix.T
    activations += hidden[:, -1:]
    activations = _sigmoid(activations) if sigmoid else np.maximum(activations, 0, out=activations)
    scores = output[:, :-1] @ activations + output[:, -1:]
    return softmax(np.log(_sigmoid(scores)) if sigmoid else scores).T


def _sigmoid(scores: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-scores, 80)))
