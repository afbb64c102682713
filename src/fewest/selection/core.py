"""The fewest features that tell the classes apart, and a classifier on them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from fewest.classifiers.rare_classes import class_weights
from fewest.classifiers.registry import classifier_title
from fewest.data.arrays import Arrays, Bools, Floats, Ints, nested, unnested
from fewest.data.costs import Costs
from fewest.data.errors import FewestError
from fewest.data.estimator import Classifier, seed_from
from fewest.data.noise import Noise
from fewest.data.parameters import check_positive
from fewest.data.phrases import listed
from fewest.data.samples import Samples, feature_indices
from fewest.selection.core_path import Step, trace_curve
from fewest.selection.core_search import MOST_COLUMNS, Search, search_space
from fewest.selection.limits import Limits
from fewest.selection.model_choice import class_of, fit_model, kind_of
from fewest.selection.space import Space

__all__ = ["CoreClassifier", "Step"]


class CoreClassifier(Classifier):
    """Picks a core of features, and predicts from the core alone.

    It takes rows of the full width, and ignores the values outside the core.

    Parameters
    ----------
    max_features : int, optional
        The most features that the core may have. All are used unless fewer are measurably
        better. By default the core is the smallest within `max_loss` of the best size.
    noise : Noise or float, optional
        The measurement error expected in use. The core is chosen, and the model trained, for it.
    random_state : int, optional
        Seeds the splits, the noise and the model.
    classifiers : list, optional
        Names such as "cart", or scikit-learn classifiers, of which the most accurate on inner
        splits is used. By default the model is a blend.
    keep : list of str or int
        Features that the core must hold, by name or position.
    costs : Costs or mapping, optional
        Each feature's cost, by name. The core is then the cheapest within `max_loss` of the best.
    budget : float, optional
        The most that the core may cost. The best core within it is taken.
    max_loss : float
        The accuracy that may be given up for a smaller or cheaper core: 0.01 is one point.
    n_jobs : int, optional
        Threads. They don't change the result.

    Attributes
    ----------
    core_ : the positions of the core's features, the most useful first.
    model_ : the classifier, which takes the core's columns in that order.
    recommended_ : the model's title.
    path_ : a `Step` for each size or cost tried.
    all_features_accuracy_ : the path's estimate for all the features.
    given_up_ : how far the core's smoothed accuracy is below the path's best.
    notes_ : sentences on anything unusual that the fit did.
    """

    core_: Ints
    model_: Classifier

    def __init__(
        self,
        max_features: int | None = None,
        noise: Noise | float | None = None,
        random_state: Any = None,
        *,
        classifiers: Sequence[Any] | None = None,
        keep: Sequence[str | int] = (),
        costs: Costs | Mapping[str, float] | None = None,
        budget: float | None = None,
        max_loss: float = 0.01,
        n_jobs: int | None = None,
    ) -> None:
        self.max_features = max_features
        self.noise = noise
        self.random_state = random_state
        self.classifiers = classifiers
        self.keep = keep
        self.costs = costs
        self.budget = budget
        self.max_loss = max_loss
        self.n_jobs = n_jobs

    def _learn(self, samples: Samples) -> None:
        limits, choices = self._limits(samples), self._choices()
        noise, seed = Noise.of(self.noise), seed_from(self.random_state)
        if noise:
            noise.check_names(samples.features)
        space = search_space(samples, noise, seed)
        self._choose_core(space, limits, seed)
        core = samples.columns(self.core_)
        self.model_, self.recommended_ = fit_model(core, choices, noise, seed, self.n_jobs)
        self.notes_ = tuple(_notes(samples, space))

    def _choose_core(self, space: Space, limits: Limits, seed: int) -> None:
        search = Search(space, limits, seed)
        cheapest = min(((i,) for i in range(self.n_features_in_)), key=limits.cost)
        front = search.front() or [cheapest]  # where no feature varies, any will do
        curve = trace_curve(space, front, limits, seed, self.n_jobs)
        frugal = self.budget is None and (self.max_features is None or self.costs is not None)
        place = curve.choice(self.max_loss, frugal)
        core = search.ranked(search.improved(front[place]))
        cost = None if self.costs is None else limits.cost(core)
        self.core_, self.path_ = np.array(core), list(curve.steps)
        self.path_[place] = replace(self.path_[place], features=core, cost=cost)
        self.given_up_ = max(step.smoothed for step in self.path_) - self.path_[place].smoothed
        self.all_features_accuracy_ = curve.all_features

    def _limits(self, samples: Samples) -> Limits:
        check_positive(self, whole=("max_features",))
        if not (isinstance(self.max_loss, Real) and 0 <= self.max_loss < 1):
            raise FewestError(
                f"max_loss must be from 0 to 1 (0.01 is a point), not {self.max_loss!r}."
            )
        wanted = [self.keep] if isinstance(self.keep, str) else self.keep
        keep = tuple(dict.fromkeys(feature_indices(wanted, samples.features)))
        if len(keep) > (self.max_features or len(keep)):
            raise FewestError(
                f"{len(keep)} features are to be kept, but max_features is {self.max_features}."
            )
        costs = Costs.of(self.costs)
        limits = Limits(keep, self.max_features, costs and costs.bills(samples.names), self.budget)
        if self.budget is not None:
            _check_budget(limits, samples.n_features)
        return limits

    def _choices(self) -> list[Any] | None:
        if self.classifiers is None:
            return None
        several = isinstance(self.classifiers, list | tuple)
        choices = list(self.classifiers) if several else [self.classifiers]
        if not [classifier_title(choice) for choice in choices]:
            raise FewestError("classifiers is empty. Name at least one, or leave it out.")
        return choices

    def probabilities(self, values: Floats) -> Floats:
        return self.model_.probabilities(np.take(values, self.core_, axis=1))

    def decide(self, values: Floats) -> Ints:
        return self.model_.decide(np.take(values, self.core_, axis=1))

    def get_support(self, indices: bool = False) -> Bools | Ints:
        """Which features are in the core: a mask, or their positions in the input's order."""
        check_is_fitted(self)
        return np.sort(self.core_) if indices else np.isin(range(self.n_features_in_), self.core_)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> NDArray[Any]:
        """The names of the core's features, in the input's order."""
        support = self.get_support()
        names = [f.name for f in self.features_] if input_features is None else input_features
        return np.array(names, object)[support]

    def narrowed(self) -> Self:
        """The same fitted model, taking just the core's columns in the order of `core_`."""
        narrow = type(self)()
        narrow._describe(tuple(self.features_[i] for i in self.core_), self.class_names_)
        narrow.classes_, narrow.core_ = self.classes_, np.arange(len(self.core_))
        narrow.model_, narrow.recommended_ = self.model_, self.recommended_
        return narrow

    def _used_columns(self) -> Sequence[int]:
        return self.core_.tolist()

    def to_arrays(self) -> Arrays:
        names = {"kind": np.array(kind_of(self.model_)), "title": np.array(self.recommended_)}
        return {"core": self.core_} | names | nested("model", self.model_.to_arrays())

    def _restore(self, arrays: Arrays) -> None:
        core = arrays["core"]
        if core.ndim != 1 or not core.size or not np.isin(core, range(self.n_features_in_)).all():
            raise ValueError("The core is not among the model's features.")
        self.core_, self.recommended_ = core.astype(np.intp), str(arrays["title"])
        features = tuple(self.features_[i] for i in self.core_)
        saved = unnested("model", arrays)
        self.model_ = class_of(str(arrays["kind"])).from_arrays(saved, features, self.class_names_)


def _check_budget(limits: Limits, n_features: int) -> None:
    if limits.bills is None:
        raise FewestError("A budget needs the features' costs. Give those too.")
    if not isinstance(limits.budget, Real):
        raise FewestError(f"budget must be a number, not {limits.budget!r}.")
    least = min(limits.cost(limits.keep or (i,)) for i in range(n_features))
    if not limits.affords(least):
        what = "the features to keep cost" if limits.keep else "the cheapest feature costs"
        raise FewestError(f"The budget is {limits.budget:g}, but {what} {least:g}.")


def _notes(samples: Samples, space: Space) -> Iterator[str]:
    if len(space.labels) < samples.n_rows:
        used = f"{len(space.labels):,} of the {samples.n_rows:,} rows"
        yield f"The core was chosen on a sample: {used}."
    if len(space.source) > MOST_COLUMNS:
        yield (
            f"The core was chosen among the {MOST_COLUMNS} features that tell most alone,"
            " and pairs that tell only together."
        )
    if rare := [samples.classes[i] for i in np.flatnonzero(class_weights(samples) > 1)]:
        yield f"Rare classes were weighted up, so that the model can't ignore them: {listed(rare)}."
