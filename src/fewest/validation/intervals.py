"""How far a cross-validated accuracy can be trusted."""

import numpy as np

from fewest.data.arrays import Floats, Ints

Z = 1.959964  # 95%, two-sided

# Folds share training rows, so a cross-validated figure varies more than one from a test set.
# Both factors on the variance are checked by benchmarks/interval_coverage.py.
OVERLAP = 1.3
OVERLAP_AT_CHANCE = 2.0


def accuracy_interval(correct: Floats, units: Ints) -> tuple[float, float]:
    """A 95% interval for the mean of `correct`, each row's share of right answers.

    It is Wilson's, on no more trials than there are `units`: groups, or else rows.

    >>> low, high = accuracy_interval(np.ones(300), np.arange(300) // 10)
    >>> round(low, 2), high
    (0.85, 1.0)
    """
    correct = np.asarray(correct, float)
    if not len(correct):
        return 0.0, 1.0
    units = np.unique(units, return_inverse=True)[1]
    sizes = np.bincount(units).astype(float)
    mates = sizes @ sizes / len(correct) - 1  # the other rows in a typical row's group
    independent_rows = len(correct) / (1 + mates * _likeness(correct, units, sizes))
    overlap = OVERLAP + 3 / len(sizes)  # each of a few units sways every model
    return wilson(float(correct.mean()), min(len(sizes), independent_rows / overlap))


def wilson(share: float, trials: float) -> tuple[float, float]:
    """Wilson's 95% score interval for a proportion."""
    pull = Z**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = float(np.sqrt(pull * share * (1 - share) + pull**2 / 4)) / (1 + pull)
    return float(np.clip(centre - reach, 0, share)), float(np.clip(centre + reach, share, 1))


def _likeness(correct: Floats, units: Ints, sizes: Floats) -> float:
    """The correlation of two rows of one group, taken as 1 until errors show it to be less."""
    mean = float(np.mean(np.bincount(units, correct) / sizes))
    shared = sizes > 1
    sums, squares = (np.bincount(units, (correct - mean) ** power)[shared] for power in (1, 2))
    covariances = (sums**2 - squares) / (sizes * (sizes - 1))[shared]
    prior = 0.25  # as much as one group weighs at 50% accuracy
    ratio = (covariances.sum() + prior) / (len(covariances) * mean * (1 - mean) + prior)
    return float(np.clip(ratio, 0, 1))


def beats_guessing(labels: Ints, predicted: Ints, units: Ints) -> bool:
    """Whether predictions (repeats x rows) agree with the labels more than shuffled labels would.

    A one-sided test at 2.5%, in which the rows of one class in one unit count once.
    Always naming the largest class never passes, however large it is.
    """
    if len(np.unique(labels)) < 2:
        return False
    predicted = np.atleast_2d(predicted)
    width = int(max(labels.max(), predicted.max())) + 1
    keys, cell = np.unique(np.asarray(units, np.int64) * width + labels, return_inverse=True)
    truth, count = keys % width, len(keys)
    votes = np.bincount((cell * width + predicted).ravel(), minlength=count * width)
    votes = votes.reshape(count, width)
    shares = votes / votes.sum(axis=1, keepdims=True)
    shares -= shares.mean(axis=0)
    excess_hits = shares[np.arange(count), truth].sum()
    # The variance of that sum over all shuffles of the labels.
    totals = np.bincount(truth, minlength=width)
    scatter = np.diag(totals) - np.outer(totals, totals) / count
    variance = max(float((scatter * (shares.T @ shares)).sum()), 0) / (count - 1)
    return bool(excess_hits - 0.5 > Z * np.sqrt(OVERLAP_AT_CHANCE * variance))
