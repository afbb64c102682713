"""The CART paper's claims on Indian Pines: python -m benchmarks.band_choice"""

from pathlib import Path

import numpy as np

from fewest.data.dataset import Dataset
from fewest.selection.markers import pair_markers
from fewest.studies.band_comparison import compare_bands
from fewest.trees.describe import condition_text
from fewest.validation.spatial import spatial_plan
from fewest.validation.splits import Split
from fewest.workflows.inputs import load_dataset
from fewest.workflows.options import DataOptions

SEEDS = range(5)


def indian_pines(*classes: str) -> Dataset:
    folder = Path(__file__).parents[1] / "examples/indian_pines"
    options = DataOptions(labels=folder / "labels.tif", classes=classes)
    return load_dataset(folder / "cube.tif", options, 0)


def woods_against(crop: str) -> None:
    dataset = indian_pines("Woods", f"{crop}={crop}*")
    samples = dataset.samples
    assert dataset.positions is not None
    pair = samples.classes.index("Woods"), samples.classes.index(crop)
    for seed in SEEDS:
        splits = spatial_plan(samples, dataset.positions, seed).repeats[0]
        (marker,) = pair_markers(samples, [pair], splits, seed)
        tests = "; ".join(condition_text(sign.condition, samples.features) for sign in marker.signs)
        print(f"Woods against {crop}, seed {seed}: {tests}, held-out error {marker.error:.2%}")


def bands_against_components() -> None:
    samples = indian_pines().samples
    orders = (np.random.default_rng(seed).permutation(samples.n_rows) for seed in SEEDS)
    splits = [Split(*np.split(order, [samples.n_rows * 3 // 10])) for order in orders]
    comparison = compare_bands(samples, splits, [], core_size=10, seed=0)
    for curve in comparison.curves:
        points = zip(curve.sizes, curve.accuracies, strict=True)
        print(curve.title, ", ".join(f"{size}: {accuracy:.1%}" for size, accuracy in points))
    print(comparison.gaussian_all)


if __name__ == "__main__":
    woods_against("soybean")
    woods_against("corn")
    bands_against_components()
