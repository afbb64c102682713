"""A search for the best subset of the features."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fewest.data.errors import FewestError, unknown
from fewest.data.estimator import seed_from
from fewest.data.parameters import whole
from fewest.data.samples import Samples
from fewest.ranking.cfs import Merit
from fewest.ranking.ties import tie_order
from fewest.ranking.wrapper import cross_validated
from fewest.search.best_first import best_first_search
from fewest.search.score import Found
from fewest.search.sequential import floating_search, forward_search
from fewest.selection.frame_selector import FrameSelector

_SEARCHES: dict[str, Callable[..., Found]] = {
    "forward": forward_search,
    "floating": floating_search,
    "best_first": best_first_search,
}
_MIN_GAIN = 1e-5


class SubsetSelector(FrameSelector):
    """Keep the subset that scores best, so that features which repeat each other are left out.

    Parameters
    ----------
    method : {"wrapper", "cfs"}
        Score a subset by a classifier's cross-validated accuracy, or by its CFS merit.
    classifier : str, classifier or None
        For the wrapper: a registry name or any scikit-learn classifier. None is naive Bayes,
        which scores all the candidates of a step at once and is far the fastest.
    search : {"forward", "floating", "best_first"}
    max_features : int or None
    patience : int
        How many steps without a gain end the search.
    n_folds : int
        Of the wrapper's cross-validation, which keeps `groups` whole.
    random_state : int, RandomState or None
    n_jobs : int or None
        Threads.

    Attributes
    ----------
    selected_ : ndarray
        The positions of the features kept, in the order they were added. Empty if no subset
        scores better than none.
    score_ : float
        Their score. The search picked it as the highest of many, so it flatters them.
    path_ : list of Step
        The best `subset` met at each size from 0 upwards, with its `score`.
    """

    def __init__(
        self,
        method: str = "wrapper",
        classifier: Any = None,
        *,
        search: str = "forward",
        max_features: int | None = None,
        patience: int = 5,
        n_folds: int = 5,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.classifier = classifier
        self.search = search
        self.max_features = max_features
        self.patience = patience
        self.n_folds = n_folds
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _learn(self, samples: Samples) -> None:
        self._check_parameters()
        seed = seed_from(self.random_state)
        score = (
            Merit(samples)
            if self.method == "cfs"
            else cross_validated(samples, self.classifier, self.n_folds, seed, self.n_jobs)
        )
        best, self.path_ = _SEARCHES[self.search](
            score,
            score.candidates if isinstance(score, Merit) else samples.derived(tie_order),
            max_size=self.max_features,
            patience=self.patience,
            min_gain=_MIN_GAIN,
        )
        self.selected_, self.score_ = np.array(best.subset, np.intp), best.score

    def _check_parameters(self) -> None:
        if self.method not in ("wrapper", "cfs"):
            raise unknown("subset method", self.method, ("wrapper", "cfs"))
        if self.method == "cfs" and self.classifier is not None:
            raise FewestError("CFS takes no classifier: leave it out, or use method='wrapper'.")
        if self.search not in _SEARCHES:
            raise unknown("search", self.search, _SEARCHES)
        if self.max_features is not None:
            whole("max_features", self.max_features, least=1)
        whole("patience", self.patience, least=1)
        whole("n_folds", self.n_folds, least=2)
