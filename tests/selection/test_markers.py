"""What marks each class and pair."""

from dataclasses import replace

import numpy as np
import pytest

from fewest.data.samples import Feature
from fewest.selection.markers import class_markers, pair_markers
from fewest.validation.splits import stratified_splits
from tests.trees.tables import table


def markers_of(samples, n_jobs=None):
    return class_markers(samples, stratified_splits(samples, 5, 0), 0, n_jobs)


@pytest.fixture(scope="module")
def scene():
    """The rare class 0 is dark in bands 3 to 5 and 8, and class 1 bright in band 1."""
    labels = np.repeat([0, 1, 2], [15, 300, 300])
    values = np.random.default_rng(0).normal(size=(615, 8))
    values[:15, [2, 3, 4, 7]] -= 12
    values[labels == 1, 0] += 12
    bands = tuple(Feature(f"band {band}", band=band) for band in range(1, 9))
    return replace(table(values, labels), features=bands)


def test_a_rare_class_gets_its_band_its_direction_and_the_bands_as_good(scene):
    marker = markers_of(scene)[0]
    (sign,) = marker.signs
    assert sign.condition.operator == "<="
    assert sorted([sign.condition.feature, *sign.stand_ins]) == [2, 3, 4, 7]
    assert (marker.error, marker.tree.counts) == (0, (15, 600))


def test_a_pair_is_told_apart_on_its_own_rows(scene):
    (marker,) = pair_markers(scene, [(1, 2)], stratified_splits(scene, 5, 0), 0)
    (sign,) = marker.signs
    assert (sign.condition.feature, sign.condition.operator, sign.stand_ins) == (0, ">", ())
    assert [child.counts for child in marker.tree.children] == [(0, 300), (300, 0)]
    assert marker.sides(scene.classes) == ("b", "c")


def test_threads_change_nothing(scene):
    assert markers_of(scene, n_jobs=2) == markers_of(scene)


def test_a_class_with_no_mark_errs_like_a_guess_however_rare():
    samples = table(np.random.default_rng(0).normal(size=(1000, 20)), np.arange(1000) >= 60)
    assert markers_of(samples)[0].error == pytest.approx(0.5, abs=0.1)


def test_categories_can_mark_and_stand_in_but_not_a_feature_that_is_mostly_missing():
    codes = np.arange(120) % 4
    gappy = np.where(np.arange(120) < 40, codes % 2, np.nan)
    samples = table(np.column_stack([codes, 3 - codes, gappy]), codes % 2, [4, 4, 0])
    (sign,) = markers_of(samples)[0].signs
    assert (sign.condition.levels, sign.stand_ins) == ((0, 2), (1,))


def test_a_class_of_one_row_has_no_held_out_error_and_an_empty_class_no_marker():
    samples = table(np.arange(21), [0] * 20 + [2])
    assert [(marker.label, marker.error) for marker in markers_of(samples)] == [
        (0, None),
        (2, None),
    ]
