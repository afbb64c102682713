import base64
import io
from dataclasses import dataclass

import numpy as np
import pytest
from matplotlib.image import imread
from rasterio.control import GroundControlPoint

from fewest.data.dataset import Legend
from fewest.data.errors import FewestError
from fewest.data.samples import Feature
from fewest.io.outputs import written_by_fewest
from fewest.io.scenes import raster
from fewest.io.scenes.gdal import opened
from fewest.workflows.maps import scene_previews, write_map
from fewest.workflows.options import DataOptions
from fewest.workflows.scenes import scene_dataset
from tests.scene_files import MAP_INFO, UTM, simulated, write_envi, write_npy, write_tif

CUBE, LABELS = simulated()
CENTRES = [{"wavelength": centre} for centre in range(500, 560, 10)]


@dataclass
class Threshold:
    """A model simple enough to check a map against."""

    features: tuple = (Feature("band 2", band=2, wavelength=510),)
    classes: tuple = ("<low> & é", "high")
    legend: Legend | None = Legend((0, 7), ("#102030", "#ff8000"))  # noqa: RUF009
    n_source_bands: int | None = 6

    def classify(self, values):
        return (values[:, 0] > 25).astype(int), np.full(len(values), 0.75)

    def unknown(self, values):
        return values[:, 0] > 700

    def check_units(self, values):
        if np.median(values) < 1:
            raise FewestError("other units")


def mapped(path, model=None, **settings):
    out = path.parent / "out/map.part"
    out.parent.mkdir(exist_ok=True)
    summary = write_map(model or Threshold(), path, out, DataOptions(), **settings)
    assert list(out.parent.iterdir()) == [out]
    with opened(out) as file:
        return summary, file.read(), out


def test_a_map_holds_its_place_legend_confidence_and_gaps(tmp_path):
    cube = CUBE.astype(np.float32)
    cube[0, :3], cube[0, 3, 0] = np.nan, np.nan
    summary, (codes, confidence), out = mapped(
        write_tif(tmp_path / "a.tif", cube, **UTM), unknown=True
    )
    expected = np.select([np.isnan(cube[:, :, 1]), LABELS == 7, cube[:, :, 1] > 25], [255, 254, 7])
    np.testing.assert_array_equal(codes, expected)
    np.testing.assert_array_equal(confidence, np.where(expected == 255, 255, 75))
    with opened(out) as file:
        assert (file.crs, file.transform, file.nodata) == (UTM["crs"], UTM["transform"], 255)
        assert (file.tags(1)["CLASS_0"], file.colormap(1)[7]) == ("<low> & é", (255, 128, 0, 255))
        assert file.compression.name == "deflate"
    assert (summary.nodata_pixels, summary.unknown_pixels) == (3, 82)
    assert summary.classes[1].pixels == (expected == 7).sum()
    assert summary.classes[1].hectares == pytest.approx(0.09 * (expected == 7).sum())
    assert written_by_fewest(out)


@pytest.mark.parametrize("largest", [253, 254, 255, 65535, 311_000])
def test_no_class_shares_the_nodata_code(tmp_path, largest):
    model = Threshold(legend=Legend((1, largest), ("#102030", "#ff8000")))
    summary, layers, _ = mapped(write_npy(tmp_path / "a.npy", CUBE), model, unknown=True)
    assert np.unique(layers[0]).tolist() == [1, largest, summary.unknown_code]
    assert summary.nodata_code > summary.unknown_code


def test_envi_map_info_and_control_points_are_kept(tmp_path):
    with opened(mapped(write_envi(tmp_path / "a.img", CUBE, MAP_INFO))[2]) as file:
        assert (file.crs.to_epsg(), file.transform) == (32633, UTM["transform"])
    points = [GroundControlPoint(r, c, 10 + c, 50 - r) for r, c in [(0, 0), (0, 9), (9, 0)]]
    with opened(
        mapped(write_tif(tmp_path / "a.tif", CUBE, gcps=points, crs="EPSG:4326"))[2]
    ) as file:
        assert ([point.x for point in file.gcps[0]], file.gcps[1]) == ([10, 19, 10], "EPSG:4326")


def test_blocks_and_threads_change_nothing(tmp_path, monkeypatch):
    cube = np.tile(CUBE, (15, 2, 1))
    path = write_tif(tmp_path / "a.tif", cube, tiled=True, blockxsize=48, blockysize=48)
    summary, layers, _ = mapped(path, smooth=5)
    monkeypatch.setattr(raster, "_WINDOW_PIXELS", 1)
    steps = []
    again = mapped(path, smooth=5, n_jobs=2, progress=lambda *step: steps.append(step))
    np.testing.assert_array_equal(again[1], layers)
    assert again[0] == summary
    assert steps == [(done, 14) for done in range(1, 15)]


@pytest.mark.parametrize(
    "model",
    [
        Threshold(),
        *(Threshold((Feature(n),), legend=None, n_source_bands=None) for n in ("512", "0.51")),
    ],
)
def test_bands_are_matched_by_wavelength(tmp_path, model):
    path = write_tif(tmp_path / "a.tif", CUBE[:, :, 4::-1], CENTRES[4::-1])
    summary, layers, _ = mapped(path, model)
    np.testing.assert_array_equal(layers[0] == summary.classes[1].code, CUBE[:, :, 1] > 25)


@pytest.mark.parametrize(
    ("cube", "tags", "settings", "message"),
    [
        (CUBE[:, :, :5], (), {}, "5 bands, but the model was trained on 6"),
        (CUBE[:, :, 2:], CENTRES[2:], {}, "nearest is at 520.0 nm"),
        (CUBE, [{}, {"bbl": 0}], {}, "needs band 2"),
        (CUBE / 1e4, (), {}, "other units"),
        (CUBE * np.nan, (), {}, "No pixel"),
        (CUBE, (), {"model": Threshold((Feature("oleic"),), n_source_bands=None)}, "not bands"),
    ],
)
def test_a_cube_that_does_not_fit_is_refused_before_writing(
    tmp_path, cube, tags, settings, message
):
    with pytest.raises(FewestError, match=message):
        mapped(write_tif(tmp_path / "a.tif", cube, tags), **settings)
    assert not any((tmp_path / "out").iterdir())


def test_a_map_that_outgrows_the_disk_is_an_error(tmp_path):
    resource = pytest.importorskip("resource")
    path = write_npy(tmp_path / "a.npy", np.random.default_rng(0).integers(1, 50, (300, 300, 6)))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8000, limits[1]))
    try:
        with pytest.raises(FewestError, match="disk full"):
            mapped(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_previews_show_the_ground_truth(tmp_path):
    path = write_npy(tmp_path / "a.npy", CUBE)
    options = DataOptions(labels=write_npy(tmp_path / "gt.npy", LABELS))
    previews = scene_previews(path, options, scene_dataset(path, options, 0))
    truth, colour = (
        imread(io.BytesIO(base64.b64decode(picture)))[::20, ::20]
        for picture in (previews.ground_truth, previews.false_colour)
    )
    np.testing.assert_array_equal(truth[:, :, 3], LABELS > 0)
    assert colour[LABELS == 7, :3].min() > colour[LABELS == 3, :3].max()
