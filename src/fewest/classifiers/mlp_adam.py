"""Training one layer of rectified units under a softmax, by Adam on mini-batches."""

from typing import NamedTuple

import numpy as np

from fewest.compute.kernel import REORDER_SUMS, kernel
from fewest.data.arrays import Floats, Ints

PEAK_RATE = 0.04  # for a few inputs; many inputs get less
F32 = np.float32


class Layers(NamedTuple):
    """Weights with a row for each unit. The last column holds the biases."""

    hidden: Floats
    output: Floats


class Schedule(NamedTuple):
    steps: int
    batch: int


class _Batch(NamedTuple):
    """Room for one mini-batch. The last input and the last activation are always 1."""

    inputs: Floats  # rows x inputs
    labels: Ints
    activations: Floats  # units x rows, as are the rest
    hidden_errors: Floats
    output_errors: Floats


class _Adam(NamedTuple):
    """All the weights in one vector, and what Adam keeps for each."""

    weights: Floats
    gradient: Floats
    mean: Floats
    square: Floats


def train_adam(
    matrix: Floats,
    labels: Ints,
    shape: tuple[int, int],
    penalty: float,
    schedule: Schedule,
    seed: int,
) -> Layers:
    """Minimise the mean log-loss plus `penalty / 2` times the sum of the squared weights.

    `shape` is the number of hidden units and of classes.
    """
    rng = np.random.default_rng(seed)
    (units, n_classes), width, size = shape, matrix.shape[1] + 1, schedule.batch
    adam = _Adam(*np.zeros((4, units * width + n_classes * (units + 1)), F32))

    def as_layers(vector: Floats) -> Layers:
        hidden, output = vector[: units * width], vector[units * width :]
        return Layers(hidden.reshape(units, width), output.reshape(n_classes, units + 1))

    layers = as_layers(adam.weights)
    for weights in layers:
        weights[:] = rng.normal(0, 0.7 / np.sqrt(weights.shape[1]), weights.shape)
    batch = _Batch(
        np.ones((size, width), F32),
        np.zeros(size, np.int64),
        np.ones((units + 1, size), F32),
        np.zeros((units + 1, size), F32),
        np.zeros((n_classes, size), F32),
    )
    rates = PEAK_RATE * min(1, np.sqrt(16 / width)) * _rate_curve(schedule.steps)
    matrix, labels = np.ascontiguousarray(matrix, F32), labels.astype(np.int64)
    gradients = as_layers(adam.gradient)
    # Whole passes over the rows, each in a new order, go to the kernel a bounded number at a time.
    stretch = -(-max(len(labels), 2**18) // size)
    for part in np.split(rates.astype(F32), range(stretch, len(rates), stretch)):
        passes = np.tile(np.arange(len(labels)), (-(-len(part) * size // len(labels)), 1))
        order = rng.permuted(passes, axis=1, out=passes).ravel()
        _descend(matrix, labels, order, part, F32(penalty), (layers, gradients, batch, adam))
    return layers


def _rate_curve(steps: int) -> Floats:
    """A short rise, then a straight fall to zero; with Adam's correction for its start at zero."""
    step = np.arange(1, steps + 1)
    return np.minimum(step / 10, 1) * (1 - (step - 1) / steps) * np.sqrt(1 - 0.99**step)


@kernel
def _descend(
    matrix: Floats,
    labels: Ints,
    order: Ints,
    rates: Floats,
    penalty: np.float32,
    state: tuple[Layers, Layers, _Batch, _Adam],
) -> None:
    layers, gradients, batch, adam = state
    size, units = len(batch.labels), len(layers.hidden)
    activations, hidden_errors = batch.activations[:units], batch.hidden_errors[:units]
    flat_activations, flat_errors = activations.ravel(), hidden_errors.ravel()
    for step in range(len(rates)):
        for place in range(size):
            row = order[step * size + place]
            batch.labels[place] = labels[row]
            for column in range(matrix.shape[1]):
                batch.inputs[place, column] = matrix[row, column]
        np.dot(layers.hidden, batch.inputs.T, activations)
        for i in range(len(flat_activations)):
            flat_activations[i] = max(flat_activations[i], F32(0))
        np.dot(layers.output, batch.activations, batch.output_errors)
        _scores_to_errors(batch.output_errors, batch.labels)
        np.dot(batch.output_errors, batch.activations.T, gradients.output)
        np.dot(layers.output.T, batch.output_errors, batch.hidden_errors)
        for i in range(len(flat_errors)):
            flat_errors[i] *= F32(flat_activations[i] > 0)
        np.dot(hidden_errors, batch.inputs, gradients.hidden)
        _update(adam, rates[step], penalty)


@kernel(fastmath=REORDER_SUMS, no_cpython_wrapper=True)
def _scores_to_errors(scores: Floats, labels: Ints) -> None:
    """Replace the scores by the slope of the batch's mean log-loss."""
    n_classes, size = scores.shape
    share = F32(1 / size)
    for row in range(size):
        top, total = scores[0, row], F32(0)
        for k in range(1, n_classes):
            top = max(top, scores[k, row])
        for k in range(n_classes):
            scores[k, row] = np.exp(max(scores[k, row] - top, F32(-20)))
            total += scores[k, row]
        for k in range(n_classes):
            scores[k, row] *= share / total
        scores[labels[row], row] -= share


@kernel(fastmath={"contract"}, no_cpython_wrapper=True)
def _update(adam: _Adam, rate: np.float32, penalty: np.float32) -> None:
    weights, gradient, mean, square = adam
    for i in range(len(weights)):
        slope = gradient[i] + penalty * weights[i]
        # The tiny terms keep an idle unit's numbers out of the subnormal range, which is slow.
        mean[i] = F32(0.9) * mean[i] + F32(0.1) * slope + F32(1e-16)
        square[i] = F32(0.99) * square[i] + F32(0.01) * slope * slope + F32(1e-14)
        weights[i] -= rate * mean[i] / np.sqrt(square[i])
