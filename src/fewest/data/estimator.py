"""What scikit-learn asks of an estimator, written once.

`fit` and `predict` check and convert their input. Inside the package, where the data is already
`Samples`, call `fit_samples`, `probabilities` and `decide`, which skip that work.
"""

from abc import ABCMeta, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    assert_all_finite,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from fewest.data import frames
from fewest.data.arrays import Arrays, Bools, Floats, Ints
from fewest.data.samples import Feature, Samples, numbered_as_met


def seed_from(random_state: Any) -> int:
    """A whole-number seed from anything that scikit-learn takes as `random_state`."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


class Estimator(BaseEstimator, metaclass=ABCMeta):
    """Learns from labelled rows of NumPy, pandas or Polars input."""

    __metadata_request__fit: ClassVar = {"groups": True}

    features_: tuple[Feature, ...]
    class_names_: tuple[str, ...]

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from `X` and `y`. Any inner split keeps rows of one of `groups` together."""
        samples, classes = self._samples(X, y, groups)
        self.fit_samples(samples)
        self.classes_ = classes
        return self

    def fit_samples(self, samples: Samples) -> Self:
        self._describe(samples.features, samples.classes)
        self._learn(samples)
        return self

    @abstractmethod
    def _learn(self, samples: Samples) -> None: ...

    def _describe(self, features: tuple[Feature, ...], classes: tuple[str, ...]) -> None:
        self.features_, self.class_names_ = features, classes
        self.n_features_in_ = len(features)
        self.classes_ = np.array(classes)

    def _samples(self, X: Any, y: Any, groups: Any) -> tuple[Samples, NDArray[Any]]:
        """The input as `Samples`, and the labels' own values in the order of its classes."""
        values, features = frames.describe(X)
        validate_data(self, X, y, skip_check_array=True)
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        check_consistent_length(values, y, groups)
        classes, labels = np.unique(y, return_inverse=True)
        codes = None if groups is None else numbered_as_met(column_or_1d(groups))
        return Samples(values, features, labels, tuple(map(str, classes)), codes), classes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags


class Classifier(ClassifierMixin, Estimator):
    """A subclass gives `_learn`, `probabilities`, and its state as arrays."""

    @abstractmethod
    def probabilities(self, values: Floats) -> Floats:
        """A row for each row of values and a column for each class, trained on or not."""

    def decide(self, values: Floats) -> Ints:
        """The index of each row's class."""
        return self.probabilities(values).argmax(axis=1)

    def predict_proba(self, X: Any) -> Floats:
        return self.probabilities(self._values(X))

    def predict(self, X: Any) -> NDArray[Any]:
        decided = self.decide(self._values(X))
        return self.classes_[decided]

    @abstractmethod
    def to_arrays(self) -> Arrays:
        """All that prediction needs, as arrays of numbers or text. Parameters are not saved."""

    @abstractmethod
    def _restore(self, arrays: Arrays) -> None: ...

    @classmethod
    def from_arrays(
        cls, arrays: Arrays, features: tuple[Feature, ...], classes: tuple[str, ...]
    ) -> Self:
        """A classifier that predicts exactly as the one whose `to_arrays` gave these."""
        classifier = cls()
        classifier._describe(features, classes)
        classifier._restore(arrays)
        return classifier

    def _used_columns(self) -> Sequence[int] | None:
        """The columns that prediction reads, or None for all."""
        return None

    def _values(self, X: Any) -> Floats:
        check_is_fitted(self)
        if hasattr(self, "feature_names_in_") and hasattr(X, "columns"):
            validate_data(self, X, reset=False, skip_check_array=True)
            return frames.encode(X, self.features_, self._used_columns())
        values = frames.encode(X, self.features_, self._used_columns())
        validate_data(self, X, reset=False, skip_check_array=True)
        return values


class Selector(SelectorMixin, Estimator):
    """A subclass's `_learn` sets `selected_`: the chosen features' positions, best first."""

    selected_: Ints

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.selected_)
