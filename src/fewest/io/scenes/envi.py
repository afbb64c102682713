"""ENVI headers, and the raw arrays that they describe."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewest.data.arrays import Bools, Floats
from fewest.data.errors import FewestError
from fewest.io.scenes.wavelengths import in_nanometres
from fewest.io.text import read_text

_DATA_SUFFIXES = ("", ".img", ".dat", ".raw", ".bsq", ".bil", ".bip", ".sli", ".bin", ".envi")
_TYPES = {1: "u1", 2: "i2", 3: "i4", 4: "f4", 5: "f8", 12: "u2", 13: "u4", 14: "i8", 15: "u8"}
_STORED_AXES = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}
_FIELD = re.compile(r"^([^=\n]+)=[ \t]*(?:\s*\{([^}]*)\}|(.*))", re.MULTILINE)


@dataclass(frozen=True)
class Header:
    path: Path
    fields: Mapping[str, str]  # keys in lower case, values without their braces
    named_data: Path | None = None  # the data file, where the user named that and not the header

    def texts(self, key: str) -> list[str]:
        """The items of a list such as `spectra names`; none where the key is absent."""
        text = self.fields.get(key, "").rstrip(", \n")
        return [" ".join(item.split()) for item in text.split(",")] if text else []

    def numbers(self, key: str) -> Floats:
        try:
            return np.array(self.fields.get(key, "").replace(",", " ").split(), float)
        except ValueError as error:
            raise FewestError(f"{self.path.name}: `{key}` must hold numbers ({error}).") from None

    @property
    def is_library(self) -> bool:
        """A spectral library has a spectrum on each line of its one band."""
        return "spectral library" in self.fields.get("file type", "").lower()

    @property
    def shape(self) -> tuple[int, int, int]:
        return self._whole("lines"), self._whole("samples"), self._whole("bands")

    @property
    def wavelengths(self) -> Floats | None:
        """In nanometres. None where there are none, or their unit is not one of light."""
        values = self._for_each_band("wavelength")
        units = self.fields.get("wavelength units", "")
        return None if values is None else in_nanometres(values, units)

    @property
    def bad_bands(self) -> Bools:
        good = self._for_each_band("bbl")
        return np.zeros(self._n_bands, bool) if good is None else good == 0

    @property
    def ignore_value(self) -> float | None:
        return next(iter(self.numbers("data ignore value").tolist()), None)

    @property
    def data_path(self) -> Path:
        if self.named_data:
            return self.named_data
        stem = self.path.with_suffix("")
        for suffix in (*_DATA_SUFFIXES, *map(str.upper, _DATA_SUFFIXES)):
            if (path := stem.with_name(stem.name + suffix)).is_file():
                return path
        raise FewestError(
            f"There is no data file beside {self.path.name}, such as {stem.name}.img. "
            "If it has another ending, name the data file instead of the header."
        )

    def array(self) -> NDArray[Any]:
        """The stored values, mapped from the file, as lines x samples x bands."""
        code, interleave = self._whole("data type"), self.fields.get("interleave", "bsq").lower()
        if code not in _TYPES or interleave not in _STORED_AXES or 0 in self.shape:
            raise FewestError(
                f"{self.path.name}: can't read data type {code} with interleave {interleave!r} "
                f"and size {self.shape}. It must hold real numbers, as BSQ, BIL or BIP."
            )
        if self._whole("file compression", 0):
            raise FewestError(f"{self.data_path.name} is compressed. Unpack it with gzip first.")
        dtype = np.dtype((">" if self._whole("byte order", 0) else "<") + _TYPES[code])
        offset, axes = self._whole("header offset", 0), _STORED_AXES[interleave]
        lines, samples, bands = self.shape
        require_size(self.data_path, offset + lines * samples * bands * dtype.itemsize)
        stored = np.memmap(self.data_path, dtype, "r", offset, tuple(self.shape[a] for a in axes))
        return np.asarray(stored).transpose(np.argsort(axes))

    @property
    def _n_bands(self) -> int:
        return self.shape[1 if self.is_library else 2]

    def _whole(self, key: str, default: int | None = None) -> int:
        text = self.fields.get(key, str(default)).partition(";")[0].strip()
        if not text.isdecimal():
            raise FewestError(f"{self.path.name} needs a whole number for `{key}`.")
        return int(text)

    def _for_each_band(self, key: str) -> Floats | None:
        values = self.numbers(key)
        if len(values) not in (0, self._n_bands):
            raise FewestError(
                f"{self.path.name} has {len(values)} values in `{key}` for {self._n_bands} bands. "
                "Mend that list or remove it."
            )
        return values if len(values) else None


def find_header(path: Path) -> Header | None:
    """The ENVI header that `path` is, or that lies beside it."""
    beside = [base + end for base in (path.name, path.stem) for end in (".hdr", ".HDR")]
    is_header = path.suffix.lower() == ".hdr"
    for candidate in [path] if is_header else [path.parent / name for name in beside]:
        if candidate.is_file() and (fields := _fields(candidate)):
            return Header(candidate, fields, None if is_header else path)
    return None


def require_size(path: Path, expected: int) -> None:
    if (size := path.stat().st_size) < expected:
        raise FewestError(
            f"{path.name} has {size:,} bytes, but its header describes {expected:,}. "
            "The file is cut short: copy it again."
        )


def _fields(path: Path) -> dict[str, str]:
    text = read_text(path)
    if not text.lstrip().upper().startswith("ENVI"):
        return {}
    text = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith(";"))
    found = ((key, (braced or plain).strip()) for key, braced, plain in _FIELD.findall(text))
    return {" ".join(key.lower().split()): value for key, value in found if value}
