"""Jobs of many steps: the chestnut paper's protocol, and mapping a cube."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import fewest
from benchmarks.speed import weka
from benchmarks.speed.classifiers import fitted_forest
from benchmarks.speed.inputs import PINES, split
from benchmarks.speed.timing import Race, Timing, timed
from benchmarks.speed.whole import pines_study
from fewest.data.dataset import Dataset
from fewest.data.samples import Samples
from fewest.examples.chestnuts import simulate_chestnuts
from fewest.io.scenes.gdal import opened
from fewest.studies.design import design
from fewest.studies.paper import follow_paper
from fewest.studies.settings import Settings
from fewest.studies.work import working_on

FIRST_FEATURES, N_FOLDS = 19, 10
WEKA = "Weka, without chi-squared and the RBF network"
WEKA_RANKERS = ("InfoGain", "GainRatio", "SymmetricalUncert", "ReliefF")
MLP, J48, FOREST = "functions.MultilayerPerceptron", "trees.J48", "trees.RandomForest"
REPEATS = 7  # of Indian Pines, across and down


def paper(samples: Samples) -> Iterator[Race]:
    """fewest's steps include chi-squared and the RBF network, which Weka's core lacks, and all
    predictions. Its whole study also cross-validates a default study, on held-out plants."""
    fruits = simulate_chestnuts()
    options = {"group": "plant", "protocol": "paper", "first_features": FIRST_FEATURES, "jobs": 1}
    whole = timed(lambda: fewest.study(fruits, "place", **options))
    columns = fruits.drop("place", "plant").columns
    core = [columns.index(name) for name in whole.result.core]
    peers, targets = {WEKA: cache(lambda: _paper_in_weka(samples, core))}, {WEKA: 10}
    yield Race("the paper's protocol, with a default study beside it", whole, peers, targets)
    yield Race("the paper's own steps", timed(lambda: _paper_alone(samples)), peers, targets)


def _paper_alone(samples: Samples) -> None:
    fresh = Dataset(replace(samples), "simulated chestnuts", "place")  # a copy has nothing cached
    settings = Settings(protocol="paper", first_features=[str(FIRST_FEATURES)])
    with working_on(fresh.samples, 1, None) as work:
        follow_paper(work, fresh.samples, design(fresh, settings), settings)


def _paper_in_weka(samples: Samples, core: list[int]) -> Timing:
    parts = [weka.rank(f"{name}AttributeEval", samples) for name in WEKA_RANKERS]
    parts += [weka.oner(samples, samples.n_features), weka.wrapper(samples)]
    fold = split(samples.columns(range(FIRST_FEATURES)))
    for name in (MLP, J48, FOREST, "functions.SMO"):
        parts.append(weka.fit(name, "", *fold).scaled(N_FOLDS, "one fold"))
    training = np.arange(samples.n_rows) < 0.7 * samples.n_rows
    for table in (samples, samples.columns(core)):
        models = {J48: "", FOREST: f"-K {table.n_features}", MLP: "-H 12 -N 100"}
        halves = table.rows(training), table.rows(~training)
        parts += [weka.fit(name, options, *halves) for name, options in models.items()]
    return Timing(sum(part.seconds for part in parts), scaled_from="one of table 1's ten folds")


def mapping(samples: Samples) -> Iterator[Race]:
    """The model of a default study, against a forest on all the bands."""
    model = fewest.load(pines_study(jobs=2).folder)
    with TemporaryDirectory() as folder:
        cube, out = Path(folder) / "cube.tif", Path(folder) / "map.tif"
        n_pixels = _write_repeated(cube)

        def theirs() -> Timing:
            forest = fitted_forest("scikit-learn", samples).result
            return timed(lambda: _map_with(forest, cube, out))

        yield Race(
            f"mapping {n_pixels:,} pixels, from {len(model.core)} bands against all",
            timed(lambda: model.map(cube, out, jobs=1, overwrite=True)),
            {"rasterio + scikit-learn": theirs},
            {"rasterio + scikit-learn": 5},
        )


def _write_repeated(path: Path) -> int:
    with opened(PINES / "cube.tif") as source:
        image = np.tile(source.read(), (1, REPEATS, REPEATS))
        shape = dict(zip(("count", "height", "width"), image.shape, strict=True))
        with opened(path, "w", driver="GTiff", tiled=True, dtype=image.dtype, **shape) as cube:
            cube.write(image)
            cube.descriptions = source.descriptions
            for band in source.indexes:
                cube.update_tags(band, **source.tags(band))
    return image[0].size


def _map_with(forest: Any, cube: Path, out: Path) -> None:
    with (
        opened(cube) as source,
        opened(out, "w", **{**source.profile, "count": 1, "dtype": "uint8"}) as classes,
    ):
        for _, window in source.block_windows(1):
            block = source.read(window=window)
            pixels = np.ascontiguousarray(block.reshape(len(block), -1).T, np.float32)
            classes.write(forest.predict(pixels).reshape(block.shape[1:]), 1, window=window)
