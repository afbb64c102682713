"""One tree, for the terminal."""

from collections.abc import Sequence

from fewest.data.phrases import counted
from fewest.data.samples import Feature
from fewest.report.terminal import blocks, paragraph, printable
from fewest.report.wording import with_interval
from fewest.studies.grown_tree import GrownTree
from fewest.trees.describe import rules_text, tree_text


def grown_tree_text(
    grown: GrownTree, features: Sequence[Feature], classes: Sequence[str], rules: bool
) -> str:
    text = (rules_text if rules else tree_text)(grown.tree, features, classes)
    return blocks(
        "\n".join(map(printable, text.split("\n"))),
        paragraph(
            f"{grown.title}, {counted(grown.tree.n_leaves, 'leaf', 'leaves')}. Trees grown this "
            f"way are {with_interval(grown.accuracy)} right on held-out {grown.held_out}."
        ),
    )
