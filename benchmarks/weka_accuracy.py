"""Accuracy beside Weka's, at its settings and on its folds: python -m benchmarks.weka_accuracy

Needs the reference sets in ../shared. Each set is run with the fold seeds that Weka was run with.
"""

import numpy as np

from fewest.classifiers.registry import make_classifier
from fewest.classifiers.weka import weka_defaults
from fewest.validation.splits import splits_of
from tests.shared_files import REFERENCE_SETS, expected, reference_samples

WEKA_NAMES = {"forest": "random_forest", "mlp": "mlp", "rbf_network": "rbf_network", "svm": "smo"}


def accuracies(classifier: str, data_set: str, most_seeds: int = 3) -> tuple[float, float] | None:
    """Ours and Weka's in percent, or None where Weka was not run."""
    samples, answers = reference_samples(data_set), expected(data_set)
    theirs = answers["cv"][WEKA_NAMES[classifier]]
    ours = []
    for seed in theirs["seeds"][:most_seeds]:
        right = 0
        for train, test in splits_of(np.array(list(answers["cv_folds"][seed - 1]), int)):
            model = make_classifier(weka_defaults()[classifier], seed)
            model.fit_samples(samples.rows(train))
            right += np.sum(model.decide(samples.values[test]) == samples.labels[test])
        ours.append(100 * right / samples.n_rows)
    return (float(np.mean(ours)), float(np.mean(theirs["accuracy"][:most_seeds]))) if ours else None


def main() -> None:
    for classifier in WEKA_NAMES:
        pairs = {name: pair for name in REFERENCE_SETS if (pair := accuracies(classifier, name))}
        ours, theirs = np.mean(list(pairs.values()), axis=0)
        print(f"{classifier}: {ours:.2f}% against Weka's {theirs:.2f}% on {len(pairs)} sets")
        print("   ", ", ".join(f"{name} {a - b:+.1f}" for name, (a, b) in pairs.items()))


if __name__ == "__main__":
    main()
