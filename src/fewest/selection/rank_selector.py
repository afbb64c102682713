"""The top of one ranking."""

import warnings
from typing import Any

from fewest.data.estimator import seed_from
from fewest.data.parameters import whole
from fewest.data.samples import Samples
from fewest.ranking.ranking import rank_features
from fewest.selection.frame_selector import FrameSelector


class RankSelector(FrameSelector):
    """Keep the features that one method ranks highest.

    Parameters
    ----------
    method : str
        One of `fewest.ranking.registry.RANKERS`.
    k : int
        How many features to keep; all of them if there are fewer.
    classifier : str, classifier or None
        For the wrapper: a registry name or any scikit-learn classifier. None is naive Bayes.
    random_state : int, RandomState or None
        Draws the folds of OneR, the wrapper and CART. With 0, OneR's are Weka's.
    n_jobs : int or None
        Threads.

    Attributes
    ----------
    ranking_ : Ranking
    scores_ : ndarray of shape (n_features,)
    selected_ : ndarray
        The positions of the features kept, best first.
    """

    def __init__(
        self,
        method: str = "info_gain",
        k: int = 10,
        *,
        classifier: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.k = k
        self.classifier = classifier
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _learn(self, samples: Samples) -> None:
        whole("k", self.k, least=1)
        seed = seed_from(self.random_state)
        self.ranking_ = rank_features(
            samples, self.method, seed, self.n_jobs, classifier=self.classifier
        )
        self.scores_, self.selected_ = self.ranking_.scores, self.ranking_.order[: self.k]
        if not self.ranking_.informative:
            warnings.warn(
                f"By {self.method}, no feature tells the classes apart: those kept are a guess.",
                stacklevel=4,
            )
