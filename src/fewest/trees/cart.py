"""Breiman's classification tree, as rpart builds it."""

from typing import Any

import numpy as np

from fewest.data.arrays import Arrays, Bools, Floats, Ints, nested, unnested
from fewest.data.estimator import seed_from
from fewest.data.noise import Noise
from fewest.data.parameters import one_of, whole, within
from fewest.data.samples import Samples
from fewest.trees import storage
from fewest.trees.cost_complexity import (
    HeldOut,
    complexities,
    held_out,
    root_errors,
    simplest_within_one_error,
)
from fewest.trees.growth import NO_LIMIT, Grower, Grown, Rules
from fewest.trees.hardening import training_copies
from fewest.trees.impurity import CRITERIA
from fewest.trees.nodes import LEAF, Records, Tree, cut_back, kernel_ready, nodes_reached, runs
from fewest.trees.single import SingleTree
from fewest.trees.splitter import BEST, Search
from fewest.trees.surrogates import NO_SURROGATE, SURROGATE, follow_surrogates
from fewest.validation.splits import fold_of_rows, splits_of

_SEARCH = Search(BEST, n_drawn=0, exhaustive_levels=15)
_FINENESS = 4  # the weight of a row of the largest class, when classes are balanced


class CARTClassifier(SingleTree):
    """A CART tree: two-way splits, surrogates for missing values, and cost-complexity pruning.

    rpart's defaults are `cp=0.01, cv=None, min_samples_split=20, min_samples_leaf=7`.

    Parameters
    ----------
    criterion : {"gini", "entropy"}, default="gini"
        The impurity that splits lower.
    pruned : bool, default=True
        Whether to prune at all.
    cp : float, default=0
        Splits that mend no more than this share of the root's errors each are pruned.
    cv : int or None, default=5
        The folds, which keep groups whole, that pick the smallest tree within one standard error
        of the best. None prunes by `cp` alone.
    min_samples_split : int, default=2
        The fewest rows in a node that is split.
    min_samples_leaf : int, default=1
        The fewest rows, with a known value, on each side of a split.
    max_depth : int, default=None
        The most tests on the way to a leaf.
    max_surrogates : int, default=5
        The tests of other features that each node keeps, for rows that its own can't place.
        With none, as in rpart, such a training row stays at the node and reaches no leaf.
    balanced : bool, default=False
        Whether the rows of smaller classes count for more, so that all classes weigh about alike.
    noise : Noise or float, default=None
        The measurement error to train for, by growing the tree on noisy copies of the rows.
    random_state : int, RandomState or None, default=None
        Seeds the folds and the noise.

    Attributes
    ----------
    cp_ : float
        The complexity at which the tree was pruned, if it was.
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's share of the fall in impurity. As in rpart a surrogate earns a part of its
        node's, so near copies rank together; with `max_surrogates=0` only the tests count.
    """

    def __init__(
        self,
        criterion: str = "gini",
        *,
        pruned: bool = True,
        cp: float = 0.0,
        cv: int | None = 5,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        max_depth: int | None = None,
        max_surrogates: int = 5,
        balanced: bool = False,
        noise: Noise | float | None = None,
        random_state: Any = None,
    ) -> None:
        self.criterion = criterion
        self.pruned = pruned
        self.cp = cp
        self.cv = cv
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_depth = max_depth
        self.max_surrogates = max_surrogates
        self.balanced = balanced
        self.noise = noise
        self.random_state = random_state

    def _learn(self, samples: Samples) -> None:
        seed = seed_from(self.random_state)
        training, copies = training_copies(samples, self.noise, seed)
        weights = np.tile(self._row_weights(samples), copies)
        criterion = one_of("criterion", self.criterion, CRITERIA)
        grower = Grower(training, criterion, _SEARCH, int(weights.sum()))
        unit = copies * (_FINENESS if self.balanced else 1)  # the weight that counts as one row
        grown = grower.grow(weights, self._rules(training, weights, unit))
        to_leaves = grown.tree.nodes["feature"] == LEAF
        if self.pruned:
            found, self.cp_ = complexities(grown, self.cp), float(self.cp)
            if self.cv is not None and found[0] > self.cp:
                folds = fold_of_rows(samples.labels, samples.groups, whole("cv", self.cv, 2), seed)
                trials = self._trials(grower, training, weights, np.tile(folds, copies), unit)
                effective_rows = weights.sum() ** 2 / (weights @ weights) / copies
                self.cp_ = simplest_within_one_error(found, trials, weights.sum(), effective_rows)
            to_leaves = found <= self.cp_
        self._keep_cut_back(grown, to_leaves, unit)

    def _row_weights(self, samples: Samples) -> Ints:
        """How often each row counts. As in rpart, one with no value at all is left out."""
        informative = ~np.isnan(samples.values[:, 0])
        informative[~informative] = ~np.isnan(samples.values[~informative]).all(axis=1)
        weights = (informative | ~informative.any()).astype(np.int64)
        if self.balanced:
            sizes = samples.class_counts
            weights *= np.rint(_FINENESS * sizes.max() / sizes[samples.labels]).astype(np.int64)
        return weights

    def _rules(self, samples: Samples, weights: Ints, unit: int) -> Rules:
        errors = root_errors(np.bincount(samples.labels, weights))
        return Rules(
            min_split=unit * whole("min_samples_split", self.min_samples_split, 2),
            min_leaf=unit * whole("min_samples_leaf", self.min_samples_leaf, 1),
            max_depth=NO_LIMIT if self.max_depth is None else whole("max_depth", self.max_depth, 1),
            min_errors=within("cp", self.cp, 0, 1) * errors if self.pruned else 0.0,
            n_surrogates=min(whole("max_surrogates", self.max_surrogates, 0), samples.n_features),
            learn_fallback=False,
        )

    def _trials(
        self, grower: Grower, samples: Samples, weights: Ints, folds: Ints, unit: int
    ) -> list[HeldOut]:
        """For each fold, how the prunings of a tree grown on the other rows do on it."""
        values = kernel_ready(samples.values, samples.n_features)
        complete, trials = not np.isnan(values).any(), []
        for _, test in splits_of(folds):
            training = weights.copy()
            training[test] = 0
            rules = self._rules(samples, training, unit)
            grown = grower.grow(training, rules._replace(n_surrogates=0) if complete else rules)
            sizes = grown.counts.sum(axis=1, dtype=float)
            reached = _end_nodes(grown.tree, grown.surrogates, sizes, values[test])
            trials.append(held_out(grown, self.cp, reached, samples.labels[test], weights[test]))
        return trials

    def _keep_cut_back(self, grown: Grown, to_leaves: Bools, unit: int) -> None:
        tree, kept = cut_back(grown.tree, to_leaves)
        surrogates, gains = grown.surrogates[kept], grown.gains[kept] * ~to_leaves[kept]
        surrogates[to_leaves[kept]] = NO_SURROGATE
        routes = _routes_in_use(tree.routes, tree.nodes, surrogates.reshape(-1))
        self._keep(Tree(tree.nodes, routes), grown.counts[kept] / unit)
        self._surrogates = surrogates
        features = np.column_stack([tree.nodes["feature"], surrogates["feature"]])
        earned = np.column_stack([gains, gains[:, None] * surrogates["merit"]])
        totals = np.bincount(features.ravel() + 1, earned.ravel(), self.n_features_in_ + 1)[1:]
        self.feature_importances_ = totals / (totals.sum() or 1)

    def _reached(self, values: Floats) -> Ints:
        values = kernel_ready(values, self.n_features_in_)
        return _end_nodes(self._tree, self._surrogates, self._sizes, values)

    def probabilities(self, values: Floats) -> Floats:
        return self._shares[self._reached(values)]

    def decide(self, values: Floats) -> Ints:
        return self._labels[self._reached(values)]

    def to_arrays(self) -> Arrays:
        surrogates = nested("surrogates", storage.fields_of(self._surrogates))
        return super().to_arrays() | surrogates | {"routes": self._tree.routes}

    def _restore(self, arrays: Arrays) -> None:
        self._restore_tree(arrays, storage.two_way_routes(arrays["routes"]))
        surrogates = storage.records_from(unnested("surrogates", arrays), SURROGATE, 2)
        storage.require(len(surrogates) == len(self._sizes), "surrogates")
        storage.require(np.isin(surrogates["flipped"], (0, 1)), "surrogates")
        storage.check_tests(surrogates, self._tree.routes, self.n_features_in_)
        self._surrogates = surrogates


def _end_nodes(tree: Tree, surrogates: Records, sizes: Floats, values: Floats) -> Ints:
    reached = nodes_reached(tree, values)
    if (tree.nodes["feature"][reached] != LEAF).any():
        follow_surrogates(tree, surrogates, sizes, values, reached)
    return reached


def _routes_in_use(routes: Ints, *test_arrays: Records) -> Ints:
    """Only the routes of these tests, which are changed to point at them."""
    used = np.unique(np.concatenate([runs(t["first_route"], t["n_routes"]) for t in test_arrays]))
    for tests in test_arrays:
        tests["first_route"] = np.searchsorted(used, tests["first_route"]) * (tests["n_routes"] > 0)
    return routes[used]
