"""A short file is read as the longer one that it belongs to."""

import pytest

from algorithms.core.text import Problem, Text
from algorithms.pipeline.matching import match_columns
from tests.workbench.files.reading_support import cells, read, said
from workbench.files.project.migration import migrated


def table_text(separator, values):
    rows = [f'"{value}"{separator}row' for value in values]
    return "\n".join([f"x{separator}name", *rows])


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    "values",
    [
        ("01/02/2024", "25/02/2024"),
        ("01/02/2024", "01/25/2024"),
        ("03.04.05", "03.04.99"),
        ("1,286", "2,5"),
        ("1,286", "1,204,500"),
        ("1.286", "2.5"),
        ("1.286", "1.204.500"),
        ("10%", "none"),
        ("2024-01", "unknown"),
    ],
)
def test_a_row_alone_is_read_as_it_was_among_the_others(separator, values):
    whole = read(table_text(separator, values))
    alone = read(table_text(separator, values[:1]), like=whole.table, conventions=whole.conventions)
    assert cells(alone.table)["x"] == cells(whole.table)["x"][:1]
    assert "import options" not in said(alone)


def test_a_decimal_comma_says_nothing_about_a_later_point():
    conventions = read("x;name\n2,5;a\n3,5;b\n").conventions
    assert cells(read("x,name\n1.286,a\n", conventions=conventions).table)["x"] == [1.286]


def test_a_file_that_shows_its_own_way_keeps_it():
    conventions = read('x,y,day\n"1,204,500",1,25/02/2024\n').conventions
    table = read("x;y;day\n1,286;2,5;02/25/2024\n", conventions=conventions).table
    assert cells(table) == {"x": [1.286], "y": [2.5], "day": ["2024-02-25"]}


def matched(training, new, alike=True):
    whole = read(training)
    like = {"like": whole.table, "conventions": whole.conventions} if alike else {}
    return match_columns(read(new, **like).table, whole.table.schema(), ["x"])


@pytest.mark.parametrize("alike", [True, False])
@pytest.mark.parametrize(
    ("trained", "new", "shown"),
    [
        (["2020-01-05", "2021-01-05"], ["20200301", "43891"], ["2020-03-01"] * 2),
        (["NA", "US"], ["NA", "us"], ["NA", "US"]),
        (["1.10", "1.1", "beta"], ["1.10", "1.1"], ["1.10", "1.1"]),
        (["07", "08"], ["7", "08"], ["07", "08"]),
        (["10%", "none"], ["10%", "10%"], ["10%", "10%"]),
        (["yes", "Yes", "no"], ["YES", "No"], [None, "no"]),
        (["7", "12"], ["007", "12"], [7, 12]),
    ],
)
def test_new_cells_are_read_as_the_training_cells_were(trained, new, shown, alike):
    training = "x,n\n" + "".join(f"{cell},1\n" for cell in trained * 2)
    match = matched(training, f"x,n\n{new[0]},NA\n{new[1]},2\n", alike)
    assert cells(match.table)["x"] == shown


@pytest.mark.parametrize(
    ("trained", "fitting", "misfit"),
    [
        (["2020-01-05", "2021-01-05"], "5 Jan 2020", "2020"),
        (["25/01/2020", "26/01/2020"], "01/02/2020", "01/25/2020"),
        (["20200105", "20210105"], "20200105", "2020-01-05"),
        (["500원", "20원"], "30원", "5만원"),
        (["1,204,500", "20"], "1,286", "2,5"),
        (["1", "2"], "1,200", "12o"),
    ],
)
def test_a_cell_that_does_not_fit_is_named(trained, fitting, misfit):
    with pytest.raises(Problem) as refusal:
        matched(table_text(",", trained), table_text(",", [fitting, misfit]))
    assert str(refusal.value).endswith(f"here it holds: {misfit}.")


def test_the_rows_of_an_unseen_label_are_marked_and_missing_ones_are_not():
    match = matched("x,n\na,1\nb,NA\na,2\nNA,3\n", "x,n\nc,1\nNA,1\na,1\n,1\n")
    assert match.unseen == {"x": ("c",)}
    assert match.unseen_rows["x"].tolist() == [True, False, False, False]


def test_percentages_among_fractions_are_fractions():
    assert cells(matched("x,n\n0.2,1\n0.9,2\n", "x,n\n81%,1\n").table)["x"] == [0.81]
    assert cells(matched("x,n\n0.2%,1\n0.9%,2\n", "x,n\n81%,1\n").table)["x"] == [81]


@pytest.mark.parametrize(("name", "warned", "value"), [("t.xlsx", 0, 2.5), ("t.csv", 1, 250)])
def test_a_project_of_format_1_keeps_its_reading_of_percentages(name, warned, value):
    trained = read(f"x,n\n0.5,1\n{0.9 if warned else 3},2\n").table
    warning = Text("{name} was read as numbers, without the {unit}.", name="x", unit="%")
    fields = {"name": name, "source": trained, "habits": {}, "warnings": {"x": (warning,) * warned}}
    conventions = migrated("dataset", fields, 1)["conventions"]
    assert cells(read("x,n\n250%,1\n", like=trained, conventions=conventions).table)["x"] == [value]
