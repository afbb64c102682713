from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import mahalanobis
from scipy.special import softmax

from benchmarks.claim_checks import checked, olive_oils
from benchmarks.simulated_groups import World
from fewest.data.samples import Feature, Samples
from fewest.studies.calibration import Calibration
from fewest.studies.claims import calibrate
from fewest.studies.conformal import Conformal
from fewest.studies.novelty import Clouds
from fewest.validation.splits import stratified_splits

MEANS = 2.5 * np.eye(3, 6)
FEATURES = tuple(Feature(f"x{i}") for i in range(6))


def claim_rates(*arguments):
    return calibrate(*arguments)[1]


def simulated(groups, rows=1, seed=0):
    """The arguments of `Calibration.fit`, for a classifier that is three times too sure."""
    values, labels, units = World(groups, rows).draw(MEANS, np.random.default_rng(seed))
    core = Samples(values, FEATURES, labels, ("a", "b", "c"), units)
    return core, np.arange(len(labels)), softmax(3 * values @ MEANS.T, axis=1), units


@pytest.fixture(scope="module")
def calibration():
    return Calibration.fit(*simulated((300,) * 3, rows=3))


def test_overconfidence_is_undone_and_the_answer_kept(calibration):
    new, _, raw, _ = simulated((1000,) * 3, seed=1)
    calibrated = calibration.probabilities(raw)
    assert np.abs(calibrated - softmax(new.values @ MEANS.T, axis=1)).mean() < 0.015
    np.testing.assert_array_equal(calibrated.argmax(axis=1), raw.argmax(axis=1))


def test_rates_on_new_groups_are_those_promised(calibration):
    new, _, raw, _ = simulated((2000,) * 3, seed=1)
    passed = calibration.p_values(raw, new.values) > 0.05
    rates = np.array([passed[new.labels == label].mean(axis=0) for label in range(3)])
    np.testing.assert_allclose(rates.diagonal(), 0.95, atol=0.025)
    np.testing.assert_allclose(claim_rates(*simulated((300,) * 3, rows=3)), rates, atol=0.04)
    assert 0.005 < calibration.unknown(new.values).mean() < 0.03


def test_a_stranger_is_flagged_and_refused_however_sure_the_classifier(calibration):
    strangers = np.array([[30, 0, 0, 0, 0, 0], [1e300, np.nan, 0, 0, 0, 0]])
    assert calibration.unknown(strangers).all()
    assert (calibration.p_values(np.eye(3)[[0, 0]], strangers) < 0.01).all()
    assert not calibration.unknown(np.full((1, 6), np.nan)).any()


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 5)), min_size=2), st.integers(0, 9))
def test_p_values_weigh_each_group_once(pairs, score):
    scores, units = np.array([(9, 6), *((0, 7 + i) for i in range(40)), *pairs]).T
    conformal = Conformal.fit(1.0 * scores, np.zeros_like(units), units, np.array([len(units)]))
    shares = [np.mean(scores[units == unit] >= score) for unit in set(units)]
    assert conformal.p_values(np.array([[score]])) == pytest.approx(np.mean([*shares, 1]))


def test_distances_use_only_the_known_values():
    rng = np.random.default_rng(0)
    mean, covariance = rng.normal(size=10), np.cov(rng.normal(size=(10, 30)))
    matrix = np.where(rng.random((50, 10)) < 0.2, np.nan, rng.normal(size=(50, 10)))
    examples = rng.normal(size=(5, 10))

    def squared(row, point):
        known = ~np.isnan(row)
        precision = np.linalg.inv(covariance[np.ix_(known, known)])
        return mahalanobis(row[known], point[known], precision) ** 2 / known.sum()

    plain = [squared(row, mean) / 2 + min(squared(row, e) for e in examples) for row in matrix]
    clouds = Clouds(mean[None], covariance[None], examples[None])
    np.testing.assert_allclose(clouds.distances(matrix)[:, 0], plain)


def test_classes_with_few_groups_are_marked():
    single_rows = Calibration.fit(*simulated((19, 18, 40)))
    assert single_rows.approximate(0.05).tolist() == [False, True, False]
    arguments = simulated((40, 18, 1), rows=10)
    calibration = Calibration.fit(*arguments)
    assert calibration.approximate(0.05).tolist() == [False, True, True]
    assert calibration.testable.tolist() == [True, True, False]
    p_values = calibration.p_values(np.eye(3)[:1], 10 * MEANS[:1])[0]
    assert p_values[1] < 0.05
    assert p_values[2] == 1
    assert np.isnan(claim_rates(*arguments)).all(axis=0).tolist() == [False, False, True]


def test_repeats_add_no_groups_and_untested_classes_are_untestable():
    core, rows, raw, units = simulated((10,) * 3)
    rows = np.tile(rows[core.labels < 2], 3)
    assert Calibration.fit(core, rows, raw[rows], units).conformal.groups.tolist() == [10, 10, 0]
    assert np.isnan(claim_rates(core, rows, raw[rows], units)[2]).all()


@pytest.mark.filterwarnings("error")
def test_arrays_restore_it_exactly_with_categories_and_gaps():
    core, rows, raw, units = simulated((30,) * 3)
    values = np.where(core.values > 3, np.nan, core.values)
    values[:, 4], values[:, 5] = np.nan, core.labels
    core = replace(core, values=values, features=(*FEATURES[:5], Feature("soil", tuple("pqr"))))
    fitted = Calibration.fit(core, rows, raw, units)
    restored = Calibration.from_arrays(fitted.to_arrays(), core.features)
    np.testing.assert_array_equal(restored.p_values(raw, values), fitted.p_values(raw, values))
    assert restored.unknown(values).mean() < 0.05
    with pytest.raises(ValueError, match="shape"):
        Calibration.from_arrays(fitted.to_arrays() | {"conformal/scores": raw}, core.features)


def test_olive_claims():
    oils = olive_oils()
    passed = np.empty((oils.n_rows, oils.n_classes), bool)
    for train, test in stratified_splits(oils, 5, seed=0):
        passed[test] = checked("gaussian", oils.rows(train), oils.values[test])[0] > 0.05
    true = np.eye(oils.n_classes, dtype=bool)[oils.labels]
    assert passed[true].mean() > 0.935
    assert passed[~true].mean() < 0.1
