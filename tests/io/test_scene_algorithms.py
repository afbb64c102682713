from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from rasterio import Affine
from rasterio.crs import CRS
from scipy import ndimage

from fewest.io.scenes.grid import Grid
from fewest.io.scenes.majority import smoothed
from fewest.io.scenes.runs import connected_fields, runs_of, sample_pixels

quick = settings(max_examples=60, deadline=None, derandomize=True)
images = arrays(
    np.int32, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=st.integers(-1, 2)
).filter(lambda image: (image >= 0).any())


@quick
@given(images, st.integers(1, 4))
def test_fields_are_scipys_connected_components(image, n_strips):
    runs = runs_of(np.array_split(image, n_strips))
    run = runs.at(*np.indices(image.shape))
    np.testing.assert_array_equal(np.append(runs.marks, -1)[run], image)
    fields = connected_fields(runs, runs.marks)[run]
    total = 0
    for mark in range(3):
        expected, count = ndimage.label(image == mark, np.ones((3, 3)))
        assert len(set(zip(expected[image == mark], fields[image == mark], strict=True))) == count
        total += count
    assert len(np.unique(fields[image >= 0])) == total


def test_a_sample_keeps_proportions_small_classes_and_every_field():
    image = np.full((400, 400), -1)
    image[:200], image[202:302], image[310, :30], image[320, ::4] = 0, 1, 2, 0
    runs = runs_of([image])
    fields = connected_fields(runs, runs.marks)
    positions, run = sample_pixels(runs, runs.marks, fields, 3000, seed=0)
    assert len(np.unique(positions, axis=0)) == len(positions)
    np.testing.assert_array_equal(image[tuple(positions.T)], runs.marks[run])
    assert set(fields[run]) == set(fields)
    assert np.bincount(runs.marks[run]).tolist() == pytest.approx([2100, 1000, 30], rel=0.01)


def plain_majority(labels, size, n_classes):
    result, reach = labels.copy(), size // 2
    for (row, column), own in np.ndenumerate(labels):
        square = labels[
            max(0, row - reach) : row + reach + 1, max(0, column - reach) : column + reach + 1
        ]
        votes = Counter(square[square < n_classes].tolist())
        if own < n_classes:
            result[row, column] = max(votes, key=lambda c: (votes[c], c == own, -c))
    return result


@pytest.mark.parametrize("size", [3, 5, 9])
@pytest.mark.parametrize("n_strips", [1, 7, 90])
def test_majority_filter_is_right_across_strips(size, n_strips):
    labels = np.random.default_rng(size).integers(0, 5, (90, 11)).astype(np.uint16)
    layers = np.stack([labels, 10 * labels])
    result = np.hstack(list(smoothed(np.array_split(layers, n_strips, axis=1), size, 3)))
    np.testing.assert_array_equal(result[0], plain_majority(labels, size, 3))
    np.testing.assert_array_equal(result[1], 10 * result[0])


@pytest.mark.parametrize(
    ("epsg", "transform", "hectares"),
    [
        (32633, Affine(30, 0, 366000, 0, -30, 5806000), 0.09),
        (2263, Affine(100, 0, 1e6, 0, -100, 2e5), 30.48**2 / 1e4),  # in feet
        (
            4326,
            Affine(0.001, 0, 10, 0, -0.001, 60),
            55.80 * 111.41 / 1e4,
        ),  # a degree at 60 N, in km
        (3857, Affine(100, 0, 0, 0, -100, 8399738), 0.2508),  # lengths are doubled at 60 N
    ],
)
def test_area_of_a_pixel(epsg, transform, hectares):
    areas = Grid(2, 2, transform, CRS.from_epsg(epsg)).hectares()
    assert areas[0] == pytest.approx(hectares, rel=1e-3)
