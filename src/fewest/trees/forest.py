"""Random forests, bagged trees and extremely randomised trees."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from joblib import effective_n_jobs

from fewest.compute.parallel import on_threads
from fewest.data.arrays import Arrays, Bools, Floats, Ints
from fewest.data.estimator import Classifier, seed_from
from fewest.data.noise import Noise
from fewest.data.parameters import one_of, whole, within
from fewest.data.samples import Samples
from fewest.trees import storage
from fewest.trees.ballot import Ballot
from fewest.trees.growth import NO_LIMIT, Grower, Rules
from fewest.trees.hardening import training_copies
from fewest.trees.impurity import CRITERIA
from fewest.trees.nodes import LEAF, NOWHERE, kernel_ready
from fewest.trees.splitter import SPLITTERS, Search
from fewest.trees.voting import Voters, joined, voter_of

_EXHAUSTIVE_LEVELS = 5
_READINGS = 4  # the noisy copies of a row that one tree of a hardened forest sees
_ROWS_FOR_A_THREAD = 2000


class _Member(NamedTuple):
    voter: Voters
    gains: Floats  # of each node
    out_of_bag: Bools  # the rows that the tree was not trained on


def _over_copies(weights: Ints, copies: int, rng: np.random.Generator) -> Ints:
    """Each row's weight on a few of its noisy copies, picked at random."""
    if copies == 1:
        return weights
    turns = (np.arange(copies)[:, None] + rng.integers(copies, size=len(weights))) % copies
    return (weights * (turns < _READINGS)).ravel()


class ForestClassifier(Classifier):
    """Unpruned binary trees on resampled rows and random features, whose class shares are averaged.

    Weka's RandomForest is `criterion="entropy", max_features="log2+1"`, bagged trees are
    `max_features=None, splitter="best"`, and extremely randomised trees are
    `splitter="random", bootstrap=False`.

    Parameters
    ----------
    n_estimators : int, default=100
        The number of trees.
    criterion : {"gini", "entropy"}, default="gini"
        The impurity that splits lower.
    max_features : {"sqrt", "log2+1"}, int, float or None, default="sqrt"
        The number, or share, of features that a node tries; None for all. A node goes on drawing
        while none of them gains.
    splitter : {"binned", "best", "random"}, default="binned"
        "best" tries every cut of every feature drawn. "binned" compares the features on up to 32
        bins of the node's own range, then tries every cut of the winner. "random" tries one
        random cut of each numeric feature.
    bootstrap : bool, default=True
        Whether each tree draws its rows with replacement, or takes them all.
    oob_score : bool, default=True
        Whether to work out `oob_score_`.
    min_samples_leaf : int, default=1
        The fewest rows in a leaf.
    max_depth : int, default=None
        The most tests on the way to a leaf.
    noise : Noise or float, default=None
        The measurement error to train for: each tree sees four noisy copies of each of its rows.
    n_jobs : int, default=None
        Threads for fitting and predicting. They don't change the result.
    random_state : int, RandomState or None, default=None
        Seeds the rows, the features and the noise.

    Attributes
    ----------
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's share of the fall in impurity.
    oob_score_ : float
        The accuracy on rows by the trees that did not draw them; NaN without any such row.
        It ignores groups, so it is optimistic where rows come in groups.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_features: str | float | None = "sqrt",
        splitter: str = "binned",
        bootstrap: bool = True,
        oob_score: bool = True,
        min_samples_leaf: int = 1,
        max_depth: int | None = None,
        noise: Noise | float | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_features = max_features
        self.splitter = splitter
        self.bootstrap = bootstrap
        self.oob_score = oob_score
        self.min_samples_leaf = min_samples_leaf
        self.max_depth = max_depth
        self.noise = noise
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _learn(self, samples: Samples) -> None:
        seed = seed_from(self.random_state)
        n_trees = whole("n_estimators", self.n_estimators, 1)
        seeds = np.random.SeedSequence(seed).generate_state(n_trees, np.uint64)
        training, copies = training_copies(samples, self.noise, seed, least=_READINGS + 2)
        batches = [
            (self._grower(training), part)
            for part in np.array_split(seeds, min(n_trees, effective_n_jobs(self.n_jobs)))
        ]
        grown = on_threads(
            lambda batch: self._grow(*batch, samples.n_rows, copies), batches, self.n_jobs
        )
        members = [member for batch in grown for member in batch]
        self._ballot = Ballot(joined([member.voter for member in members]), self.features_)
        gains = np.concatenate([member.gains for member in members])
        features = self._ballot.voters.tree.nodes["feature"]
        totals = np.bincount(features + 1, gains, samples.n_features + 1)[1:]
        self.feature_importances_ = totals / (totals.sum() or 1)
        if self.oob_score:
            self.oob_score_ = self._score_out_of_bag(samples, members)

    def _grower(self, training: Samples) -> Grower:
        splitter = SPLITTERS.index(one_of("splitter", self.splitter, SPLITTERS))
        search = Search(splitter, self._n_drawn(training.n_features), _EXHAUSTIVE_LEVELS)
        return Grower(
            training, one_of("criterion", self.criterion, CRITERIA), search, training.n_rows
        )

    def _n_drawn(self, n_features: int) -> int:
        wanted = self.max_features
        if wanted is None:
            return n_features
        if isinstance(wanted, str):
            by_name = {"sqrt": int(np.sqrt(n_features)), "log2+1": n_features.bit_length()}
            return by_name[one_of("max_features", wanted, list(by_name))]
        if isinstance(wanted, Integral):
            return whole("max_features", wanted, 1)
        return max(1, int(within("max_features", wanted, 0, 1) * n_features))

    def _grow(self, grower: Grower, seeds: Ints, n_rows: int, copies: int) -> list[_Member]:
        min_leaf = whole("min_samples_leaf", self.min_samples_leaf, 1)
        depth = NO_LIMIT if self.max_depth is None else whole("max_depth", self.max_depth, 1)
        rules = Rules(2 * min_leaf, min_leaf, depth, 0.0, n_surrogates=0, learn_fallback=True)
        members = []
        for seed in seeds.tolist():
            rng = np.random.default_rng(seed)
            drawn = rng.integers(n_rows, size=n_rows) if self.bootstrap else np.arange(n_rows)
            weights = np.bincount(drawn, minlength=n_rows)
            grown = grower.grow(_over_copies(weights, copies, rng), rules, seed)
            members.append(_Member(voter_of(grown), grown.gains.copy(), weights == 0))
        return members

    def _score_out_of_bag(self, samples: Samples, members: list[_Member]) -> float:
        values = kernel_ready(samples.values, samples.n_features)
        votes = self._votes(values, np.array([member.out_of_bag for member in members]))
        right = (votes.argmax(axis=1) == samples.labels)[votes.any(axis=1)]
        return float(right.mean()) if len(right) else np.nan

    def _votes(self, values: Floats, counted: Bools | None = None) -> Floats:
        def vote(rows: slice) -> Floats:
            return self._ballot.votes(values[rows], None if counted is None else counted[:, rows])

        step = max(_ROWS_FOR_A_THREAD, -(-len(values) // effective_n_jobs(self.n_jobs)))
        if len(values) <= step:
            return vote(slice(None))
        parts = [slice(first, first + step) for first in range(0, len(values), step)]
        return np.concatenate(on_threads(vote, parts, self.n_jobs))

    def probabilities(self, values: Floats) -> Floats:
        votes = self._votes(kernel_ready(values, self.n_features_in_))
        return votes / len(self._ballot.voters.roots)

    def to_arrays(self) -> Arrays:
        (nodes, routes), roots, mixed = self._ballot.voters
        return storage.fields_of(nodes) | {"routes": routes, "roots": roots, "mixed": mixed}

    def _restore(self, arrays: Arrays) -> None:
        routes = storage.two_way_routes(arrays["routes"])
        tree = storage.tree_from(arrays, routes, self.n_features_in_)
        roots, mixed = arrays["roots"], storage.class_table(arrays["mixed"], len(self.class_names_))
        storage.require(roots.ndim == 1 and roots.size and roots.dtype.kind == "i", "roots")
        storage.require((roots >= 0) & (roots < len(tree.nodes)), "roots")
        leaves = tree.nodes["feature"] == LEAF
        votes = tree.nodes["child"][leaves]
        storage.require((votes >= 0) & (votes < sum(mixed.shape)), "leaves")
        storage.require(leaves | (tree.nodes["fallback"] != NOWHERE), "fallback")
        self._ballot = Ballot(Voters(tree, roots.astype(np.int64), mixed), self.features_)
