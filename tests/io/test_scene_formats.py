import h5py
import numpy as np
import pytest
from scipy.io import savemat

from fewest.data.errors import FewestError
from fewest.io.matlab import variables
from fewest.io.scenes.bands import read_wavelengths
from fewest.io.scenes.class_names import named_classes
from fewest.io.scenes.gdal import opened
from fewest.io.scenes.opening import open_cube, open_labels
from fewest.io.scenes.raster import Window
from tests.scene_files import MAP_INFO, UTM, simulated, write_envi, write_npy, write_tif, write_v73
from tests.shared_files import DATA, needs_shared

CUBE = simulated()[0]


def whole(raster):
    window = Window(*(slice(0, length) for length in raster.grid.shape))
    return raster.read(window, range(raster.n_bands)).transpose(1, 2, 0)


@needs_shared
@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("scenes/indian_pines/cube.npy", (145, 145, 200)),
        ("scenes/salinas_a/SalinasA_corrected.mat", (83, 86, 204)),
        ("scenes/enmap_potsdam/image.tif", (32, 32, 224)),
        ("scenes/landsat5/stack.tif", (310, 287, 7)),
        ("scenes/historical_map/map_lowres.tif", (288, 542, 3)),
        ("formats/corn-kernel-hyperspectral.raw", (31, 43, 580)),
        ("formats/corn-kernel-hyperspectral.hdr", (31, 43, 580)),
        ("formats/cubus_gamsberg_subset", (25, 10, 189)),
        ("formats/cubus_gamsberg_subset.hdr", (25, 10, 189)),
        ("formats/ip_crop_bil.img", (48, 40, 200)),
        ("formats/ip_crop_bip.hdr", (48, 40, 200)),
        ("formats/salinasA_v73.mat", (83, 86, 204)),
    ],
)
def test_real_cubes_have_their_published_shape(name, shape):
    assert whole(open_cube(DATA / name)).shape == shape


@needs_shared
@pytest.mark.parametrize("name", ["ip_crop_bil.img", "ip_crop_bip.img", "cubus_gamsberg_subset"])
def test_envi_values_are_gdals(name):
    with opened(DATA / "formats" / name) as file:
        expected = file.read().transpose(1, 2, 0)
    np.testing.assert_array_equal(whole(open_cube(DATA / "formats" / name)), expected)


@pytest.mark.parametrize(
    ("lines", "first"),
    [
        (["wavelength units =", "wavelength = {400, 500, 600, 700, 800, 900}"], 400),
        (["Wavelength Units = Nanometer", "wavelength = {\n4,5,\n; a = {b\n6,7,8,9,\n}"], 4),
        (["; wavelength units = mm", "wavelength = {.4, .5, .6, .7, .8, .9}"], 400),
        (["wavelength units = um", "wavelength = {40, 50, 60, 70, 80, 90}"], 40_000),
        (["wavelength units = µm", "wavelength = {.4, .5, .6, .7, .8, .9}"], 400),
        (["description = {\nbands = 9\n}", "wavelength = {400, 500, 600, 700, 800, 900}"], 400),
    ],
)
def test_envi_headers_as_instruments_write_them(tmp_path, lines, first):
    cube = open_cube(write_envi(tmp_path / "a.img", CUBE, *lines))
    assert cube.wavelengths[0] == first
    np.testing.assert_array_equal(whole(cube), CUBE)


def test_a_very_long_line_loses_neither_wavelengths_nor_the_map_info_after_it(tmp_path):
    centres = np.linspace(400, 2500, 2000).round(4)
    line = f"wavelength = {{{', '.join(map(str, centres))}}}"
    cube = open_cube(write_envi(tmp_path / "a.img", np.ones((2, 3, 2000)), line, MAP_INFO))
    np.testing.assert_array_equal(cube.wavelengths, centres)
    assert (cube.grid.transform, cube.grid.crs.to_epsg()) == (UTM["transform"], 32633)


@pytest.mark.parametrize(
    "write",
    [
        lambda folder: write_envi(folder / "a.img", CUBE),
        lambda folder: write_npy(folder / "a.npy", CUBE),
        lambda folder: write_tif(folder / "a.tif", CUBE),
        lambda folder: write_tif(folder / "a.bil", CUBE, driver="EHdr"),
    ],
)
def test_a_short_file_is_refused_with_both_sizes(tmp_path, write):
    path = write(tmp_path)
    content = path.read_bytes()
    path.write_bytes(content[:-100])
    with pytest.raises(FewestError, match=f"{len(content) - 100:,} bytes.*{len(content):,}"):
        open_cube(path)


@pytest.mark.parametrize("suffix", [".npy", ".mat", ".tif", ".hdr", ".img"])
@pytest.mark.parametrize("content", [b"", b"not an image\n" * 50])
def test_a_file_that_is_no_image_gets_a_message(tmp_path, suffix, content):
    path = tmp_path / f"a{suffix}"
    path.write_bytes(content)
    with pytest.raises(FewestError, match=path.name):
        open_cube(path)


def test_nodata_infinity_and_undeclared_fill_become_nan(tmp_path):
    cube = CUBE.astype(np.float32)
    cube[0, 0, 1], cube[0, 1, 2], cube[0, 2], cube[0, 3, :5] = -3.4e38, np.inf, 0, 0
    raster = open_cube(write_tif(tmp_path / "a.tif", cube, nodata=-3.4e38))
    assert np.isnan(whole(raster)).sum(axis=2)[0, :5].tolist() == [1, 1, 6, 0, 0]
    dark_or_fill = raster.pixels(np.array([[0, 3], [0, 2]]), [0, 1])
    np.testing.assert_array_equal(dark_or_fill, [[0, 0], [np.nan, np.nan]])


def test_an_alpha_band_masks_pixels_and_is_no_feature(tmp_path):
    image = np.full((4, 4, 4), 255, np.uint8)
    image[0, 0, 3] = 0
    raster = open_cube(write_tif(tmp_path / "a.tif", image, photometric="RGB", alpha="YES"))
    assert raster.bad_bands == {3}
    assert np.isnan(whole(raster)[:, :, 0]).sum() == 1


def test_category_names_beside_a_geotiff(tmp_path):
    path = write_tif(tmp_path / "a.tif", simulated()[1])
    names = "<CategoryNames><Category/><Category>forêt</Category></CategoryNames>"
    sidecar = f'<PAMDataset><PAMRasterBand band="1">{names}</PAMRasterBand></PAMDataset>'
    (tmp_path / "a.tif.aux.xml").write_text(sidecar, "utf-8")
    assert open_labels(path).class_names == {1: "forêt"}


def test_a_mat_file_with_two_cubes_needs_a_choice(tmp_path):
    path = write_v73(tmp_path / "a.mat", raw=CUBE, corrected=CUBE + 1)
    with pytest.raises(FewestError, match=r"corrected, raw.*--variable"):
        open_cube(path)
    np.testing.assert_array_equal(whole(open_cube(path, "corrected")), CUBE + 1)


def test_matlab_text_reads_alike_from_both_versions(tmp_path):
    savemat(tmp_path / "5.mat", {"names": np.array([["é"], ["oak"]], object)})
    with h5py.File(tmp_path / "7.mat", "w", userblock_size=512) as file:
        texts = [
            file.create_dataset(f"#refs#/{i}", data=np.array([[ord(c)] for c in text], np.uint16))
            for i, text in enumerate(["é", "oak"])
        ]
        for text in texts:
            text.attrs["MATLAB_class"] = np.bytes_("char")
        cell = file.create_dataset("names", data=[[t.ref for t in texts]], dtype=h5py.ref_dtype)
        cell.attrs["MATLAB_class"] = np.bytes_("cell")
    for name in ("5.mat", "7.mat"):
        assert variables(tmp_path / name)["names"].read().tolist() == [["é"], ["oak"]]


@pytest.mark.parametrize(
    "text",
    [
        "450\n550.5\n650\n",
        "450,550.5,650",
        "0.45 0.5505 0.65",
        "450\n550,5\n650",
        "nm\n450\n550.5\n650",
        "1,450\n2,550.5\n3,650",
        "{450, 550.5,\n650}",
        "450\t10\n550.5\t10\n650\t10",
        "band;Wavelength (nm);fwhm\n1;450;9\n2;550,5;9\n3;650;9",
    ],
)
def test_lists_of_wavelengths(tmp_path, text):
    (path := tmp_path / "w.txt").write_text(text)
    assert read_wavelengths(path, 3).tolist() == [450, 550.5, 650]
    with pytest.raises(FewestError, match="wavelengths for 4 bands"):
        read_wavelengths(path, 4)


@pytest.mark.parametrize(
    "text",
    [
        "oak\nred pine\n",
        "name\noak\nred pine",
        "oak, red pine",
        "Unclassified\noak\nred pine",
        "3,oak\n7,red pine",
        "7=red pine\n3=oak",
        "pixels;label;code\n9;red pine;7\n9;oak;3",
    ],
)
def test_lists_of_class_names(tmp_path, text):
    (path := tmp_path / "names.txt").write_text(text)
    classes = named_classes([0, 3, 7], [str(path)])
    assert (classes[3].name, classes[7].name) == ("oak", "red pine")


def test_class_names_may_bring_colours_and_must_be_enough(tmp_path):
    (path := tmp_path / "names.csv").write_text("id,name,r,g,b\n1,oak,255,0,16\n2,ash,0,0,0")
    assert named_classes([1, 2], [str(path)])[1] == (1, "oak", "#ff0010")
    with pytest.raises(FewestError, match="2 names for the 3 codes"):
        named_classes([1, 2, 3], ["oak", "ash"])
