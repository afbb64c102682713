"""`model.fewest`: a zip of one JSON file and .npy arrays. Opening one runs no code."""

import json
from dataclasses import asdict
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

from fewest import __version__
from fewest.data.arrays import Arrays, nested, unnested
from fewest.data.dataset import Legend
from fewest.data.errors import FewestError
from fewest.data.samples import Feature
from fewest.selection.core import CoreClassifier
from fewest.studies.calibration import Calibration
from fewest.studies.model import Model
from fewest.studies.ranges import Ranges

MODEL = "model.fewest"  # its name in a study's folder
FORMAT = 1
MANIFEST = "fewest-model.json"
LARGEST_UNPACKED = 2 << 30


def model_bytes(model: Model) -> bytes:
    manifest = {
        "format": FORMAT,
        "fewest_version": __version__,
        "target": model.target,
        "classes": model.classes,
        "features": [asdict(feature) for feature in model.features],
        "grouping": model.grouping,
        "merged": dict(model.merged),
        "legend": model.legend and asdict(model.legend),
        "n_source_bands": model.n_source_bands,
    }
    arrays = (
        nested("estimator", model.estimator.to_arrays())
        | nested("calibration", model.calibration.to_arrays())
        | nested("ranges", asdict(model.ranges))
    )
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        # A ZipInfo has a fixed date, so that one model gives one file.
        archive.writestr(ZipInfo(MANIFEST), json.dumps(manifest, indent=2), ZIP_DEFLATED)
        for name, array in arrays.items():
            packed = BytesIO()
            np.save(packed, array, allow_pickle=False)
            archive.writestr(ZipInfo(f"{name}.npy"), packed.getvalue(), ZIP_DEFLATED)
    return content.getvalue()


def read_model(path: Path) -> Model:
    if not path.is_file():
        raise FewestError(f"There is no model file {path}.")
    with path.open("rb") as file:
        try:
            with ZipFile(file) as archive:
                return _model(*_contents(path, archive))
        except FewestError:
            raise
        except Exception as error:  # A damaged archive can fail in any reader, in any way.
            raise FewestError(
                f"{path} is damaged, or is not a model that `fewest study` wrote."
            ) from error


def _contents(path: Path, archive: ZipFile) -> tuple[dict[str, Any], Arrays]:
    size = sum(entry.file_size for entry in archive.infolist())
    if size > LARGEST_UNPACKED:
        raise FewestError(
            f"{path} unpacks to {size / 2**30:.1f} GiB, and the limit for a model is "
            f"{LARGEST_UNPACKED / 2**30:g} GiB."
        )
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT:
        raise FewestError(
            f"{path} has format {manifest['format']}, from a newer fewest. This one "
            f"({__version__}) reads up to format {FORMAT}: upgrade fewest."
        )
    return manifest, {
        name.removesuffix(".npy"): np.load(BytesIO(archive.read(name)), allow_pickle=False)
        for name in archive.namelist()
        if name.endswith(".npy")
    }


def _model(manifest: dict[str, Any], arrays: Arrays) -> Model:
    features = tuple(Feature(**_with_tuples(feature)) for feature in manifest["features"])
    classes = tuple(manifest["classes"])
    model = Model(
        CoreClassifier.from_arrays(unnested("estimator", arrays), features, classes),
        Calibration.from_arrays(unnested("calibration", arrays), features),
        Ranges(**unnested("ranges", arrays)),
        manifest["target"],
        manifest["grouping"],
        dict(manifest["merged"]),
        manifest["legend"] and Legend(**_with_tuples(manifest["legend"])),
        manifest["n_source_bands"],
    )
    # Parts that don't fit each other fail here, and not in the middle of a prediction.
    blank = np.full((1, len(features)), np.nan)
    model.check_units(blank)
    model.p_values(blank).reshape(1, len(classes))
    return model


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()
    }
