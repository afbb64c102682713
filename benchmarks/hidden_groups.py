"""How often hidden groups are found, and imagined, in SIMULATED tables.

    python benchmarks/hidden_groups.py [SEEDS]

A table counts as right if its true groups are kept whole in at least half as many found groups
(or, where it has none, if none is found beyond duplicates), and exactly the intended columns stay.
"""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from fewest.examples.chestnuts import simulate_chestnuts
from fewest.validation.partitions import Partition
from fewest.workflows.options import DataOptions
from fewest.workflows.tables import table_dataset

Rng = np.random.Generator


class Case(NamedTuple):
    """The class is `y`, and the columns that should be left out start with `id`."""

    columns: dict[str, Any]
    groups: np.ndarray | None = None


def plants(rng: Rng, effect: float = 0.7, each: int = 8, width: int = 8) -> tuple[dict, np.ndarray]:
    """Four classes of `each` plants, with 10 fruits on each or, half of the time, 4 to 16."""
    count = 4 * each
    sizes = rng.integers(4, 17, count) if rng.random() < 0.5 else 10
    plant = np.repeat(np.arange(count), sizes)
    values = effect * rng.normal(size=(count, width))[plant] + rng.normal(size=(len(plant), width))
    values += 0.5 * rng.normal(size=(4, width))[plant // each]
    return {f"x{i}": v.round(2) for i, v in enumerate(values.T)} | {"y": plant // each}, plant


def with_id(name: Callable[[Rng, np.ndarray], Any], **settings: Any) -> Callable[[Rng], Case]:
    def make(rng: Rng) -> Case:
        columns, plant = plants(rng, **settings)
        return Case(columns | {"id": name(rng, plant)}, plant)

    return make


def with_plant_features(count: int, decimals: int, effect: float) -> Callable[[Rng], Case]:
    def make(rng: Rng) -> Case:
        columns, plant = plants(rng, effect)
        traits = rng.normal(20, 2, (count, plant.max() + 1)).round(decimals)
        return Case(columns | {f"p{i}": trait[plant] for i, trait in enumerate(traits)}, plant)

    return make


def with_feature(values: Callable[[Rng, dict], Any], rows: int = 400) -> Callable[[Rng], Case]:
    def make(rng: Rng) -> Case:
        y = np.sort(rng.integers(0, 3, rows))
        shared = rng.normal(size=rows)
        columns = {f"x{i}": (y + shared + rng.normal(size=rows)).round(1) for i in range(6)}
        columns["y"] = y
        return Case(columns | {"z": values(rng, columns)})

    return make


def fruit_numbers(plant: np.ndarray) -> np.ndarray:
    return np.arange(len(plant)) - np.searchsorted(plant, plant) + 1


def words(codes: np.ndarray) -> list[str]:
    return [f"w{code}" for code in codes]


def speakers(name: Callable[[np.ndarray], Any]) -> Callable[[Rng], Case]:
    def make(rng: Rng) -> Case:
        speaker, y = np.divmod(np.repeat(np.arange(12 * 4), 8), 4)
        values = rng.normal(size=(4, 8))[y] + 0.7 * rng.normal(size=(12, 8))[speaker]
        values += rng.normal(size=values.shape)
        columns = {f"x{i}": v for i, v in enumerate(values.T)}
        return Case(columns | {"y": y, "id": name(speaker)}, speaker)

    return make


def without_clue(effect: float, width: int) -> Callable[[Rng], Case]:
    return lambda rng: Case(*plants(rng, effect, width=width))


def chestnuts(with_plant: bool) -> Callable[[Rng], Case]:
    def make(rng: Rng) -> Case:
        frame = simulate_chestnuts(int(rng.integers(1000)), origin_signal=rng.choice([0.0, 1.0]))
        columns = frame.rename({"place": "y"}).to_dict()
        plant = columns.pop("plant").to_numpy()
        return Case(columns | ({"id": plant} if with_plant else {}), plant)

    return make


def descriptors(rng: Rng) -> Case:
    """Like the mushrooms: many categories, and one that nearly or wholly settles the class."""
    species = rng.integers(0, 12, 2000)
    usual = rng.integers(0, 5, (15, 12))[:, species]
    values = np.where(rng.random(usual.shape) < 0.6, usual, rng.integers(0, 5, usual.shape))
    odour = np.array([0, 0, 0, 1, 2, 0, 3, 4, 4, 5, 6, 7])[species]
    y = (species >= 6) ^ (rng.random(2000) < rng.choice([0, 0.015]))
    return Case({f"x{i}": words(v) for i, v in enumerate([*values, odour])} | {"y": y})


def counts(rng: Rng) -> Case:
    y, size = rng.integers(0, 3, 3000), rng.gamma(4, 1, 3000)
    a, b, c, d = rng.poisson(size * (1 + y / 2), (4, 3000))
    return Case({"a": a, "b": b, "c": c, "d": d, "sum": a + b, "inches": a / 2.54, "y": y})


def factorial(rng: Rng) -> Case:
    a, b, c, _ = np.indices((5, 5, 10, 3)).reshape(4, -1)
    reading = a + b + c + rng.normal(size=len(a))
    return Case({"a": a, "b": b, "c": c, "x": reading, "w": reading + a, "y": reading > 8})


GROUPED: dict[str, Callable[[Rng], Case]] = {
    "text id": with_id(lambda rng, p: words(p)),
    "text id, no plant effect": with_id(lambda rng, p: words(p), effect=0),
    "text id, 3 plants a class": with_id(lambda rng, p: words(p), each=3),
    "id 1, 2, 3, ...": with_id(lambda rng, p: p + 1),
    "id 1, 2, 3, ..., 3 plants a class": with_id(lambda rng, p: p + 1, each=3),
    "id 1, 2, 3, ..., no plant effect": with_id(lambda rng, p: p + 1, effect=0),
    "random whole numbers as ids": with_id(lambda rng, p: rng.permutation(9000)[p]),
    "numbers afresh in each class": with_id(lambda rng, p: p % 8 + 1),
    "numbers afresh, 3 plants a class": with_id(lambda rng, p: p % 3 + 1, each=3),
    "text afresh in each class": with_id(lambda rng, p: words(p % 8)),
    "stems such as P3_12": with_id(lambda rng, p: [*map("P{}_{}".format, p, fruit_numbers(p))]),
    "stems such as 312": with_id(lambda rng, p: 100 * (p + 1) + fruit_numbers(p)),
    "speakers by name": speakers(words),
    "speakers by number": speakers(lambda speaker: speaker + 1),
    "1 fine plant feature": with_plant_features(1, 2, 0),
    "2 plant features": with_plant_features(2, 1, 0),
    "6 coarse plant features": with_plant_features(6, 0, 0.7),
    "chestnuts": chestnuts(with_plant=True),
    "chestnuts with no id": chestnuts(with_plant=False),
    "no clue, plant effect twice the rest": without_clue(2, 20),
    "no clue, plant effect as large as the rest": without_clue(1, 20),
}
UNGROUPED: dict[str, Callable[[Rng], Case]] = {
    "category of 4 that shifts all features": with_feature(lambda r, c: words(c["x0"] // 2 % 4)),
    "category of 12, at random": with_feature(lambda r, c: words(r.integers(0, 12, 400))),
    "category of 40, at random": with_feature(lambda r, c: words(r.integers(0, 40, 400))),
    "category that is 95% right": with_feature(
        lambda r, c: words(np.where(r.random(400) < 0.92, c["y"], r.integers(0, 3, 400)))
    ),
    "count that parts the classes": with_feature(lambda r, c: 8 * c["y"] + r.integers(0, 8, 400)),
    "length that parts the classes": with_feature(lambda r, c: (c["y"] + r.random(400)).round(1)),
    "age that follows the features": with_feature(lambda r, c: (40 + 8 * c["x0"]).round()),
    "trait of one class": with_feature(lambda r, c: np.where(c["y"] == 1, "yes", "no")),
    "30 rows": with_feature(lambda r, c: r.integers(0, 9, 30), rows=30),
    "descriptors": descriptors,
    "counts, their sum and a change of unit": counts,
    "factorial experiment": factorial,
}


def is_right(case: Case, order: np.ndarray) -> bool:
    dataset = table_dataset(pl.DataFrame(case.columns)[order], DataOptions(target="y"))
    intended = [name for name in case.columns if name != "y" and not name.startswith("id")]
    found = dataset.samples.groups
    if dataset.samples.names != intended:
        return False
    if case.groups is None or found is None:
        return case.groups is None and dataset.grouping in (None, "set of duplicate rows")
    true, groups = Partition.by(case.groups[order]), Partition(found)
    return true.strays(groups) <= 0.01 * len(found) and groups.count >= true.count / 2


def times_right(make: Callable[[Rng], Case], seeds: int, shuffle: bool) -> int:
    right = 0
    for rng in map(np.random.default_rng, range(seeds)):
        case = make(rng)
        rows = len(case.columns["y"])
        right += is_right(case, rng.permutation(rows) if shuffle else np.arange(rows))
    return right


if __name__ == "__main__":
    seeds = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    print(f"| Table | Right of {seeds}, in order | Shuffled |\n|---|---|---|")
    for name, make in (GROUPED | UNGROUPED).items():
        print(f"| {name} | {times_right(make, seeds, False)} | {times_right(make, seeds, True)} |")
