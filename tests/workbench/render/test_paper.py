import csv
import io
import re

import numpy as np
import pytest

from algorithms.core.text import Text
from algorithms.report.blocks import Grid, Heading, Verbatim
from workbench.render.gestures import printed
from workbench.render.language import messages, set_language
from workbench.render.paper import WIDTH, Sheet, pieces_of
from workbench.render.text import as_text


def test_paper_drops_instructions_but_never_a_users_words():
    told = Text("{name} is drawn. Click a bar to select its rows. It is blue.", name="Click here.")
    assert printed(told) == "Click here. is drawn. It is blue."
    assert printed("Drag race.") == "Drag race."
    assert printed(Text("Select the best columns")) == "Select the best columns"


@pytest.mark.parametrize("language", ["en", "ko"])
def test_no_sentence_of_namu_brings_the_mouse_onto_paper(language):
    set_language(language)
    left = [printed(Text(template)) for template in messages("ko")]
    assert not [text for text in left if re.search(r"(?i)\bclick\b|\bdrag\b|클릭|드래그", text)]


def test_a_wide_table_is_cut_into_tables_that_fit_and_keeps_every_number():
    cells = np.random.default_rng(0).normal(size=(3, 30)) * 1e7
    sheets = pieces_of([Grid("", [f"column {n}" for n in range(30)], cells, ["a", "b", "c"])])
    assert len(sheets) > 1 and all(isinstance(s, Sheet) and sum(s.widths) <= WIDTH for s in sheets)
    assert {sheet.rows[1][0].text for sheet in sheets} == {"b"}
    shown = [float(box.text.replace(",", "")) for sheet in sheets for box in sheet.rows[1][1:]]
    np.testing.assert_allclose(shown, cells[1], atol=1e-3)


def test_a_copied_view_pastes_as_cells_and_none_is_a_formula():
    grid = Grid("", ["=a", "b"], [[-1.5, "@x\ty"]], ["+1+1"])
    report = [Heading("=1+1"), Text("{name} won.", name="x\t=A1\n=A2"), Verbatim('"=3"'), grid]
    rows = list(csv.reader(io.StringIO(as_text(report, tabs=True)), "excel-tab"))
    assert rows[-2:] == [["", "'=a", "b"], ["'+1+1", "-1.5", "'@x\ty"]]
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "@"))]
