"""A whole study: from a dataset to a result and a model."""

from fewest.data.dataset import Dataset
from fewest.studies.assembly import assemble_result
from fewest.studies.cross_validation import cross_validate
from fewest.studies.examination import examine
from fewest.studies.model import Model
from fewest.studies.ranges import Ranges
from fewest.studies.result import Provenance, Result
from fewest.studies.settings import Settings
from fewest.studies.work import Progress, working_on


def run_study(
    dataset: Dataset, settings: Settings, provenance: Provenance, progress: Progress | None = None
) -> tuple[Result, Model]:
    with working_on(dataset.samples, settings.jobs, progress) as work:
        tested = cross_validate(work, dataset, settings)
        examined = examine(work, dataset, settings, tested)
    model = Model(
        tested.final.narrowed(),
        examined.calibration,
        Ranges.of(dataset.samples.values[:, tested.final.core_]),
        dataset.target,
        dataset.grouping,
        dict(dataset.merged),
        dataset.legend,
        dataset.n_source_bands,
    )
    return assemble_result(dataset, settings, provenance, tested, examined), model
