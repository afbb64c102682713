"""Lists and counts, as messages put them."""

from collections.abc import Iterable, Mapping
from typing import SupportsInt


def listed(names: Iterable[object], most: int = 8) -> str:
    """
    >>> listed("abcd", most=2)
    'a, b and 2 more'
    """
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(count: SupportsInt, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "pixel"), counted(1200, "pixel")
    ('1 pixel', '1,200 pixels')
    """
    return f"{int(count):,} {noun if count == 1 else plural or noun + 's'}"


def bands_in_runs(wavelengths: Mapping[int, float | None], most: int) -> str:
    """`wavelengths` has each band's number, with its wavelength where that is to be shown.

    >>> bands_in_runs({2: 410.0, 1: 400.0, 5: 440.0}, most=5)
    'bands 1-2 (400-410 nm), 5 (440 nm)'
    """

    def run(first: int, last: int) -> str:
        ends = sorted({first, last})
        numbers = "-".join(map(str, ends))
        nanometres = "-".join(f"{wavelengths[end]:.0f}" for end in ends if wavelengths[end])
        return f"{numbers} ({nanometres} nm)" if nanometres else numbers

    firsts = sorted(band for band in wavelengths if band - 1 not in wavelengths)
    lasts = sorted(band for band in wavelengths if band + 1 not in wavelengths)
    return f"band{'s' * (len(wavelengths) > 1)} {listed(map(run, firsts, lasts), most)}"
