"""Weka, through python-weka-wrapper3. Its data is loaded before any timing starts."""

import logging
import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

from benchmarks.speed.inputs import evenly, head
from benchmarks.speed.timing import Absent, Timing, timed
from fewest.data.samples import Samples

MOST_ROWS = 20_000
_WARM_UP_ROWS = 150


@cache
def _start() -> None:
    from weka.core import jvm

    if not shutil.which("java"):
        raise Absent("Java is not installed")
    jvm.start(max_heap_size="4g", logging_level=logging.ERROR)


def instances(samples: Samples) -> Any:
    _start()
    from weka.core.converters import Loader

    def kind(n_levels: int) -> str:
        return "{" + ",".join(map(str, range(n_levels))) + "}" if n_levels else "numeric"

    counts = [*samples.level_counts, samples.n_classes]
    header = "".join(f"@attribute a{i} {kind(count)}\n" for i, count in enumerate(counts))
    cells = pl.DataFrame(np.column_stack([samples.values, samples.labels]), orient="row")
    cells = cells.fill_nan(None).with_columns(pl.nth(np.flatnonzero(counts).tolist()).cast(int))
    rows = cells.write_csv(include_header=False, null_value="?")
    with TemporaryDirectory() as folder:
        path = Path(folder) / "table.arff"
        path.write_text(f"@relation table\n{header}@data\n{rows}")
        data = Loader("weka.core.converters.ArffLoader").load_file(str(path))
    data.class_is_last()
    return data


def fit(name: str, options: str, train: Samples, test: Samples) -> Timing:
    """The time to build a classifier, and its hits on the test rows."""
    data = instances(train)
    from weka.classifiers import Classifier

    model = Classifier(f"weka.classifiers.{name}", options=options.split())
    model.build_classifier(instances(head(train, _WARM_UP_ROWS)))
    timing = timed(lambda: model.build_classifier(data))
    return timing.having(hits=test.labels == [model.classify_instance(r) for r in instances(test)])


def rank(name: str, samples: Samples) -> Timing:
    """For an evaluator that does its work when it is built."""
    data = instances(samples)
    evaluator = _evaluator(name)
    timing = timed(lambda: evaluator.build_evaluator(data))
    return timing.having(scores=_scores(evaluator, range(samples.n_features)))


def oner(samples: Samples, most_features: int) -> Timing:
    """Each feature is cross-validated apart from the others, so a sample of them scales."""
    data, some = instances(samples), evenly(samples.n_features, most_features).tolist()
    evaluator = _evaluator("OneRAttributeEval")
    evaluator.build_evaluator(data)
    timing = timed(lambda: _scores(evaluator, some))
    timing = timing.having(scores=timing.result)
    return timing.scaled(samples.n_features / len(some), f"{len(some)} features")


def wrapper(samples: Samples) -> Timing:
    """A forward search by naive Bayes' accuracy on five folds, with no repeats."""
    data = instances(samples)
    from weka.attribute_selection import ASSearch

    evaluator = _evaluator("WrapperSubsetEval", "-B weka.classifiers.bayes.NaiveBayes -F 5 -T -1")
    evaluator.build_evaluator(data)
    return timed(lambda: ASSearch("weka.attributeSelection.GreedyStepwise").search(evaluator, data))


def _evaluator(name: str, options: str = "") -> Any:
    from weka.attribute_selection import ASEvaluation

    return ASEvaluation(f"weka.attributeSelection.{name}", options=options.split())


def _scores(evaluator: Any, features: Sequence[int]) -> Any:
    return np.array([evaluator.jobject.evaluateAttribute(i) for i in features])
