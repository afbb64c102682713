"""A model as a Python user holds it."""

import os
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fewest.data.arrays import Floats
from fewest.io.model_file import MODEL, model_bytes, read_model
from fewest.io.outputs import check_outputs, write_whole
from fewest.studies.model import Model
from fewest.studies.prediction import PredictionSummary
from fewest.validation.metrics import Performance
from fewest.workflows.inputs import as_frame, from_keywords, input_paths, with_role_columns
from fewest.workflows.options import DataOptions, OutputOptions
from fewest.workflows.predict import Questions, check_out_suffix, predict_scene, predict_table
from fewest.workflows.tables import open_table


class SavedModel(Model):
    """`data` is a path, a data frame or a dict of columns, and needs only the core's columns,
    in any order. An array stands for the columns x0, x1, ... of a study of an array.
    `options` are those of `fewest predict`, with underscores."""

    def predict(self, data: Any, **options: Any) -> NDArray[Any]:
        """Each row's class, or None for a row with no core value.

        Classes that are all whole numbers, or true and false, come as such; others as text.
        """
        probabilities = self.predict_proba(data, **options)
        classes = _typed(self.classes)[probabilities.argmax(axis=1)]
        blank = np.isnan(probabilities[:, 0])
        return np.where(blank, np.array(None), classes) if blank.any() else classes

    def predict_proba(self, data: Any, **options: Any) -> Floats:
        """Calibrated probabilities, with a column for each of `classes`; NaN for such a row."""
        table = open_table(as_frame(data), *from_keywords(options, DataOptions))
        values, notes = table.values_for(self.features)
        self.check_units(values)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        blank = np.isnan(values).all(axis=1, keepdims=True)
        return np.where(blank, np.nan, self.probabilities(values))

    def assess(self, data: Any, **options: Any) -> pl.DataFrame:
        """The table that `fewest predict` writes. Takes `claimed`, `group` and `level`."""
        return predict_table(self, data, *from_keywords(options, DataOptions, Questions))[0]

    def score(self, data: Any, truth: Any, **options: Any) -> Performance:
        """Accuracy on an independent table. `truth` is its column of classes, or the classes."""
        if not isinstance(truth, str):
            data, named = with_role_columns(as_frame(data), DataOptions(target=truth))
            truth = named.target
        given = from_keywords(options | {"truth": truth}, DataOptions, Questions)
        scored = predict_table(self, data, *given)[1].truth
        assert scored is not None
        return scored

    def map(self, cube: Any, out: Any, jobs: int = -1, **options: Any) -> PredictionSummary:
        """Classify a cube into a GeoTIFF. With `labels`, the summary's `truth` scores it."""
        reading, output = from_keywords(options | {"out": Path(out)}, DataOptions, OutputOptions)
        check_out_suffix(output.out, scene=True)
        check_outputs([output.out], input_paths(cube, reading), output.overwrite)
        return predict_scene(self, Path(cube), reading, output, jobs)

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        check_outputs([Path(path)], (), overwrite)
        write_whole(Path(path), model_bytes(self))

    def __repr__(self) -> str:
        return f"<fewest model: {self.target} from {', '.join(self.core)}>"


def _typed(classes: tuple[str, ...]) -> NDArray[Any]:
    if {name.lower() for name in classes} == {"true", "false"}:
        return np.array([name.lower() == "true" for name in classes])
    if all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in classes):
        return np.array([int(name) for name in classes])
    return np.array(classes)


def load(path: str | os.PathLike[str], *, extrapolate: bool = False) -> SavedModel:
    """Open a `model.fewest`, or the one in a study's folder.

    With `extrapolate`, it accepts values far outside the training range.
    """
    file = Path(path) / MODEL if Path(path).is_dir() else Path(path)
    return SavedModel(**vars(replace(read_model(file), extrapolate=extrapolate)))
