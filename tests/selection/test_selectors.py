import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.utils.estimator_checks import check_estimator

from fewest import ConsensusSelector, FewestError, RankSelector, SubsetSelector
from fewest.ranking.ranking import Ranking
from fewest.selection.consensus import agreement, consensus
from fewest.validation.splits import stratified_splits
from tests.ranking.tables import plants_without_signal, table

every_selector = pytest.mark.parametrize(
    "selector",
    [RankSelector(k=2), ConsensusSelector(top=2), SubsetSelector(), SubsetSelector("cfs")],
    ids=repr,
)


def ranking(*scores):
    scores = np.array(scores, float)
    return Ranking("test", scores, np.argsort(-scores, kind="stable"), scores.max() > 0)


@every_selector
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_scikit_learns_checks(selector):
    results = check_estimator(selector, on_fail=None, on_skip=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@every_selector
@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_keeps_its_nominal_columns(selector, library):
    labels = np.arange(120) % 4
    frame = library.DataFrame(
        {
            "length": labels // 2 + 0.5,
            "same": np.ones(120),
            "bark": [None, *np.array(["rough", "smooth"])[labels[1:] % 2].tolist()],
        }
    )
    kept = selector.fit(frame, labels).transform(frame)
    assert kept.equals(frame[["length", "bark"]])
    assert selector.get_feature_names_out().tolist() == ["length", "bark"]
    with pytest.raises(ValueError, match="feature names"):
        selector.transform(frame[["bark", "same", "length"]])


def test_a_ranking_of_nothing_is_called_a_guess():
    with pytest.warns(UserWarning, match="no feature tells"):
        RankSelector(k=1).fit(np.ones((10, 2)), np.arange(10) % 2)


def test_consensus_is_the_intersection_or_a_vote():
    rankings = [ranking(4, 3, 2, 1), ranking(3, 4, 1, 2), ranking(1, 4, 3, 2)]
    assert consensus(rankings, top=2).features.tolist() == [1]
    voted = consensus(rankings, top=2, votes=2)
    assert (voted.features.tolist(), voted.votes.tolist()) == ([1, 0], [2, 3, 1, 0])
    assert voted.note is None


def test_an_empty_intersection_falls_back_to_the_most_votes():
    found = consensus([ranking(2, 1, 1), ranking(2, 1, 1), ranking(1, 1, 2)], top=1)
    assert (found.features.tolist(), found.needed) == ([0], 2)
    assert "top 1 of 2" in found.note


def test_a_score_of_zero_gets_no_vote():
    assert consensus([ranking(0, 1, 0), ranking(3, 2, 1)]).features.tolist() == [1]
    nothing = consensus([ranking(0, 0), ranking(0, -1)])
    assert not len(nothing.features)
    assert "No method" in nothing.note


def test_agreement():
    found = agreement([ranking(4, 3, 2, 1), ranking(4, 1, 3, 2), ranking(0, 1, 0, 0)], top=2)
    assert found.pairwise.tolist() == [[1, 0.5, 1], [0.5, 1, 0], [1, 0, 1]]
    assert found.overall == 0.5
    assert agreement([ranking(1, 2), ranking(0, 0)]).overall is None


def test_random_rankings_agree_as_chance_says():
    rankings = [ranking(*row) for row in np.random.default_rng(0).random((60, 40))]
    found = agreement(rankings)
    assert found.overall == pytest.approx(found.by_chance, abs=0.01)


def test_the_wrapper_picks_what_scikit_learns_does():
    X, y = load_wine(return_X_y=True)
    X, y, lda = X[:177, :6], y[:177], LinearDiscriminantAnalysis()
    splits = stratified_splits(table(X, y), 3, seed=0)
    theirs = SequentialFeatureSelector(lda, n_features_to_select=2, cv=splits).fit(X, y)
    ours = SubsetSelector(classifier=lda, max_features=2, n_folds=3).fit(X, y)
    assert ours.get_support().tolist() == theirs.get_support().tolist()
    assert [len(step.subset) for step in ours.path_] == [0, 1, 2]
    assert ours.path_[-1] == (tuple(ours.selected_), ours.score_)


@pytest.mark.parametrize("search", ["forward", "floating", "best_first"])
def test_the_wrapper_holds_out_whole_groups(search):
    plants = plants_without_signal(1)
    selector = SubsetSelector(classifier="c45", search=search)
    assert selector.fit(plants.values, plants.labels).score_ > 0.9
    assert selector.fit(plants.values, plants.labels, plants.groups).score_ < 0.6


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        (RankSelector(k=0), "k must be"),
        (RankSelector("infogain"), "Did you mean 'info_gain'"),
        (ConsensusSelector(votes=8), "at most 7"),
        (ConsensusSelector(methods=()), "at least one"),
        (ConsensusSelector(top=2.5), "top must be"),
        (SubsetSelector(search="best-first"), "Did you mean 'best_first'"),
        (SubsetSelector("cfs", "cart"), "takes no classifier"),
        (SubsetSelector(n_folds=1), "n_folds must be"),
    ],
)
def test_bad_parameters(selector, message):
    with pytest.raises(FewestError, match=message):
        selector.fit(*load_wine(return_X_y=True))
