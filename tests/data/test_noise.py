import numpy as np
import pytest

from fewest import FewestError, Noise
from fewest.data.samples import Feature

FEATURES = (
    Feature("a"),
    Feature("b"),
    Feature("soil", ("x", "y", "z")),
    Feature("hairy", binary=True),
)
VALUES = np.tile([10.0, -200.0, 1.0, 1.0], (20_000, 1))


def errors(noise, **options):
    return noise.apply(VALUES, FEATURES, np.random.default_rng(0), **options) - VALUES


def test_the_papers_noise_is_uniform_within_a_share_and_spares_codes():
    drawn = errors(Noise(0.05))
    np.testing.assert_allclose(np.abs(drawn).max(axis=0), [0.5, 10, 0, 0], rtol=1e-3)
    assert abs(np.corrcoef(drawn[:, :2].T)[0, 1]) < 0.03


@pytest.mark.parametrize("shape", ["uniform", "gaussian"])
def test_variances_are_those_of_the_draws(shape):
    noise = Noise({"a": 0.1}, absolute=0.5, drift=0.02, bias=0.01, offset={"b": 2}, shape=shape)
    a, b, d = noise.variances(FEATURES)
    x = VALUES[0]
    expected = np.diag(a * x**2 + b) + np.outer(d * x, d * x)
    np.testing.assert_allclose(np.cov(errors(noise, one_instrument=False).T), expected, rtol=0.15)


def test_drift_is_shared_by_a_row_and_bias_by_a_column():
    drift, bias = errors(Noise(drift=0.1)) / VALUES, errors(Noise(bias=0.02)) / VALUES
    np.testing.assert_allclose(drift[:, 0], drift[:, 1], atol=1e-12)
    assert np.ptp(bias, axis=0).max() == 0
    np.testing.assert_allclose(np.abs(bias[0]), [0.02, 0.02, 0, 0])


def test_miscoding_gives_another_valid_category():
    noisy = VALUES + errors(Noise(miscoded=0.2))
    np.testing.assert_allclose((noisy != VALUES).mean(axis=0), [0, 0, 0.2, 0.2], atol=0.01)
    assert (set(noisy[:, 2]), set(noisy[:, 3])) == ({0, 1, 2}, {0, 1})


def test_missing_values_stay_missing():
    blank = np.full((5, 4), np.nan)
    assert np.isnan(
        Noise(0.1, 1, miscoded=1).apply(blank, FEATURES, np.random.default_rng(0))
    ).all()


@pytest.mark.parametrize("wrong", [5, -0.1, "5%", float("nan")])
def test_a_share_out_of_range_is_refused(wrong):
    with pytest.raises(FewestError, match=r"0\.05 is 5%"):
        Noise(wrong)


def test_a_description_names_the_features_taken_as_exact():
    noise = Noise({"a": 0.2, "elsewhere": 0.5})
    assert noise.describe(FEATURES[:2]) == "±20% random error (none on b)"
    assert noise.describe(FEATURES[1:]) == "no error"
