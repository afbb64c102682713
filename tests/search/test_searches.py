import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewest.search.best_first import best_first_search
from fewest.search.score import SubsetScore
from fewest.search.sequential import floating_search, forward_search

every_search = pytest.mark.parametrize(
    "search", [forward_search, floating_search, best_first_search]
)


class Listed(SubsetScore):
    def __init__(self, scores, otherwise=0.0):
        self.scores, self.otherwise = scores, otherwise

    def of(self, subset):
        return self.scores.get(tuple(sorted(subset)), self.otherwise)


class Random(SubsetScore):
    def __init__(self, seed):
        self.scores = np.random.default_rng(seed).integers(20, size=2**6)

    def of(self, subset):
        return float(self.scores[sum(2**feature for feature in subset)])


# The best single feature is not in the best pair.
NESTED = Listed({(0,): 5, (1,): 4, (2,): 3, (0, 1): 6, (0, 2): 5.5, (1, 2): 9, (0, 1, 2): 8})


def test_forward_search_is_greedy():
    best, path = forward_search(NESTED, range(3))
    assert path == [((), 0), ((0,), 5), ((0, 1), 6), ((0, 1, 2), 8)]
    assert best == path[-1]


@pytest.mark.parametrize("search", [floating_search, best_first_search])
def test_the_others_undo_a_greedy_choice(search):
    best, path = search(NESTED, range(3))
    assert best == path[2] == ((1, 2), 9)


@every_search
def test_the_earlier_candidate_wins_a_tie(search):
    assert search(Listed({(): 0}, otherwise=1), [2, 0, 1]).best.subset == (2,)


@every_search
def test_a_subset_that_is_ruled_out_is_never_taken(search):
    found = search(Listed({(): 0, (1,): 1}, otherwise=-np.inf), range(3))
    assert [step.subset for step in found.path] == [(), (1,)]


@every_search
def test_small_gains_do_not_count(search):
    score = Listed({(0,): 1, (0, 1): 1.01})
    assert search(score, range(3), min_gain=0.1).best.subset == (0,)
    assert search(score, range(3), min_gain=0.001).best.subset == (0, 1)


@every_search
def test_patience_crosses_a_plateau(search):
    score = Listed({(): 0, (0, 1, 2): 2}, otherwise=1)
    assert search(score, range(4), patience=1).best.score == 1
    assert search(score, range(4), patience=5).best.score == 2


@every_search
@settings(max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([(), (4,), (5, 1)]), st.integers(2, 7))
def test_the_path_is_true_and_within_bounds(search, seed, start, max_size):
    score = Random(seed)
    best, path = search(score, range(6), start=start, max_size=max_size)
    for added, (subset, value) in enumerate(path):
        assert subset[: len(start)] == start
        assert len(set(subset)) == len(subset) == len(start) + added <= max_size
        assert value == score.of(subset)
    assert best.score == max(step.score for step in path)
