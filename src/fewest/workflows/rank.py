"""Ranking the features of a table or a scene."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from fewest.data.dataset import Dataset
from fewest.ranking.ranking import rank_features
from fewest.ranking.registry import RANKERS, ranker
from fewest.studies.rankings import EXACT_ROWS, Rankings, side_by_side
from fewest.studies.work import Progress, working_on
from fewest.workflows.inputs import from_keywords, load_dataset
from fewest.workflows.options import DataOptions


def rank(
    data: Any,
    target: Any = None,
    *,
    method: str | Sequence[str] = (),
    seed: int = 0,
    jobs: int = -1,
    **options: Any,
) -> dict[str, dict[str, float]]:
    """Score every feature on all rows: `{method: {feature: score}}`, the best feature first.

    `method` names one or more methods; by default all are run. `data`, `target` and `options`
    are as for `study`.
    """
    (reading,) = from_keywords({"target": target, **options}, DataOptions)
    dataset = load_dataset(data, reading, seed)
    methods = [method] if isinstance(method, str) else method
    return scores_by_method(rank_dataset(dataset, methods, seed, jobs))


def rank_dataset(
    dataset: Dataset,
    methods: Sequence[str],
    seed: int,
    jobs: int,
    top: int | None = None,
    progress: Progress | None = None,
) -> Rankings:
    samples, names = dataset.samples, list(dict.fromkeys(methods or RANKERS))
    for name in names:
        ranker(name)
    each = partial(
        rank_features,
        seed=seed,
        n_jobs=jobs if len(names) == 1 else None,
        quick=samples.n_rows > EXACT_ROWS,
    )
    with working_on(samples, jobs, progress) as work:
        (rankings,) = work.stage("Ranking", [partial(each, method=name) for name in names])
    return side_by_side(samples, rankings, top)


def scores_by_method(rankings: Rankings) -> dict[str, dict[str, float]]:
    return {ranking.method: ranking.scores for ranking in rankings.methods}
