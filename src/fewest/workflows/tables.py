"""From a file or data frame to samples that are fit to study."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fewest.data.class_choice import choose_classes
from fewest.data.dataset import Dataset
from fewest.data.errors import FewestError
from fewest.data.samples import Samples
from fewest.data.table import Table
from fewest.data.table_classes import no_target, read_classes
from fewest.data.table_features import read_features
from fewest.io.tables.files import read_table
from fewest.io.tables.frames import frame_table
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
    else:
        table = frame_table(source)
    return replace(table, decimal=table.decimal or options.decimal, missing=options.missing)


def table_dataset(source: Any, options: DataOptions) -> Dataset:
    table = open_table(source, options)
    wanted = options.target or table.usual_target
    if wanted is None:
        raise no_target(table)
    target = table.find(wanted)
    group = None if options.group in (None, "none") else table.find(str(options.group))
    labels, classes, _ = read_classes(table, target)
    skipped = {target, group, *map(table.find, options.ignore)}
    names = [name for name in table.names if name not in skipped]
    values, features, notes = read_features(table, names, set(map(table.find, options.nominal)))
    groups = None if group is None else table.categories(group).codes + 1
    samples = Samples(values, features, labels, classes, groups).rows(labels >= 0)
    samples, merged = _chosen_classes(samples, options.classes)
    return Dataset(samples, table.name, target, (*table.notes, *notes), group, merged=merged)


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
    return samples if (labels >= 0).all() else samples.rows(labels >= 0), merged
