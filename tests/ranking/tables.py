"""Small tables for the rankers' tests."""

import numpy as np
from hypothesis import strategies as st

from fewest.data.samples import Feature, Samples


def table(values, labels, levels=None, groups=None, n_classes=None):
    values, labels = np.array(values, float), np.array(labels, np.intp)
    levels = [0] * values.shape[1] if levels is None else levels
    features = tuple(
        Feature(f"f{i}", tuple(map(str, range(count))) or None) for i, count in enumerate(levels)
    )
    classes = tuple(map(str, range(n_classes or labels.max() + 1)))
    return Samples(values, features, labels, classes, groups)


def mixed_table(seed, n_rows=60, n_features=7, n_classes=3, missing=0.1):
    """Coarse numbers and categories, so full of ties, with gaps in some columns."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(n_classes, size=n_rows)
    signal = labels[:, None] * rng.uniform(0, 2, n_features)
    values = np.rint(2 * (signal + rng.normal(size=(n_rows, n_features))))
    levels = rng.choice([0, 0, 0, 2, 4], n_features)
    values[:, levels > 0] = (values[:, levels > 0] // 3) % levels[levels > 0]
    values[(rng.random(values.shape) < missing) & (rng.random(n_features) < 0.5)] = np.nan
    return table(values, labels, levels, n_classes=n_classes)


def plants_without_signal(seed, n_plants=60, n_features=3):
    """Ten identical rows a plant, and classes dealt to plants regardless of their values."""
    plants = np.repeat(np.arange(n_plants), 10)
    values = np.random.default_rng(seed).normal(size=(n_plants, n_features))
    return table(values[plants], plants % 3, groups=plants)


mixed_tables = st.builds(
    mixed_table,
    seed=st.integers(0, 10**6),
    n_rows=st.integers(1, 70),
    n_features=st.integers(1, 10),
    n_classes=st.integers(1, 4),
    missing=st.sampled_from([0, 0.1, 0.6]),
)
