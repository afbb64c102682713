"""Fitting and applying the classifiers. The peers' input is prepared outside their time."""

import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np
from sklearn import neural_network, tree
from sklearn.exceptions import ConvergenceWarning

import fewest
from benchmarks.speed import weka
from benchmarks.speed.inputs import evenly, filled, for_fewest, head, size, split, standardised
from benchmarks.speed.timing import Race, Timing, timed
from fewest.data.samples import Samples

MANY_ROWS = 50_000  # scikit-learn's trees take minutes on many more
SVM_ROWS = 4000
PACKAGES = {"scikit-learn": "sklearn", "intelex": "sklearnex"}


def _fit(model: Any, form: Callable[[Samples], Any], train: Samples, test: Samples) -> Timing:
    values = form(train)
    timing = timed(lambda: model.fit(values, train.labels))
    return timing.having(hits=model.predict(form(test)) == test.labels)


def _fit_on_part(model: Any, train: Samples, test: Samples) -> Timing:
    """A tree's time grows faster than its rows, so this scaling flatters the peer."""
    part = head(train, MANY_ROWS)
    timing = _fit(model, filled, part, test)
    return timing.scaled(train.n_rows / part.n_rows, f"{part.n_rows:,} rows")


def _predict(fitted: Timing, values: Any) -> Timing:
    return timed(lambda: fitted.result.predict(values)).having(hits=fitted.hits)


def _repeated(samples: Samples, n_rows: int) -> Samples:
    n_rows = min(n_rows, 10_000_000 // samples.n_features)
    return samples.rows(np.arange(n_rows) % samples.n_rows)


def cart(samples: Samples) -> Iterator[Race]:
    train, test = split(samples)
    surrogates = 5 if np.isnan(samples.values).any() else 0
    ours = fewest.CARTClassifier(pruned=False, max_surrogates=surrogates)
    theirs = tree.DecisionTreeClassifier(random_state=0)
    yield Race(
        f"CART fit, {size(train)}",
        _fit(ours, for_fewest, train, test),
        {"scikit-learn": partial(_fit_on_part, theirs, train, test)},
        {"scikit-learn": 6},
    )


def c45(samples: Samples) -> Iterator[Race]:
    train, test = split(head(samples, weka.MOST_ROWS))
    yield Race(
        f"C4.5 fit, {size(train)}",
        _fit(fewest.C45Classifier(min_gap=1e-5), for_fewest, train, test),
        {"Weka": partial(weka.fit, "trees.J48", "", train, test)},
        {"Weka": 8},
    )


def _n_trees(samples: Samples) -> int:
    return 100 if samples.n_rows < MANY_ROWS else 10


@cache
def fitted_forest(maker: str, samples: Samples) -> Timing:
    """Kept for the steps that predict with it."""
    settings = {"n_estimators": _n_trees(samples), "n_jobs": 1, "random_state": 0}
    if maker == "fewest":
        ours = fewest.ForestClassifier(oob_score=False, **settings)
        return _fit(ours, for_fewest, *split(samples))
    model = import_module(f"{PACKAGES[maker]}.ensemble").RandomForestClassifier(**settings)
    if maker == "intelex":
        return _fit(model, filled, *split(samples))
    return _fit_on_part(model, *split(samples))


def forest_fit(samples: Samples) -> Iterator[Race]:
    yield Race(
        f"forest fit, {_n_trees(samples)} trees, {size(split(samples)[0])}",
        fitted_forest("fewest", samples),
        {peer: partial(fitted_forest, peer, samples) for peer in PACKAGES},
        {"scikit-learn": 8, "intelex": 2},
    )


def forest_predict(samples: Samples) -> Iterator[Race]:
    training, new = head(samples, MANY_ROWS), _repeated(samples, MANY_ROWS)

    def theirs(peer: str) -> Timing:
        return _predict(fitted_forest(peer, training), filled(new))

    yield Race(
        f"forest predict, {_n_trees(training)} trees, {size(new)}",
        _predict(fitted_forest("fewest", training), for_fewest(new)),
        {peer: partial(theirs, peer) for peer in PACKAGES},
        {"scikit-learn": 3},
    )


def svm_predict(samples: Samples) -> Iterator[Race]:
    train, test = (head(part, SVM_ROWS) for part in split(samples))
    new, matrix = _repeated(samples, 2 * SVM_ROWS), partial(standardised, training=train)
    settings = {"C": 10.0, "gamma": 1 / matrix(test).shape[1]}

    def predict(model: Any, form: Callable[[Samples], Any]) -> Timing:
        hits = model.fit(form(train), train.labels).predict(form(test)) == test.labels
        return _predict(Timing(0, model, hits=hits), form(new))

    def theirs(peer: str) -> Timing:
        model = import_module(f"{PACKAGES[peer]}.svm").SVC(**settings)
        model.n_jobs = 1  # intelex's threads
        return predict(model, matrix)

    yield Race(
        f"SVM predict, {size(new)}",
        predict(fewest.SVMClassifier(calibrate=False, **settings), for_fewest),
        {peer: partial(theirs, peer) for peer in PACKAGES},
        {"scikit-learn": 8, "intelex": 2},
    )


def mlp(samples: Samples) -> Iterator[Race]:
    """The chestnut paper's net, 12 hidden units for 100 epochs, on ten of the features."""
    train, test = split(head(samples, weka.MOST_ROWS // 2).columns(evenly(samples.n_features, 10)))
    ours = partial(fewest.MLPClassifier, 12, penalty=0.1, epochs=100, random_state=0)
    in_weka = cache(
        partial(weka.fit, "functions.MultilayerPerceptron", "-H 12 -N 100", train, test)
    )

    def in_scikit_learn() -> Timing:
        model = neural_network.MLPClassifier(
            (12,), learning_rate_init=0.01, max_iter=100, n_iter_no_change=100, random_state=0
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return _fit(model, partial(standardised, training=train), train, test)

    yield Race(
        f"MLP fit, {size(train)}",
        _fit(ours(), for_fewest, train, test),
        {"scikit-learn": in_scikit_learn, "Weka": in_weka},
        {"scikit-learn": 3, "Weka": 3},
    )
    yield Race(
        f"MLP fit by Weka's rule, {size(train)}",
        _fit(ours(training="weka"), for_fewest, train, test),
        {"Weka": in_weka},
        {"Weka": 3},
    )
