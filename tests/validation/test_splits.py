import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fewest.validation.plan import random_plan, table_plan
from fewest.validation.splits import fold_of_rows, sample_by_class, stratified_splits
from tests.made_up import samples_of


def grouped(groups_of_each_class, seed=0):
    class_of_group = np.repeat(np.arange(len(groups_of_each_class)), groups_of_each_class)
    sizes = np.random.default_rng(seed).integers(3, 12, len(class_of_group))
    groups = np.repeat(np.arange(len(sizes)), sizes)
    return samples_of(np.zeros((len(groups), 1)), class_of_group[groups], groups)


@given(st.lists(st.integers(2, 9), min_size=2, max_size=5), st.integers(0, 99))
def test_groups_stay_whole_and_every_class_is_always_learnt(counts, seed):
    samples = grouped(counts, seed)
    splits = stratified_splits(samples, 5, seed)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(samples.n_rows))
    for train, test in splits:
        assert not set(samples.groups[train]) & set(samples.groups[test])
        assert len(set(samples.labels[train])) == len(counts)


def test_rows_are_spread_evenly_by_class():
    labels = np.repeat([0, 1, 2], [50, 21, 7])
    folds = fold_of_rows(labels, None, 5, 0)
    assert all(np.ptp(np.bincount(folds[labels == c], minlength=5)) <= 1 for c in range(3))


def test_a_few_duplicates_among_many_single_rows_stay_together():
    groups = np.r_[np.arange(3000), np.arange(40)]
    folds = fold_of_rows(groups % 3, groups, 5, 0)
    np.testing.assert_array_equal(folds[3000:], folds[:40])
    assert np.ptp(np.bincount(folds)) < 20


def test_a_class_with_one_group_is_named_and_left_out_of_the_headline():
    plan = table_plan(grouped([6, 1, 5]), 0)
    assert plan.headline.tolist() == [True, False, True]
    assert "not testable on new groups: 1." in plan.notes[0]


def test_a_headline_never_covers_one_class_alone():
    plan = table_plan(grouped([6, 1]), 0)
    assert (plan.headline.all(), plan.held_out) == (True, "rows of the same groups")


def test_a_random_split_trains_on_its_share_of_each_class():
    samples = samples_of(np.zeros((1020, 1)), np.repeat([0, 1, 2], [800, 200, 20]))
    for train, test in random_plan(samples, 0.1, 3, 0).splits:
        assert np.bincount(samples.labels[train]).tolist() == [80, 20, 2]
        assert len(set(train) | set(test)) == 1020


def test_a_sample_keeps_rare_classes():
    labels = np.repeat([0, 1], [10_000, 12])
    assert np.bincount(labels[sample_by_class(labels, 500, 0)]).tolist() == [499, 12]
