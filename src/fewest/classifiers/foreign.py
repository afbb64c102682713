"""Any scikit-learn classifier, behind this package's interface."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from fewest.classifiers.inputs import Inputs
from fewest.classifiers.training import for_all_classes
from fewest.data.arrays import Arrays, Floats
from fewest.data.errors import FewestError
from fewest.data.estimator import Classifier, seed_from
from fewest.data.hardening import hardened
from fewest.data.noise import Noise
from fewest.data.samples import Samples


class ForeignClassifier(Classifier):
    """Lets a study use a classifier from elsewhere.

    Parameters
    ----------
    estimator : scikit-learn classifier or pipeline
        It gets numbers in their own units and categories as 0/1 columns. Missing values are
        filled with the training mean unless it takes them. Without `predict_proba`, the class
        that it predicts gets a probability of 1.
    noise : Noise or float, optional
        Measurement error to train for, by learning from noisy copies of the rows.
    random_state : int, optional
        Seeds the noise, and every part of the estimator that has no seed of its own.
    """

    def __init__(
        self, estimator: Any, *, noise: Noise | float | None = None, random_state: Any = None
    ) -> None:
        self.estimator = estimator
        self.noise = noise
        self.random_state = random_state

    def _learn(self, samples: Samples) -> None:
        seed = seed_from(self.random_state)
        self.estimator_ = self._seeded(seed)
        self.takes_missing_ = get_tags(self.estimator_).input_tags.allow_nan
        copies = hardened(samples, self.noise, seed, most_copies=5, most_rows=10_000)
        self.inputs_ = Inputs.fit(copies, "none")
        self.trained_, labels = np.unique(copies.labels, return_inverse=True)
        extra = {"groups": copies.groups} if has_fit_parameter(self.estimator_, "groups") else {}
        if len(self.trained_) > 1:
            self.estimator_.fit(self._matrix(copies.values), labels, **extra)

    def _seeded(self, seed: int) -> Any:
        needed = ("fit", "predict", "get_params", "__sklearn_tags__")
        if (
            isinstance(self.estimator, type)
            or not all(hasattr(self.estimator, name) for name in needed)
            or get_tags(self.estimator).estimator_type != "classifier"
        ):
            raise FewestError(
                f"{self.estimator!r} is not a classifier. Give a name such as 'svm', "
                "or a scikit-learn classifier such as LogisticRegression()."
            )
        estimator = clone(self.estimator)
        unset = (name for name, value in estimator.get_params().items() if value is None)
        return estimator.set_params(**{n: seed for n in unset if n.endswith("random_state")})

    def _matrix(self, values: Floats) -> Floats:
        matrix = self.inputs_.filled(values)
        if self.takes_missing_:
            matrix[~self.inputs_.known(values)] = np.nan
        return matrix

    def probabilities(self, values: Floats) -> Floats:
        if len(self.trained_) == 1 or not len(values):
            chances = np.ones((len(values), len(self.trained_)))
        elif hasattr(self.estimator_, "predict_proba"):
            chances = self.estimator_.predict_proba(self._matrix(values)).astype(float)
        else:
            predicted = self.estimator_.predict(self._matrix(values))
            chances = np.eye(len(self.trained_))[predicted.ravel().astype(np.intp)]
        return for_all_classes(chances, self.trained_, len(self.class_names_))

    def to_arrays(self) -> Arrays:
        raise FewestError(
            f"A model that uses {type(self.estimator).__name__} can't be saved without pickle. "
            "Use the built-in classifiers for a model file."
        )

    def _restore(self, arrays: Arrays) -> None:
        raise ValueError("A classifier from elsewhere is never saved.")
