import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from fewest.classifiers.inputs import MOST_LEVELS, Inputs
from fewest.data.samples import Feature, Samples

NAN = np.nan


def table(values, *levels):
    values = np.array(values, float)
    levels += (None,) * (values.shape[1] - len(levels))
    features = tuple(Feature(f"x{i}", known) for i, known in enumerate(levels))
    return Samples(values, features, np.zeros(len(values), int), ("a",))


@pytest.mark.parametrize(
    ("scaling", "scaler"),
    [
        ("standard", StandardScaler()),
        ("range", MinMaxScaler()),
        ("symmetric", MinMaxScaler((-1, 1))),
    ],
)
def test_numbers_are_scaled_as_scikit_learn_scales_them(scaling, scaler):
    known, new = np.random.default_rng(0).normal(5, 3, (2, 30, 4))
    ours = Inputs.fit(table(known), scaling).matrix(new, float)
    np.testing.assert_allclose(ours, scaler.fit(known).transform(new))


@pytest.mark.parametrize(
    ("scaling", "filled"),
    [
        ("standard", [0.25, 0.75, 0, 0.75, 0]),
        ("range", [0, 1, 0, 1, 0.25]),
        ("symmetric", [0, 0, 0, 0, 0]),
        ("none", [0.25, 0.75, 0, 0.75, 2]),
    ],
)
def test_categories_get_columns_and_gaps_are_filled(scaling, filled):
    rows = [[0, 0, 0], [1, 1, 0], [1, 1, 0], [1, 1, 8], [NAN, NAN, NAN]]
    samples = table(rows, ("a", "b", "c"), ("no", "yes"))
    np.testing.assert_allclose(Inputs.fit(samples, scaling).matrix(samples.values)[-1], filled)


def test_only_the_commonest_of_many_categories_get_columns():
    codes = np.r_[np.arange(300), 299, 299][:, None]
    inputs = Inputs.fit(table(codes, tuple(map(str, range(300)))))
    assert inputs.width == MOST_LEVELS
    assert 299 in inputs.level


@given(
    arrays(float, (8, 3), elements=st.floats(allow_infinity=False) | st.just(NAN)),
    st.sampled_from(["standard", "range", "symmetric"]),
)
@pytest.mark.filterwarnings("error")
def test_any_finite_or_missing_values_give_a_finite_matrix(values, scaling):
    assert np.isfinite(Inputs.fit(table(values[:5]), scaling).matrix(values)).all()


def test_saved_columns_must_come_from_the_features():
    saved = Inputs.fit(table(np.eye(3))).to_arrays()
    with pytest.raises(ValueError, match="don't fit"):
        Inputs.from_arrays(saved, n_features=2)
