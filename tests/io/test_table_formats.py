import datetime

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from scipy.io import savemat

from fewest.data.errors import FewestError
from fewest.io.tables.files import read_table
from fewest.io.tables.frames import frame_table

ARFF = """% a comment
@RELATION 'a test'
@attribute 'leaf length' REAL % another
@attribute count integer
@attribute hairy {'yes', 'no' }
@attribute "site" { 'Città, alta', NA,
  'it\\'s 5%'}
@attribute picked date "yyyy-MM-dd"
@data
"""


def arff(tmp_path, rows):
    (tmp_path / "t.arff").write_text(ARFF + rows, encoding="utf-8")
    return read_table(tmp_path / "t.arff")


def test_arff_quotes_spaces_dates_and_sparse_rows(tmp_path):
    table = arff(
        tmp_path,
        "1.5, 1.7, 'no', 'Città, alta', 2024-01-31\n"
        "?,2,?,NA,? % gaps\n"
        "{1 3, 3 'it\\'s 5%'}\n"
        "{0 ?, 2 no}, {2.5}\n"
        "{}\n",
    )
    np.testing.assert_array_equal(table.numbers("leaf length"), [1.5, np.nan, 0, np.nan, 0])
    assert table.numbers("count").tolist() == [1.7, 2, 3, 0, 0]
    assert table.text("hairy") == ["no", None, "yes", "no", "yes"]
    assert table.categories("hairy").levels == ("yes", "no")
    assert table.text("site")[:3] == ["Città, alta", "NA", "it's 5%"]
    assert table.column("picked").kind == "date"
    assert "weights" in table.notes[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,2,maybe,NA,?", "line 10: 'maybe' is not among"),
        ("1,2,no", "line 10 has 3 values for 5"),
        ("{7 1}", "line 10: expected"),
        ("", "no rows"),
    ],
)
def test_arff_faults(tmp_path, rows, message):
    with pytest.raises(FewestError, match=message):
        arff(tmp_path, rows)


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active.append(["Read me"])
    sheet = book.create_sheet("Fruit data")
    day = datetime.date(2024, 3, 1)
    for row in [
        ["Harvest"],
        [],
        [None, "class", 400.5, "mass", "day"],
        [None, 1, 1.234, "12,5", day],
        [None, None, "#N/A", 1.125, day],
        [None, 2, 3, "7", day],
    ]:
        sheet.append(row)
    sheet.merge_cells("B4:B5")
    book.save(tmp_path / "t.xlsx")
    return tmp_path / "t.xlsx"


@pytest.mark.parametrize("sheet", [None, "fruit DATA", "2"])
def test_workbook_with_merged_cells_and_numbers_typed_as_text(workbook, sheet):
    table = read_table(workbook, sheet=sheet)
    assert table.text("class") == ["1", "1", "2"]
    np.testing.assert_array_equal(table.numbers("400.5"), [1.234, np.nan, 3])
    assert table.numbers("mass").tolist() == [12.5, 1.125, 7]
    assert table.row_numbers.tolist() == [4, 5, 6]
    assert ("'Notes'" in table.notes[0]) == (sheet is None)


def test_a_cover_sheet_gives_way_to_a_table_of_one_row(tmp_path):
    book = openpyxl.Workbook()
    for line in ("Report", "Exported by Ann", "Page 1"):
        book.active.append([line])
    data = book.create_sheet()
    data.append(["x", "z"])
    data.append([1.5, 2])
    book.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx").numbers("x").tolist() == [1.5]


def test_unknown_sheet(workbook):
    with pytest.raises(FewestError, match="Did you mean 'Fruit data'"):
        read_table(workbook, sheet="Fruit dta")


def test_opendocument(tmp_path):
    import zipfile

    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    rows = [text.format("x") + text.format("y"), number.format(1.5) + text.format("a")]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        file.writestr("content.xml", f'<a><table:table table:name="S">{body}</table:table></a>')
    table = read_table(tmp_path / "t.ods")
    assert (table.numbers("x").tolist(), table.text("y")) == ([1.5], ["a"])


def test_parquet_and_both_kinds_of_frame_agree(tmp_path):
    columns = {"x": [1.5, np.nan], "n": [1, None], "y": ["a", None], "b": [True, False]}
    pl.DataFrame(columns).write_parquet(tmp_path / "t[1].parquet")
    frames = pl.DataFrame(columns), pd.DataFrame(columns), pd.DataFrame(columns).convert_dtypes()
    for table in (read_table(tmp_path / "t[1].parquet"), *map(frame_table, frames)):
        np.testing.assert_array_equal(table.numbers("x"), [1.5, np.nan])
        assert [table.text(n) for n in "nyb"] == [["1", None], ["a", None], ["True", "False"]]


@pytest.mark.parametrize("samples_in_rows", [True, False])
def test_mat_with_words_as_labels_and_wavelengths(tmp_path, samples_in_rows):
    X = np.arange(12.0).reshape(3, 4)
    labels = np.array(["a", "bb", "a"], object)
    held = {"X": X if samples_in_rows else X.T, "kind": labels, "nm": [400, 410.5, 420, 430]}
    savemat(tmp_path / "t.mat", held)
    table = read_table(tmp_path / "t.mat")
    assert table.names == ["400", "410.5", "420", "430", "kind"]
    assert (table.numbers("410.5").tolist(), table.text("kind")) == ([1, 5, 9], ["a", "bb", "a"])


def test_library_labels_are_matched_by_name(tmp_path):
    np.array([[1, 2], [3, -1], [5, 6]], "<f4").tofile(tmp_path / "lib.sli")
    (tmp_path / "lib.hdr").write_text(
        "ENVI\nsamples = 2\nlines = 3\nbands = 1\nfile type = ENVI Spectral Library\n"
        "data type = 4\ndata ignore value = -1\nwavelength units = um\nwavelength = {0.4, 0.5}\n"
        "spectra names = {oak, ash, tile}\n"
    )
    (tmp_path / "other.csv").write_text("name,kind\ntile,roof\noak,tree\n")
    table = read_table(tmp_path / "lib.hdr", labels=tmp_path / "other.csv")
    assert table.text("kind") == ["tree", None, "roof"]
    np.testing.assert_array_equal(table.numbers("band 2"), [2, np.nan, 6])
    assert table.column("band 2").wavelength == 500
