"""Trees to and from the plain arrays of a model file, which may be damaged."""

from typing import Any

import numpy as np

from fewest.data.arrays import Arrays, Floats, Ints
from fewest.trees.nodes import LEAF, NODE, NOWHERE, Records, Tree, branch_counts


def require(holds: Any, what: str) -> None:
    if not np.all(holds):
        raise ValueError(f"The saved tree has invalid {what}.")


def fields_of(records: Records) -> Arrays:
    return {name: np.ascontiguousarray(records[name]) for name in records.dtype.names or ()}


def records_from(arrays: Arrays, dtype: np.dtype[Any], ndim: int) -> Records:
    records = np.empty(np.shape(arrays["feature"]), dtype)
    require(records.ndim == ndim, "shape")
    for name in dtype.names or ():
        require(arrays[name].shape == records.shape, name)
        require(np.can_cast(arrays[name].dtype, dtype[name]), name)
        records[name] = arrays[name]
    return records


def two_way_routes(routes: Ints) -> Ints:
    require(routes.ndim == 2 and routes.shape[1] == 2 and routes.dtype.kind == "i", "routes")
    require((routes[:, 1] == 0) | (routes[:, 1] == 1), "routes")
    return np.array(routes, np.int32, order="C")


def class_table(table: Floats, n_classes: int) -> Floats:
    """Checked rows of class counts or shares."""
    require(table.ndim == 2 and table.shape[1] == n_classes, "class table")
    require(table.dtype.kind in "fiu" and (np.isfinite(table) & (table >= 0)).all(), "class table")
    return np.array(table, np.float64, order="C")


def check_tests(tests: Records, routes: Ints, n_features: int) -> None:
    first, count = tests["first_route"].astype(np.int64), tests["n_routes"]
    require((tests["feature"] >= LEAF) & (tests["feature"] < n_features), "features")
    require((first >= 0) & (count >= 0) & (first + count <= len(routes)), "routes")
    require((tests["feature"] != LEAF) | (count == 0), "routes")


def tree_from(arrays: Arrays, routes: Ints, n_features: int) -> Tree:
    """A tree in which every row stays within the arrays and comes to an end."""
    nodes = records_from(arrays, NODE, 1)
    require(len(nodes) > 0, "shape")
    check_tests(nodes, routes, n_features)
    tree = Tree(nodes, routes)
    inner = np.flatnonzero(nodes["feature"] != LEAF)
    child, counts = nodes["child"][inner], branch_counts(tree)[inner]
    require((child > inner) & (child + counts <= len(nodes)), "children")
    require(counts.sum() < len(nodes), "children")
    require((nodes["fallback"] >= NOWHERE) & (nodes["fallback"] <= 1), "fallback")
    return tree
