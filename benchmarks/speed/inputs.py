"""The tables that the steps are timed on, and the forms in which each contender takes them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.io import loadmat

from benchmarks.speed.timing import Absent
from fewest.classifiers.inputs import Inputs
from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Feature, Samples
from fewest.examples.chestnuts import simulate_chestnuts
from fewest.io.scenes.gdal import opened

ROOT = Path(__file__).resolve().parents[2]
PINES = ROOT / "examples/indian_pines"
ARCENE = ROOT.parent / "shared/data/tables/arcene.mat"
LEVELS = tuple("abcde")


def _shuffled(values: Floats, classes: Ints) -> Samples:
    """In random order, so that any run of rows is a fair sample."""
    names, labels = np.unique(classes, return_inverse=True)
    features = tuple(Feature(f"x{i}") for i in range(values.shape[1]))
    samples = Samples(values.astype(float), features, labels, tuple(map(str, names)))
    return samples.rows(np.random.default_rng(0).permutation(len(labels)))


def pines() -> Samples:
    with opened(PINES / "cube.tif") as cube, opened(PINES / "labels.tif") as truth:
        labels = truth.read(1)
        return _shuffled(cube.read()[:, labels > 0].T, labels[labels > 0])


def chestnuts() -> Samples:
    fruits = simulate_chestnuts()
    return _shuffled(fruits.drop("place", "plant").to_numpy(), fruits["place"].to_numpy())


def arcene() -> Samples:
    if not ARCENE.exists():
        raise Absent("../shared/data/tables/arcene.mat is absent")
    arrays = loadmat(ARCENE)
    return _shuffled(arrays["X"], arrays["Y"].ravel())


def simulated(n_rows: int = 500_000, n_features: int = 50) -> Samples:
    """Five overlapping normal classes."""
    rng = np.random.default_rng(0)
    centres, labels = rng.normal(0, 0.4, (5, n_features)), rng.integers(5, size=n_rows)
    return _shuffled(rng.normal(centres[labels]), labels)


def mixed() -> Samples:
    """Simulated: half the features have five categories, and 5% of the cells are missing."""
    samples, rng = simulated(5000, 40), np.random.default_rng(1)
    values, features = samples.values.copy(), list(samples.features)
    for column in range(0, len(features), 2):
        steps = np.clip(values[:, column] + 2, 0, len(LEVELS) - 1).round().astype(int)
        values[:, column] = rng.permutation(len(LEVELS))[steps]
        features[column] = replace(features[column], levels=LEVELS)
    values[rng.random(values.shape) < 0.05] = np.nan
    return replace(samples, values=values, features=tuple(features))


INPUTS: dict[str, Callable[[], Samples]] = {
    "chestnuts": chestnuts,
    "pines": pines,
    "arcene": arcene,
    "mixed": mixed,
    "tall": simulated,
}


def head(samples: Samples, most_rows: int) -> Samples:
    return samples if samples.n_rows <= most_rows else samples.rows(np.arange(most_rows))


def split(samples: Samples) -> tuple[Samples, Samples]:
    """Nine tenths to train on, and the rest to test on."""
    training = np.arange(samples.n_rows) < 0.9 * samples.n_rows
    return samples.rows(training), samples.rows(~training)


def evenly(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).astype(int)


def size(samples: Samples) -> str:
    return f"{samples.n_rows:,} x {samples.n_features:,}"


def for_fewest(samples: Samples) -> Any:
    """An array, or a data frame where there are categories."""
    if not samples.level_counts.any():
        return samples.values
    numbers = pl.DataFrame(samples.values, samples.names, orient="row").fill_nan(None)
    return numbers.with_columns(
        pl.col(f.name)
        .cast(int)
        .replace_strict(dict(enumerate(f.levels)), return_dtype=pl.Enum(f.levels))
        for f in samples.features
        if f.levels
    )


def filled(samples: Samples) -> Floats:
    """What the peers' trees are fastest on: single precision, codes as numbers, and no gaps."""
    values = samples.values.astype(np.float32)
    rows, columns = np.nonzero(np.isnan(values))
    if len(rows):
        values[rows, columns] = np.nanmedian(values, axis=0).round()[columns]
    return values


def standardised(samples: Samples, training: Samples) -> Floats:
    """The matrix that fewest's SVM and MLP make for themselves."""
    return Inputs.fit(training, "standard").matrix(samples.values)
