"""Applying a model to a table or a cube."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fewest.data.arrays import Ints
from fewest.data.csv_text import csv_bytes
from fewest.data.errors import FewestError
from fewest.data.phrases import listed
from fewest.data.table import Table
from fewest.io.outputs import check_outputs, staged, write_whole
from fewest.io.scenes.formats import VECTOR_SUFFIXES
from fewest.studies.assessment import NO_CLASS, Assessment, score_against
from fewest.studies.model import Model
from fewest.studies.prediction import Lot, PredictionSummary
from fewest.studies.work import Progress
from fewest.validation.metrics import Performance
from fewest.workflows.inputs import as_frame, input_paths
from fewest.workflows.options import DataOptions, OutputOptions
from fewest.workflows.scenes import is_scene, scene_truth
from fewest.workflows.tables import dataset_of, group_codes, open_table


@dataclass(frozen=True, kw_only=True)
class Questions:
    """Columns of the new table that ask for more than each row's class."""

    claimed: str | None = None
    truth: str | None = None
    group: str | None = None
    level: float = 0.05


def predict_file(
    model: Model,
    model_path: Path,
    data: Path,
    reading: DataOptions,
    output: OutputOptions,
    asked: Questions,
    jobs: int,
    progress: Progress,
) -> tuple[PredictionSummary, Path]:
    """Write a table's predictions or a cube's map. Also gives the file's name."""
    scene = is_scene(data, reading)
    if scene and (asked.claimed or asked.group):
        raise FewestError("--claimed and --group name columns of a table, and this is a scene.")
    if not scene and (output.smooth or output.mark_unknown or reading.target):
        raise FewestError(
            "--smooth, --mark-unknown and --target are for a scene. "
            "To score a table, name its column of classes with --truth."
        )
    if scene and asked.truth:
        reading = replace(reading, labels=Path(asked.truth))
    out = output.out or Path(f"{data.stem}-map.tif" if scene else f"{data.stem}-predicted.csv")
    check_out_suffix(out, scene)
    check_outputs([out], [model_path, *input_paths(data, reading)], output.overwrite)
    if scene:
        mapping = partial(progress, "Mapping")
        return predict_scene(model, data, reading, replace(output, out=out), jobs, mapping), out
    frame, summary = predict_table(model, data, reading, asked)
    write_whole(out, csv_bytes(frame))
    return summary, out


def predict_table(
    model: Model, data: Any, reading: DataOptions, asked: Questions
) -> tuple[pl.DataFrame, PredictionSummary]:
    """The input's columns followed by the answers, and a summary of them."""
    table = open_table(as_frame(data), reading)
    values, notes = table.values_for(model.features)
    notes = [*table.notes, *notes]
    assessment = Assessment.of(model, values, asked.level)
    if (blank := np.flatnonzero(~assessment.measured)).size:
        notes.append(f"No answer for {table.rows_named(blank)}: no core feature has a value.")
    if doubtful := np.count_nonzero(assessment.likeliest_is_ruled_out):
        notes.append(
            f"For {doubtful:,} of the rows even the predicted class is ruled out, as happens to "
            f"about {asked.level:.0%} of true ones. See not_ruled_out."
        )
    columns, lots, truth = assessment.answers(), None, None
    if asked.claimed:
        columns += assessment.claims(_classes(model, table, asked.claimed, "Untestable", notes))
    if asked.group:
        lots = _lots(table, asked.group, notes)
        columns += assessment.lots(lots)
    if asked.truth:
        true = _classes(model, table, asked.truth, "Not scored", notes)
        units = lots if asked.group else _truth_groups(model, table, asked.truth, notes)
        truth = score_against(model, true, assessment.labels, units)
    answers = pl.DataFrame(columns)
    predicted = Counter(answers["predicted"])
    summary = PredictionSummary(
        table.name,
        [feature.title for feature in model.features],
        {name: predicted[name] for name in model.classes},
        int((answers["unlike_any_class"] == "yes").sum()),
        notes,
        claims=dict(Counter(answers["claim"])) if asked.claimed else {},
        lots=[] if lots is None else _lot_answers(table.text(str(asked.group)), lots, answers),
        truth=truth,
    )
    return _beside_input(table, answers), summary


def predict_scene(
    model: Model,
    cube: Path,
    reading: DataOptions,
    output: OutputOptions,
    jobs: int = -1,
    progress: Callable[[int, int], None] | None = None,
) -> PredictionSummary:
    """Write the map to `output.out`. With `reading.labels`, also score the model on those."""
    from fewest.workflows.maps import write_map

    assert output.out is not None
    notes: list[str] = []
    truth = None if reading.labels is None else _scene_score(model, cube, reading, notes)
    with staged(output.out.parent) as scratch:
        mapped = write_map(
            model,
            cube,
            scratch / output.out.name,
            reading,
            smooth=output.smooth,
            unknown=output.mark_unknown,
            n_jobs=jobs,
            progress=progress,
        )
    return PredictionSummary(
        cube.name,
        [feature.title for feature in model.features],
        {each.name: each.pixels for each in mapped.classes},
        mapped.unknown_pixels,
        [*notes, *mapped.notes],
        truth=truth,
        map=mapped,
    )


def _scene_score(model: Model, cube: Path, reading: DataOptions, notes: list[str]) -> Performance:
    if reading.labels and reading.labels.suffix.lower() in VECTOR_SUFFIXES:
        reading = replace(reading, target=reading.target or model.target)
    dataset = scene_truth(cube, reading, model.features, 0, model.n_source_bands)
    samples = dataset.samples
    model.check_units(samples.values)
    places = _class_places(model)
    if strangers := [name for name in samples.classes if name not in places]:
        notes.append(f"Not scored, as unknown to the model: {listed(strangers)}.")
    notes += dataset.notes
    true = np.array([places.get(name, NO_CLASS) for name in samples.classes])[samples.labels]
    return score_against(model, true, model.classify(samples.values)[0], samples.groups)


def _class_places(model: Model) -> dict[str, int]:
    places = {name: place for place, name in enumerate(model.classes)}
    return places | {label: places[name] for label, name in model.merged.items() if name in places}


def _classes(model: Model, table: Table, column: str, fate: str, notes: list[str]) -> Ints:
    """Each row's class, or NO_CLASS. `fate` is what becomes of a label unknown to the model."""
    places = _class_places(model)
    codes, unseen = table.known_codes(column, tuple(places))
    if np.isnan(codes).all():
        raise FewestError(f"{column!r} holds none of the model's classes: {listed(model.classes)}.")
    if unseen:
        notes.append(f"{fate}, as unknown to the model: {listed(unseen)}.")
    return np.array([*places.values(), NO_CLASS])[np.nan_to_num(codes, nan=-1).astype(int)]


def _lots(table: Table, column: str, notes: list[str]) -> Ints:
    """A row that names no lot is a lot of its own."""
    codes = group_codes(table, column, notes)
    return np.unique(np.where(codes < 0, -1 - np.arange(len(codes)), codes), return_inverse=True)[1]


def _truth_groups(model: Model, table: Table, truth: str, notes: list[str]) -> Ints | None:
    """The study's column of groups if the table has it, or else any groups that can be found."""
    if model.grouping and table.matches(model.grouping):
        notes.append(f"The interval counts the groups in {model.grouping}, as the study did.")
        return _lots(table, model.grouping, notes)
    try:
        found = dataset_of(table, DataOptions(target=truth))
    except FewestError:  # such as a single class, or a fault in a column that the model ignores
        return None
    if found.samples.groups is None:
        return None
    notes.append(f"The interval counts groups, one for each {found.grouping}.")
    units = np.full(table.n_rows, -1)
    units[table.categories(truth).codes >= 0] = found.samples.groups
    return units


def _lot_answers(names: list[str | None], lots: Ints, answers: pl.DataFrame) -> list[Lot]:
    _, first_rows, sizes = np.unique(lots, return_index=True, return_counts=True)
    return [
        Lot(name, size, answers["lot_predicted"][row], answers["lot_confidence"][row])
        for row, size in sorted(zip(first_rows.tolist(), sizes.tolist(), strict=True))
        if (name := names[row]) is not None
    ]


def _beside_input(table: Table, answers: pl.DataFrame) -> pl.DataFrame:
    """An input column whose name is taken keeps its cells, under a longer name."""
    taken, copied = set(answers.columns), []
    for column in table.columns:
        name = column.name
        while name in taken:
            name += "_input"
        taken.add(name)
        copied.append(column.cells.alias(name))
    return pl.DataFrame([*copied, *answers])


def check_out_suffix(out: Path, scene: bool) -> None:
    kind, suffixes = ("a GeoTIFF", (".tif", ".tiff")) if scene else ("CSV", (".csv", ".txt"))
    if out.suffix and out.suffix.lower() not in suffixes:
        raise FewestError(f"The output is {kind}, so name it {out.with_suffix(suffixes[0])}.")
