"""Measurement error: what it is like, and draws of it."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from numbers import Real
from typing import Literal, TypeAlias

import numpy as np

from fewest.data.arrays import Bools, Floats
from fewest.data.errors import FewestError, unknown
from fewest.data.phrases import listed
from fewest.data.samples import Feature, Samples

Amount: TypeAlias = float | Mapping[str, float]
_AMOUNTS = ("relative", "absolute", "drift", "bias", "offset", "miscoded")


def _most(kind: str) -> float:
    return sys.float_info.max if kind in ("absolute", "offset") else 1.0


@dataclass(frozen=True)
class Noise:
    """The error expected in use, beyond what the training data already has.

    Each amount is one number for all features, or a mapping from feature names, in which a
    feature left out has none. Nominal and 0/1 features are touched by `miscoded` alone.

    relative, absolute: random error of each value, as a share of it or in the feature's units.
    drift: random relative error that all the features of one sample share.
    bias, offset: a constant error, relative or in the feature's units, as from a new calliper.
        Its direction is unknown, so each draw picks one for each feature, for all rows.
    miscoded: the chance that a category, or a 0/1 value, is recorded as another.
    shape: "uniform" makes the random amounts bounds, "gaussian" standard deviations.

    >>> Noise(0.05).describe()
    '±5% random error'
    """

    relative: Amount = 0.0
    absolute: Amount = 0.0
    drift: Amount = 0.0
    bias: Amount = 0.0
    offset: Amount = 0.0
    miscoded: Amount = 0.0
    shape: Literal["uniform", "gaussian"] = "uniform"

    def __post_init__(self) -> None:
        if self.shape not in ("uniform", "gaussian"):
            raise unknown("noise shape", self.shape, ("uniform", "gaussian"))
        for kind in _AMOUNTS:
            most = _most(kind)
            for size in self._sizes(kind):
                if not (isinstance(size, Real) and 0 <= size <= most):
                    wanted = "a share from 0 to 1 (0.05 is 5%)" if most == 1 else "0 or more"
                    raise FewestError(f"Noise: {kind} must be {wanted}, not {size!r}.")

    @staticmethod
    def of(noise: "Noise | float | None") -> "Noise | None":
        """What a `noise` argument means: a number is the paper's error, and zero is none."""
        if noise is None:
            return None
        stated = noise if isinstance(noise, Noise) else Noise(noise)
        return stated if any(any(stated._sizes(kind)) for kind in _AMOUNTS) else None

    @property
    def named_features(self) -> set[str]:
        amounts = (getattr(self, kind) for kind in _AMOUNTS)
        return {name for amount in amounts if isinstance(amount, Mapping) for name in amount}

    def scaled(self, factor: float) -> "Noise":
        """The same kinds of error, `factor` times as large. Shares stop at 1."""

        def scale(kind: str) -> Amount:
            amount, most = getattr(self, kind), _most(kind)
            if isinstance(amount, Mapping):
                return {name: min(size * factor, most) for name, size in amount.items()}
            return min(amount * factor, most)

        return Noise(**{kind: scale(kind) for kind in _AMOUNTS}, shape=self.shape)

    def describe(self, features: Sequence[Feature] | None = None) -> str:
        """In words. Given `features`, just the error that they get."""
        sign, spread = ("±", "") if self.shape == "uniform" else ("", " (standard deviation)")
        phrases = {
            "relative": f"{sign}{{}}% random error{spread}",
            "absolute": f"{sign}{{}} units of random error{spread}",
            "drift": f"{sign}{{}}% drift{spread}",
            "bias": "{}% bias",
            "offset": "{} units of bias",
            "miscoded": "{}% of categories miscoded",
        }
        parts = []
        for kind, phrase in phrases.items():
            amounts = self._sizes(kind) if features is None else self.amounts(kind, features)
            if sizes := {size * (100 if "%" in phrase else 1) for size in amounts if size}:
                ends = sorted({min(sizes), max(sizes)})
                parts.append(phrase.format(" to ".join(f"{size:.3g}" for size in ends)))
        if parts and features and (exact := list(compress(features, ~self.touches(features)))):
            return f"{', '.join(parts)} (none on {listed((f.title for f in exact), 4)})"
        return ", ".join(parts) or "no error"

    def check_names(self, features: Sequence[Feature]) -> None:
        names = [feature.name for feature in features]
        if strangers := sorted(self.named_features.difference(names)):
            raise unknown("feature", strangers[0], names)

    def touches(self, features: Sequence[Feature]) -> Bools:
        return np.any([self.amounts(kind, features) > 0 for kind in _AMOUNTS], axis=0)

    def apply(
        self,
        values: Floats,
        features: Sequence[Feature],
        rng: np.random.Generator,
        *,
        one_instrument: bool = True,
    ) -> Floats:
        """The values as measured once more.

        Without `one_instrument`, each row has a bias of its own direction.
        """
        rows, width = values.shape
        signs = (1 if one_instrument else rows, width)
        factor, shift = np.ones(width), np.zeros(width)
        if (size := self.amounts("relative", features)).any():
            factor = factor + size * self._draw(rng, (rows, width))
        if (size := self.amounts("drift", features)).any():
            factor = factor + size * self._draw(rng, (rows, 1))
        if (size := self.amounts("bias", features)).any():
            factor = factor + size * rng.choice([-1.0, 1.0], signs)
        if (size := self.amounts("absolute", features)).any():
            shift = shift + size * self._draw(rng, (rows, width))
        if (size := self.amounts("offset", features)).any():
            shift = shift + size * rng.choice([-1.0, 1.0], signs)
        noisy = values * factor + shift
        chances = self.amounts("miscoded", features)
        for column in np.flatnonzero(chances).tolist():
            codes = len(features[column].levels or "01")
            step = (rng.random(rows) < chances[column]) * rng.integers(1, max(codes, 2), rows)
            noisy[:, column] = (values[:, column] + step) % codes
        return noisy

    def copies(self, samples: Samples, count: int, rng: np.random.Generator) -> Samples:
        """`count` noisy copies to train on. The copies of a row share a group."""
        groups = np.arange(samples.n_rows) if samples.groups is None else samples.groups
        tiled = np.tile(samples.values, (count, 1))
        return replace(
            samples,
            values=self.apply(tiled, samples.features, rng, one_instrument=False),
            labels=np.tile(samples.labels, count),
            groups=np.tile(groups, count),
        )

    def variances(self, features: Sequence[Feature]) -> tuple[Floats, Floats, Floats]:
        """For each feature `a`, `b` and `d`: a value x has its own error of variance `a x² + b`,
        and drift gives x and x' of one row the covariance `d x * d' x'`."""
        unit = 1 / 3 if self.shape == "uniform" else 1.0
        relative, absolute, drift, bias, offset = (self.amounts(k, features) for k in _AMOUNTS[:5])
        return unit * relative**2 + bias**2, unit * absolute**2 + offset**2, np.sqrt(unit) * drift

    def amounts(self, kind: str, features: Sequence[Feature]) -> Floats:
        """Each feature's amount of one kind of error, 0 where that kind doesn't apply."""
        amount = getattr(self, kind)
        applies = np.array([feature.measured != (kind == "miscoded") for feature in features])
        if isinstance(amount, Mapping):
            amount = np.array([amount.get(feature.name, 0.0) for feature in features])
        return applies * np.asarray(amount, float)

    def _sizes(self, kind: str) -> list[float]:
        amount = getattr(self, kind)
        return list(amount.values()) if isinstance(amount, Mapping) else [amount]

    def _draw(self, rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
        return rng.uniform(-1, 1, shape) if self.shape == "uniform" else rng.standard_normal(shape)
