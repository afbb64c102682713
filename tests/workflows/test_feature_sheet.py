import openpyxl
import pytest

from fewest.data.samples import Feature
from fewest.studies.settings import Settings
from fewest.workflows.feature_sheet import with_feature_sheet

FEATURES = [Feature(name) for name in ("length", "width", "oleic", "mean")]


def errors(path):
    noise = with_feature_sheet(Settings(), path, FEATURES).noise
    return [list(noise.amounts(kind, FEATURES)) for kind in ("relative", "absolute")]


def test_a_percent_formatted_cell_is_a_percentage(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["feature", "error"])
    for feature, style in zip(FEATURES, ["0%", "General", "0.0%", '0.00" %"'], strict=True):
        book.active.append([feature.name, 0.02])
        book.active.cell(book.active.max_row, 2).number_format = style
    book.save(tmp_path / "sheet.xlsx")
    assert errors(tmp_path / "sheet.xlsx") == [[0.02, 0, 0.02, 0], [0, 0.02, 0, 0.02]]


@pytest.mark.parametrize("first", ["0.4", "±0.4", "+/-0.4"])
def test_no_row_is_taken_for_units_or_a_total(tmp_path, first):
    rows = f"feature,error\nlength,{first}\nwidth,1\noleic,2\nmean,3\n"
    (tmp_path / "sheet.csv").write_text(rows, encoding="utf-8")
    assert errors(tmp_path / "sheet.csv")[1] == [0.4, 1, 2, 3]
