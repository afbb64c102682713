"""GeoTIFF, and whatever else GDAL opens."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import rasterio
import rasterio.shutil
from numpy.typing import NDArray
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import NotGeoreferencedWarning, RasterioError

from fewest.data.arrays import Floats
from fewest.data.colours import hex_colour
from fewest.data.errors import FewestError, unknown
from fewest.data.phrases import listed
from fewest.io.scenes.envi import require_size
from fewest.io.scenes.grid import Grid
from fewest.io.scenes.raster import Raster, Window
from fewest.io.scenes.wavelengths import in_nanometres

CACHE_BYTES = 64 << 20  # GDAL would take 5% of the machine's memory
NAME_TAG, COLOUR_TAG = "CLASS_", "COLOUR_"  # each followed by a class's code

_RAW_DRIVERS = ("EHdr", "LAN", "GenBin", "PAux", "RRASTER")  # these read past the end as zeros
_DESCRIBED_WAVELENGTH = re.compile(r"(\d+\.?\d*) ?(nm|nanomet|[uµμ]m|micro)", re.IGNORECASE)


@contextmanager
def opened(source: Path | str, mode: str = "r", **profile: Any) -> Iterator[Any]:
    """`rasterio.open`, with a bounded cache and no warning about a plain image."""
    with rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES):
        with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
            dataset = rasterio.open(source, mode, **profile)
        with dataset:
            yield dataset


def gdal_raster(path: Path, variable: str | None = None) -> Raster:
    with _reading(path, path.name) as dataset:
        source = path if dataset.count else _subdataset(dataset, path.name, variable)
    with _reading(source, path.name) as dataset:
        if "complex" in dataset.dtypes[0]:
            raise FewestError(f"{path.name} holds complex numbers. Save their amplitude instead.")
        require_size(path, _expected_size(dataset))
        tags = [dataset.tags(band) for band in dataset.indexes]
        meanings = dataset.colorinterp
        return Raster(
            path.name,
            Grid.of(dataset),
            dataset.count,
            partial(_read, source, path.name),
            block=dataset.block_shapes[0],
            nodata=dataset.nodata,
            wavelengths=_wavelengths(dataset),
            bad_bands=frozenset(
                band
                for band, meaning in enumerate(meanings)
                if meaning == ColorInterp.alpha or tags[band].get("bbl") in ("0", "0.0")
            ),
            rgb=meanings[:3] == (ColorInterp.red, ColorInterp.green, ColorInterp.blue),
            class_names=_by_code(tags[0], NAME_TAG) or _category_names(dataset),
            class_colours=_palette(dataset) or _by_code(tags[0], COLOUR_TAG, "#[0-9a-f]{6}"),
        )


@contextmanager
def _reading(source: Path | str, name: str) -> Iterator[Any]:
    try:
        with opened(source) as dataset:
            yield dataset
    except RasterioError as error:
        cause = " ".join(str(error.__cause__ or error).split())
        raise FewestError(f"{name} can't be read as an image: {cause}") from error


def _read(source: Path | str, name: str, window: Window, bands: Sequence[int]) -> NDArray[Any]:
    box = tuple((span.start, span.stop) for span in window)
    with _reading(source, name) as dataset:
        if len(set(dataset.dtypes)) > 1 or len(set(map(str, dataset.nodatavals))) > 1:
            return np.ma.stack([dataset.read(b + 1, window=box, masked=True) for b in bands])
        values = dataset.read([band + 1 for band in bands], window=box)
        if MaskFlags.per_dataset not in dataset.mask_flag_enums[0]:
            return values
        outside = dataset.read_masks(1, window=box) == 0
        return np.ma.array(values, mask=np.broadcast_to(outside, values.shape))


def _subdataset(dataset: Any, name: str, variable: str | None) -> str:
    sources = {re.split("[:/]", source)[-1]: source for source in dataset.subdatasets}
    if variable is None:
        raise FewestError(f"{name} holds {listed(sources)}. Choose the cube with --variable.")
    if variable not in sources:
        raise unknown("variable", variable, sources)
    return sources[variable]


def _expected_size(dataset: Any) -> int:
    if dataset.driver in _RAW_DRIVERS and "NBITS" not in dataset.tags(1, ns="IMAGE_STRUCTURE"):
        return dataset.height * dataset.width * sum(np.dtype(t).itemsize for t in dataset.dtypes)
    if dataset.driver != "GTiff":
        return 0
    rows, columns = dataset.block_shapes[0]
    last = f"{(dataset.width - 1) // columns}_{(dataset.height - 1) // rows}"
    items = (f"BLOCK_OFFSET_{last}", f"BLOCK_SIZE_{last}")
    return sum(int(dataset.get_tag_item(item, "TIFF", dataset.count) or 0) for item in items)


def _wavelengths(dataset: Any) -> Floats | None:
    stated = [_stated_wavelength(dataset, band) for band in dataset.indexes]
    try:
        return in_nanometres(np.array([value for value, _ in stated], float), stated[0][1])
    except ValueError:
        return None


def _stated_wavelength(dataset: Any, band: int) -> tuple[str, str]:
    """A band's centre and its unit, as text: from its tags, or else from its description."""
    tags = {key.lower(): text for key, text in dataset.tags(band).items()}
    if "wavelength" in tags:
        units = tags.get("wavelength_units") or dataset.tags().get("wavelength_units", "")
        return tags["wavelength"], units
    if centre := dataset.tags(band, ns="IMAGERY").get("CENTRAL_WAVELENGTH_UM"):
        return centre, "um"
    described = _DESCRIBED_WAVELENGTH.search(dataset.descriptions[band - 1] or "")
    return (described[1], described[2]) if described else ("", "")


def _palette(dataset: Any) -> dict[int, str]:
    if dataset.colorinterp[0] != ColorInterp.palette:
        return {}
    return {code: hex_colour(*colour[:3]) for code, colour in dataset.colormap(1).items()}


def _category_names(dataset: Any) -> dict[int, str]:
    """Rasterio has no call for the names that GDAL knows, but a virtual copy lists them."""
    if dataset.count > 1:
        return {}
    with rasterio.MemoryFile(ext="vrt") as memory:
        rasterio.shutil.copy(dataset, memory.name, driver="VRT")
        categories = ElementTree.fromstring(memory.read().decode(errors="replace")).iter("Category")
    return {code: item.text for code, item in enumerate(categories) if item.text}


def _by_code(tags: dict[str, str], prefix: str, form: str = ".+") -> dict[int, str]:
    return {
        int(key.removeprefix(prefix)): text
        for key, text in tags.items()
        if re.fullmatch(rf"{prefix}\d+", key) and re.fullmatch(form, text)
    }
