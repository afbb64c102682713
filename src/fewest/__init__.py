"""Find the fewest measurements that tell classes apart."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fewest.classifiers.gaussian import GaussianMLClassifier
    from fewest.classifiers.mlp import MLPClassifier
    from fewest.classifiers.rbf_network import RBFNetworkClassifier
    from fewest.classifiers.svm import SVMClassifier
    from fewest.data.errors import FewestError
    from fewest.data.noise import Noise
    from fewest.selection.consensus import ConsensusSelector
    from fewest.selection.core import CoreClassifier
    from fewest.selection.rank_selector import RankSelector
    from fewest.selection.subset_selector import SubsetSelector
    from fewest.trees.c45 import C45Classifier
    from fewest.trees.cart import CARTClassifier
    from fewest.trees.forest import ForestClassifier
    from fewest.workflows.rank import rank
    from fewest.workflows.saved_model import load
    from fewest.workflows.study import study

# Imported on first use, so that `fewest --help` doesn't wait for scikit-learn.
_MODULES = {
    "C45Classifier": "trees.c45",
    "CARTClassifier": "trees.cart",
    "ConsensusSelector": "selection.consensus",
    "CoreClassifier": "selection.core",
    "FewestError": "data.errors",
    "ForestClassifier": "trees.forest",
    "GaussianMLClassifier": "classifiers.gaussian",
    "MLPClassifier": "classifiers.mlp",
    "Noise": "data.noise",
    "RBFNetworkClassifier": "classifiers.rbf_network",
    "RankSelector": "selection.rank_selector",
    "SVMClassifier": "classifiers.svm",
    "SubsetSelector": "selection.subset_selector",
    "load": "workflows.saved_model",
    "rank": "workflows.rank",
    "study": "workflows.study",
}
__all__ = [
    "C45Classifier",
    "CARTClassifier",
    "ConsensusSelector",
    "CoreClassifier",
    "FewestError",
    "ForestClassifier",
    "GaussianMLClassifier",
    "MLPClassifier",
    "Noise",
    "RBFNetworkClassifier",
    "RankSelector",
    "SVMClassifier",
    "SubsetSelector",
    "load",
    "rank",
    "study",
]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'fewest' has no attribute {name!r}")
    return getattr(import_module(f"fewest.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
