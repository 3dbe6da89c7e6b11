"""Typing whole columns."""

import unicodedata

import pytest

from algorithms.contract.steps import finish
from tests.workbench.files.reading_support import cells, read, said
from workbench.files.reading import reading_pasted


def read_column(values, separator=",", **options):
    rows = "".join(f'"{value}"{separator}k\n' for value in values)
    return read(f"v{separator}other\n{rows}", **options)


@pytest.mark.parametrize(
    ("values", "numbers", "words"),
    [
        (["1", "N/A", "#DIV/0!", "null", "?", "", "2"], [1, *[None] * 5, 2], ""),
        (["1e3", "+.5", "-2.", "−3", "１２"], [1000, 0.5, -2, -3, 12], ""),
        (["1,204,500", "980", "1,250.5"], [1204500, 980, 1250.5], ""),
        (["1 250", "1'000", "12,34,567"], [1250, 1000, 1234567], ""),
        (["1.204,5", "0,25"], [1204.5, 0.25], "comma"),
        (["1,286", "12"], [1286, 12], "If it means 1.286"),
        (["$1,200.50", "-$3", "($4)"], [1200.5, -3, -4], "brackets"),
        (["12%", "7.5 %"], [12, 7.5], "without the %"),
        (["1,200,000원", "500원"], [1200000, 500], "without the 원"),
        (["4", "-", "6"], [4, None, 6], "“-” was read as missing"),
        (["1", "inf", "-Infinity", "1e999"], [1, None, None, None], "3 infinite values"),
        (["01.5", "02.25"], [1.5, 2.25], ""),
    ],
)
def test_numbers(values, numbers, words):
    result = read_column(values)
    assert cells(result.table)["v"] == numbers
    assert words in said(result) if words else not result.notices


def test_the_rest_of_the_file_settles_an_ambiguous_number():
    assert cells(read_column(["1,286", "12"], ";").table)["v"] == [1.286, 12]
    assert cells(read("a;b\n1.286;0,5\n12;1\n").table)["a"] == [1286, 12]
    assert cells(read("a;b\n1.286;0.5\n12;1\n").table)["a"] == [1.286, 12]
    assert cells(read("a\tb\n1,286\t0,5\n12\t1\n").table)["a"] == [1.286, 12]
    assert "1.286" in said(read_column(["1.286", "12"], ";"))
    assert cells(read_column(["1,286", "12"], decimal=",").table)["v"] == [1.286, 12]


@pytest.mark.parametrize(
    "values",
    [
        ["007", "7"],
        ["12345678901234567891", "12345678901234567892"],
        ["9007199254740993", "1"],
        ["TRUE", "false"],
        ["None", "Low"],
        ["1.2.3", "1.2.4"],
        ["10-20", "20-30"],
        ["(1)", "(2)"],
        ["5 kg", "7 g"],
        ["1,5", "2.5"],
        ["+", "-"],
        ["08:30", "09:00"],
        ["1st", "2nd"],
        ["31/01/2024", "01/31/2024"],
    ],
)
def test_cells_that_only_look_like_numbers_stay_as_written(values):
    assert cells(read_column(values).table)["v"] == values


@pytest.mark.parametrize("late", ["007", "9007199254740993", "True", "unknown"])
def test_a_late_cell_counts_as_much_as_an_early_one(late):
    table = read("v,w\n" + "1,2\n" * 500 + f"{late},2\n").table
    assert table["v"].labels == ("1", late)
    assert table["w"].kind == "numeric"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("2024-01-31", "2024-01-31"),
        ("2024/1/31 8:05", "2024-01-31 08:05:00"),
        ("2024. 1. 31. 오후 3:04:05", "2024-01-31 15:04:05"),
        ("2024년 1월 31일 수요일", "2024-01-31"),
        ("31.01.2024", "2024-01-31"),
        ("1/31/24 12:10 AM", "2024-01-31 00:10:00"),
        ("31-Jan-24", "2024-01-31"),
        ("Wednesday, January 31, 2024", "2024-01-31"),
        ("2024-01-31T09:00:00.25+09:00", "2024-01-31 00:00:00.250000"),
        ("2024-01", "2024-01-01"),
        ("1850-03-01", "1850-03-01"),
    ],
)
def test_dates(written, shown):
    table = read_column([written, "NA", written]).table
    assert table["v"].kind == "date"
    assert cells(table)["v"] == [shown, None, shown]


def test_day_and_month_are_judged_over_the_column():
    settled = read_column(["01/02/2024", "25/02/2024"])
    assert cells(settled.table)["v"][0] == "2024-02-01"
    assert not settled.notices
    assert "month, day, year" in said(read_column(["01/02/2024", "03/02/2024"]))
    chosen = read_column(["01/02/2024", "03/02/2024"], date_order="dmy")
    assert cells(chosen.table)["v"][0] == "2024-02-01"
    assert not chosen.notices


def test_a_marker_among_text_is_missing_only_if_numbers_use_it():
    rows = "region,n\nNA,1\nEU,{}\nEU,3\n"
    assert read(rows.format("NA")).table["region"].labels == ("EU",)
    assert read(rows.format("")).table["region"].labels == ("NA", "EU")
    assert read(rows.format("null")).table["region"].labels == ("NA", "EU")


def test_warnings_name_the_cells_and_the_labels():
    result = read_column([*range(199), "12o"])
    assert "199 of 200" in str(result.warnings["v"][0])
    assert "12o (row 200)" in said(result)
    assert "yes / Yes / yes." in said(read_column(["yes", "Yes", "no", "yes."]))
    assert "2024-02-30" in said(read_column(["2024-02-27", "2024-02-28", "2024-02-30"]))
    assert "“lb”" in said(read_column(["1.5 lb", "2 lb"]))


def test_labels_keep_their_order_and_are_normalised():
    values = ["나", unicodedata.normalize("NFD", "가"), " 가 ", "나"]
    assert read_column(values).table["v"].labels == ("나", "가")


def test_text_and_row_numbers_are_set_aside():
    rows = "".join(f"{n},{900 - 7 * n},name {n},{2000 + n},{n % 2},{n % 3}\n" for n in range(1, 13))
    result = read("n,customer_id,name,year,bought,size\n" + rows)
    assert [column.name for column in result.table.inputs] == ["year", "bought", "size"]
    assert set(result.warnings) == {"n", "customer_id", "name"}
    assert len(read("x,y\n" + "".join(f"{n},{n * n}\n" for n in range(1, 13))).table.inputs) == 2


def test_columns_asked_for_as_categories_keep_their_text():
    table = read_column(["1.50", "2", "NA", "1.50"], nominal=("v",)).table
    assert cells(table)["v"] == ["1.50", "2", None, "1.50"]
    assert not read_column(range(1, 20), nominal=("v",)).table["v"].aside


def test_pasted_cells():
    pasted = finish(reading_pasted('이름\t값\r\n"가\n나"\t1,250,000\r\n다\t\r\n'))
    assert cells(pasted.table) == {"이름": ["가\n나", "다"], "값": [1250000, None]}
    assert cells(finish(reading_pasted("city\nNew York\nLa Paz")).table) == {
        "city": ["New York", "La Paz"]
    }


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (["2023.09", "2023.10"], ["2023-09-01", "2023-10-01"]),
        (["2023.09", "2023.1", "2023.11"], ["2023-09-01", "2023-10-01", "2023-11-01"]),
        (["23. 7. 4.", "23. 12. 1."], ["2023-07-04", "2023-12-01"]),
        (["2023 1/4", "2023.4/4", "2024Q2"], ["2023-01-01", "2023-10-01", "2024-04-01"]),
        (["2024/05/03 3:24:50 오후 GMT+9"], ["2024-05-03 06:24:50"]),
        (["2024/05/03 3:24:50 PM GMT+5:30"], ["2024-05-03 09:54:50"]),
        (["2024/05/03 3:24:50 PM EST"], ["2024-05-03 20:24:50"]),
        (["2023.1", "2023.25", "2023.5"], [2023.1, 2023.25, 2023.5]),
        (["3건", "1,200건"], [3, 1200]),
        (["20대", "30대"], ["20대", "30대"]),
        (["1호선", "2호선"], ["1호선", "2호선"]),
    ],
)
def test_periods_stamps_and_counters(written, shown):
    assert cells(read_column(written).table)["v"] == shown


@pytest.mark.parametrize(
    ("name", "values", "identifies"),
    [
        ("hours", range(1, 15), None),
        ("sample", range(1, 15), "id"),
        ("hours", range(1, 151), "id"),
        ("환자ID", [17, 4, "", 90, 33], "id"),
        ("SEQN", [83732, 83733, 83740, ""], "id"),
        ("patient_id", [5, 5, 6, 6, 7, 7], "id"),
        ("환자번호", ["P1", "P1", "P2", "P2", "P3", "P3"], "id"),
        ("type_id", [1, 1, 2, 2, 3, 3], None),
        ("우편번호", [*range(100, 120)] * 2, None),
        ("lipid", [17, 4, 90, 33], None),
        ("town", ["Oslo", "Lima", "Seoul"], "name"),
        ("town", ["Oslo", "Lima", "Oslo"], None),
    ],
)
def test_what_identifies_a_row(name, values, identifies):
    rows = "".join(f"{value},{n * 7 % 5},{n % 2}\n" for n, value in enumerate(values))
    table = read(f"{name},x,y\n{rows}").table
    assert (table[name].identifies, table[name].aside) == (identifies, bool(identifies))
    assert (table.row_names is table[name]) == (identifies == "name")
