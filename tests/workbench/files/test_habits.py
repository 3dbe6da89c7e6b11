"""A short file is read as the longer one that it belongs to."""

import pytest

from tests.workbench.files.reading_support import cells, read, said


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
    alone = read(table_text(separator, values[:1]), habits=whole.habits)
    assert cells(alone.table)["x"] == cells(whole.table)["x"][:1]
    assert "import options" not in said(alone)


def test_a_decimal_comma_says_nothing_about_a_later_point():
    habits = read("x;name\n2,5;a\n3,5;b\n").habits
    assert cells(read("x,name\n1.286,a\n", habits=habits).table)["x"] == [1.286]


def test_a_file_that_shows_its_own_way_keeps_it():
    habits = read('x,y,day\n"1,204,500",1,25/02/2024\n').habits
    table = read("x;y;day\n1,286;2,5;02/25/2024\n", habits=habits).table
    assert cells(table) == {"x": [1.286], "y": [2.5], "day": ["2024-02-25"]}
