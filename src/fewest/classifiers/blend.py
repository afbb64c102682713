"""A blend of classifiers that err in different ways."""

from typing import Any

import numpy as np

from fewest.classifiers.registry import classifier_class, make_classifier
from fewest.classifiers.training import hardened
from fewest.classifiers.warp import Warp
from fewest.data.arrays import Arrays, Floats, nested, unnested
from fewest.data.estimator import Classifier, seed_from
from fewest.data.noise import Noise
from fewest.data.samples import Samples

MEMBERS = ("gaussian", "mlp", "svm")


class BlendClassifier(Classifier):
    """The mean of a Gaussian classifier's, an MLP's and an SVM's probabilities."""

    def __init__(self, noise: Noise | float | None = None, random_state: Any = None) -> None:
        self.noise = noise
        self.random_state = random_state

    def _learn(self, samples: Samples) -> None:
        seed = seed_from(self.random_state)
        copies = hardened(samples, self.noise, seed, most_copies=3, most_rows=3000)
        self.warp_ = Warp.fit(copies)
        warped = self.warp_.samples(copies)
        self.members_ = [make_classifier(name, seed).fit_samples(warped) for name in MEMBERS]

    def probabilities(self, values: Floats) -> Floats:
        warped = self.warp_.values(values)
        return np.mean([member.probabilities(warped) for member in self.members_], axis=0)

    def to_arrays(self) -> Arrays:
        arrays = nested("warp", self.warp_.to_arrays())
        for name, member in zip(MEMBERS, self.members_, strict=True):
            arrays |= nested(name, member.to_arrays())
        return arrays

    def _restore(self, arrays: Arrays) -> None:
        self.warp_ = Warp.from_arrays(unnested("warp", arrays), self.n_features_in_)
        described = self.features_, self.class_names_
        self.members_ = [
            classifier_class(name).from_arrays(unnested(name, arrays), *described)
            for name in MEMBERS
        ]
