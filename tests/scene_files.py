"""Small simulated scenes, written in each format."""

import json

import h5py
import numpy as np
from rasterio import Affine

from fewest.io.scenes.gdal import opened

UTM = {"crs": "EPSG:32633", "transform": Affine(30, 0, 366000, 0, -30, 5806000)}
MAP_INFO = "map info = {UTM, 1, 1, 366000, 5806000, 30, 30, 33, North, WGS-84}"


def simulated(bands=6):
    """A 20 x 30 cube, and labels with two fields each of the codes 3 and 7."""
    labels = np.zeros((20, 30), np.uint8)
    labels[1:6, 1:8] = labels[12:18, 20:28] = 3
    labels[1:6, 20:28] = labels[12:18, 1:8] = 7
    noise = np.random.default_rng(0).integers(1, 50, (20, 30, bands))
    return (noise + 100 * labels[:, :, None].astype(int)).astype(np.int16), labels


def write_tif(path, array, tags=(), **profile):
    layers = np.atleast_3d(array).transpose(2, 0, 1)
    size = dict(zip(("count", "height", "width"), layers.shape, strict=True))
    with opened(path, "w", **{"driver": "GTiff", "dtype": array.dtype} | size | profile) as file:
        for band, items in enumerate(tags, 1):
            file.update_tags(band, **items)
        file.write(layers)
    return path


def write_envi(path, cube, *lines, interleave="bsq", order="<"):
    axes = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}[interleave]
    cube.transpose(axes).astype(order + "i2").tofile(path)
    sizes = [f"{k} = {n}" for k, n in zip(("lines", "samples", "bands"), cube.shape, strict=True)]
    byte_order = ["byte order = 1"] if order == ">" else []
    header = ["ENVI", *sizes, "data type = 2", f"interleave = {interleave}", *byte_order, *lines]
    path.with_suffix(".hdr").write_text("\n".join(header), "utf-8")
    return path


def write_v73(path, **arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in arrays.items():
            item = file.create_dataset(name, data=array.T, chunks=(4,) * array.ndim)
            item.attrs["MATLAB_class"] = np.bytes_(array.dtype.name)
    return path


def write_npy(path, array):
    np.save(path, array)
    return path


def box(top, left, bottom, right):
    """A polygon on the UTM grid, by rows and columns."""
    ring = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
    return {"type": "Polygon", "coordinates": [[UTM["transform"] @ corner for corner in ring]]}


def write_geojson(path, shapes, crs=UTM["crs"]):
    features = [{"type": "Feature", "geometry": g, "properties": p} for g, p in shapes]
    stated = {"crs": {"type": "name", "properties": {"name": crs}}} if crs else {}
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features} | stated))
    return path
