"""What a map holds, and pictures of a scene, as plain data. A picture is a PNG in base64."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MappedClass:
    name: str
    code: int
    colour: str
    pixels: int
    hectares: float | None  # None where the cube has no coordinate system


@dataclass(frozen=True)
class MapSummary:
    height: int
    width: int
    classes: list[MappedClass]
    nodata_code: int
    nodata_pixels: int
    unknown_code: int | None  # None unless pixels unlike any class were to be marked
    unknown_pixels: int
    preview: str  # unknown pixels are black, and those with no data transparent
    notes: list[str]


@dataclass(frozen=True)
class ScenePreviews:
    false_colour: str
    false_colour_bands: list[str]  # those shown as red, green and blue
    ground_truth: str
