import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewest.data.noise import Noise
from fewest.selection.core_search import choose_features, search_space
from fewest.selection.gaussian_score import RIDGE, STRENGTHS, GaussianScore, repeated_splits
from fewest.selection.regrouping import regrouped
from fewest.selection.stand_ins import stand_ins
from tests.made_up import samples_of


def plain_chances(space, split, columns, strength):
    X, y = space.matrix[:, columns], space.labels
    classes = [X[split.train][y[split.train] == label] for label in range(len(space.shares))]
    scatters = [(rows - rows.mean(0)).T @ (rows - rows.mean(0)) for rows in classes]
    pooled = sum(scatters) / (len(split.train) - len(classes))
    ridge = np.diag((1e-4 + RIDGE / len(y)) * pooled.diagonal() + 1e-6)
    densities = []
    for share, rows, scatter in zip(space.shares, classes, scatters, strict=True):
        covariance = (scatter + strength * pooled) / (len(rows) - 1 + strength) + ridge
        offsets = X[split.test] - rows.mean(0)
        squares = (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1)
        densities.append(share * np.linalg.det(covariance) ** -0.5 * (1 + squares / 32) ** -16)
    return np.array(densities).T / sum(densities)[:, None]


def plain_judgement(space, splits, subset):
    """Each model's loss and accuracy."""
    columns = np.flatnonzero(np.isin(space.source, subset))
    truth = space.labels[np.concatenate([split.test for split in splits])]
    for strength in STRENGTHS:
        chances = np.vstack(
            [plain_chances(space, s, columns, strength * len(columns)) for s in splits]
        )
        true = chances[np.arange(len(truth)), truth]
        yield np.mean((1 - true) ** 2 + 1 - np.sqrt(true)) / 2, np.mean(chances.argmax(1) == truth)


@given(st.integers(0, 1000), st.integers(2, 4), st.integers(0, 7))
def test_the_kernel_agrees_with_a_plain_twin(seed, n_classes, size):
    rng = np.random.default_rng(seed)
    labels = np.arange(90) % n_classes
    values = rng.normal(size=(90, 10)) @ rng.normal(size=(10, 10))
    values += rng.normal(size=(n_classes, 10))[labels] / 2
    space = search_space(samples_of(values, labels), None, seed)
    splits = repeated_splits(space, 180, seed)
    score, subset, rest = GaussianScore(space, splits), tuple(range(size)), np.arange(size, 10)
    plain = np.array([list(plain_judgement(space, splits, (*subset, i))) for i in rest])
    assert score.with_each(subset, rest) == pytest.approx(-plain[..., 0].min(axis=1), abs=1e-4)
    assert score.accuracies((*subset, size)) == pytest.approx(plain[0, :, 1], abs=0.006)


def test_the_search_finds_a_feature_that_helps_only_by_cancelling_anothers_scatter():
    rng = np.random.default_rng(0)
    labels, values = np.arange(300) % 2, rng.normal(size=(300, 150))
    values[:, 20] = labels + values[:, 90] + 0.2 * values[:, 20]
    assert choose_features(samples_of(values, labels), 2) == [20, 90]


def test_stand_ins_are_the_near_copies_of_a_feature():
    rng = np.random.default_rng(0)
    labels, values = np.arange(600) % 2, rng.normal(size=(600, 8))
    values[:, :2] += 2 * labels[:, None]
    values[:, 5] = 3 * values[:, 0] + 0.1 * values[:, 5]
    values[:, 6] = values[:, 1] + 2 * values[:, 6]  # too rough a copy
    assert stand_ins(samples_of(values, labels), [0, 1, 7], None, 0) == [[5], [], []]


def test_regrouped_rows_keep_their_scatter_and_each_get_noise_of_their_own():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(48), 2)
    values = 10 + rng.normal(size=(48, 3))[groups] + 0.1 * rng.normal(size=(96, 3))
    space = search_space(samples_of(values, groups % 2, groups), Noise(0.05), 0)
    more = regrouped(space, 0)
    assert more.n_units == 48
    assert more.matrix.std(axis=0) == pytest.approx(space.matrix.std(axis=0), rel=0.05)
    errors_of_first_row = (more.copies[0] - more.matrix)[::96, 0]
    assert len(np.unique(errors_of_first_row.round(4))) == len(space.copies) > 1
