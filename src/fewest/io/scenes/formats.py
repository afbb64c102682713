"""Telling the kinds of file apart, without loading GDAL."""

from pathlib import Path

from fewest.io.scenes.envi import Header, find_header

VECTOR_SUFFIXES = {".geojson", ".json", ".gpkg", ".shp", ".zip", ".fgb", ".kml", ".gml", ".sqlite"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".arff", ".xlsx", ".xls", ".ods", ".parquet"}
_SELF_DESCRIBING = {".tif", ".tiff", ".vrt", ".jp2", ".png", ".jpg", ".jpeg", ".nc", ".h5", ".hdf"}
_RAW_SUFFIXES = {".hdr", ".img", ".raw", ".bsq", ".bil", ".bip", ".lan", ".pix", ".grd", ".npy"}


def holds_image(path: Path, has_labels: bool) -> bool:
    """A file of an unfamiliar kind is an image if it comes with labels."""
    suffix = path.suffix.lower()
    if suffix in _TABLE_SUFFIXES or not path.is_file():
        return False
    if suffix == ".mat":
        from fewest.io.matlab import variables

        return any(v.numeric and len(v.shape) == 3 for v in variables(path).values())
    if header := envi_header(path):
        return not header.is_library
    return has_labels or suffix in _SELF_DESCRIBING | _RAW_SUFFIXES


def envi_header(path: Path) -> Header | None:
    """The header that describes this file. ENVI also writes them beside files that need none."""
    return None if path.suffix.lower() in _SELF_DESCRIBING | {".npy"} else find_header(path)
