"""Where a raster's pixels lie."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from rasterio import Affine, warp
from rasterio._err import CPLE_BaseError as GdalError
from rasterio.crs import CRS

from fewest.data.arrays import Floats
from fewest.data.errors import FewestError

_EQUAL_AREA = "EPSG:6933"


@dataclass(frozen=True)
class Grid:
    height: int
    width: int
    transform: Affine | None = None
    crs: CRS | None = None
    gcps: tuple[Any, ...] = ()  # control points and RPCs locate a scene that is not yet rectified
    rpcs: Any = None

    @classmethod
    def of(cls, dataset: Any) -> "Grid":
        gcps, gcp_crs = dataset.gcps
        transform = None if dataset.transform.is_identity else dataset.transform
        crs = dataset.crs or gcp_crs or None
        return cls(dataset.height, dataset.width, transform, crs, tuple(gcps), dataset.rpcs)

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def size(self) -> str:
        return f"{self.height:,} x {self.width:,}"

    def profile(self) -> dict[str, Any]:
        """What `rasterio.open` needs to write a raster on this grid."""
        place = {"transform": self.transform} if self.transform else {"gcps": self.gcps or None}
        return {
            "height": self.height,
            "width": self.width,
            "crs": self.crs,
            "rpcs": self.rpcs,
        } | place

    def coincides(self, other: "Grid") -> bool:
        """Whether two grids with transforms have the same pixels, to a hundredth of one."""
        if self.shape != other.shape or (self.crs and other.crs and self.crs != other.crs):
            return False
        assert self.transform and other.transform
        corners = np.array([[0, self.width, 0], [0, 0, self.height]])
        moved = ~self.transform @ other.transform @ tuple(corners)
        return bool(np.abs(moved - corners).max() < 0.01)

    def hectares(self) -> Floats | None:
        """The ground area of one pixel of each row, where the coordinate system tells it."""
        if not (self.transform and self.crs and (self.crs.is_projected or self.crs.is_geographic)):
            return None
        ground = self._ground_areas()
        if self.crs.is_projected:
            drawn = abs(self.transform.determinant) * self.crs.linear_units_factor[1] ** 2
            if ground is None or np.allclose(ground, drawn, rtol=0.02):  # not so in Web Mercator
                ground = np.full(self.height, drawn)
        return None if ground is None else ground / 1e4

    def _ground_areas(self) -> Floats | None:
        assert self.transform
        rows = np.arange(self.height) + np.array([[0], [0], [1]])
        columns = np.broadcast_to(self.width // 2 + np.array([[0], [1], [0]]), rows.shape)
        corners = self.transform @ (columns.ravel(), rows.ravel())
        try:
            x, y = np.reshape(warp.transform(self.crs, _EQUAL_AREA, *corners), (2, 3, -1))
        except GdalError:
            return None
        if not np.isfinite([x, y]).all():
            return None
        return np.abs((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]))


def unmovable(name: str) -> FewestError:
    return FewestError(
        f"{name} can't be moved to the cube's coordinate system. Does each state its true one?"
    )
