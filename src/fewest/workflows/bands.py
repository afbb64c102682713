"""`fewest bands`, from the user's data to its two files."""

from pathlib import Path

from fewest.io.json_text import json_text
from fewest.io.outputs import check_outputs, staged
from fewest.report.pages import bands_page
from fewest.studies.design import without_tiny_classes
from fewest.studies.marking import mark_classes
from fewest.studies.result import BandsResult, Provenance
from fewest.studies.work import Progress
from fewest.workflows.inputs import input_paths, load_dataset
from fewest.workflows.options import DataOptions, OutputOptions

PAGE, DATA = "bands.html", "bands.json"


def find_marks(
    data: Path,
    reading: DataOptions,
    output: OutputOptions,
    provenance: Provenance,
    jobs: int,
    progress: Progress,
) -> BandsResult:
    assert output.out is not None
    dataset = without_tiny_classes(load_dataset(data, reading, provenance.seed))
    paths = [output.out / PAGE, output.out / DATA]
    check_outputs(paths, input_paths(data, reading), output.overwrite)
    result = mark_classes(dataset, provenance, jobs, progress)
    with staged(output.out) as scratch:
        (scratch / PAGE).write_text(bands_page(result), "utf-8")
        (scratch / DATA).write_text(json_text(result), "utf-8")
    return result
