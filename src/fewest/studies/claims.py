"""How often a claimed class passes the check, true or false."""

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Samples
from fewest.studies.calibration import Calibration
from fewest.studies.conformal import Conformal, equal_group_weights
from fewest.validation.splits import splits_of

FOLDS = 20


def calibrate(
    core: Samples, rows: Ints, probabilities: Floats, units: Ints, level: float = 0.05
) -> tuple[Calibration, Floats]:
    """`Calibration.fit`, and the share of claims that pass: true classes x claimed classes.

    Each row is judged against the scores of other groups only, and each group counts once.
    A class that was never tested has a row of NaN, and an untestable one a column.
    """
    calibration, scores = Calibration.fit_with_scores(core, rows, probabilities, units)
    labels, units = core.labels[rows], units[rows]
    own = scores[np.arange(len(rows)), labels]
    passed = np.ones(scores.shape, bool)
    for train, test in splits_of(_folds(labels, units)):
        others = Conformal.fit(own[train], labels[train], units[train], core.class_counts)
        passed[test] = others.p_values(scores[test]) > level
    weights = equal_group_weights(labels, units)
    rates = np.full((core.n_classes, core.n_classes), np.nan)
    for label in np.unique(labels):
        rates[label] = np.average(passed[labels == label], 0, weights[labels == label])
    rates[:, ~calibration.testable] = np.nan
    return calibration, rates


def _folds(labels: Ints, units: Ints) -> Ints:
    """Whole units, dealt out class by class."""
    _, first_row, unit = np.unique(units, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(labels[first_row], kind="stable"))[unit] % FOLDS
