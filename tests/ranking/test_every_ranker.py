"""What every method in the registry must do."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from sklearn.neighbors import KNeighborsClassifier

from fewest.data.errors import FewestError
from fewest.ranking.ranking import rank_features
from fewest.ranking.registry import RANKERS
from tests.ranking.tables import mixed_table, mixed_tables, plants_without_signal, table

pytestmark = pytest.mark.filterwarnings("error")
every_method = pytest.mark.parametrize("method", RANKERS)


def ranked_names(samples, method):
    return [samples.names[i] for i in rank_features(samples, method).order]


@every_method
@pytest.mark.parametrize("nominal", [False, True])
def test_the_telling_feature_comes_first(method, nominal):
    rng = np.random.default_rng(0)
    labels = np.arange(150) % 3
    values = rng.integers(3, size=(150, 6)).astype(float)
    values[:, 4] = np.where(rng.random(150) < 0.1, np.nan, labels)
    ranking = rank_features(table(values, labels, [3 * nominal] * 6), method)
    assert ranking.order[0] == 4
    assert ranking.informative
    assert ranking.note is None


@every_method
@given(mixed_tables)
def test_the_order_follows_the_scores_and_not_the_columns(method, samples):
    samples = samples.columns([*range(samples.n_features), 0])
    samples = replace(
        samples, features=(*samples.features[:-1], replace(samples.features[0], name="copy"))
    )
    ranking = rank_features(samples, method)
    assert np.isfinite(ranking.scores).all()
    assert (np.diff(ranking.scores[ranking.order]) <= 0).all()
    backwards = samples.columns(range(samples.n_features)[::-1])
    assert ranked_names(backwards, method) == ranked_names(samples, method)


@every_method
def test_ties_do_not_follow_the_names_that_an_array_gets(method):
    rng = np.random.default_rng(1)
    values, labels = rng.normal(size=(40, 12)), np.arange(40) % 2
    forwards = rank_features(table(values, labels), method).order
    backwards = rank_features(table(values[:, ::-1], labels), method).order
    assert forwards.tolist() == (11 - backwards).tolist()


@every_method
@pytest.mark.parametrize("unit", [2.0**-900, 2.0**1019])
def test_units_do_not_matter(method, unit):
    samples = mixed_table(3)
    rescaled = replace(samples, values=samples.values * np.where(samples.level_counts, 1, unit))
    wanted = rank_features(samples, method).scores
    assert rank_features(rescaled, method).scores == pytest.approx(wanted)


@every_method
@pytest.mark.parametrize("labels", [[0] * 12 + [2] * 9, [0] * 18 + [1, 3, 3], [1] * 21])
def test_empty_and_constant_columns_tell_nothing(method, labels):
    values = np.tile([np.nan, 5.0, np.nan, 1.0], (21, 1))
    ranking = rank_features(table(values, labels, [0, 0, 2, 2]), method)
    assert not ranking.informative
    assert not len(ranking.top(4))


@every_method
def test_threads_change_nothing(method):
    samples = mixed_table(4, n_rows=120, n_features=70)
    alone = rank_features(samples, method, seed=5).scores
    assert rank_features(replace(samples), method, 5, n_jobs=2).scores.tolist() == alone.tolist()


@every_method
def test_ten_thousand_features(method):
    labels = np.arange(40) % 2
    values = np.random.default_rng(0).normal(size=(40, 10_000))
    values[:, 777] += 8 * labels
    assert rank_features(table(values, labels), method, quick=True).order[0] == 777


@pytest.mark.parametrize("method", ["relieff", "wrapper", "cart"])
def test_only_a_quick_ranking_samples_rows_and_it_says_so(method):
    samples = mixed_table(0, n_rows=4500, n_features=3)
    assert "of 4,500 rows" in rank_features(samples, method, quick=True).note
    assert rank_features(samples, method).note is None


def test_oner_holds_out_whole_groups():
    plants = plants_without_signal(0)
    assert rank_features(replace(plants, groups=None), "oner").scores.min() > 85
    assert rank_features(plants, "oner").scores.max() < 55


def test_the_wrapper_holds_out_whole_groups():
    plants, nearest = plants_without_signal(0), KNeighborsClassifier(1)
    by_row = rank_features(replace(plants, groups=None), "wrapper", classifier=nearest)
    assert by_row.scores.max() > 0.6
    assert rank_features(plants, "wrapper", classifier=nearest).scores.max() < 0.25


@pytest.mark.parametrize("method", ["wrapper", "cfs"])
def test_subset_methods_put_news_before_a_copy(method):
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=200)
    first, second = np.array([labels // 2, labels % 2]) + rng.normal(0, 0.25, (2, 200))
    scores = rank_features(table(np.c_[first, first, second], labels), method).scores
    assert min(scores[:2]) < 0.02
    assert min(max(scores[:2]), scores[2]) > 0.2


def test_bad_requests():
    samples = mixed_table(0)
    with pytest.raises(FewestError, match="Did you mean 'relieff'"):
        rank_features(samples, "relief")
    with pytest.raises(FewestError, match="Only the wrapper"):
        rank_features(samples, "oner", classifier="cart")
    with pytest.raises(FewestError, match="nothing to rank"):
        rank_features(samples.columns([]), "oner")
