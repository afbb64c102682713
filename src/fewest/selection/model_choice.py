"""The classifier that predicts from the core."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fewest.classifiers.blend import BlendClassifier
from fewest.classifiers.rare_classes import class_weights, thinned
from fewest.classifiers.registry import (
    CLASSIFIERS,
    classifier_class,
    classifier_title,
    make_classifier,
)
from fewest.compute.parallel import on_threads
from fewest.data.errors import FewestError
from fewest.data.estimator import Classifier
from fewest.data.hardening import hardened
from fewest.data.noise import Noise
from fewest.data.samples import Samples
from fewest.validation.splits import stratified_splits

BLEND, BLEND_TITLE = "blend", "Blend"
CHOICE_ROWS = 3000
CHOICE_FOLDS = 3


class Chosen(NamedTuple):
    model: Classifier
    title: str


def fit_model(
    samples: Samples,
    choices: Sequence[Any] | None,
    noise: Noise | None,
    seed: int,
    n_jobs: int | None,
) -> Chosen:
    """The blend or, of `choices`, the most accurate on inner splits. The earlier wins a tie."""
    if choices is None:
        return Chosen(BlendClassifier(noise, seed).fit_samples(samples), BLEND_TITLE)
    best = choices[0]
    if len(choices) > 1:
        hits = on_threads(lambda choice: _hits(choice, samples, noise, seed), choices, n_jobs)
        best = choices[int(np.argmax(hits))]
    model = make_classifier(best, seed, noise).fit_samples(_rare_rows_repeated(samples))
    return Chosen(model, classifier_title(best))


def kind_of(model: Classifier) -> str:
    """The name under which a model is saved."""
    names = {entry.class_name: name for name, entry in CLASSIFIERS.items()}
    name = BLEND if type(model) is BlendClassifier else names.get(type(model).__name__)
    if name is None:
        raise FewestError("Only fewest's own classifiers can be saved: pickle this one instead.")
    return name


def class_of(kind: str) -> type[Classifier]:
    return BlendClassifier if kind == BLEND else classifier_class(kind)


def _hits(choice: Any, samples: Samples, noise: Noise | None, seed: int) -> float:
    """The weight of the held-out rows that a classifier gets right, with their error if stated."""
    some = thinned(samples, CHOICE_ROWS, seed)
    weights = class_weights(samples) * samples.class_counts / np.maximum(some.class_counts, 1)
    total = 0.0
    for train, test in stratified_splits(some, CHOICE_FOLDS, seed):
        model = make_classifier(choice, seed, noise)
        model.fit_samples(_rare_rows_repeated(some.rows(train)))
        unseen = hardened(some.rows(test), noise, seed, most_copies=10, most_rows=CHOICE_ROWS)
        right = model.decide(unseen.values) == unseen.labels
        total += weights[unseen.labels] @ right * len(test) / unseen.n_rows
    return total


def _rare_rows_repeated(samples: Samples) -> Samples:
    """Class weights in a form that any classifier takes. The repeats of a row share a group."""
    repeats = np.rint(class_weights(samples)).astype(np.intp)[samples.labels]
    if repeats.max() == 1:
        return samples
    rows = np.arange(samples.n_rows)
    grouped = replace(samples, groups=rows if samples.groups is None else samples.groups)
    return grouped.rows(np.repeat(rows, repeats))
