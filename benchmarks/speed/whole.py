"""Whole runs of the command, in units of one scikit-learn forest on Indian Pines. Needs Linux."""

import os
import subprocess
import sys
import tracemalloc
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

import polars as pl
from sklearn.ensemble import RandomForestClassifier

import fewest
from benchmarks.speed.inputs import PINES, ROOT, filled, pines, simulated
from benchmarks.speed.timing import timed
from fewest.examples.chestnuts import simulate_chestnuts

OLIVES = (ROOT / "src/fewest/examples/olive.csv", "--target", "area", "--ignore", "region")
SMALL = 1000, 20  # rows and features, from which growth is measured

# A child's peak memory starts at its parent's, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""
_scratch = TemporaryDirectory()


class Run(NamedTuple):
    seconds: float
    megabytes: float
    compiled: bool
    folder: Path


class Figure(NamedTuple):
    what: str
    measured: str
    target: str = ""
    met: bool | None = None


def _run(*arguments: object, **environment: str) -> Run:
    folder = Path(mkdtemp(dir=_scratch.name))
    command = [
        sys.executable,
        "-c",
        _LAUNCHER,
        sys.executable,
        "-m",
        "fewest",
        *map(str, arguments),
    ]
    ended = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    if ended.returncode:
        raise RuntimeError(ended.stderr)
    seconds, megabytes = map(float, ended.stdout.split())
    return Run(seconds, megabytes, "compiling" in ended.stderr.lower(), folder)


def _study(*arguments: object, jobs: int = 2) -> Run:
    """Run again if it had to compile."""
    arguments = ("study", *arguments, "--jobs", jobs, "--out", ".")
    run = _run(*arguments)
    return _run(*arguments) if run.compiled else run


def _table_study(table: pl.DataFrame, *arguments: object) -> Run:
    path = Path(_scratch.name) / "table.csv"
    table.write_csv(path, float_precision=4)
    return _study(path, *arguments)


@cache
def pines_study(jobs: int) -> Run:
    return _study(PINES / "cube.tif", "--labels", PINES / "labels.tif", jobs=jobs)


def figures() -> Iterator[Figure]:
    pixels, forest = pines(), RandomForestClassifier(random_state=0)
    values = filled(pixels)
    unit = timed(lambda: forest.fit(values, pixels.labels)).seconds
    yield Figure("one unit: scikit-learn's forest on Indian Pines, one thread", f"{unit:.1f} s")

    def in_units(what: str, seconds: float, most: int) -> Figure:
        measured = f"{seconds:.1f} s, {seconds / unit:.2f} units"
        return Figure(what, measured, f"at most {most}", seconds <= most * unit)

    seconds = min(_run("--help").seconds for _ in range(3))
    yield Figure("`--help`", f"{seconds:.2f} s", "under 0.3 s", seconds < 0.3)
    olives = _study(*OLIVES)
    yield in_units("olive oils, two cores", olives.seconds, 1)
    empty = mkdtemp(dir=_scratch.name)
    first = _run("study", *OLIVES, "--jobs", 2, "--out", ".", NUMBA_CACHE_DIR=empty)
    yield in_units("added to it by compiling, on a first run", first.seconds - olives.seconds, 4)
    chestnuts = _table_study(simulate_chestnuts(), "--target", "place", "--group", "plant")
    yield in_units("simulated chestnuts, two cores", chestnuts.seconds, 3)
    two, one = pines_study(jobs=2).seconds, pines_study(jobs=1).seconds
    yield in_units("Indian Pines, two cores", two, 10)
    gain = f"{one / two:.2f}x ({one:.1f} s on one)"
    yield Figure("Indian Pines, two cores against one", gain, "at least 1.7x", one >= 1.7 * two)
    yield from _growth()
    yield _relieff_memory()


def _growth() -> Iterator[Figure]:
    def study(n_rows: int, n_features: int) -> Run:
        samples = simulated(n_rows, n_features)
        table = pl.DataFrame(samples.values, orient="row").with_columns(kind=samples.labels)
        return _table_study(table, "--target", "kind")

    rows, features = SMALL
    small = study(rows, features)
    measured = f"{small.seconds:.1f} s, {small.megabytes:.0f} MB"
    yield Figure(f"a simulated table of {rows:,} x {features}, two cores", measured)
    for what, shape in (("rows", (10 * rows, features)), ("features", (rows, 10 * features))):
        large = study(*shape)
        time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
        measured = f"{time:.1f}x the time, {memory:.1f}x the memory"
        yield Figure(f"ten times its {what}", measured, "at most 10x", max(time, memory) <= 10)


def _relieff_memory() -> Figure:
    def peak(n_rows: int) -> int:
        samples = simulated(n_rows)
        tracemalloc.start()
        fewest.RankSelector("relieff").fit(samples.values, samples.labels)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(100)  # loads the kernels
    growth = peak(20_000) / peak(2000)
    return Figure(
        "ReliefF's memory, 20,000 rows against 2,000", f"{growth:.1f}x", "at most 10x", growth <= 10
    )
