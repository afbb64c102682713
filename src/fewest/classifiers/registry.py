"""The classifiers that a study compares. Light to import: classes load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from fewest.data.errors import unknown

if TYPE_CHECKING:
    from fewest.data.estimator import Classifier
    from fewest.data.noise import Noise


class Entry(NamedTuple):
    title: str
    module: str
    class_name: str


CLASSIFIERS = {
    "c45": Entry("C4.5", "trees.c45", "C45Classifier"),
    "cart": Entry("CART", "trees.cart", "CARTClassifier"),
    "forest": Entry("Random forest", "trees.forest", "ForestClassifier"),
    "mlp": Entry("MLP", "classifiers.mlp", "MLPClassifier"),
    "rbf_network": Entry("RBF network", "classifiers.rbf_network", "RBFNetworkClassifier"),
    "svm": Entry("SVM", "classifiers.svm", "SVMClassifier"),
    "gaussian": Entry("Gaussian ML", "classifiers.gaussian", "GaussianMLClassifier"),
}


def classifier_class(name: str) -> "type[Classifier]":
    if name not in CLASSIFIERS:
        raise unknown("classifier", name, CLASSIFIERS)
    entry = CLASSIFIERS[name]
    return getattr(import_module(f"fewest.{entry.module}"), entry.class_name)


def make_classifier(choice: Any, seed: int, noise: "Noise | None" = None) -> "Classifier":
    """A fresh classifier from a registry name or any scikit-learn classifier, ours or not.

    It is hardened for `noise`, and takes `seed` unless it has one of its own.
    """
    from sklearn.base import clone

    from fewest.data.estimator import Classifier

    if isinstance(choice, str):
        classifier = classifier_class(choice)()
    elif isinstance(choice, Classifier):
        classifier = clone(choice)
    else:
        from fewest.classifiers.foreign import ForeignClassifier

        classifier = ForeignClassifier(choice)
    for name, value in (("random_state", seed), ("noise", noise)):
        if getattr(classifier, name, False) is None:
            setattr(classifier, name, value)
    return classifier


def classifier_title(choice: Any) -> str:
    if not isinstance(choice, str):
        kind = type(choice)
        ours = {(f"fewest.{e.module}", e.class_name): e.title for e in CLASSIFIERS.values()}
        return ours.get((kind.__module__, kind.__name__), kind.__name__)
    if choice not in CLASSIFIERS:
        raise unknown("classifier", choice, CLASSIFIERS)
    return CLASSIFIERS[choice].title
