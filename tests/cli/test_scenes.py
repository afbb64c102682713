import json
from pathlib import Path

import numpy as np
import pytest
import rasterio

from tests.shared_files import DATA, needs_shared

PINES = Path(__file__).parents[2] / "examples/indian_pines"
QUICK = "--classifiers gaussian --max-features 3 --quiet"


@pytest.mark.parametrize("others", ["soybean=Soybean*", "corn=Corn*"])
def test_one_band_tells_woods_from_a_crop_on_held_out_fields(fewest, others):
    labels = ("--labels", PINES / "labels.tif")
    fewest(f"bands --classes Woods {others} --out b", *labels, PINES / "cube.tif")
    found = json.loads(Path("b/bands.json").read_text())
    (pair,) = found["marks"]["pairs"]
    assert (len(pair["signs"]), found["held_out"]) == (1, "fields")
    assert pair["error"] <= 0.01


@needs_shared
def test_a_map_lies_on_its_source_and_predict_draws_the_same(fewest):
    cube, labels = (
        DATA / "scenes/landsat5" / name for name in ("stack.tif", "training_polygons.geojson")
    )
    assert fewest(f"study {QUICK} --target class --labels", labels, cube).status == 0
    ran = fewest("predict --json --truth", labels, "stack-study", cube)
    assert json.loads(ran.out)["truth"]["accuracy"]["value"] > 0.98
    paths = (cube, "stack-study/map.tif", "stack-map.tif")
    source, studied, predicted = map(rasterio.open, paths)
    with source, studied, predicted:
        assert (studied.crs, studied.transform, studied.shape) == (
            source.crs,
            source.transform,
            source.shape,
        )
        np.testing.assert_array_equal(studied.read(), predicted.read())


@needs_shared
def test_labels_without_names_score_a_model_of_named_and_merged_classes(fewest):
    folder = DATA / "scenes/salinas_a"
    cube, labels = folder / "SalinasA_corrected.mat", folder / "SalinasA_gt.mat"
    named = ("--class-names", folder / "classes.csv", "--labels", labels)
    fewest(f"study {QUICK} --classes lettuce=Lettuce* Broc* Corn* --out s", *named, cube)
    scored = json.loads(fewest("predict --json --truth", labels, "s", cube).out)["truth"]
    assert sum(each["rows"] for each in scored["classes"]) == 5348
