"""Quick looks at every feature and every pair, before the search proper."""

import numpy as np
from scipy import special

from fewest.classifiers.gaussian_densities import class_means
from fewest.data.arrays import Floats
from fewest.search.score import Subset
from fewest.selection.space import Space

MOST_PAIRS = 3
MOST_PAIRED = 1200  # columns
FALSE_ALARM = 0.05


def screened(space: Space, most: int, keep: Subset) -> Space:
    """The space with about `most` columns: those that tell most alone, and the features kept."""
    if len(space.source) <= most:
        return space
    best = np.argsort(-_evidence(space), kind="stable")[:most]
    return space.columns(np.isin(space.source, [*space.source[best], *keep]))


def hidden_pairs(space: Space) -> list[Subset]:
    """Features that tell little alone, but whose correlation in pairs differs between classes.

    A search that adds one feature at a time would pass them by.
    """
    counts = np.bincount(space.labels)
    classes = np.flatnonzero(counts >= 5)
    if len(classes) < 2:
        return []
    evidence = _evidence(space)
    weak = np.flatnonzero(evidence < special.chdtri(2 * len(classes) - 2, 1e-4))
    weak = weak[np.argsort(-evidence[weak], kind="stable")[:MOST_PAIRED]]
    if len(weak) < 2:
        return []
    matrix = space.matrix[:, weak].clip(-2, 2).astype(np.float32)
    squares, sums = np.zeros((2, len(weak), len(weak)), np.float32)
    for label in classes:
        rows = matrix[space.labels == label]
        rows -= rows.mean(axis=0)
        rows /= np.maximum(np.linalg.norm(rows, axis=0), 1e-3)
        correlations = rows.T @ rows
        sums += len(rows) * correlations
        squares += len(rows) * correlations**2
    spread = squares - sums**2 / int(counts[classes].sum())  # chi-squared, if the classes agree
    threshold = special.chdtri(len(classes) - 1, 2 * FALSE_ALARM / len(weak) ** 2)
    found: list[Subset] = []
    first, second = np.nonzero(spread > threshold)
    for place in np.argsort(-spread[first, second], kind="stable")[:100]:
        pair = tuple(space.source[weak[[first[place], second[place]]]].tolist())
        if pair[0] != pair[1] and not set(pair) & set(sum(found, ())):
            found.append(pair)
    return found[:MOST_PAIRS]


def _evidence(space: Space) -> Floats:
    """For each column, a chi-squared statistic: do the classes differ in mean, or in spread?"""
    matrix, labels, n_classes = space.copies[0].astype(float), space.labels, len(space.shares)
    counts = np.bincount(labels, minlength=n_classes)
    distances = np.abs(matrix - class_means(matrix, labels, n_classes)[labels])
    evidence = np.zeros(matrix.shape[1])
    for values in (matrix, distances):
        between = counts @ (class_means(values, labels, n_classes) - values.mean(axis=0)) ** 2
        evidence += between / np.maximum(values.var(axis=0), 1e-12)
    return evidence
