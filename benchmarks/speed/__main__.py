"""Time each step beside its peers on one thread, then whole runs, and print Markdown tables.

The peers are the `peers` dependency group, and Weka needs Java. What is absent is skipped.
"""

import argparse

from benchmarks.speed import classifiers, markdown, rankers, whole, workflows
from benchmarks.speed.inputs import INPUTS, size
from benchmarks.speed.timing import Race, unless_absent

STEPS = {
    "cart": classifiers.cart,
    "c45": classifiers.c45,
    "forest_fit": classifiers.forest_fit,
    "forest_predict": classifiers.forest_predict,
    "svm_predict": classifiers.svm_predict,
    "mlp": classifiers.mlp,
    "table_scores": rankers.table_scores,
    "oner": rankers.oner,
    "relieff": rankers.relieff,
    "choose": rankers.choose,
    "paper": workflows.paper,
    "map": workflows.mapping,
}
ONLY_ON = {"paper": "chestnuts", "map": "pines"}
TITLES = {
    "chestnuts": "Simulated chestnuts",
    "pines": "Indian Pines",
    "arcene": "Arcene",
    "mixed": "Simulated, with nominal and missing values",
    "tall": "Simulated, tall",
}
COLUMNS = ("Step", "fewest, s", "Peer", "Peer, s", "Ratio", "Target", "Met", "Held-out accuracy")
USUAL_TARGET = 2  # but for a step's own input, which is Indian Pines unless stated


def _report(race: Race, own_input: bool) -> None:
    for peer, run in race.peers.items():
        target = race.targets.get(peer, USUAL_TARGET) if own_input else USUAL_TARGET
        with unless_absent(f"{race.job}, against {peer}"):
            markdown.comparison(race.job, race.ours, peer, run(), target)


def _time_steps(name: str, steps: list[str]) -> None:
    samples = INPUTS[name]()
    markdown.heading(f"{TITLES[name]}, {size(samples)}", *COLUMNS)
    for step in steps:
        for race in STEPS[step](samples):
            _report(race, ONLY_ON.get(step, "pines") == name)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=INPUTS)
    parser.add_argument("--steps", nargs="+", choices=[*STEPS, "whole"], default=[*STEPS, "whole"])
    options = parser.parse_args()
    print(markdown.machine())
    for name in options.inputs:
        steps = [s for s in options.steps if s in STEPS and ONLY_ON.get(s, name) == name]
        if steps:
            with unless_absent(TITLES[name]):
                _time_steps(name, steps)
    if "whole" in options.steps:
        markdown.heading("Whole runs", "Run", "Measured", "Target", "Met")
        for what, measured, target, met in whole.figures():
            markdown.row(what, measured, target, markdown.VERDICTS[met])


if __name__ == "__main__":
    main()
