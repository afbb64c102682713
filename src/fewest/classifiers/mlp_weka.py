"""Weka's training of a perceptron: sigmoids, squared error, and a step after every row."""

import numpy as np

from fewest.classifiers.mlp_adam import F32, Layers
from fewest.compute.kernel import ENTRY, INLINE, REORDER_SUMS, kernel
from fewest.data.arrays import Floats, Ints

RATE = 0.3
MOMENTUM = 0.2


def train_weka(
    matrix: Floats, labels: Ints, shape: tuple[int, int], epochs: int, seed: int
) -> Layers:
    """`shape` is the number of hidden units and of classes. The rows are shuffled once."""
    rng = np.random.default_rng(seed)
    units, n_classes = shape
    order = rng.permutation(len(labels))
    rows = np.ones((len(labels), matrix.shape[1] + 1), F32)
    rows[:, :-1] = matrix[order]
    shapes = (units, rows.shape[1]), (n_classes, units + 1)
    layers = Layers(*(rng.uniform(-0.05, 0.05, each).astype(F32) for each in shapes))
    changes = Layers(*(np.zeros(each, F32) for each in shapes))
    scratch = np.ones(units + 1, F32), np.zeros(units + 1, F32), np.zeros(n_classes, F32)
    _run_epochs(rows, labels[order].astype(np.int64), int(epochs), layers, changes, scratch)
    return layers


@kernel(fastmath=REORDER_SUMS, **ENTRY)
def _run_epochs(
    rows: Floats,
    labels: Ints,
    epochs: int,
    layers: Layers,
    changes: Layers,
    scratch: tuple[Floats, Floats, Floats],
) -> None:
    activations, hidden_errors, outputs = scratch
    hidden, output = layers
    for _ in range(epochs):
        for row in range(len(rows)):
            inputs = rows[row]
            _forward(hidden, inputs, activations)
            _forward(output, activations, outputs)
            for k in range(len(outputs)):
                outputs[k] *= (F32(k == labels[row]) - outputs[k]) * (F32(1) - outputs[k])
            for unit in range(len(hidden)):
                error = F32(0)
                for k in range(len(outputs)):
                    error += outputs[k] * output[k, unit]
                hidden_errors[unit] = error * activations[unit] * (F32(1) - activations[unit])
            _step(output, changes.output, activations, outputs)
            _step(hidden, changes.hidden, inputs, hidden_errors)


@kernel(fastmath=REORDER_SUMS, **INLINE)
def _forward(weights: Floats, inputs: Floats, activations: Floats) -> None:
    for unit in range(len(weights)):
        total = F32(0)
        for i in range(len(inputs)):
            total += weights[unit, i] * inputs[i]
        activations[unit] = total
    for unit in range(len(weights)):
        # The cap keeps the errors out of the subnormal range, which is slow.
        activations[unit] = F32(1) / (F32(1) + np.exp(min(-activations[unit], F32(20))))


@kernel(fastmath={"contract"}, **INLINE)
def _step(weights: Floats, changes: Floats, inputs: Floats, errors: Floats) -> None:
    for unit in range(len(weights)):
        push = F32(RATE) * errors[unit]
        for i in range(len(inputs)):
            changes[unit, i] = push * inputs[i] + F32(MOMENTUM) * changes[unit, i]
            weights[unit, i] += changes[unit, i]
