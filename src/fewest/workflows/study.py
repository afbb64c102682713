"""A study, from the user's data to the files that it leaves."""

import os
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from fewest.data.dataset import Dataset
from fewest.io.json_text import json_text
from fewest.io.model_file import MODEL, model_bytes
from fewest.io.outputs import check_outputs, staged
from fewest.report.answer import study_text
from fewest.report.pages import notebook_frame, study_page
from fewest.studies.design import without_tiny_classes
from fewest.studies.result import Result
from fewest.studies.run import run_study
from fewest.studies.settings import Settings
from fewest.studies.work import Progress
from fewest.workflows.feature_sheet import with_feature_sheet
from fewest.workflows.inputs import from_keywords, input_paths, load_dataset
from fewest.workflows.options import DataOptions, OutputOptions
from fewest.workflows.provenance import provenance, python_call
from fewest.workflows.saved_model import SavedModel

REPORT, RESULT, MAP = "report.html", "result.json", "map.tif"


@dataclass(frozen=True, repr=False, kw_only=True)
class Study(Result):
    """A result with its model. It prints as the one-screen answer, and shows in a notebook."""

    model: SavedModel

    def save(self, folder: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write the report, the result and the model. `model.map` writes a map."""
        check_outputs((Path(folder) / name for name in (REPORT, RESULT, MODEL)), (), overwrite)
        with staged(Path(folder)) as scratch:
            self._write(scratch)
        self._remove_earlier_model(Path(folder))

    def to_json(self) -> str:
        return json_text({field.name: getattr(self, field.name) for field in fields(Result)})

    def to_html(self) -> str:
        return study_page(self)

    def _write(self, folder: Path) -> None:
        if self.savable:
            (folder / MODEL).write_bytes(model_bytes(self.model))
        (folder / RESULT).write_text(self.to_json(), "utf-8")
        (folder / REPORT).write_text(self.to_html(), "utf-8")

    def _remove_earlier_model(self, folder: Path) -> None:
        """Where no new model replaces it, it would pass for this report's."""
        if not self.savable:
            (folder / MODEL).unlink(missing_ok=True)

    def _repr_html_(self) -> str:
        return notebook_frame(self.to_html())

    def __repr__(self) -> str:
        return study_text(self)


def study(
    data: Any,
    target: Any = None,
    *,
    features: Any = None,
    progress: Progress | None = None,
    **options: Any,
) -> Study:
    """Find the core, test the whole procedure on held-out rows, and fit a model on all of them.

    Parameters
    ----------
    data : path, data frame or array
        A table, or a cube with `labels=`.
    target : str or array
        The column of classes or, with a frame or an array, the classes themselves.
    features : path or data frame, optional
        The sheet of each feature's error, cost and assay.
    progress : callable, optional
        Called with a stage's title, the tasks done and the tasks in all.
    **options
        The options of `fewest study`, with underscores: `group`, `ignore`, `max_features`,
        `noise`, `classifiers`, `protocol`, `seed`, `jobs`, ... Files are written only given `out`.
    """
    keywords = {"target": target, **options}
    reading, settings, output = from_keywords(keywords, DataOptions, Settings, OutputOptions)
    command = python_call(data, keywords | {"features": features})
    return conduct(data, reading, settings, output, command, features, progress)


def conduct(
    data: Any,
    reading: DataOptions,
    settings: Settings,
    output: OutputOptions,
    command: str,
    sheet: Any = None,
    progress: Progress | None = None,
) -> Study:
    dataset = without_tiny_classes(load_dataset(data, reading, settings.seed))
    scene = dataset.positions is not None
    if sheet is not None:
        settings = with_feature_sheet(settings, sheet, dataset.samples.features, reading.ignore)
    if output.out is not None:
        names = (REPORT, RESULT, MODEL, MAP) if scene else (REPORT, RESULT, MODEL)
        paths = [Path(output.out) / name for name in names]
        check_outputs(paths, input_paths(data, reading), output.overwrite)
    result, model = run_study(dataset, settings, provenance(settings.seed, command), progress)
    found = Study(**vars(result), model=SavedModel(**vars(model)))
    if output.out is None:
        return found
    with staged(Path(output.out)) as scratch:
        if scene:
            mapping = progress and partial(progress, "Mapping")
            found = _mapped(found, Path(data), dataset, reading, output, scratch, settings, mapping)
        found._write(scratch)
    found._remove_earlier_model(Path(output.out))
    return found


def _mapped(
    found: Study,
    cube: Path,
    dataset: Dataset,
    reading: DataOptions,
    output: OutputOptions,
    folder: Path,
    settings: Settings,
    progress: Any,
) -> Study:
    from fewest.workflows.maps import scene_previews, write_map

    summary = write_map(
        replace(found.model, extrapolate=True),  # its own cube is in its own units
        cube,
        folder / MAP,
        reading,
        smooth=output.smooth,
        unknown=output.mark_unknown,
        n_jobs=settings.jobs,
        progress=progress,
    )
    return replace(found, map=summary, previews=scene_previews(cube, reading, dataset))
