import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import (
    StratifiedGroupKFold,
    StratifiedKFold,
    cross_val_score,
    train_test_split,
)
from sklearn.tree import DecisionTreeClassifier

from fewest import ConsensusSelector, MLPClassifier
from fewest.examples.chestnuts import (
    FRUIT_FEATURES,
    NAMED_FEATURES,
    PLANT_FEATURES,
    simulate_chestnuts,
)

BY_ROW = StratifiedKFold(4, shuffle=True, random_state=0)


def accuracy(classifier, fruits, features, by_plant=False):
    X, y = fruits.select(features).to_numpy(), fruits["place"].to_numpy()
    cv = StratifiedGroupKFold(4).split(X, y, fruits["plant"].to_numpy()) if by_plant else BY_ROW
    return cross_val_score(classifier, X, y, cv=cv).mean()


def test_the_table_has_the_papers_shape():
    fruits = simulate_chestnuts()
    assert fruits.columns == ["place", "plant", *FRUIT_FEATURES, *PLANT_FEATURES]
    assert (len(FRUIT_FEATURES), len(PLANT_FEATURES), fruits["place"].n_unique()) == (19, 18, 8)
    assert fruits.select("plant", "place", *PLANT_FEATURES).n_unique() == 80
    assert fruits.equals(simulate_chestnuts())
    assert not fruits.equals(simulate_chestnuts(seed=1))


def test_fruit_features_alone_do_poorly():
    assert 0.5 < accuracy(LinearDiscriminantAnalysis(), simulate_chestnuts(), FRUIT_FEATURES) < 0.58


def test_the_papers_core_is_the_six_named_features():
    fruits = simulate_chestnuts()
    selector = ConsensusSelector().fit(fruits.drop("place", "plant"), fruits["place"])
    assert tuple(selector.get_feature_names_out()) == NAMED_FEATURES


def test_noise_hurts_a_tree_more_than_the_mlp():
    fruits = simulate_chestnuts()
    X, y = fruits.select(NAMED_FEATURES).to_numpy(), fruits["place"].to_numpy()
    train, test, train_y, test_y = train_test_split(X, y, test_size=0.3, random_state=0)
    noisy = test * (1 + 0.05 * np.random.default_rng(0).uniform(-1, 1, test.shape))
    tree = DecisionTreeClassifier(random_state=0).fit(train, train_y)
    mlp = MLPClassifier(12, epochs=100, training="weka", random_state=0).fit(train, train_y)
    assert tree.score(test, test_y) == 1
    assert mlp.score(noisy, test_y) > tree.score(noisy, test_y) + 0.05


def test_plants_with_no_sign_of_their_place_still_fool_a_split_by_row():
    fruits, tree = simulate_chestnuts(origin_signal=0), DecisionTreeClassifier(random_state=0)
    assert accuracy(tree, fruits, PLANT_FEATURES) == 1
    assert accuracy(tree, fruits, PLANT_FEATURES, by_plant=True) == pytest.approx(1 / 8, abs=0.1)
