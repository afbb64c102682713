import csv
import io

import polars as pl
import pytest

from fewest.data.csv_text import csv_bytes


def read_back(cell):
    text = csv_bytes(pl.DataFrame({cell: [cell], "n": [-1.5]})).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("cell", ["=1+1", "+SUM(A1)", "-2+3", "@cmd", " =1", "\t=1", "-A1"])
def test_a_formula_becomes_text(cell):
    assert read_back(cell) == [[f"'{cell}", "n"], [f"'{cell}", "-1.5"]]


@pytest.mark.parametrize("cell", ["-1.5", "+3", "-1,5", "-1e-3", "-", 'a,"b"', "^a$", "*", "Forlì"])
def test_other_text_is_unchanged(cell):
    assert read_back(cell) == [[cell, "n"], [cell, "-1.5"]]
