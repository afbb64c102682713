import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from rasterio import Affine, warp
from scipy.io import savemat

from fewest.data.errors import FewestError
from fewest.io.scenes import label_raster, label_vectors, labelled_pixels
from fewest.workflows.options import DataOptions
from fewest.workflows.scenes import is_scene, scene_dataset, scene_truth
from tests.scene_files import (
    UTM,
    box,
    simulated,
    write_envi,
    write_geojson,
    write_npy,
    write_tif,
    write_v73,
)
from tests.shared_files import DATA, needs_shared

CUBE, LABELS = simulated()
FIELDS = [
    (box(1, 1, 6, 8), {"id": 1, "crop": 3, "farm": "a"}),
    (box(12, 20, 18, 28), {"id": 2, "crop": 3, "farm": "b"}),
    (box(1, 20, 6, 28), {"id": 3, "crop": 7, "farm": "a"}),
    (box(12, 1, 18, 8), {"id": 4, "crop": 7, "farm": "b"}),
]


@pytest.fixture
def cube(tmp_path):
    return write_tif(tmp_path / "cube.tif", CUBE, **UTM)


@pytest.fixture(autouse=True)
def thin_strips(monkeypatch):
    monkeypatch.setattr(label_raster, "STRIP_PIXELS", 400)
    monkeypatch.setattr(label_vectors, "STRIP_PIXELS", 100)


def read(path, **options):
    return scene_dataset(path, DataOptions(**options), seed=0)


def assert_is_the_simulated_scene(dataset):
    np.testing.assert_array_equal(dataset.positions, np.argwhere(LABELS))
    np.testing.assert_array_equal(dataset.samples.values, CUBE[LABELS > 0])
    codes = np.array(dataset.legend.codes)[dataset.samples.labels]
    np.testing.assert_array_equal(codes, LABELS[LABELS > 0])
    assert np.bincount(dataset.samples.groups).tolist() == [35, 40, 42, 48]


def test_every_format_gives_the_same_samples(tmp_path):
    savemat(tmp_path / "v5.mat", {"cube": CUBE, "gt": LABELS, "centres": np.arange(6)})
    both = [tmp_path / "v5.mat", write_v73(tmp_path / "v73.mat", cube=CUBE, gt=LABELS)]
    for path in both:
        assert_is_the_simulated_scene(read(path))
    for path in [
        *both,
        write_envi(tmp_path / "bsq.dat", CUBE),
        write_envi(tmp_path / "bil.img", CUBE, interleave="bil"),
        write_envi(tmp_path / "bip", CUBE, interleave="bip", order=">").with_suffix(".hdr"),
        write_tif(tmp_path / "tiled.tif", CUBE, tiled=True, blockxsize=16, blockysize=16),
        write_npy(tmp_path / "last.npy", CUBE),
        write_npy(tmp_path / "first.npy", CUBE.transpose(2, 0, 1)),
        write_v73(tmp_path / "first.mat", cube=CUBE.transpose(2, 0, 1)),
    ]:
        assert is_scene(path, DataOptions())
        assert_is_the_simulated_scene(read(path, labels=write_npy(tmp_path / "gt.npy", LABELS)))


def test_a_table_is_no_scene_and_loads_no_gdal(tmp_path):
    savemat(tmp_path / "a.mat", {"X": np.eye(3)})
    write_envi(tmp_path / "a.sli", CUBE[:, :, :1], "file type = ENVI Spectral Library")
    (tmp_path / "a.csv").write_text("a,b\n1,2")
    code = """
import sys
from fewest.workflows.scenes import DataOptions, is_scene
assert not any(is_scene(path, DataOptions()) for path in sys.argv[1:])
assert "rasterio" not in sys.modules"""
    assert subprocess.run([sys.executable, "-c", code, *tmp_path.iterdir()]).returncode == 0


def test_labels_on_another_grid_are_aligned_by_coordinates(cube, tmp_path):
    moved = UTM["transform"] @ Affine.translation(0, 1)
    finer = UTM["transform"] @ Affine.scale(1 / 3)
    south = Affine.translation(0, 1e7) @ UTM["transform"]
    for array, place in [
        (LABELS[:-1], {}),
        (np.roll(LABELS, -1, axis=0), {"transform": moved}),
        (LABELS.repeat(3, axis=0).repeat(3, axis=1), {"transform": finer}),
        (LABELS, {"transform": south, "crs": "EPSG:32733"}),
    ]:
        dataset = read(cube, labels=write_tif(tmp_path / "gt.tif", array, **UTM | place))
        assert_is_the_simulated_scene(dataset)
        assert "another grid" in dataset.notes[0]


def test_labels_that_cannot_be_aligned_are_refused(cube, tmp_path):
    with pytest.raises(FewestError, match=r"19 x 30 pixels and cube.tif is 20 x 30"):
        read(cube, labels=write_npy(tmp_path / "gt.npy", LABELS[:-1]))
    with pytest.raises(FewestError, match="labels no pixel"):
        read(cube, labels=write_tif(tmp_path / "gt.tif", LABELS, **UTM | {"crs": "EPSG:32632"}))
    with pytest.raises(FewestError, match="whole numbers"):
        read(cube, labels=write_npy(tmp_path / "gt.npy", LABELS / 2))
    polygons = write_geojson(tmp_path / "a.geojson", FIELDS)
    with pytest.raises(FewestError, match="no map coordinates"):
        read(write_npy(tmp_path / "a.npy", CUBE), labels=polygons, target="crop")


@pytest.mark.parametrize(
    ("blank", "options", "classes"),
    [
        (0, {}, ("3", "7")),
        (0, {"class_names": ["0=soil"]}, ("soil", "3", "7")),
        (0, {"class_names": ["soil", "oak", "ash"]}, ("soil", "oak", "ash")),
        (0, {"classes": ["0", "7"]}, ("0", "7")),
        (255, {}, ("0", "3", "7")),
        (-1, {}, ("0", "3", "7")),
        (255, {"class_names": ["0=unlabelled"]}, ("3", "7")),
    ],
)
def test_code_zero_can_be_a_class_and_is_always_mentioned(cube, tmp_path, blank, options, classes):
    labels = LABELS.astype(np.int16)
    labels[8:10] = blank
    dataset = read(
        cube, labels=write_tif(tmp_path / "gt.tif", labels, nodata=255, **UTM), **options
    )
    assert dataset.samples.classes == classes
    assert dataset.notes[0].startswith("Code 0")


def test_bands_and_pixels_left_out_are_named(tmp_path):
    values = CUBE.copy()
    values[:, :, 2], values[:, :, 3], values[1, 1], values[1, 2, 5] = -1, 5, -1, -1
    path = write_envi(tmp_path / "a.img", values, "bbl = {0,1,1,1,1,1}", "data ignore value = -1")
    labels = write_npy(tmp_path / "gt.npy", LABELS)
    dataset = read(path, labels=labels, drop_bands="2")
    assert [(f.name, f.band) for f in dataset.samples.features] == [("band 5", 5), ("band 6", 6)]
    assert dataset.samples.n_rows == np.count_nonzero(LABELS) - 1
    for part in ("band 1,", "band 2,", "band 3:", "band 4:", "1 labelled pixel", "Kept 1 pixel"):
        assert part in " ".join(dataset.notes)
    with pytest.raises(FewestError, match="from 1 to 6"):
        read(path, labels=labels, drop_bands="0-2")

    features = dataset.samples.features[::-1]
    truth = scene_truth(path, DataOptions(labels=labels), features, 0, dataset.n_source_bands)
    assert truth.samples.features == features
    np.testing.assert_array_equal(truth.samples.values, dataset.samples.values[1:, ::-1])


def test_a_large_label_set_is_sampled_and_says_so(cube, tmp_path, monkeypatch):
    monkeypatch.setattr(labelled_pixels, "_MOST_PIXELS", 40)
    dataset = read(cube, labels=write_npy(tmp_path / "gt.npy", LABELS))
    np.testing.assert_array_equal(dataset.samples.values, CUBE[tuple(dataset.positions.T)])
    assert "of the 165 labelled pixels, by class, from 4 of 4" in dataset.notes[-1]


def test_polygons_in_any_coordinate_system_equal_the_raster(cube, tmp_path):
    degrees = [(warp.transform_geom(UTM["crs"], "EPSG:4326", g), p) for g, p in FIELDS]
    for shapes, crs in [(FIELDS, UTM["crs"]), (FIELDS[::-1], None), (degrees, None)]:
        labels = write_geojson(tmp_path / "a.geojson", shapes, crs)
        assert_is_the_simulated_scene(read(cube, labels=labels, target="Crop"))


@pytest.mark.parametrize("name", ["a.shp", "a.gpkg"])
def test_shapefile_and_geopackage(cube, tmp_path, name):
    raw, shapely = pytest.importorskip("pyogrio.raw"), pytest.importorskip("shapely")
    shapes = shapely.to_wkb([shapely.geometry.shape(shape) for shape, _ in FIELDS])
    codes = [np.array([3.0, 3, 7, 7])]
    raw.write(tmp_path / name, shapes, codes, ["crop"], crs=UTM["crs"], geometry_type="Polygon")
    assert_is_the_simulated_scene(read(cube, labels=tmp_path / name, target="crop"))


def test_polygons_that_touch_overlap_or_miss(cube, tmp_path):
    parts = [box(10, 0, 12, 2)["coordinates"], box(10, 10, 12, 12)["coordinates"]]
    shapes = [
        (box(0, 0, 4, 4), "oak"),
        (box(0, 4, 4, 8), "Oak "),  # touches the first
        (box(2, 6, 6, 10), "ash"),  # shares four pixels with the second
        ({"type": "MultiPolygon", "coordinates": parts}, "ash"),
        (box(15.1, 15.1, 15.3, 15.3), "oak"),  # holds no pixel's centre
        ({"type": "Point", "coordinates": UTM["transform"] @ (20.9, 18.1)}, "oak"),
        (box(50, 50, 60, 60), "elm"),
        (box(8, 20, 9, 22), None),
        (None, "oak"),
    ]
    labels = write_geojson(tmp_path / "a.json", [(g, {"tree": name}) for g, name in shapes])
    dataset = read(cube, labels=labels, target="tree")
    assert dataset.samples.classes == ("ash", "oak")
    assert np.bincount(dataset.samples.groups).tolist() == [28, 12, 8, 1, 1]
    assert dataset.positions[-2:].tolist() == [[15, 15], [18, 20]]
    for part in ("2 polygons with no shape", "1 polygon outside", "4 pixels", "as: elm", "'Oak'"):
        assert part in " ".join(dataset.notes)


def test_text_among_coordinates_is_refused(cube, tmp_path):
    point = {"type": "Point", "coordinates": ["366100", "5805900"]}
    labels = write_geojson(tmp_path / "a.geojson", [*FIELDS, (point, {"crop": 3})])
    with pytest.raises(FewestError, match="must be numbers"):
        read(cube, labels=labels, target="crop")


def test_groups_by_attribute_or_none_and_the_hint_at_a_target(cube, tmp_path):
    labels = write_geojson(tmp_path / "a.geojson", FIELDS)
    by_farm = read(cube, labels=labels, target="crop", group="farm")
    assert (by_farm.grouping, np.bincount(by_farm.samples.groups).tolist()) == ("farm", [75, 90])
    assert read(cube, labels=labels, target="crop", group="none").samples.groups is None
    with pytest.raises(FewestError, match=r"Likely: crop \(2 values\), farm \(2 values\)\."):
        read(cube, labels=labels)


EXAMPLE = Path(__file__).parents[2] / "examples/indian_pines"


def test_classes_are_chosen_and_merged_by_name_or_code():
    wishes = ["14", "soy=10,11,Soybean-clean"]
    dataset = read(EXAMPLE / "cube.tif", labels=EXAMPLE / "labels.tif", classes=wishes)
    assert (dataset.samples.classes, dataset.legend.codes) == (("soy", "Woods"), (10, 14))
    assert dataset.samples.class_counts.tolist() == [972 + 2455 + 593, 1265]
    assert dataset.merged["Soybean-notill"] == "soy"


@needs_shared
def test_the_shipped_example_is_the_published_scene():
    folder = DATA / "scenes/indian_pines"
    published = read(
        folder / "cube.npy",
        labels=folder / "gt.npy",
        wavelengths=folder / "wavelengths.csv",
        class_names=[str(folder / "classes.csv")],
    ).samples
    shipped = read(EXAMPLE / "cube.tif", labels=EXAMPLE / "labels.tif").samples
    assert (shipped.features, shipped.classes) == (published.features, published.classes)
    np.testing.assert_array_equal(shipped.values, published.values)
    np.testing.assert_array_equal(shipped.labels, published.labels)


@needs_shared
def test_an_envi_classification_brings_names_and_colours():
    dataset = read(DATA / "formats/ip_crop_bil.hdr", labels=DATA / "formats/ip_crop_gt.hdr")
    first = dataset.samples.classes[0], dataset.legend.codes[0], dataset.legend.colours[0]
    assert first == ("Corn-notill", 2, "#00ff00")
