"""How much error each core feature can take, all at once, at the price of one point."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.data.estimator import Classifier
from fewest.data.samples import Samples

ALLOWED_LOSS = 0.01
BIAS_SHARE = 0.5  # a bias of half the random error's bound disturbs about as much as it does
MOST_ROWS = 1500
_PROBE = 0.2  # of a feature's standard deviation
_DIRECTIONS = 4  # of bias, besides all features high; each is also tried reversed
_HALVINGS = 6


@dataclass(frozen=True)
class Tolerance:
    """Bounds in the feature's own units, and as shares of the value."""

    random: float
    bias: float
    random_share: float
    bias_share: float


def tolerances(
    core: Samples, held_out: Sequence[tuple[Classifier, Ints]], seed: int
) -> list[Tolerance | None]:
    """A tolerance for each feature, None for a code. `held_out` pairs models with unseen rows.

    Features share the loss by their sensitivity. Then one common scale is found at which the
    worst of several directions of bias, on top of random error, still costs at most a point.
    """
    known = np.ma.masked_invalid(core.values)
    typical = np.abs(known).mean(axis=0).filled(0)
    spread = (known / np.where(typical > 0, typical, 1)).std(axis=0).filled(0)
    varies = np.array([feature.measured for feature in core.features]) & (spread > 0)
    if not varies.any():
        return [None] * core.n_features
    probe = _PROBE * spread * varies
    bench = _Bench(core, held_out, typical, probe, np.random.default_rng(seed))
    sensitivity = np.abs(bench.moves).mean(axis=1)
    # No feature is granted more than ten times the most sensitive one's share of its spread.
    shape = probe / np.maximum(sensitivity / max(sensitivity.max(), 1e-12), 0.1)

    def shares_at(log_scale: float) -> Floats:
        return np.minimum(shape * 2**log_scale, np.minimum(2 * spread, 1))

    low, high = -8.0, 4.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if bench.bears(shares_at(middle)) else (low, middle)
    return [
        Tolerance(*map(_rounded_down, (s * size, s * size * BIAS_SHARE, s, s * BIAS_SHARE)))
        if s > 0
        else None
        for s, size in zip(shares_at(low), typical, strict=True)
    ]


class _Bench:
    """Held-out rows, each with a model that has not seen it."""

    def __init__(
        self,
        core: Samples,
        held_out: Sequence[tuple[Classifier, Ints]],
        typical: Floats,
        probe: Floats,
        rng: np.random.Generator,
    ) -> None:
        kept = min(1, MOST_ROWS / sum(len(rows) for _, rows in held_out))
        parts = [rng.permutation(rows)[: math.ceil(kept * len(rows))] for _, rows in held_out]
        self.n_rows = core.n_rows
        self.models = [model for model, _ in held_out]
        self.spans = list(pairwise(np.cumsum([0, *map(len, parts)])))
        rows = np.concatenate(parts)
        self.values, self.labels, self.typical = core.values[rows], core.labels[rows], typical
        self.clean = self._probabilities(self.values[None])[0]
        self.moves = self._moves(probe)
        signs = np.vstack([np.ones(core.n_features), _harmful_signs(self.moves)])[:, None]
        signs = np.concatenate([signs, -signs])
        errors = rng.uniform(-1, 1, (len(signs), *self.values.shape)) + BIAS_SHARE * signs
        # The promise is made both in percent and in units, so the scenarios take turns.
        relative = (np.arange(len(signs)) % 2 == 0)[:, None, None]
        self.errors = errors * np.where(relative, np.abs(self.values), typical)

    def _moves(self, shares: Floats) -> Floats:
        """Features by rows and classes: how the probabilities move as each feature alone rises."""
        signs = np.where(np.arange(len(self.values)) % 2, 1.0, -1.0)[:, None]
        moved = self.values + signs * np.diag(shares * self.typical)[:, None, :]
        return (signs * (self._probabilities(moved) - self.clean)).reshape(len(shares), -1)

    def bears(self, shares: Floats) -> bool:
        moved = self._probabilities(self.values + shares * self.errors)
        rows, before = np.arange(len(self.labels)), self.clean.argmax(axis=1)
        after = moved.argmax(axis=2)
        counted = np.mean(before == self.labels) - np.mean(after == self.labels, axis=1)
        # A point is a handful of rows, so luck could hide a loss. Hence also the loss that the
        # probabilities expect, plus a standard error for the answers that would change.
        expected = np.mean(self.clean[rows, before] - self.clean[rows, after], axis=1)
        changed = np.abs(moved - self.clean).sum(axis=2).mean(axis=1) / 2
        doubt = np.minimum(changed, np.sqrt(changed / self.n_rows))
        return bool(max(counted.max(), (expected + doubt).max()) <= ALLOWED_LOSS)

    def _probabilities(self, versions: Floats) -> Floats:
        count, _, width = versions.shape
        parts = [
            model.probabilities(versions[:, a:b].reshape(-1, width)).reshape(count, b - a, -1)
            for model, (a, b) in zip(self.models, self.spans, strict=True)
        ]
        return np.concatenate(parts, axis=1)


def _harmful_signs(moves: Floats) -> Floats:
    """Signs of bias under which the features' effects add up, rather than cancel."""
    unit = moves / np.maximum(np.linalg.norm(moves, axis=1, keepdims=True), 1e-30)
    leading = np.linalg.eigh(unit @ unit.T).eigenvectors.T[::-1]
    return np.where(np.resize(leading, (_DIRECTIONS, len(moves))) < 0, -1.0, 1.0)


def _rounded_down(size: float) -> float:
    """To two significant digits."""
    step = 10.0 ** (math.floor(math.log10(size)) - 1)
    return float(f"{math.floor(size / step) * step:.2g}")
