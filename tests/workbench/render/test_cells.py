import numpy as np
import pytest

from algorithms.core.text import Text
from algorithms.report.blocks import Grid, Notice
from workbench.render.text import as_text, grid_rows


def column(values, style=None):
    grid = Grid("", ["a"], [[value] for value in values], formats={0: style} if style else {})
    return [row[0] for row in grid_rows(grid)[1:]]


@pytest.mark.parametrize(
    ("values", "style", "shown"),
    [
        ([1.0, 0.5, 0.25, None, np.nan], None, ["1.000", "0.500", "0.250", "", ""]),
        ([12345.6789, -0.0], None, ["12,345.679", "0.000"]),
        ([3.0, 4.0], None, ["3", "4"]),
        ([150, 0.96], None, ["150", "0.960"]),
        ([0.5, 0.00123], None, ["0.5000", "0.0012"]),
        ([0.5, 2e-9, np.inf], None, ["0.5", "2.0e-09", "∞"]),
        ([9.16e-32, 0.0, 0.05, 1.0], "p", ["< 0.001", "< 0.001", "0.050", "1.000"]),
        ([0.1234, 1], "percent", ["12.3%", "100.0%"]),
        ([1, 2e-9], 2, ["1.00", "0.00"]),
        ([150.0, 0.96], "mixed", ["150", "0.96"]),
    ],
)
def test_a_column_has_one_number_of_decimals(values, style, shown):
    assert column(values, style) == shown


def test_a_fraction_far_down_a_long_column_is_not_rounded_away():
    assert column([1.0] * 5000 + [1.5])[-1] == "1.500"


def test_a_notice_sets_a_name_off_from_its_sentence():
    notice = Notice(Text("{name} is set aside in {rows} rows.", name="no", rows=3))
    assert as_text([notice]) == "Note: “no” is set aside in 3 rows."
