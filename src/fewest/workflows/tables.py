"""From a file or data frame to samples that are fit to study."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fewest.data.arrays import Ints
from fewest.data.class_choice import choose_classes
from fewest.data.dataset import Dataset
from fewest.data.errors import FewestError
from fewest.data.phrases import listed
from fewest.data.samples import Samples, numbered_as_met
from fewest.data.table import Table
from fewest.data.table_classes import no_target, read_classes
from fewest.data.table_features import read_clues, read_features, spelling_notes
from fewest.io.tables.files import read_table
from fewest.io.tables.frames import frame_table
from fewest.validation.partitions import Partition
from fewest.validation.screening import screen
from fewest.workflows.options import DataOptions


def open_table(source: Any, options: DataOptions) -> Table:
    """`source` is a path, or a pandas or Polars frame."""
    if options.decimal not in (None, ".", ","):
        raise FewestError(f"--decimal is '.' or ',', not {options.decimal!r}.")
    if isinstance(source, str | os.PathLike):
        table = read_table(
            Path(source),
            sheet=options.sheet,
            transpose=options.transpose,
            decimal=options.decimal,
            variable=options.variable,
            labels=options.labels,
        )
    elif options.transpose:
        raise FewestError("`transpose` is for files. Give a frame with a sample in each row.")
    else:
        table = frame_table(source)
    return replace(table, decimal=table.decimal or options.decimal, missing=options.missing)


def table_dataset(source: Any, options: DataOptions) -> Dataset:
    return dataset_of(open_table(source, options), options)


def dataset_of(table: Table, options: DataOptions) -> Dataset:
    """The labelled rows, with their groups, and without the columns that give the answer away."""
    notes = list(table.notes)
    target = _target(table, options, notes)
    group = _group_column(table, options, target)
    ignored = {match for name in options.ignore for match in _all_named(table, name)}
    samples, rows = _labelled_samples(table, options, target, {target, group, *ignored}, notes)
    if group is not None:
        samples = replace(samples, groups=_stated_groups(table, group, rows, notes))
    unused = [name for name in table.names if name in ignored - {target, group}]
    taken = {target, group, *ignored, *samples.names}
    dates = [name for name in table.names if name not in taken]  # or empty
    screened = screen(
        samples,
        clues=read_clues(table, unused, rows),
        dates=read_features(table, dates, dates, rows),
        include={table.find(name) for name in options.include},
        find_groups=options.group is None,
    )
    samples, merged = _chosen_classes(screened.samples, options.classes)
    if samples.groups is not None:
        samples = replace(samples, groups=numbered_as_met(samples.groups))
    return Dataset(
        samples,
        table.name,
        target,
        (*notes, *screened.notes),
        grouping=group or screened.grouping,
        groups_found=screened.grouping is not None,
        merged=merged,
    )


def _target(table: Table, options: DataOptions, notes: list[str]) -> str:
    if options.target is not None:
        if not table.matches(options.target) and options.target in table.cells(table.names[0]):
            raise FewestError(
                f"{options.target!r} is a cell of the first column, not a column's name. "
                "--transpose is for a file with a sample in each column."
            )
        return table.find(options.target)
    if table.usual_target is None:
        raise no_target(table)
    notes.append(
        f"The classes are the last attribute, {table.usual_target}; --target picks another."
    )
    return table.find(table.usual_target)


def _group_column(table: Table, options: DataOptions, target: str) -> str | None:
    if options.group is None or str(options.group).casefold() == "none":
        return None
    if (group := table.find(options.group)) == target:
        raise FewestError(
            f"{target!r} is both --target and --group. A group is the plant, animal or batch that "
            "several rows came from."
        )
    return group


def _all_named(table: Table, name: str) -> list[str]:
    """Unlike `find`, this accepts a doubled column."""
    return table.matches(name) or [table.find(name)]


def _labelled_samples(
    table: Table, options: DataOptions, target: str, skipped: set[str | None], notes: list[str]
) -> tuple[Samples, Ints]:
    """The samples, and their rows in the table."""
    nominal = {table.find(name) for name in options.nominal}
    labels, classes, respelt = read_classes(table, target, target in nominal)
    notes += spelling_notes(target, classes, respelt)
    rows = np.flatnonzero(labels >= 0)
    if len(rows) < table.n_rows:
        notes.append(_unlabelled_note(table, target, np.flatnonzero(labels < 0)))
    names = [name for name in table.names if name not in skipped]
    copies = Counter(column.name for column in table.columns)
    if doubled := [name for name in names if copies[name] > 1]:
        notes.append(f"Read once, as their copies are the same: {listed(doubled)}.")
    values, features, said = read_features(table, names, nominal, rows)
    notes += said
    if not features:
        raise FewestError(" ".join([f"{table.name} has no features beside {target!r}.", *said]))
    return Samples(values, features, labels[rows], classes), rows


def _unlabelled_note(table: Table, target: str, rows: Ints) -> str:
    note = f"Left out {len(rows)} with no {target}: {table.rows_named(rows)}."
    cells = table.cells(target)
    mark = max(cells[row].strip() for row in rows)
    return f"{note} If {mark!r} is a class, list the true marks in --missing." if mark else note


def group_codes(table: Table, group: str, notes: list[str]) -> Ints:
    """Each row's group, or -1."""
    codes, _, respelt = table.categories(group)
    notes += spelling_notes(group, (), respelt)
    if runs := Partition.below_headings(np.where(codes < 0, np.nan, codes)):
        notes.append(f"Each {group} is written once, so it holds for the empty cells below it.")
        return runs.codes
    return codes


def _stated_groups(table: Table, group: str, rows: Ints, notes: list[str]) -> Ints:
    codes = group_codes(table, group, notes)
    unknown = rows[codes[rows] < 0]
    if len(unknown) == len(rows):
        raise FewestError(f"Column {group!r} is empty, so it can't be the --group.")
    if unknown.size:
        notes.append(f"With no {group}, these form one group: {table.rows_named(unknown)}.")
    return Partition.by(codes[rows]).codes


def _chosen_classes(samples: Samples, wanted: Sequence[str]) -> tuple[Samples, dict[str, str]]:
    present = [c for c, count in zip(samples.classes, samples.class_counts, strict=True) if count]
    chosen = choose_classes(present, wanted)
    classes = tuple(dict.fromkeys(chosen[label] for label in present if label in chosen))
    if len(classes) < 2:
        raise FewestError(f"--classes leaves only {classes[0]!r}. At least two classes are needed.")
    places = np.array([classes.index(chosen[c]) if c in chosen else -1 for c in samples.classes])
    labels = places[samples.labels]
    samples = replace(samples, labels=labels, classes=classes)
    merged = {label: name for label, name in chosen.items() if label != name}
    if (labels < 0).any():
        samples = samples.rows(labels >= 0)
    if samples.groups is not None:
        samples = replace(samples, groups=Partition.by(samples.groups).codes)
    return samples, merged
