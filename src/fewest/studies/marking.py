"""The markers of every class and pair, without a whole study."""

from functools import partial
from itertools import combinations

from fewest import __version__
from fewest.data.dataset import Dataset
from fewest.data.errors import FewestError
from fewest.selection.markers import pair_markers
from fewest.studies.data_summary import DataSummary
from fewest.studies.design import held_out_plan
from fewest.studies.result import BandsResult, Marks, Provenance
from fewest.studies.signatures import signatures
from fewest.studies.work import Progress, working_on

MOST_CLASSES = 64  # 2,016 pairs


def mark_classes(
    dataset: Dataset, provenance: Provenance, jobs: int, progress: Progress | None
) -> BandsResult:
    samples, seed = dataset.samples, provenance.seed
    if samples.n_classes > MOST_CLASSES:
        raise FewestError(
            f"{samples.n_classes} classes make too many pairs: name at most {MOST_CLASSES} with "
            "--classes."
        )
    plan, labels = held_out_plan(dataset, seed), range(samples.n_classes)
    mark = partial(pair_markers, splits=plan.repeats[0], seed=seed)
    with working_on(samples, jobs, progress) as work:
        batches = work.stage(
            "Growing a tree for each class and pair",
            [partial(mark, pairs=[(label, None)]) for label in labels],
            [partial(mark, pairs=[pair]) for pair in combinations(labels, 2)],
        )
    classes, pairs = ([marker for found in batch for marker in found] for batch in batches)
    marks = Marks(classes, pairs, signatures(samples))
    summary = DataSummary.of(dataset)
    return BandsResult(__version__, summary, plan.held_out, list(plan.notes), marks, provenance)
