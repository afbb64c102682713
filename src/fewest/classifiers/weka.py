"""The chestnut paper's classifiers, at the settings that it ran them with in Weka."""

from fewest.classifiers.mlp import MLPClassifier
from fewest.classifiers.rbf_network import RBFNetworkClassifier
from fewest.classifiers.svm import SVMClassifier
from fewest.data.estimator import Classifier
from fewest.trees.c45 import C45Classifier
from fewest.trees.forest import ForestClassifier


def weka_defaults() -> dict[str, Classifier]:
    """MultilayerPerceptron, RBFNetwork, J48, RandomForest and SMO, by registry name. Unseeded."""
    return {
        "mlp": MLPClassifier(training="weka"),
        "rbf_network": RBFNetworkClassifier(ridge=1e-8),
        "c45": _j48(),
        "forest": _forest(max_features="log2+1"),
        "svm": SVMClassifier("linear", C=1.0, scaling="range", calibrate=False, max_rows=20_000),
    }


def paper_models() -> dict[str, Classifier]:
    """The three that the paper tests under noise, by registry name. Unseeded."""
    return {
        "c45": _j48(),
        "forest": _forest(max_features=None),
        "mlp": MLPClassifier(12, epochs=100, training="weka"),
    }


def _j48() -> Classifier:
    return C45Classifier(min_gap=1e-5)


def _forest(max_features: str | None) -> Classifier:
    return ForestClassifier(
        criterion="entropy", max_features=max_features, splitter="best", oob_score=False
    )
