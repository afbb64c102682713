"""Band centres in nanometres, from the units and spellings that files use."""

import re

import numpy as np

from fewest.data.arrays import Floats

_NANOMETRES_IN = {
    r"nm|nano.*": 1.0,
    r"[uμ]m|micro.*": 1e3,
    r"mm|milli.*": 1e6,
    r"cm|centi.*": 1e7,
    r"m|met(er|re)s?": 1e9,
    r"angstrom.*": 0.1,
}


def in_nanometres(values: Floats, units: str = "") -> Floats | None:
    """None where the values are no wavelengths. With no unit, values under 30 are micrometres.

    >>> in_nanometres(np.array([0.45, 2.2]), "um"), in_nanometres(np.array([1.0, 2.0]), "Index")
    (array([ 450., 2200.]), None)
    """
    units = units.strip().casefold()
    if not (np.isfinite(values) & (values > 0)).all():
        return None
    if units in ("", "unknown", "<unspecified>"):
        if np.array_equal(values, np.arange(1, len(values) + 1)):
            return None
        units = "um" if values.max() < 30 else "nm"
    if units in ("wavenumber", "cm-1"):
        return np.round(1e7 / values, 6)
    for spelling, factor in _NANOMETRES_IN.items():
        if re.fullmatch(spelling, units):
            return np.round(values * factor, 6)
    return None
