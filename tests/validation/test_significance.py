import numpy as np
import pytest
from scipy import stats

from benchmarks.interval_coverage import clear_differences, on_halves
from benchmarks.simulated_groups import World, gaussian, nearest_neighbour
from fewest.validation.significance import compare_pairs, paired_t_test

A, B, C = 1.0 * (np.random.default_rng(0).random((3, 480)) < [[0.9], [0.85], [0.7]])
ROWS = np.arange(480)


def test_the_papers_test_is_scipys():
    theirs = stats.ttest_rel(A, B, alternative="greater")
    assert paired_t_test(A, B) == pytest.approx((theirs.statistic, theirs.pvalue))


def test_the_papers_t_means_a_p_of_7_6_percent():
    gaps = stats.zscore(A, ddof=1) + 1.435 / np.sqrt(480)
    assert paired_t_test(gaps, np.zeros(480)) == pytest.approx((1.435, 0.076), abs=5e-4)


@pytest.mark.filterwarnings("error")
def test_gaps_that_never_vary():
    assert paired_t_test(A, A) == (0, 0.5)
    assert paired_t_test(np.ones(9), np.zeros(9)) == (np.inf, 0)
    assert compare_pairs({"a": A, "b": A}, ROWS, 5)[0].p == 1
    (few,) = compare_pairs({"a": np.ones(480), "b": np.zeros(480)}, ROWS // 160, 5)
    assert (few.p, few.clear) == (0.25, False)


def test_equal_groups_give_the_corrected_t_test_on_their_means():
    t = stats.ttest_1samp((A - B).reshape(48, 10).mean(axis=1), 0).statistic
    (pair,) = compare_pairs({"b": B, "a": A}, ROWS // 10, n_folds=5)
    assert (pair.better, pair.worse) == ("a", "b")
    assert pair.difference == pytest.approx(A.mean() - B.mean())
    assert pair.p == pytest.approx(2 * stats.t.sf(t / np.sqrt(1 + 5 / 4), 47))


def test_pairs_are_corrected_by_holms_method():
    correct = {"a": A, "b": B, "c": C}
    pairs = sorted(compare_pairs(correct, ROWS, 1), key=lambda pair: pair.p)
    alone = [stats.ttest_rel(correct[pair.better], correct[pair.worse]).pvalue for pair in pairs]
    assert [pair.p for pair in pairs] == pytest.approx(np.multiply(alone, [3, 2, 1]))
    assert compare_pairs({"a": A}, ROWS, 5) == []


def test_simulated_level_and_power_on_60_groups():
    world = World((20,) * 3, rows=10)
    assert clear_differences(world, *on_halves(gaussian, 1, 1), runs=150)[0] <= 0.05
    found, gap = clear_differences(world, [gaussian, nearest_neighbour], world.means(1.5), runs=40)
    assert gap == pytest.approx(0.1, abs=0.02)
    assert found > 0.5
