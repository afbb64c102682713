"""Small seeded tables with known answers."""

from functools import cache
from importlib.resources import files

import numpy as np
import polars as pl

import fewest
from fewest.data.samples import Feature, Samples

OLIVE = files("fewest.examples") / "olive.csv"


def flowers(rows=90, seed=0):
    """Three classes. `length` and `width` tell them apart, `soil` helps, the rest is noise."""
    rng = np.random.default_rng(seed)
    label = np.arange(rows) % 3
    width = 20 + 5 * (label == 2) + rng.normal(size=rows)
    width[rng.random(rows) < 0.05] = np.nan
    soils = np.where(rng.random(rows) < 0.7, label, rng.integers(3, size=rows))
    return pl.DataFrame(
        {
            "junk": rng.uniform(5, 6, rows),
            "length": 10 + 4 * (label == 1) + rng.normal(size=rows) * 0.8,
            "soil": np.array(["clay", "loam", "sand"])[soils],
            "width": pl.Series(width, nan_to_null=True),
            "more junk": rng.uniform(1, 2, rows),
            "kind": np.array(["alba", "nigra", "rubra"])[label],
        }
    )


@cache
def flower_study():
    return fewest.study(flowers(), "kind", keep=["length", "width"], max_features=2)


def samples_of(values, labels, groups=None):
    features = tuple(Feature(f"x{i}") for i in range(values.shape[1]))
    classes = tuple(map(str, range(labels.max() + 1)))
    return Samples(np.asarray(values, float), features, labels, classes, groups)
