import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from fewest.data.errors import FewestError
from fewest.data.samples import Feature, Samples
from fewest.validation.spatial import GAP, spatial_plan


def scene(*fields):
    """A rectangle for each (label, height, width), side by side."""
    pixels = np.array(
        [
            (row, 100 * group + column, label, group)
            for group, (label, *shape) in enumerate(fields)
            for row, column in np.ndindex(*shape)
        ]
    )
    classes = tuple("abcd"[: pixels[:, 2].max() + 1])
    values = np.zeros((len(pixels), 1))
    return Samples(values, (Feature("x"),), pixels[:, 2], classes, pixels[:, 3]), pixels[:, :2]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(1, 9), st.integers(1, 9)), max_size=12))
def test_no_test_pixel_touches_a_training_pixel_and_every_class_is_learnt(fields):
    samples, positions = scene((0, 6, 6), (1, 6, 6), *fields)
    plan = spatial_plan(samples, positions, seed=0)
    for repeat in plan.repeats:
        tested = np.concatenate([test for _, test in repeat])
        assert len(set(tested)) == len(tested)
        assert set(np.flatnonzero(plan.headline)) <= set(samples.labels[tested])
        for train, test in repeat:
            assert set(samples.labels[train]) == set(samples.labels)
            assert not set(plan.units[train]) & set(plan.units[test])
            assert cdist(positions[train], positions[test], "chebyshev").min() > 1


def test_a_class_with_one_field_is_cut_with_a_gap_and_left_out_of_the_headline():
    samples, positions = scene((0, 5, 5), (0, 5, 5), (1, 5, 5), (1, 6, 6), (2, 10, 40))
    plan = spatial_plan(samples, positions, seed=0)
    assert (plan.headline.tolist(), plan.held_out) == ([True, True, False], "fields")
    assert "Same field only: c." in plan.notes[0]
    assert sum(len(test) for _, test in plan.repeats[0]) == samples.n_rows
    for split in plan.splits:
        train, test = (positions[rows[samples.labels[rows] == 2]] for rows in split)
        assert np.ptp(test, axis=0).tolist() == [9, 7]
        assert cdist(train, test, "chebyshev").min() == GAP + 1


def test_with_no_second_field_the_headline_is_for_blocks():
    plan = spatial_plan(*scene((0, 10, 10), (1, 10, 10), (1, 1, 1), (2, 1, 2)), seed=0)
    assert (plan.headline.tolist(), plan.held_out) == ([True, True, False], "blocks")
    assert plan.notes[1] == "Learnt, but too small to test: c."


def test_a_few_stray_pixels_are_too_little_to_hold_the_main_field_out():
    samples, positions = scene((0, 9, 9), (0, 2, 2), (0, 2, 2), (1, 30, 30), (1, 10, 10))
    assert spatial_plan(samples, positions, seed=0).held_out == "blocks"
    more = (1, 30, 30), (1, 10, 10), (2, 9, 9), (2, 9, 9)
    samples, positions = scene((0, 9, 9), (0, 2, 2), (0, 2, 2), *more)
    assert spatial_plan(samples, positions, seed=0).headline.tolist() == [False, True, True]


def test_labels_too_small_to_split_are_refused():
    with pytest.raises(FewestError, match="too small"):
        spatial_plan(*scene((0, 1, 1), (1, 1, 2)), seed=0)
