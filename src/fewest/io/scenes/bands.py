"""What the user says of a cube's bands, and which of them a model needs."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np

from fewest.data.arrays import Floats
from fewest.data.errors import FewestError
from fewest.data.phrases import bands_in_runs, listed
from fewest.data.samples import Feature
from fewest.data.table_text import as_number
from fewest.io.scenes.envi import find_header
from fewest.io.scenes.raster import Raster
from fewest.io.scenes.wavelengths import in_nanometres
from fewest.io.tables.files import read_table
from fewest.io.text import read_text

SAME_WAVELENGTH = 0.5  # nm: the rounding of a header
_FARTHEST_MATCH = 10.0  # nm
_WAVELENGTH_HEADER = r"wave|cent(er|re)|lambda|^wl|^nm$"
_NAMED_WAVELENGTH = r"(?:x|wl?|r|nm)?[ _]?(\d+[.,]\d+|\d{3,5})[ _]?(nm|[uµμ]m)?"


def parse_bands(text: str, n_bands: int) -> set[int]:
    """
    >>> sorted(parse_bands("1-3, 7", 10))
    [0, 1, 2, 6]
    """
    bands: set[int] = set()
    for part in re.sub(r"\s*-\s*", "-", text).replace(",", " ").split():
        ends = re.fullmatch(r"(\d+)(?:-(\d+))?", part)
        first, last = (int(ends[1]), int(ends[2] or ends[1])) if ends else (0, 0)
        if not 1 <= first <= last <= n_bands:
            raise FewestError(
                f"--drop-bands has {part!r}, but takes band numbers from 1 to {n_bands}, "
                "such as 1-3,7."
            )
        bands.update(range(first - 1, last))
    return bands


def band_ranges(bands: Sequence[int]) -> str:
    """
    >>> band_ranges([0, 1, 2, 6])
    'bands 1-3, 7'
    """
    return bands_in_runs({int(band) + 1: None for band in bands}, most=12)


def band_feature(cube: Raster, band: int) -> Feature:
    wavelength = None if cube.wavelengths is None else float(cube.wavelengths[band])
    return Feature(f"band {band + 1}", band=band + 1, wavelength=wavelength)


def read_wavelengths(path: Path, n_bands: int) -> Floats:
    """In nanometres, from a bare list, a table with a wavelength column, or an ENVI header."""
    if not path.is_file():
        raise FewestError(f"There is no file {path}. --wavelengths takes a file of band centres.")
    if path.suffix.lower() == ".hdr" and (header := find_header(path)):
        values = header.wavelengths
    else:
        values = in_nanometres(_listed_wavelengths(path, n_bands))
    if values is None:
        raise FewestError(f"{path.name} must hold a wavelength above 0 for each band.")
    if len(values) != n_bands:
        raise FewestError(f"{path.name} has {len(values)} wavelengths for {n_bands} bands.")
    return values


def _listed_wavelengths(path: Path, n_bands: int) -> Floats:
    if path.suffix.lower() != ".xlsx" and (rows := _bare_numbers(read_text(path))):
        if len(rows) == 1 or sum(map(len, rows)) == n_bands:
            return np.concatenate(rows)
        return np.array([row[1 if _are_numbered(rows) else 0] for row in rows])
    table = read_table(path)
    named = [name for name in table.names if re.search(_WAVELENGTH_HEADER, name, re.IGNORECASE)]
    if not named and len(table.names) > 1:
        raise FewestError(f"Name one column of {path.name} 'wavelength': {listed(table.names)}.")
    return table.numbers((named or table.names)[0])


def _bare_numbers(text: str) -> list[list[float]] | None:
    """Each line's numbers, if that is all. A comma is decimal unless it follows a band's number."""

    def split(separator: str) -> list[list[float]] | None:
        lines = filter(None, (line.strip("[]{},; \t") for line in text.split("\n")))
        rows = [[as_number(word) for word in re.split(separator, line)] for line in lines]
        return None if any(None in row for row in rows) else cast(list[list[float]], rows)

    at_commas = split(r"[\s,;]+")
    return at_commas if _are_numbered(at_commas or []) else split(r",?[\s;]+") or at_commas


def _are_numbered(rows: list[list[float]]) -> bool:
    numbers = [row[0] for row in rows if len(row) > 1]
    return len(rows) > 1 and numbers in (list(range(len(rows))), list(range(1, len(rows) + 1)))


def match_bands(
    features: Sequence[Feature], cube: Raster, n_source_bands: int | None
) -> tuple[list[int], list[str]]:
    """The cube's band for each feature, and notes. By wavelength where both sides have them."""
    wanted = _wavelengths_of(features)
    if wanted is not None and cube.wavelengths is not None:
        bands, notes = _by_wavelength(features, wanted, cube, cube.wavelengths)
    else:
        bands, notes = _by_number(features, cube, n_source_bands, wanted is not None), []
    if bad := [band for band in bands if band in cube.bad_bands]:
        raise FewestError(
            f"The model needs {band_ranges(bad)} of {cube.name}, marked as bad or dropped. "
            "Train it again with --drop-bands."
        )
    return bands, notes


def _wavelengths_of(features: Sequence[Feature]) -> Floats | None:
    if all(feature.wavelength for feature in features):
        return np.array([feature.wavelength for feature in features])
    named = [m for f in features if (m := re.fullmatch(_NAMED_WAVELENGTH, f.name, re.IGNORECASE))]
    if len(named) < len(features):
        return None
    return in_nanometres(np.array([as_number(match[1]) for match in named]), named[0][2] or "")


def _by_wavelength(
    features: Sequence[Feature], wanted: Floats, cube: Raster, centres: Floats
) -> tuple[list[int], list[str]]:
    gaps = np.abs(wanted[:, None] - centres)
    spacing = np.median(np.diff(np.sort(centres))) if len(centres) > 1 else np.inf
    tolerance = np.clip(0.55 * spacing, SAME_WAVELENGTH, _FARTHEST_MATCH)
    bands: list[int] = []
    for feature, gap in zip(features, gaps, strict=True):
        band, own = int(gap.argmin()), (feature.band or 0) - 1
        # Where two detectors overlap, only its number tells a band from its twin.
        if 0 <= own < len(gap) and gap[own] <= gap[band] + 0.01:
            band = own
        if gap[band] > tolerance or band in bands:
            raise FewestError(
                f"{cube.name} has no band of its own for the model's {feature.title}: the nearest "
                f"is at {centres[band]:.1f} nm. Train on this sensor's bands."
            )
        bands.append(band)
    worst = np.abs(wanted - centres[bands]).max()
    note = f"Bands were matched by wavelength, and lie up to {worst:.1f} nm from the model's."
    return bands, [note] if worst > SAME_WAVELENGTH else []


def _by_number(
    features: Sequence[Feature], cube: Raster, n_source_bands: int | None, has_wavelengths: bool
) -> list[int]:
    bands = [f.band - 1 for f in features if f.band and f.band <= cube.n_bands]
    if len(bands) == len(features) and n_source_bands == cube.n_bands:
        return bands
    fix = "Give the cube's band centres with --wavelengths."
    if n_source_bands is not None:
        raise FewestError(
            f"{cube.name} has {cube.n_bands} bands, but the model was trained on {n_source_bands}. "
            + (fix if has_wavelengths else "It has no wavelengths to match them by.")
        )
    if has_wavelengths:
        raise FewestError(f"{cube.name} has no wavelengths to match the model's by. {fix}")
    raise FewestError(
        f"The model's features ({listed(f.name for f in features)}) are not bands or wavelengths, "
        f"so it can't classify {cube.name}."
    )
