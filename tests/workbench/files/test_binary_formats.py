"""Workbooks, and SPSS and Stata files."""

import datetime
import zipfile

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from tests.workbench.files.reading_support import FILES, cells, read, refusal, said
from workbench.files.reading import ImportOptions, read_table, reading


def workbook(path, merges=(), corner=(0, 0), **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for merge in merges:
                sheet.merge_range(merge, "")
            for number, row in enumerate(rows):
                sheet.write_row(corner[0] + number, corner[1], row)
    return path


def test_an_old_workbook():
    table = read_table(FILES / "old_excel.xls")
    assert cells(table)["개수"] == [3, 5, None, 4]
    assert cells(table)["날짜"][0] == "2024-05-01"


def test_an_opendocument_sheet(tmp_path):
    def text(word):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return cell.format(word)

    number = '<table:table-cell office:value-type="float" office:value="2.5"/>'
    rows = "".join(
        f"<table:table-row>{row}</table:table-row>"
        for row in (text("과일") + text("kg"), text("배") + number)
    )
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="s">{rows}</table:table>')
    assert cells(read_table(tmp_path / "t.ods")) == {"과일": ["배"], "kg": [2.5]}


def test_cells_keep_their_values_wherever_the_table_lies(tmp_path):
    rows = [
        ["group", "code", "x", "ok", "note"],
        ["a", "007", 1.286, True, "one\ntwo"],
        [None, 7, 0.1 + 0.7, False, "'=x"],
        ["b", 12, 1e20, True, None],
    ]
    path = workbook(tmp_path / "t.xlsx", ["C5:C6"], (3, 2), data=rows)
    result = finish(reading(path))
    assert result.options.header_row == 4
    assert cells(result.table) == {
        "group": ["a", "a", "b"],
        "code": ["007", "7", "12"],
        "x": [1.286, 0.1 + 0.7, 1e20],
        "ok": ["TRUE", "FALSE", "TRUE"],
        "note": ["one\ntwo", "'=x", None],
    }


def test_sheets(tmp_path):
    path = workbook(
        tmp_path / "t.xlsx", cover=[["Read me"]], a=[["x", "y"], [1, 2]], b=[["z"], [3]]
    )
    result = finish(reading(path))
    assert (result.table.names, result.sheets) == (("x", "y"), ("cover", "a", "b"))
    assert "cover, b" in said(result)
    assert read_table(path, ImportOptions(sheet="b")).names == ("z",)
    with pytest.raises(Problem, match="no sheet c"):
        read_table(path, ImportOptions(sheet="c"))


def test_a_remark_beside_a_sheets_table_is_set_aside(tmp_path):
    rows = [["x", "y"], [1, 2], [5, 4, None, "check this"], [3, 9], [2, 2]]
    result = finish(reading(workbook(tmp_path / "t.xlsx", data=rows)))
    assert [column.name for column in result.table.inputs] == ["x", "y"]
    assert "row 2" in said(result)


def test_the_content_counts_for_more_than_the_extension():
    assert read((FILES / "title_rows.xlsx").read_bytes(), "t.csv").table.rows == 10
    assert read("a\tb\n1\t2\n", "t.xls").table.names == ("a", "b")
    assert "no table" in refusal("<html><table></table></html>", "t.xls")


@pytest.mark.parametrize("suffix", [".sav", ".dta"])
def test_value_labels_apply_where_they_cover_every_value(tmp_path, suffix):
    frame = pd.DataFrame(
        {
            "agree": [3, 1, None, 3],
            "scale": [1, 4, 7, 4],
            "town": ["서울", "", "007", "서울"],
            "day": [datetime.date(2024, 1, 31), None, *[datetime.date(1950, 2, 1)] * 2],
        }
    )
    labels = {"agree": {3: "yes", 1: "no", 2: "so-so"}, "scale": {1: "low", 7: "high"}}
    path = tmp_path / f"설문{suffix}"
    if suffix == ".sav":
        measures = {"agree": "ordinal"}
        pyreadstat.write_sav(frame, path, variable_value_labels=labels, variable_measure=measures)
    else:
        pyreadstat.write_dta(frame, path, variable_value_labels=labels)
    result = finish(reading(path))
    assert cells(result.table) == {
        "agree": ["yes", "no", None, "yes"],
        "scale": [1, 4, 7, 4],
        "town": ["서울", None, "007", "서울"],
        "day": ["2024-01-31", None, "1950-02-01", "1950-02-01"],
    }
    assert result.table["agree"].labels == ("no", "so-so", "yes")
    assert result.table["agree"].ordered == (suffix == ".sav")
    assert "1 = low" in said(result)


@pytest.mark.parametrize("size", [3, 5])
def test_a_survey_read_in_parts_is_whole(monkeypatch, size):
    whole = cells(read_table(FILES / "survey.sav"))
    monkeypatch.setattr("workbench.files.statistical.surveys._CELLS_A_STEP", 3 * size)
    assert cells(read_table(FILES / "survey.sav")) == whole


def test_text_cells_with_thousands_points_are_not_misread_in_silence(tmp_path):
    path = workbook(tmp_path / "t.xlsx", data=[["a", "b"], ["1.200", 1.234], ["3.450", 2.5]])
    assert "If it means 1200" in said(finish(reading(path)))
    chosen = read_table(path, ImportOptions(decimal=","))
    assert cells(chosen) == {"a": [1200, 3450], "b": [1.234, 2.5]}
