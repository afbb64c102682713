"""Real data and Weka's and rpart's answers, which lie beside the checkout where present."""

import json
from functools import cache
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")

REFERENCE_SETS = [
    "breast-cancer",
    "contact-lenses",
    "credit-g",
    "diabetes",
    "glass",
    "ionosphere",
    "iris",
    "labor",
    "segment-challenge",
    "soybean",
    "vote",
    "vowel",
    "wdbc",
    "weather.numeric",
    "wine",
]


@cache
def expected(name):
    return json.loads((SHARED / f"reference/expected/{name}.json").read_text())


@cache
def reference_samples(name):
    """All rows and attributes of a reference set, with levels and classes in declared order."""
    import csv

    import numpy as np

    from fewest.data.samples import Feature, Samples

    answers = expected(name)
    features = tuple(
        Feature(a["name"], a["values"] and tuple(a["values"])) for a in answers["attributes"]
    )
    levels = [f.levels for f in features] + [tuple(answers["classes"])]
    lines = (SHARED / f"reference/arff/{name}.arff").read_text().splitlines()
    lines = lines[[line.strip().lower() for line in lines].index("@data") + 1 :]
    lines = [line for line in lines if line.strip() and not line.startswith("%")]
    table = np.array(
        [
            [
                np.nan if c.strip() == "?" else known.index(c.strip()) if known else float(c)
                for c, known in zip(row, levels, strict=True)
            ]
            for row in csv.reader(lines, quotechar="'", skipinitialspace=True)
        ],
        float,
    )
    return Samples(table[:, :-1].copy(), features, table[:, -1].astype(np.intp), levels[-1])
