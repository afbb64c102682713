import csv
import io

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fewest.data import table_limits
from fewest.data.errors import FewestError
from fewest.io.tables.files import read_table

HEADER = ["site", "length µm", "mass", "class"]
ROWS = [
    ["Città", "12.5", "1234.5", "Cuneo"],
    ["Torino", "-13.25", "", "Cuneo"],
    ["Città", "0.5", "987", "Val Susa"],
    ["Torino", "11", "12001.5", "Val Susa"],
]
CLEAN = "".join(",".join(row) + "\n" for row in [HEADER, *ROWS])
TOP, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name, **options)

    return read


SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "thousands points": EUROPEAN.replace("1234", "1.234").replace("12001", "12.001"),
    "thousands spaces": EUROPEAN.replace("1234", "1\xa0234").replace("12001", "12 001"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "aligned": "".join(f"{a:8}{b:>10}{c:>10}  {d}\n" for a, b, c, d in [HEADER, *ROWS]),
    "spaces and quotes": "".join(
        f'"{a}" "{b}" {c or "NA"} "{d}"\n' for a, b, c, d in [HEADER, *ROWS]
    ),
    "aligned, with a title, decimal commas and a footnote": "The harvest of the year 2024\n\n"
    + "".join(f"{a:8}{b:>10}{c:>10}  {d}\n" for a, b, c, d in [HEADER, *ROWS]).replace(".", ",")
    + "\nWeighed by Ann when they were dry\n",
    "statistics below": CLEAN + ",1,2,Mean\n,1,2,SD\n,4,3,n\n\x1a",
    "numbers as formulas": CLEAN.replace("12.5", '="12.5"'),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "minus sign": CLEAN.replace("-", "−"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "title": "Harvest, 2024\n\n" + CLEAN,
    "title with commas above semicolons": "Harvest, 2024\nBy Ann, Bo, Cy\n" + EUROPEAN,
    "comments": "# made by a, b, c, d\n" + CLEAN + "# end\n",
    "settings above": "Operator,Ann\nTemperature,21.5\n,,,\n" + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "units": f"{TOP}\n,µm,(g),\n{BODY}",
    "two header rows": "About,Size,Size,About\n" + CLEAN,
    "dashes for units": f"{TOP}\n,-,-,\n{BODY}",
    "header merged down": f"site,Size,,class\n,length µm,mass,\n{BODY}",
    "subtotals": CLEAN.replace("Cuneo\nCittà", "Cuneo\n,-0.75,1234.5,Cuneo Total\nCittà")
    + ",11.5,12988.5,Val Susa Total\n,10.75,14223,Grand Total\n",
    "two footnotes": CLEAN + "\n* weighed twice,,,\nn.d. = not detected,,,\n",
    "a jotting beside it": CLEAN.replace("\n", ",,\n").replace(",Cuneo,,", ",Cuneo,,3.5", 1),
    "repeated header": CLEAN.replace("Cuneo\nCittà", f"Cuneo\n{TOP}\nCittà"),
    "totals and a footnote": CLEAN + "Total,10.75,14223,\n\nWeighed when dry\n",
    "empty rows and columns": "".join(f",{line},,\n,,,,,,\n \n" for line in CLEAN.splitlines()),
    "stray spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",Val Susa", ', "Val Susa"'),
    "units in cells": CLEAN.replace(".5,Cuneo", ".5 g,Cuneo")
    .replace("7,V", "7 g,V")
    .replace("1.5,V", "1.5 g,V"),
    **{f"missing as {m}": CLEAN.replace(",,", f",{m},") for m in ["NA", "n.d.", "?", "-", "#N/A"]},
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_saved_another_way_reads_the_same(read, form):
    table = read(SAME[form])
    assert table.names == HEADER
    assert table.text("site") == ["Città", "Torino"] * 2
    assert table.text("class") == ["Cuneo", "Cuneo", "Val Susa", "Val Susa"]
    np.testing.assert_array_equal(table.numbers("length µm"), [12.5, -13.25, 0.5, 11])
    np.testing.assert_array_equal(table.numbers("mass"), [1234.5, np.nan, 987, 12001.5])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["É", "µ", "€ paid", "a–b", "‰"])
def test_short_texts_are_not_garbled(read, name, encoding):
    assert read(f"{name},y\n1,{name}\n".encode(encoding)).text(name) == ["1"]


def test_skipped_rows_are_named(read):
    notes = read(f"Harvest\n{TOP}\n,µm,g,\n{BODY}Total,1,2,\n").notes
    assert [note.split(": ")[1] for note in notes] == ["row 1.", "row 3.", "row 8."]


def test_transposed_with_wavelengths(read):
    table = read("Scans\nkind,a,a,b\n400.5,1,2,3\n410,4,5,x\n", transpose=True)
    assert table.names == ["kind", "400.5", "410"]
    assert table.numbers("400,5").tolist() == [1, 2, 3]
    with pytest.raises(FewestError, match="column 4: 'x' in '410'"):
        table.numbers("410")


@pytest.mark.parametrize("header", ["400,410,420,kind", "420,400,410,kind", "420,400,410,430"])
def test_wavelengths_are_a_header(read, header):
    rows = "".join(f"{400 + 10 * (i % 3)},0.{i},41{i},{i % 2}\n" for i in range(8))
    assert read(f"Title\n{header}\n{rows}").names == header.split(",")


@pytest.mark.parametrize(
    "above", ["Operator,Ann\nInstrument,FT,v2", ",Absorbance,Absorbance,Absorbance"]
)
def test_wavelengths_below_other_words(read, above):
    rows = "".join(f"{'ab'[i % 2]},0.{i},0.2,0.3\n" for i in range(8))
    assert read(f"{above}\nkind,400,410,420\n{rows}").names == ["kind", "400", "410", "420"]


def test_a_table_of_words_whose_rows_may_equal_its_header(read):
    table = read("Made by,Ann\na,b,y\nb,b,n\na,b,y\na,a,y\nb,a,n\n")
    assert (table.names, table.n_rows) == (["a", "b", "y"], 4)


@pytest.mark.parametrize("labels", ["ab", "12"])
def test_a_file_with_no_header_loses_no_row(read, labels):
    table = read("".join(f"5.{i},3.{i},4.{i},{labels[i % 2]}\n" for i in range(8)))
    assert (table.n_rows, table.names[-1]) == (8, "column 4")


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_row_names_as_r_writes_them(read, separator):
    table = read('"x" "y"\n"1" 0.5 "a"\n"2" 1.5 "b"\n"3" 2.5 "b"\n'.replace(" ", separator))
    assert table.numbers("x").tolist() == [0.5, 1.5, 2.5]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("leaf length\n12,5\n13\n", [12.5, 13]),
        ("leaf length\n12.5", [12.5]),
        ("id,leaf length\na,1\nb,\nc,NA\n", [1, np.nan, np.nan]),
        ("id,leaf length\na,\nb,NA\nc,2\nd,3\n", [np.nan, np.nan, 2, 3]),
        ("id,leaf length,w\nthe tall tree by the gate,,\n", [np.nan]),
        ("id,leaf length,w\na,1,2\nthe tall tree by the gate,,\n", [1, np.nan]),
        ("dog,leaf length\nRex,1\nBo,2\nMax,3\n", [1, 2, 3]),
        ("leaf length;x\n1,5;2,5\n", [1.5]),
        ("leaf length;x\n1.066,5;-0,986\n1.190,1;0,247\n", [1066.5, 1190.1]),
        ("leaf length\tx\n1\t;\n2\t;\n", [1, 2]),
        ("Harvest report\n\nleaf length\n1\n2\n3\n4\n", [1, 2, 3, 4]),
        ("leaf length\n-\n2\n-\n4\n5\n", [np.nan, 2, np.nan, 4, 5]),
        ("leaf length\tx\n7\t0.5\ta\n2\t1\tb\n4\t2.5\tb\n", [0.5, 1, 2.5]),
        ("kind,leaf length\nlow,1\nlow average,2\nhigh,3\nlow average,4\n", [1, 2, 3, 4]),
        ("kind,leaf length\nGood,1\nAverage,2\nPoor,3\nAverage,4\n", [1, 2, 3, 4]),
    ],
)
def test_small_files_keep_every_row(read, text, values):
    np.testing.assert_array_equal(read(text).numbers("leaf length"), values)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (",Fruit,,Seed\nid,length,mass,length", ["id", "Fruit length", "mass", "Seed length"]),
        ("id,length,Mass,\n,,fresh,dry", ["id", "length", "Mass fresh", "Mass dry"]),
        ("Harvest,,,\n,a,b,c", ["column 1", "a", "b", "c"]),
    ],
)
def test_two_rows_of_header_complete_each_other(read, header, names):
    assert read(header + "\nA,1,2,3\nB,4,5,7\nC,2,8,1\nD,3,1,2\n").names == names


def test_means_below_each_class_are_no_samples(read):
    blocks = (
        "".join(f"{kind}{i},{i},{kind}\n" for i in range(8)) + f"Mean,3.5,{kind}\nSD,2.4,{kind}\n"
        for kind in "ab"
    )
    table = read("id,x,class\n" + "".join(blocks))
    assert table.numbers("x").tolist() == [*range(8)] * 2
    assert table.notes == ("Skipped remarks and totals: rows 10, 11, 20, 21.",)


def test_inch_marks_and_line_breaks_in_cells(read):
    table = read('tool,x,y\n5" nail,1,2\n"two\nlines",3,4\n"a, ""b""",oops,6\n')
    assert table.cells("tool") == ['5" nail', "two\nlines", 'a, "b"']
    with pytest.raises(FewestError, match="row 5: 'oops'"):
        table.numbers("x")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (" \n,,\n", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b,c\n1,2,x\n1,5,2,y\n3,4,x\n", "row 3 has 4 cells, but the header has 3"),
        ("a,b\n7,5,x\n2,25,y\n4,1,x\n", "row 2 has 3 cells, but the header has 2"),
        ('a,b\n1,x\n2,"y\n3,z\n4,z\n', "row 3: a quote is opened"),
        ("a b c\n1 2 x\n1 y\n3 4 x\n5 6 y\n", "row 3 has 2 cells"),
        (b"\x89PNG\x81\x8d\xff", "not text"),
        (b"PK\x03\x04 cut short", "as a workbook"),
        (b"PAR1 cut short", "as Parquet"),
    ],
)
def test_faulty_files_are_refused_with_the_cause(read, text, message):
    with pytest.raises(FewestError, match=message):
        read(text)


def test_short_rows_are_said(read):
    assert read("a,b,c\n1,2,3\n4,5\n6,7,8\n").notes[0].endswith("last ones: 3.")


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(FewestError, match="There is no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(FewestError, match="Can't read"):
        read_table(tmp_path)


@pytest.mark.parametrize("limit", ["MOST_CELLS", "MOST_COLUMNS", "MOST_BYTES"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(table_limits, limit, 3)
    with pytest.raises(FewestError, match="limit"):
        read(CLEAN)


quick = settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@settings(quick, max_examples=60)
@given(
    st.lists(st.tuples(st.floats(-1e300, 1e300), st.text('ab ,;"é', max_size=6)), min_size=1),
    st.sampled_from(",;\t"),
)
def test_what_the_csv_module_writes_is_read_back(read, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("x", "name"), *rows])
    table = read(text.getvalue())
    assert table.numbers("x").tolist() == [x for x, _ in rows]
    assert [cell.strip() for cell in table.cells("name")] == [name.strip() for _, name in rows]


@settings(quick, max_examples=300)
@given(st.text('ab12.,;\t "\n\n#-<', max_size=40), st.booleans())
def test_any_text_gives_a_table_or_a_clear_error(read, text, transpose):
    try:
        table = read(text, transpose=transpose)
        lengths = {len(table.text(name)) for name in table.names}
        lengths |= {len(table.numbers(name)) for name in table.names}
    except FewestError as error:
        assert "\n" not in str(error)
    else:
        assert lengths == {table.n_rows}
