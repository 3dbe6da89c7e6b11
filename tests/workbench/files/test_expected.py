"""Every file in tests/files gives the result that expected.json records for it."""

import json
from pathlib import Path

import numpy as np
import pytest

from algorithms.core.text import Problem
from workbench.files.reading import read_table

FILES = Path(__file__).parents[2] / "files"
EXPECTED = {
    name: expected
    for listing in ("expected.json", "expected-tables.json")
    for name, expected in json.loads((FILES / listing).read_text(encoding="utf-8")).items()
}


@pytest.mark.parametrize("name", [name for name in EXPECTED if "rows" in EXPECTED[name]])
def test_a_good_file_reads_as_expected(name):
    table, expected = read_table(FILES / name), EXPECTED[name]
    assert table.rows == expected["rows"]
    assert len(set(table.names)) == len(expected["columns"])
    for column, wanted in zip(table.columns, expected["columns"], strict=True):
        assert column.name == wanted.get("name", column.name)
        assert column.kind in np.atleast_1d(wanted["kind"])
        assert column.missing == wanted["missing"]
        if "mean" in wanted:
            assert np.nanmean(column.values) == pytest.approx(wanted["mean"], abs=1e-6)
        if "values" in wanted:
            assert sorted(column.labels) == sorted(wanted["values"])


@pytest.mark.parametrize("name", [name for name in EXPECTED if "rows" not in EXPECTED[name]])
def test_a_bad_file_is_refused_with_its_line(name):
    with pytest.raises(Problem) as refusal:
        read_table(FILES / name)
    for words in EXPECTED[name]["error_mentions"]:
        assert words in str(refusal.value)
