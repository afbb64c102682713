import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from benchmarks.interval_coverage import beats_guessing_rates, coverage
from benchmarks.simulated_groups import World
from fewest.validation.intervals import accuracy_interval, beats_guessing, wilson


@pytest.mark.parametrize("right", [0, 13, 40])
def test_wilson_is_scipys(right):
    theirs = binomtest(right, 40).proportion_ci(method="wilson")
    assert wilson(right / 40, 40) == pytest.approx(theirs, abs=1e-6)


@given(st.lists(st.tuples(st.sampled_from([0, 0.5, 1]), st.integers(0, 9)), min_size=1))
def test_the_interval_holds_the_mean_and_is_no_narrower_than_wilsons_on_the_groups(rows):
    correct, units = np.array(rows).T
    low, high = accuracy_interval(correct, units.astype(int))
    least_low, least_high = wilson(correct.mean(), len(set(units)))
    assert 0 <= low <= least_low <= correct.mean() <= least_high <= high <= 1
    assert low < high


def test_one_dominant_group_widens_the_interval():
    units = np.r_[np.zeros(1000, int), np.arange(1, 101)]
    assert accuracy_interval(np.ones(1100), units)[0] < 0.5


@pytest.mark.parametrize("world", [World((20,) * 3), World((3,) * 3, rows=10)])
def test_simulated_coverage(world):
    covered, width = coverage(world, accuracy=0.8, runs=150)
    assert covered >= 0.9
    assert width <= 1.5


def test_naming_the_largest_class_is_guessing():
    labels = np.repeat([0, 1], [990, 10])
    assert not beats_guessing(labels, np.zeros((2, 1000), int), np.arange(1000))
    assert beats_guessing(labels, labels[None], np.arange(1000))


def test_many_rows_of_few_groups_are_little_evidence():
    units = np.arange(400) // 100
    assert not beats_guessing(units % 2, units[None] % 2, units)


def test_groups_that_span_the_classes_still_give_evidence():
    labels = np.arange(200) % 10
    assert beats_guessing(labels, labels[None], np.arange(200) // 100)


def test_simulated_noise_rarely_beats_guessing_and_a_signal_does():
    world = World((12, 6, 4), rows=5, shared=0.9)
    assert max(beats_guessing_rates(world, separation=0, runs=200)) <= 0.025
    assert min(beats_guessing_rates(world, separation=4, runs=20)) >= 0.9
