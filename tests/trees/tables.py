"""Small random tables for the trees' tests."""

import numpy as np
from hypothesis import strategies as st

from fewest.data.samples import Feature, Samples


def table(values, labels, levels=None, groups=None):
    values, labels = np.array(values, float).reshape(len(labels), -1), np.asarray(labels, np.intp)
    features = tuple(
        Feature(f"x{i}", tuple(f"v{level}" for level in range(count)) or None)
        for i, count in enumerate(levels or [0] * values.shape[1])
    )
    return Samples(values, features, labels, tuple("abcdefgh"[: labels.max() + 1]), groups)


def random_table(seed, n_rows, levels, n_classes, missing=0.0):
    """Numbers with many ties, and categories, which all say a little about the class."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(n_classes, size=n_rows)
    values = np.round(rng.normal(labels[:, None], 1.5, (n_rows, len(levels))), seed % 4)
    for column, count in enumerate(levels):
        if count:
            values[:, column] = (rng.integers(count // 2 + 1, size=n_rows) + labels) % count
    values[rng.random(values.shape) < missing] = np.nan
    return table(values, labels, levels)


def tables(levels=(0, 0, 2, 5), missing=(0.0, 0.2)):
    return st.builds(
        random_table,
        st.integers(0, 10**6),
        st.integers(1, 90),
        st.lists(st.sampled_from(levels), min_size=1, max_size=4),
        st.integers(2, 4),
        st.sampled_from(missing),
    )
