import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewest.data.errors import FewestError
from fewest.data.samples import Feature
from fewest.workflows.options import DataOptions
from fewest.workflows.tables import open_table, table_dataset
from tests.shared_files import DATA, REFERENCE_SETS, SHARED, needs_shared, reference_samples

ROWS = 24
X = np.random.default_rng(0).normal(size=ROWS).round(2)


def cycled(cells):
    return [cells[i % len(cells)] for i in range(ROWS)]


def dataset(columns=(), **options):
    frame = pl.DataFrame({"x": X, "y": ["a"] * 11 + ["b"] * 13} | dict(columns))
    return table_dataset(frame, DataOptions(**{"target": "y"} | options))


def said(found):
    return " ".join(found.notes)


def numbers(*cells, **options):
    return open_table(pl.DataFrame({"x": cells}), DataOptions(**options)).numbers("x").tolist()


def test_marks_that_could_be_decimal_or_thousands():
    assert numbers("1,234", "0,5") == [1.234, 0.5]
    assert numbers("1,234", "0.5") == [1234, 0.5]
    assert numbers("1.234", "0,5") == [1234, 0.5]
    assert numbers("1.234", "2") == [1.234, 2]
    assert numbers("1.234", "5000") == [1.234, 5000]
    assert numbers("1,234", decimal=",") == numbers("1.234") == [1.234]
    assert numbers("1,234", decimal=".") == numbers("1.234", decimal=",") == [1234]
    for cells in [("1,234", "987"), ("1.234", "987")]:
        with pytest.raises(FewestError, match=r"row 1: '1.234'.*--decimal"):
            numbers(*cells)


@pytest.mark.parametrize("usual", [list(map(str, X)), cycled("01"), cycled("12345")])
@pytest.mark.parametrize("typo", ["1..5", "o", "12 cm", "10²"])
def test_one_typo_is_an_error_that_names_the_cell(usual, typo):
    with pytest.raises(FewestError, match=f"row 3: '{typo}' in 'z'"):
        dataset({"z": [*usual[:2], typo, *usual[3:]]})


@pytest.mark.parametrize("date", ["2024-05-{}", "{}-May", "May-{:02}"])
def test_numbers_that_a_spreadsheet_turned_into_dates_are_an_error(date):
    cells = ["31.5", "14.25", "40", *(date.format(day) for day in range(4, ROWS + 1))]
    with pytest.raises(FewestError, match=r"row 4: .* in 'z' is not a number"):
        dataset({"z": cells})


def test_a_word_that_makes_counts_nominal_is_named():
    assert "mostly numbers: z (for 'tr')" in said(dataset({"z": cycled(["1", "2", "3", "tr"])}))


@pytest.mark.parametrize("name", ["", "Unnamed: 0"])
def test_the_index_of_a_shuffled_frame_is_no_feature(tmp_path, name):
    index = np.random.default_rng(0).permutation(900)[:ROWS]
    pl.DataFrame({name: index, "x": X, "y": cycled("ab")}).write_csv(tmp_path / "t.csv")
    assert table_dataset(tmp_path / "t.csv", DataOptions(target="y")).samples.names == ["x"]


def test_limits_infinities_and_codes_for_missing():
    cells = ["<0.01", ">100", "inf", "-999", *map(str, X[4:])]
    found = dataset({"z": cells})
    np.testing.assert_array_equal(found.samples.values[:4, 1], [0.005, 100, np.nan, -999])
    assert all(part in said(found) for part in ("half of x", "infinite", "--missing=-999"))
    assert np.isnan(dataset({"z": cells}, missing=["-999"]).samples.values[3, 1])


def test_kinds_of_feature():
    columns = {
        "doors": cycled(["2", "4", "more"]),
        "flag": cycled([0, 1]),
        "code": cycled([10, 9, 9]),
        "sign": cycled("+--"),
        "same": cycled([7]),
        "day": cycled(["31/01/2024", "1/2/2024"]),
        "blank": cycled(["", "NA"]),
        "remark": [f"seen by no. {i * 7 % 100}" for i in range(ROWS)],
    }
    found = dataset(columns, nominal=["CODE"])
    assert found.samples.features[1:] == (
        Feature("doors", ("2", "4", "more")),
        Feature("flag", binary=True),
        Feature("code", ("9", "10")),
        Feature("sign", ("+", "-")),
        Feature("same"),
    )
    assert all(part in said(found) for part in ("times: day", "empty: blank", "text: remark"))


@pytest.mark.parametrize(
    ("labels", "options", "classes", "rows"),
    [
        (["None", "Low", "NA"], {}, ("Low", "None"), 16),
        (["None", "Low", "NA"], {"missing": ["?"]}, ("Low", "NA", "None"), 24),
        (["Cuneo", "Cuneo ", "cuneo", "Susa"], {}, ("Cuneo", "Susa"), 24),
        (["hid", "hId"], {}, ("hId", "hid"), 24),
        (["AA"] * 11 + ["Aa"] * 11 + ["aa"] * 2, {}, ("AA", "Aa", "aa"), 24),
        (["10", "9.0", "9", "-1"], {}, ("-1", "9", "10"), 24),
        (["a1", "a2", "b", "c"], {"classes": ["A=a*", "c"]}, ("A", "c"), 18),
    ],
)
def test_classes(labels, options, classes, rows):
    samples = dataset({"y": cycled(labels)}, **options).samples
    assert (samples.classes, samples.n_rows) == (classes, rows)


def test_merged_labels_and_unlabelled_rows_are_recorded():
    found = dataset({"y": cycled(["a1", "a2", "c", ""])}, classes=["A=a*", "c"])
    assert found.merged == {"a1": "A", "a2": "A"}
    assert "Left out 6 with no y: rows 4, 8" in said(found)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({}, {"target": None}, r"Likely: y \(2 values\)"),
        ({"origin": cycled("ab")}, {"target": "orign"}, "Did you mean 'origin'"),
        ({}, {"target": "x"}, "a measurement and not classes"),
        ({"y": cycled("a")}, {}, "only one class"),
        ({"y": range(100, 100 + ROWS)}, {}, "a measurement and not classes"),
        ({"x": cycled(["kind", "400"])}, {"target": "kind"}, "--transpose"),
        ({"z": [f"{x} ± 0.1" for x in X]}, {}, "row 1: .* is not a number"),
        ({}, {"classes": ["a"]}, "leaves only 'a'"),
        ({}, {"group": "Y"}, "both --target and --group"),
        ({}, {"ignore": ["x"]}, "no features"),
        ({}, {"decimal": ";"}, "--decimal"),
        ({"x": range(ROWS)}, {}, "No feature is left.*--include"),
    ],
)
def test_errors(columns, options, message):
    with pytest.raises(FewestError, match=message):
        dataset(columns, **options)


def test_too_many_classes():
    frame = pl.DataFrame({"x": range(1200), "y": [f"c{i // 2}" for i in range(1200)]})
    with pytest.raises(FewestError, match="600 classes, and the limit is 500"):
        table_dataset(frame, DataOptions(target="y"))


def test_doubled_columns(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("a,a,b,b,y\n1.5,1.5,2,3,p\n2.5,2.5,4,5,q\n")
    with pytest.raises(FewestError, match="2 columns named 'b'"):
        table_dataset(path, DataOptions(target="y"))
    assert table_dataset(path, DataOptions(target="y", ignore=["b"])).samples.names == ["a"]


def test_values_for_a_model(tmp_path):
    path = tmp_path / "new.csv"
    path.write_text("junk;Code;798,892;COLOUR;junk\n1;1,0;0,5;Red;2\noops;2;1,5;blue;3\n3;;;;4\n")
    table = open_table(path, DataOptions())
    features = [
        Feature("colour", ("green", "red")),
        Feature("798.892"),
        Feature("code", ("2", "1")),
    ]
    values, notes = table.values_for(features)
    np.testing.assert_array_equal(values, [[1, 0.5, 1], [np.nan, 1.5, 0], [np.nan] * 3])
    assert notes == ["Read as missing in colour, as never seen in training: 'blue'."]
    assert table.cells("798.892") == ["0,5", "1,5", ""]
    with pytest.raises(FewestError, match=r"needs: mass, code\."):
        table.values_for([Feature("mass"), Feature("Code"), Feature("code")])


CELLS = ["", "NA", "0", "1", "2", "1e300", "-1e300", "1e-300", "inf", "1,5", "a", "A", "<1", "1 g"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=3), min_size=1, max_size=5),
    st.sampled_from([1, 2, 3, 12, 60]),
    st.integers(0, 9),
    st.booleans(),
)
@pytest.mark.filterwarnings("error")
def test_odd_tables_give_samples_or_a_clear_error(pools, rows, seed, in_runs):
    rng = np.random.default_rng(seed)
    columns = {f"c{i}": rng.choice(pool, rows) for i, pool in enumerate([[*"pqr"], *pools])}
    frame = pl.DataFrame(columns).sort(list(columns)) if in_runs else pl.DataFrame(columns)
    try:
        samples = table_dataset(frame, DataOptions(target="c0")).samples
    except FewestError as error:
        assert "\n" not in str(error)
    else:
        assert samples.values.shape == (rows, samples.n_features)
        assert samples.class_counts.min() > 0 and not np.isinf(samples.values).any()


@needs_shared
@pytest.mark.parametrize("name", REFERENCE_SETS)
def test_reference_sets_read_as_a_plain_parser_reads_them(name):
    found = table_dataset(SHARED / f"reference/arff/{name}.arff", DataOptions(group="none"))
    samples, plain = found.samples, reference_samples(name)
    assert [(f.name, f.levels) for f in samples.features] == [
        (f.name, f.levels) for f in plain.features
    ]
    np.testing.assert_array_equal(samples.values, plain.values)
    assert samples.classes == tuple(np.array(plain.classes)[plain.class_counts > 0])
    assert (
        np.array(samples.classes)[samples.labels] == np.array(plain.classes)[plain.labels]
    ).all()
    assert "last attribute" in found.notes[0]


@needs_shared
@pytest.mark.parametrize(
    ("file", "target", "shape", "groups"),
    [
        ("tables/olive.csv", "area", (572, 8), None),
        ("tables/centaurea.txt", "taxon", (652, 25), 33),
        ("tables/centaurea.xlsx", "Taxon", (652, 25), 33),
        ("tables/olive_ftir.csv", "country", (120, 570), 60),
        ("tables/mice_protein.csv", "class", (1080, 77), 72),
        ("tables/parkinsons.csv", "status", (195, 22), 32),
        ("tables/vowel.csv", "Class", (990, 10), 15),
        ("tables/wheat_seeds.txt", "Class", (210, 7), None),
        ("tables/dry_bean.csv", "Class", (13611, 16), 13611 - 68),
        ("tables/leaf.csv", "Class (Species)", (340, 14), None),
        ("tables/urban_land_cover.csv", "class", (507, 147), None),
        ("tables/strawberry_ftir.csv", "target", (983, 235), 982),
        ("tables/arcene.mat", "Y", (200, 10000), None),
        ("formats/olive_ftir_transposed.csv", "Wavenumbers", (120, 570), 60),
        ("formats/mice_protein_raw.csv", "class", (1080, 77), 72),
        ("formats/mice_protein_raw.csv", "Genotype", (1080, 80), 72),
        ("formats/parkinsons.data", "status", (195, 22), 32),
        ("formats/vowel.arff", None, (990, 12), 15),
        ("formats/library_berlin.sli", "level_1", (75, 177), 34),
    ],
)
def test_real_tables_unaided(file, target, shape, groups):
    options = DataOptions(target=target, transpose="transposed" in file)
    samples = table_dataset(DATA / file, options).samples
    assert samples.values.shape == shape
    assert (None if samples.groups is None else samples.groups.max() + 1) == groups
