"""How well bell-shaped classes predict held-out rows, from a subset plus each of many candidates.

Given the subset, a candidate is Gaussian about its regression on the subset. So the subset is
factorised once, and a candidate only adds a squared residual to each row's distance from each
class. A class's density falls as `(1 + distance² / 32) ** -16`: a Gaussian with heavy tails,
which needs no exponential.

Everywhere, the columns are the subset's and then the candidates'.
"""

from typing import NamedTuple

import numpy as np

from fewest.compute.kernel import REORDER_SUMS, kernel
from fewest.data.arrays import Floats, Ints

F32 = np.float32
LEAST_VARIANCE = 1e-12


class ClassModels(NamedTuple):
    """The classes, as learnt from each split's training rows."""

    priors: Floats  # split, class
    means: Floats  # split, class, column
    variances: Floats  # split, class, column; one more class, the last, holds the pooled ones
    products: Floats  # subset's column, split, class, column: the covariances, likewise
    pooling: Floats  # split, class: the pooled covariance's share in the class's


class HeldOut(NamedTuple):
    """The test rows of all splits, one split after another."""

    values: Floats  # column, row
    labels: Ints
    weights: Floats
    bounds: Ints  # where each split's rows start, and where the last one's end


class _Room(NamedTuple):
    """Scratch space for one split."""

    slopes: Floats  # class, subset's column, column: rows of the Cholesky factor
    variances: Floats  # class, column: what is left, given the subset's earlier columns
    log_volumes: Floats  # class
    white: Floats  # subset's column, row
    spans: Floats  # row: 1 + distance² / 32
    residuals: Floats  # row
    true: Floats  # candidate, row: the density of the row's own class
    total: Floats  # the sum over the classes
    top: Floats  # the greatest


def judge_candidates(models: ClassModels, held: HeldOut) -> tuple[Floats, Floats]:
    """For each candidate, the weighted sums of the rows' losses and of their hits.

    A row that gives its true class the chance p loses `((1 - p)² + 1 - √p) / 2`. Unlike log-loss
    this is bounded, so that a few hopeless rows don't steer the search.
    """
    size, (_, n_classes, width) = len(models.products), models.means.shape
    rows = int(np.diff(held.bounds).max())
    room = _Room(
        np.empty((n_classes, size, width)),
        np.empty((n_classes, width)),
        np.empty(n_classes),
        np.empty((size, rows), F32),
        np.empty(rows, F32),
        np.empty(rows, F32),
        *np.zeros((3, width - size, rows), F32),
    )
    losses, hits = np.zeros((2, width - size))
    _judge(models, held, room, losses, hits)
    return losses, hits


@kernel
def _judge(models: ClassModels, held: HeldOut, room: _Room, losses: Floats, hits: Floats) -> None:
    n_splits, n_classes = models.priors.shape
    for split in range(n_splits):
        least = np.inf
        for label in range(n_classes):
            _factorise(models, split, label, room)
            least = min(least, room.log_volumes[label])
        for label in range(n_classes):
            height = np.exp(max(least - room.log_volumes[label], -20.0))
            _add_class(models, held, split, label, models.priors[split, label] * height, room)
        _tally(held.weights[held.bounds[split] : held.bounds[split + 1]], room, losses, hits)


@kernel(fastmath=REORDER_SUMS, no_cpython_wrapper=True)
def _factorise(models: ClassModels, split: int, label: int, room: _Room) -> None:
    slopes, variances = room.slopes[label], room.variances[label]
    pooling = models.pooling[split, label]
    for j in range(len(variances)):
        variance = models.variances[split, label, j]
        variances[j] = variance + pooling * (models.variances[split, -1, j] - variance)
    room.log_volumes[label] = 0.0
    for a in range(len(slopes)):
        deviation = np.sqrt(max(variances[a], LEAST_VARIANCE))
        room.log_volumes[label] += np.log(deviation)
        row, left = slopes[a, a + 1 :], variances[a + 1 :]
        own = models.products[a, split, label, a + 1 :]
        pooled = models.products[a, split, -1, a + 1 :]
        for j in range(len(row)):
            row[j] = own[j] + pooling * (pooled[j] - own[j])
        for b in range(a):
            slope, earlier = slopes[b, a], slopes[b, a + 1 :]
            for j in range(len(row)):
                row[j] -= slope * earlier[j]
        for j in range(len(row)):
            row[j] /= deviation
            left[j] -= row[j] * row[j]


@kernel(fastmath=REORDER_SUMS, no_cpython_wrapper=True)
def _add_class(
    models: ClassModels, held: HeldOut, split: int, label: int, height: float, room: _Room
) -> None:
    first, last = held.bounds[split], held.bounds[split + 1]
    labels, size = held.labels[first:last], len(room.white)
    spans, residuals, slopes = room.spans, room.residuals, room.slopes[label]
    for i in range(len(labels)):
        spans[i] = 1
    for j in range(len(held.values)):
        values, mean = held.values[j, first:last], F32(models.means[split, label, j])
        _regress(values, mean, slopes[: min(j, size), j], room.white, residuals)
        sharpness = F32(1 / np.sqrt(max(room.variances[label, j], LEAST_VARIANCE)))
        if j < size:
            for i in range(len(labels)):
                z = residuals[i] * sharpness
                room.white[j, i] = z
                spans[i] += z * z * F32(1 / 32)
            continue
        peak = F32(height) * sharpness
        true, total, top = room.true[j - size], room.total[j - size], room.top[j - size]
        for i in range(len(labels)):
            z = residuals[i] * sharpness
            density = F32(1) / min(spans[i] + z * z * F32(1 / 32), F32(32))  # no subnormals
            for _ in range(4):
                density *= density
            density *= peak
            true[i] += density * F32(labels[i] == label)
            total[i] += density
            top[i] = max(top[i], density)


@kernel(fastmath=REORDER_SUMS, no_cpython_wrapper=True, forceinline=True)
def _regress(values: Floats, mean: np.float32, slopes: Floats, white: Floats, out: Floats) -> None:
    """What is left of the values after their mean and their regression on the whitened columns."""
    for i in range(len(values)):
        out[i] = values[i] - mean
    fours = len(slopes) - len(slopes) % 4
    for a in range(0, fours, 4):
        s, t, u, v = F32(slopes[a]), F32(slopes[a + 1]), F32(slopes[a + 2]), F32(slopes[a + 3])
        for i in range(len(values)):
            out[i] -= (
                s * white[a, i] + t * white[a + 1, i] + u * white[a + 2, i] + v * white[a + 3, i]
            )
    for a in range(fours, len(slopes)):
        s = F32(slopes[a])
        for i in range(len(values)):
            out[i] -= s * white[a, i]


@kernel(fastmath=REORDER_SUMS, no_cpython_wrapper=True)
def _tally(weights: Floats, room: _Room, losses: Floats, hits: Floats) -> None:
    """Add one split's rows to the sums, and clear the densities for the next."""
    for j in range(len(losses)):
        true, total, top = room.true[j], room.total[j], room.top[j]
        loss, hit = F32(0), F32(0)
        for i in range(len(weights)):
            chance = true[i] / total[i]
            miss = F32(1) - chance
            loss += weights[i] * (miss * miss + F32(1) - np.sqrt(chance))
            hit += weights[i] * F32(true[i] >= top[i])
            true[i] = total[i] = top[i] = 0
        losses[j] += loss / 2
        hits[j] += hit
