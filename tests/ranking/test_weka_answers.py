import numpy as np
import pytest

from fewest.ranking.discretise import mdl_bins
from fewest.ranking.ranking import rank_features
from fewest.selection.subset_selector import SubsetSelector
from fewest.validation.weka_folds import weka_folds
from tests.shared_files import REFERENCE_SETS, expected, needs_shared, reference_samples

pytestmark = [needs_shared, pytest.mark.parametrize("name", REFERENCE_SETS)]

# Here rounding in Weka's sums decides between neighbours that are equally far.
RELIEFF_TIES = {"iris": 3e-4, "soybean": 5e-4}


@pytest.mark.parametrize(
    ("method", "key", "tolerance"),
    [
        ("info_gain", "info_gain", 1e-10),
        ("gain_ratio", "gain_ratio", 1e-10),
        ("symmetrical_uncertainty", "symmetrical_uncertainty", 1e-10),
        ("chi_squared", "chi_squared", 1e-8),
        ("oner", "oner_cv", 1e-10),
    ],
)
def test_scores(name, method, key, tolerance):
    scores = rank_features(reference_samples(name), method).scores
    assert scores == pytest.approx(expected(name)["scores"][key], abs=tolerance)


def test_relieff(name):
    scores = rank_features(reference_samples(name), "relieff").scores
    wanted = expected(name)["scores"]["relieff"]
    assert scores == pytest.approx(wanted, abs=RELIEFF_TIES.get(name, 1e-10))


def test_bins(name):
    samples = reference_samples(name)
    bins = mdl_bins(samples)
    for feature, cuts in enumerate(expected(name)["cut_points"]):
        if cuts is not None:
            column = samples.values[:, feature]
            wanted = np.where(np.isnan(column), len(cuts) + 1, np.searchsorted(cuts, column))
            assert bins.codes[feature].tolist() == wanted.tolist()


def test_cfs(name):
    samples, wanted = reference_samples(name), expected(name)["cfs"]
    assert np.flatnonzero(rank_features(samples, "cfs").scores).tolist() == wanted["subset"]
    searched = SubsetSelector("cfs", search="best_first").fit_samples(samples)
    assert sorted(searched.selected_) == wanted["search_subset"]
    assert searched.score_ == pytest.approx(wanted["search_merit"], abs=1e-6)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_folds(name, seed):
    folds = weka_folds(reference_samples(name).labels, 10, seed)
    assert "".join(map(str, folds)) == expected(name)["cv_folds"][seed - 1]
