import numpy as np
import polars as pl
import pytest

from benchmarks.hidden_groups import GROUPED, UNGROUPED, fruit_numbers, plants, times_right, words
from fewest.examples.chestnuts import simulate_chestnuts
from fewest.validation.partitions import Partition
from fewest.workflows.options import DataOptions
from fewest.workflows.tables import table_dataset
from tests.shared_files import DATA, REFERENCE_SETS, SHARED, needs_shared

pytestmark = pytest.mark.filterwarnings("error")

# The docs give the rates for these, which the rules find only some of the time.
FAINT = {
    "id 1, 2, 3, ..., no plant effect",
    "numbers afresh, 3 plants a class",
    "no clue, plant effect twice the rest",
    "no clue, plant effect as large as the rest",
}


def dataset(columns, **options):
    return table_dataset(pl.DataFrame(columns), DataOptions(target="y", **options))


def same_groups(found, true):
    found, true = Partition.by(found), Partition.by(np.asarray(true))
    return found.count == true.count == (found & true).count


@pytest.fixture
def orchard():
    return plants(np.random.default_rng(1))


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("name", [name for name in GROUPED | UNGROUPED if name not in FAINT])
def test_simulated_tables(name, shuffle):
    assert times_right((GROUPED | UNGROUPED)[name], 2, shuffle) == 2


def test_an_ignored_id_still_gives_the_groups(orchard):
    columns, plant = orchard
    found = dataset(columns | {"v1": words(plant)}, ignore=["v1"])
    assert same_groups(found.samples.groups, plant)
    assert (found.grouping, found.groups_found) == ("v1", True)


def test_the_user_overrules(orchard):
    columns, plant = orchard
    columns |= {"v1": words(plant), "row": plant // 2}
    by_row, stated = dataset(columns, group="none"), dataset(columns, group="v1")
    assert by_row.samples.groups is None and "v1" not in by_row.samples.names
    assert same_groups(stated.samples.groups, plant) and not stated.groups_found
    assert "v1" in dataset(columns, include=["V1"]).samples.names


def test_plants_within_orchards_are_held_out_by_orchard(orchard):
    columns, plant = orchard
    found = dataset(columns | {"a": words(plant), "b": words(plant // 4)})
    assert found.grouping == "b" and found.samples.n_features == 8


@pytest.mark.parametrize("options", [{}, {"group": "v1"}, {"ignore": ["v1"]}])
def test_a_whole_number_measured_once_a_plant_stays_and_a_plant_number_goes(orchard, options):
    columns, plant = orchard
    altitude = np.random.default_rng(0).permutation(900)[plant]
    found = dataset(columns | {"altitude": altitude, "v1": words(plant), "n": plant}, **options)
    assert same_groups(found.samples.groups, plant)
    assert found.samples.names[8:] == ["altitude"]


@pytest.mark.parametrize("afresh", [False, True])
def test_numbered_chestnut_plants_with_uneven_counts(afresh):
    frame = simulate_chestnuts(origin_signal=0).rename({"place": "y"})
    frame = frame.sample(fraction=0.4, shuffle=True, seed=0)
    number = pl.col("plant").rank("dense")
    found = dataset(frame.with_columns(v1=number.over("y") if afresh else number).drop("plant"))
    assert same_groups(found.samples.groups, frame["plant"]) and found.samples.n_features == 37


def test_a_fruit_counter_shows_the_plants_and_is_left_out(orchard):
    columns, plant = orchard
    found = dataset(columns | {"n": fruit_numbers(plant)})
    assert same_groups(found.samples.groups, plant) and "n" not in found.samples.names


@pytest.mark.parametrize(("jitter", "copied"), [(0, 30), (1e-3, 30), (0.05, 200)])
def test_copies_of_rows_stay_together(jitter, copied):
    rng = np.random.default_rng(0)
    source = rng.permutation(np.r_[:200, :copied])
    values = rng.normal(size=(200, 12))[source] + jitter * rng.normal(size=(len(source), 12))
    columns = {f"x{i}": column for i, column in enumerate(values.T)}
    found = dataset(columns | {"y": source % 2, "id": np.arange(len(source))})
    assert same_groups(found.samples.groups, source)


def test_rows_that_agree_by_chance_are_no_groups():
    a, b, c, y = np.random.default_rng(0).integers(0, 3, (4, 500))
    assert dataset({"a": a, "b": b, "c": c, "y": y}).samples.groups is None


@pytest.mark.parametrize("options", [{}, {"group": "v1"}])
def test_an_id_written_only_in_each_plants_first_row(orchard, options):
    columns, plant = orchard
    ids = [f"T{p}" if n == 1 else None for p, n in zip(plant, fruit_numbers(plant), strict=True)]
    found = dataset(columns | {"v1": ids}, **options)
    assert same_groups(found.samples.groups, plant) and found.samples.n_features == 8


@pytest.mark.parametrize("effect", [0, 0.7])
def test_days_are_batches_if_their_rows_are_alike(effect):
    columns, day = plants(np.random.default_rng(1), effect, each=5)
    found = dataset(columns | {"v1": [f"2024-03-{d + 1:02}" for d in day]})
    assert found.grouping == ("v1" if effect else None)
    assert not effect or same_groups(found.samples.groups, day)


@pytest.mark.parametrize("seed", range(5))
def test_ratios_of_rounded_measurements_are_no_blocks(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, 2000)
    a, b = rng.normal(170, 6, 2000).round(), rng.normal(70 + 5 * y, 6).round()
    derived = {"c": (b / a**2).round(5), "d": np.sqrt(a * b).round(), "e": (a / b).round(2)}
    assert dataset({"a": a, "b": b, **derived, "x": rng.normal(y), "y": y}).samples.groups is None


def test_markers_that_are_fixed_in_each_class_stay_among_other_allele_counts():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 150)
    markers = {f"m{i}": rng.binomial(2, 0.4, 150) for i in range(20)}
    markers |= {"a": 2 * (y == 0), "b": 2 * (y == 1)}
    assert dataset(markers | {"y": y, "code": y + 1}).samples.names == list(markers)


@pytest.mark.parametrize("spread", [30, 300, 1000, 3000, 30_000])
def test_whole_measurements_with_few_ties_are_no_ids(spread):
    values = np.random.default_rng(0).normal(0, spread, (50, 200)).round()
    columns = {f"x{i}": column for i, column in enumerate(values)}
    assert dataset(columns | {"y": np.arange(200) % 2}).samples.n_features == 50


def test_cycling_values_that_part_the_classes_stay():
    x = np.arange(200) % 10
    assert dataset({"x": x, "y": x >= 5}).samples.names == ["x"]


@pytest.mark.parametrize(
    "giveaway",
    [
        lambda y, rng: {"g": rng.permutation(len(y)) + 1000},
        lambda y, rng: {"g": 1000 * y + fruit_numbers(y)},
        lambda y, rng: {"g": words(np.arange(len(y)))},
        lambda y, rng: {"g": 10 * np.arange(len(y))},
        lambda y, rng: {"g": np.sort(rng.permutation(2000)[: len(y)])},
        lambda y, rng: {"g": 1.7e9 + rng.uniform(50, 70, len(y)).cumsum()},
        lambda y, rng: {"g": 7 - y},
        lambda y, rng: {"g": np.array([44.4, 45.1, 43.9, 40.2])[y]},
        lambda y, rng: {"g": words(y // 2)},
        lambda y, rng: {"g": words(np.where(np.arange(len(y)) == 5, 3, y))},
        lambda y, rng: {"g": y // 2, "h": y % 2},
        lambda y, rng: {f"is {k}": (y == k) * 1 for k in range(4)},
    ],
)
def test_giveaways_are_left_out_and_named(giveaway):
    rng = np.random.default_rng(0)
    y = np.repeat(np.arange(4), 60)
    extra = giveaway(y, rng)
    columns = {"x": rng.normal(y), "y": y, **extra}
    found = dataset(columns)
    assert found.samples.names == ["x"]
    assert all(name in found.notes[-1] for name in extra)
    assert dataset(columns, include=list(extra)).samples.names == ["x", *extra]


@needs_shared
@pytest.mark.parametrize("numbered", [None, "throughout", "afresh"])
@pytest.mark.parametrize(
    ("file", "target", "group"),
    [
        ("centaurea.txt", "Taxon", "Population"),
        ("olive_ftir.csv", "country", "sample"),
        ("mice_protein.csv", "class", "mouse"),
        ("parkinsons.csv", "status", "subject"),
        ("vowel.csv", "Class", "speaker"),
    ],
)
def test_real_groups_renamed_renumbered_and_shuffled(file, target, group, numbered):
    separator = "\t" if file.endswith("txt") else ","
    frame = pl.read_csv(DATA / "tables" / file, separator=separator, infer_schema=False)
    frame = (
        frame.drop("ID", strict=False)
        .rename({target: "y"})
        .sample(fraction=1, shuffle=True, seed=0)
    )
    number = pl.col(group).rank("dense")
    ids = {None: pl.col(group), "throughout": number, "afresh": number.over("y")}[numbered]
    found = dataset(frame.with_columns(v1=ids).drop(group))
    assert same_groups(found.samples.groups, frame[group])
    assert found.samples.n_features == frame.width - 2


@needs_shared
@pytest.mark.parametrize("name", [name for name in REFERENCE_SETS if name != "vowel"])
def test_reference_sets_have_no_groups_but_duplicates_and_lose_nothing(name):
    found = table_dataset(SHARED / f"reference/arff/{name}.arff", DataOptions())
    assert found.grouping in (None, "set of duplicate rows")
    assert not any("Left out" in note for note in found.notes)
