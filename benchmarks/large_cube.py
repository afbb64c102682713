"""Memory and time of studying and mapping a large cube, in each layout. Needs Linux.

    python benchmarks/large_cube.py [--gigabytes 4] [--layouts bsq tif] [--folder DIR]

The cube is simulated: Indian Pines and its labels, repeated side by side. Its accuracy means
nothing. Each layout is also mapped at a quarter of the size, to show how the time grows.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from fewest.io.scenes.gdal import opened
from fewest.io.scenes.raster import spans

EXAMPLE = Path(__file__).parents[1] / "examples/indian_pines"
STORED_AXES = {"bsq": (0, 1, 2), "bil": (1, 0, 2), "bip": (1, 2, 0)}
TILE = 256


def repeated(name: str, rows: slice, columns: slice) -> np.ndarray:
    with opened(EXAMPLE / name) as file:
        image = file.read()
    return image.take(np.r_[rows], 1, mode="wrap").take(np.r_[columns], 2, mode="wrap")


def write_cube(folder: Path, layout: str, side: int) -> Path:
    path = folder / f"cube.{layout}"
    windows = [(rows, slice(0, side)) for rows in spans(side, TILE)]
    if layout == "tif":
        size = {"height": side, "width": side, "count": 200, "dtype": "uint16"}
        with opened(path, "w", driver="GTiff", tiled=True, bigtiff="yes", **size) as file:
            for window in windows:
                box = tuple((span.start, span.stop) for span in window)
                file.write(repeated("cube.tif", *window), window=box)
        return path
    axes = STORED_AXES[layout]
    stored = np.memmap(path, "<u2", "w+", shape=tuple((200, side, side)[axis] for axis in axes))
    for rows, columns in windows:
        stored.transpose(np.argsort(axes))[:, rows] = repeated("cube.tif", rows, columns)
    stored.flush()
    path.with_suffix(".hdr").write_text(
        f"ENVI\nsamples = {side}\nlines = {side}\nbands = 200\n"
        f"data type = 12\ninterleave = {layout}\n"
    )
    return path


def measure(title: str, *arguments: object) -> None:
    """Run fewest, and print its time and the peaks of its heap and of all its resident memory."""
    start, peaks = time.perf_counter(), {"RssAnon": 0, "VmHWM": 0}
    command = [sys.executable, "-m", "fewest", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        status = Path(f"/proc/{process.pid}/status").read_text()
        for name, kilobytes in re.findall(r"(RssAnon|VmHWM):\s+(\d+)", status):
            peaks[name] = max(peaks[name], int(kilobytes) * 1024)
        time.sleep(0.01)
    if ended[1]:
        sys.exit(f"{title} failed.")
    wall, cpu = time.perf_counter() - start, ended[2].ru_utime + ended[2].ru_stime
    print(
        f"{title:<22} {wall:6.1f} s, {cpu:6.1f} CPU s, heap {peaks['RssAnon'] / 1e6:4.0f} MB, "
        f"with mapped files {peaks['VmHWM'] / 1e6:4.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=4)
    parser.add_argument("--layouts", nargs="+", default=[*STORED_AXES, "tif"])
    parser.add_argument("--folder", type=Path, help="where to put the cubes, which are deleted")
    options = parser.parse_args()
    with TemporaryDirectory(dir=options.folder) as scratch:
        folder = Path(scratch)
        labels, study = folder / "labels.npy", folder / "study"
        for layout in options.layouts:
            for gigabytes in (options.gigabytes, options.gigabytes / 4):
                side, title = round((gigabytes * 1e9 / 400) ** 0.5), f"{gigabytes:g} GB {layout}"
                cube = write_cube(folder, layout, side)
                if not study.exists():  # a study of the first layout gives the model for all
                    np.save(labels, repeated("labels.tif", slice(0, side), slice(0, side))[0])
                    measure(f"study {title}", "study", cube, "--labels", labels, "--out", study)
                elif gigabytes == options.gigabytes:
                    rank = ("--labels", labels, "--method", "info_gain")
                    measure(f"rank {title}", "rank", cube, *rank)
                model = study / "model.fewest"
                measure(f"map {title}", "predict", model, cube, "--out", folder / "map.tif")
                cube.unlink()


if __name__ == "__main__":
    main()
