"""Colours for classes that stay apart, also to colour-blind eyes."""

from itertools import product

import numpy as np

from fewest.data.arrays import Floats

_OKABE_ITO = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
_RESERVED = ("#ffffff", "#000000")  # the page, and a map's unknown pixels

# On linear RGB: normal sight, then Machado's protanopia, deuteranopia and tritanopia.
_SIGHTS = (
    ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    ((0.152, 1.053, -0.205), (0.115, 0.786, 0.099), (-0.004, -0.048, 1.052)),
    ((0.367, 0.861, -0.228), (0.280, 0.673, 0.047), (-0.012, 0.043, 0.969)),
    ((1.256, -0.077, -0.179), (-0.078, 0.931, 0.148), (0.005, 0.691, 0.304)),
)
_RGB_TO_XYZ = ((0.434, 0.376, 0.190), (0.213, 0.715, 0.072), (0.018, 0.109, 0.873))  # white is 1
_CUBE_ROOTS_TO_LAB = ((0, 116, 0), (500, -500, 0), (0, 200, -200))


def class_colours(n: int) -> list[str]:
    """Okabe and Ito's colours, then each time the one least like any before, to any sight.

    >>> class_colours(2)
    ['#0072b2', '#e69f00']
    """
    colours = list(_OKABE_ITO[:n])
    if n > len(colours):
        choices = [hex_colour(*levels) for levels in product(range(17, 256, 17), repeat=3)]
        seen = _as_seen(choices)
        nearest = _gaps(seen, _as_seen([*colours, *_RESERVED])).min(axis=1)
        while len(colours) < n:
            best = int(nearest.argmax())
            colours.append(choices[best])
            nearest = np.minimum(nearest, _gaps(seen, seen[:, [best]])[:, 0])
    return colours


def hex_colour(red: float, green: float, blue: float) -> str:
    return f"#{int(red):02x}{int(green):02x}{int(blue):02x}"


def rgb(colour: str) -> tuple[int, ...]:
    """
    >>> rgb("#0072b2")
    (0, 114, 178)
    """
    return tuple(bytes.fromhex(colour[1:]))


def _as_seen(colours: list[str]) -> Floats:
    """CIELAB coordinates, as sights x colours x 3."""
    linear = (np.array([rgb(colour) for colour in colours]) / 255) ** 2.2
    xyz = np.clip(linear @ np.transpose(_SIGHTS, (0, 2, 1)), 0, 1) @ np.transpose(_RGB_TO_XYZ)
    roots = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return roots @ np.transpose(_CUBE_ROOTS_TO_LAB)


def _gaps(some: Floats, others: Floats) -> Floats:
    """The distance of each pair, to the sight that finds it smallest."""
    return np.linalg.norm(some[:, :, None] - others[:, None], axis=-1).min(axis=0)
