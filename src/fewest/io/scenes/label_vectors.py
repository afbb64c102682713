"""Ground truth from polygons and points."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from rasterio import Affine, features, warp
from rasterio.crs import CRS

from fewest.data.arrays import Floats, Ints
from fewest.data.errors import FewestError
from fewest.data.phrases import counted, listed
from fewest.data.table_text import respellings
from fewest.io.scenes.class_names import coded_classes
from fewest.io.scenes.grid import GdalError, Grid, unmovable
from fewest.io.scenes.raster import Raster, spans
from fewest.io.scenes.runs import NOTHING, STRIP_PIXELS, runs_of
from fewest.io.scenes.truth import Truth, check_class_count
from fewest.io.scenes.vectors import Geometry, Layer


def vector_truth(
    layer: Layer, cube: Raster, target: str | None, group: str | None, class_names: Sequence[str]
) -> Truth:
    if target is None or not layer.attributes:
        raise _no_target(layer)
    target = layer.attribute(target)
    respelt = respellings(Counter(filter(None, layer.attributes[target])))
    cells = [cell and respelt.get(cell, cell) for cell in layer.attributes[target]]
    check_class_count(len(set(cells)), f"The attribute {target!r}")
    by_cell = coded_classes({cell for cell in cells if cell}, class_names)
    drawn = {i: g for i, g in enumerate(layer.geometries) if g and features.is_valid_geom(g)}
    shapes, notes = _placed({i: g for i, g in drawn.items() if cells[i]}, layer, cube)
    notes += [f"Read the class {typed!r} as {usual!r}." for typed, usual in respelt.items()]
    codes = np.array([by_cell[cell].code if cell else NOTHING for cell in cells])
    kind = "point" if all("Point" in shape["type"] for shape in drawn.values()) else "polygon"

    disputed: list[int] = []
    runs = runs_of(_strips(shapes, codes, cube.grid, disputed))
    if not len(runs.marks):
        raise FewestError(
            f"No {kind} of {layer.name} labels a pixel of {cube.name}. "
            "Do they cover one area, and does each state its true coordinate system?"
        )
    present, labels = np.unique(codes[runs.marks], return_inverse=True)
    by_code = {each.code: each for each in by_cell.values()}
    left_out = {
        f"with no shape or no {target}": (len(cells) - len(shapes), kind),
        "outside the cube, between pixel centres or under others": (
            len(shapes) - len(np.unique(runs.marks)),
            kind,
        ),
        "that two classes claim": (sum(disputed), "pixel"),
    }
    notes += [f"Left out {counted(n, noun)} {why}." for why, (n, noun) in left_out.items() if n]
    if lost := [each.name for code, each in sorted(by_code.items()) if code not in present]:
        notes.append(f"No pixel of the cube is labelled as: {listed(lost)}.")
    classes = tuple(by_code[code] for code in present.tolist())
    group = group and layer.attribute(group)
    stated = _stated_groups(layer.attributes[group]) if group else None
    return Truth(runs, labels, classes, target, group or kind, tuple(notes), True, stated)


def _no_target(layer: Layer) -> FewestError:
    counts = {name: len(set(cells) - {None}) for name, cells in layer.attributes.items()}
    likely = [name for name, n in counts.items() if 1 < n < len(layer.geometries)] or counts
    choices = listed(f"{name} ({counted(counts[name], 'value')})" for name in likely)
    return FewestError(
        f"Name the attribute of {layer.name} that holds the class, with --target. "
        + (f"Likely: {choices}." if choices else "It has none yet.")
    )


def _stated_groups(cells: list[str | None]) -> Ints:
    """A shape with an empty cell is a group of its own."""
    numbers: dict[str | int, int] = {}
    return np.array([numbers.setdefault(cell or i, len(numbers)) for i, cell in enumerate(cells)])


def _placed(
    shapes: dict[int, Geometry], layer: Layer, cube: Raster
) -> tuple[dict[int, Geometry], list[str]]:
    """The shapes in the cube's coordinates, and notes."""
    if cube.grid.transform is None:
        raise FewestError(
            f"{cube.name} has no map coordinates, so {layer.name} can't be placed on it. "
            "Georeference the cube, or give the labels as a raster of its size."
        )
    crs = layer.crs
    if not crs and layer.geojson:
        boxes = np.abs([features.bounds(shape) for shape in shapes.values()]).reshape(-1, 4)
        crs = CRS.from_epsg(4326) if (boxes <= (360, 90, 360, 90)).all() else None
    if not (crs and cube.grid.crs):
        bare = cube.name if crs else layer.name
        return shapes, [
            f"{bare} names no coordinate system, so cube and labels are taken to share one."
        ]
    if crs == cube.grid.crs or not shapes:
        return shapes, []
    try:
        moved = warp.transform_geom(crs, cube.grid.crs, list(shapes.values()))
    except GdalError as error:
        raise unmovable(layer.name) from error
    return dict(zip(shapes, moved, strict=True)), [
        f"{layer.name} was moved to the cube's coordinate system."
    ]


def _strips(
    shapes: dict[int, Geometry], codes: Ints, grid: Grid, disputed: list[int]
) -> Iterator[Ints]:
    """The number of the shape on each pixel. Adds to `disputed` the pixels of two classes."""
    assert grid.transform
    order = sorted(shapes, key=lambda number: codes[number])
    boxes = np.reshape([features.bounds(shapes[number]) for number in order], (-1, 4))
    columns, rows = ~grid.transform @ (boxes[:, [0, 0, 2, 2]], boxes[:, [1, 3, 1, 3]])
    tiny = (np.ptp(rows, axis=1) <= 1) & (np.ptp(columns, axis=1) <= 1)
    marked = [(_centre(boxes[i]) if tiny[i] else shapes[n], n) for i, n in enumerate(order)]
    for span in spans(grid.height, max(1, STRIP_PIXELS // grid.width)):
        near = np.flatnonzero(
            (rows.max(axis=1) >= span.start - 1) & (rows.min(axis=1) <= span.stop)
        )
        last, first = np.full((2, span.stop - span.start, grid.width), NOTHING, np.int32)
        if len(near):
            transform = grid.transform @ Affine.translation(0, span.start)
            features.rasterize([marked[i] for i in near], out=last, transform=transform)
            features.rasterize([marked[i] for i in near[::-1]], out=first, transform=transform)
        clash = codes[first] != codes[last]  # the lowest and the highest code on the pixel
        disputed.append(int(clash.sum()))
        yield np.where(clash, NOTHING, last)


def _centre(box: Floats) -> Geometry:
    """A plot smaller than a pixel may miss every pixel's centre, so it counts as a point."""
    return {"type": "Point", "coordinates": ((box[:2] + box[2:]) / 2).tolist()}
