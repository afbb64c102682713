"""More groups from few: rows lent the quirks of other plants, animals or fields."""

from dataclasses import replace

import numpy as np

from fewest.classifiers.gaussian_densities import class_means
from fewest.selection.space import Space

BORROWED = 0.5  # the deviation of the borrowed offset, against that of a group's own
ROWS = 2000


def regrouped(space: Space, seed: int) -> Space:
    """Copies of the rows, in which part of a group's offset from its class's mean is replaced by
    that of a random group. A feature then can't win by the luck of one or two groups.

    Only few rows, in groups of two or more, are worth this.
    """
    n_rows, n_classes = len(space.labels), len(space.shares)
    if space.groups is None or not 2 * space.n_units <= n_rows <= ROWS // 2:
        return space
    cells, cell = np.unique(space.groups * n_classes + space.labels, return_inverse=True)
    labels = cells % n_classes
    centres = class_means(space.matrix, cell, len(cells))
    offsets = centres - class_means(centres, labels, n_classes)[labels]
    unbiased = np.sqrt(len(cells) / max(len(cells) - len(np.unique(labels)), 1))
    rng, rows = np.random.default_rng(seed), np.tile(np.arange(n_rows), ROWS // n_rows)
    lent = rng.choice([-unbiased, unbiased], (len(rows), 1)) * rng.choice(offsets, len(rows))
    shifts = BORROWED * lent - (1 - np.sqrt(1 - BORROWED**2)) * offsets[cell[rows]]
    copies = np.hstack([np.roll(space.copies, turn, axis=0) for turn in range(ROWS // n_rows)])
    copies += shifts
    return replace(space.rows(rows), matrix=space.matrix[rows] + shifts, copies=copies)
