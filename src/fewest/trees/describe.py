"""A fitted tree as plain data, and as text in the user's own names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fewest.data.arrays import Bools, Floats
from fewest.data.samples import Feature


@dataclass(frozen=True)
class Condition:
    feature: int
    operator: Literal["<=", ">", "in"]
    threshold: float | None = None
    levels: tuple[int, ...] = ()  # for "in": positions among the feature's levels

    def holds(self, values: Floats) -> Bools:
        """Which of the feature's values meet it. A missing one doesn't."""
        if self.threshold is None:
            return np.isin(values, self.levels)
        return values > self.threshold if self.operator == ">" else values <= self.threshold


@dataclass(frozen=True)
class TreeNode:
    condition: Condition | None  # what leads here from the parent; None at the root
    counts: tuple[float, ...]  # the training rows of each class
    label: int
    children: "tuple[TreeNode, ...]" = ()

    def walk(self) -> "Iterator[tuple[tuple[Condition, ...], TreeNode]]":
        """Every node from the top down, with the conditions on the way to it."""
        pending: list[tuple[tuple[Condition, ...], TreeNode]] = [((), self)]
        while pending:
            path, node = pending.pop()
            yield path, node
            pending += [((*path, c.condition), c) for c in reversed(node.children) if c.condition]

    @property
    def n_leaves(self) -> int:
        return sum(not node.children for _, node in self.walk())


def condition_text(condition: Condition, features: Sequence[Feature]) -> str:
    """
    >>> condition_text(Condition(0, "in", levels=(0, 2)), [Feature("soil", ("a", "b", "c"))])
    'soil in {a, c}'
    """
    feature = features[condition.feature]
    if condition.threshold is not None:
        digits = 7 if abs(condition.threshold) < 1e5 else 15
        return f"{feature.title} {condition.operator} {condition.threshold:.{digits}g}"
    names = [(feature.levels or ())[level] for level in condition.levels]
    if len(names) == 1:
        return f"{feature.title} = {names[0]}"
    return f"{feature.title} in {{{', '.join(names)}}}"


def tree_text(tree: TreeNode, features: Sequence[Feature], classes: Sequence[str]) -> str:
    """A line for each branch. A leaf shows its class, its training rows and the wrong ones."""
    if not tree.children:
        return _verdict(tree, classes)
    return "\n".join(
        "|   " * (len(path) - 1)
        + condition_text(path[-1], features)
        + ("" if node.children else f": {_verdict(node, classes)}")
        for path, node in tree.walk()
        if path
    )


def rules_text(tree: TreeNode, features: Sequence[Feature], classes: Sequence[str]) -> str:
    """A line for each leaf, by class and then the largest first."""
    leaves = [(path, node) for path, node in tree.walk() if not node.children]
    lines = []
    for path, leaf in sorted(leaves, key=lambda pair: (pair[1].label, -sum(pair[1].counts))):
        tests = " and ".join(condition_text(condition, features) for condition in tightest(path))
        lines.append(f"{f'if {tests} then' if tests else 'always'} {_verdict(leaf, classes)}")
    return "\n".join(lines)


def tightest(path: Sequence[Condition]) -> list[Condition]:
    """The conditions on the way to a node, less those that a later one implies."""
    kept: dict[tuple[int, str], Condition] = {}
    for condition in path:
        earlier = kept.get((condition.feature, condition.operator), condition)
        levels = tuple(level for level in condition.levels if level in earlier.levels)
        kept[condition.feature, condition.operator] = replace(condition, levels=levels)
    return list(kept.values())


def _verdict(leaf: TreeNode, classes: Sequence[str]) -> str:
    total = round(sum(leaf.counts), 1)
    wrong = round(sum(leaf.counts) - leaf.counts[leaf.label], 1)
    rows = f"{total:.12g} {'row' if total == 1 else 'rows'}"
    return f"{classes[leaf.label]} ({rows}{f', {wrong:.12g} wrong' if wrong else ''})"
