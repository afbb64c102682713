"""What a ranking method is given, and what it returns."""

from typing import Any, NamedTuple

from fewest.data.arrays import Floats
from fewest.data.samples import Samples
from fewest.validation.splits import sample_by_class


class Settings(NamedTuple):
    seed: int = 0
    n_jobs: int | None = None
    quick: bool = False  # a step that is slow on large tables may sample
    classifier: Any = None  # the wrapper's


class Scores(NamedTuple):
    values: Floats
    note: str | None = None
    baseline: float = 0.0  # what a feature that tells nothing scores
    tie_break: Floats | None = None  # orders equal values, higher first


def at_most(samples: Samples, n_rows: int, seed: int) -> tuple[Samples, str | None]:
    """About `n_rows` of the rows, and a note if that is not all of them."""
    rows = sample_by_class(samples.labels, n_rows, seed)
    if len(rows) == samples.n_rows:
        return samples, None
    return samples.rows(rows), f"Scored on a sample of {len(rows):,} of {samples.n_rows:,} rows."
