"""What C4.5 and CART share once they are fitted."""

import numpy as np
from sklearn.utils.validation import check_is_fitted

from fewest.data.arrays import Arrays, Floats, Ints
from fewest.data.estimator import Classifier
from fewest.trees import storage
from fewest.trees.describe import Condition, TreeNode, rules_text, tree_text
from fewest.trees.nodes import LEAF, Tree, parents_of

_TIED = 1e-6


def first_largest(shares: Floats) -> Ints:
    """Each row's first largest share, whatever the rounding of fractional rows."""
    return (shares > shares.max(axis=1, keepdims=True) - _TIED).argmax(axis=1)


class SingleTree(Classifier):
    """A classifier that is one tree, which can be read."""

    def describe(self) -> TreeNode:
        """The tree as plain data."""
        check_is_fitted(self)
        parents = parents_of(self._tree).tolist()
        children: list[list[TreeNode]] = [[] for _ in parents]
        for at in reversed(range(len(parents))):
            parent = parents[at]
            node = TreeNode(
                None if parent < 0 else self._condition(parent, at),
                tuple(self._counts[at].tolist()),
                int(self._labels[at]),
                tuple(reversed(children[at])),
            )
            if parent >= 0:
                children[parent].append(node)
        return node

    def text(self) -> str:
        """The tree, a branch a line."""
        return tree_text(self.describe(), self.features_, self.class_names_)

    def rules(self) -> str:
        """The tree as rules, a leaf a line."""
        return rules_text(self.describe(), self.features_, self.class_names_)

    def to_arrays(self) -> Arrays:
        return storage.fields_of(self._tree.nodes) | {"counts": self._counts}

    def _keep(self, tree: Tree, counts: Floats) -> None:
        """Take a tree and its nodes' class counts. An empty leaf answers as its parent does."""
        self._tree, self._counts, self._sizes = tree, counts, counts.sum(axis=1)
        source = np.where(self._sizes > _TIED, np.arange(len(counts)), parents_of(tree))
        self._shares = counts[source] / np.maximum(self._sizes[source, None], _TIED)
        self._labels = first_largest(self._shares)

    def _restore_tree(self, arrays: Arrays, routes: Ints) -> None:
        tree = storage.tree_from(arrays, routes, self.n_features_in_)
        counts = storage.class_table(arrays["counts"], len(self.class_names_))
        storage.require(len(counts) == len(tree.nodes), "counts")
        storage.require(parents_of(tree)[1:] >= 0, "children")
        self._keep(tree, counts)

    def _stuck(self, reached: Ints) -> Ints:
        """The rows that stopped short of a leaf."""
        return np.flatnonzero(self._tree.nodes["feature"][reached] != LEAF)

    def _condition(self, parent: int, child: int) -> Condition:
        test = self._tree.nodes[parent]
        feature, branch = int(test["feature"]), child - test["child"]
        if not test["n_routes"]:
            return Condition(feature, ">" if branch else "<=", float(test["threshold"]))
        levels, branches = self._tree.routes[test["first_route"] :][: test["n_routes"]].T
        return Condition(feature, "in", levels=tuple(levels[branches == branch].tolist()))
