"""Polygons and points with their attributes. GeoJSON needs no extra package."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasterio.crs import CRS

from fewest.data.errors import FewestError, unknown
from fewest.data.phrases import listed
from fewest.data.table_text import label_of

Geometry = dict[str, Any]  # as in GeoJSON


@dataclass(frozen=True)
class Layer:
    name: str
    geometries: list[Geometry | None]
    attributes: dict[str, list[str | None]]  # as text, with None for an empty cell
    crs: CRS | None
    geojson: bool = False  # which is in degrees unless it says otherwise

    def attribute(self, name: str) -> str:
        """An attribute's own spelling, given in any letter case."""
        for known in (name, *self.attributes):
            if known in self.attributes and known.casefold() == name.casefold():
                return known
        raise unknown("attribute", name, self.attributes)


def read_layer(path: Path, target: str | None) -> Layer:
    return _geojson(path) if path.suffix.lower().endswith("json") else _ogr(path, target)


def _geojson(path: Path) -> Layer:
    try:
        document = json.loads(path.read_bytes())
        features = document["features"]
        records = [feature.get("properties") or {} for feature in features]
        names = dict.fromkeys(name for record in records for name in record)
        crs = document.get("crs") and CRS.from_user_input(document["crs"]["properties"]["name"])
        geometries = [feature.get("geometry") for feature in features]
        if not all(map(_is_numeric, geometries)):
            raise ValueError("coordinates must be numbers")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise FewestError(f"{path.name} is not a GeoJSON feature collection ({error}).") from None
    attributes = {name: [_text(record.get(name)) for record in records] for name in names}
    return Layer(path.name, geometries, attributes, crs, geojson=True)


def _is_numeric(part: Any) -> bool:
    """Text among a geometry's coordinates would crash rasterio."""
    if isinstance(part, dict):
        return _is_numeric(part.get("coordinates", part.get("geometries")))
    return all(map(_is_numeric, part)) if isinstance(part, list) else not isinstance(part, str)


def _ogr(path: Path, target: str | None) -> Layer:
    try:
        import pyogrio.raw
        import shapely
    except ImportError:
        raise FewestError(
            f"Reading {path.name} needs fewest's vector extra: pip install pyogrio shapely. "
            "Or save the labels as GeoJSON."
        ) from None
    try:
        layers = [name for name, kind in pyogrio.list_layers(path) if kind]
        fitting = [n for n in layers if target in pyogrio.read_info(path, layer=n)["fields"]]
        if len(fitting or layers) != 1:
            raise FewestError(
                f"{path.name} must hold one layer of labels, but has: {listed(layers) or 'none'}. "
                "Save that layer in a file of its own."
            )
        about, _, shapes, columns = pyogrio.raw.read(path, (fitting or layers)[0], force_2d=True)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise FewestError(f"{path.name} can't be read as polygons or points: {error}") from error
    geometries = [shape.__geo_interface__ if shape else None for shape in shapely.from_wkb(shapes)]
    attributes = {
        str(name): [_text(cell) for cell in column.tolist()]
        for name, column in zip(about["fields"], columns, strict=True)
    }
    crs = about["crs"] and CRS.from_user_input(about["crs"])
    return Layer(path.name, geometries, attributes, crs)


def _text(cell: Any) -> str | None:
    return None if cell is None or cell != cell else label_of(str(cell)) or None
