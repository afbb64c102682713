"""The four scores of a feature's table of bins by classes. They share one pass over the data."""

from fewest.data.samples import Samples
from fewest.ranking.contingency import class_association
from fewest.ranking.method import Scores, Settings


def info_gain(samples: Samples, settings: Settings) -> Scores:
    return Scores(samples.derived(class_association).gain)


def gain_ratio(samples: Samples, settings: Settings) -> Scores:
    return Scores(samples.derived(class_association).gain_ratio)


def symmetrical_uncertainty(samples: Samples, settings: Settings) -> Scores:
    return Scores(samples.derived(class_association).symmetrical_uncertainty)


def chi_squared(samples: Samples, settings: Settings) -> Scores:
    return Scores(samples.derived(class_association).chi_squared)
