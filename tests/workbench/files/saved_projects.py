"""Projects kept from each version of the format, and the answers that they gave when saved."""

from contextlib import suppress
from pathlib import Path

from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from tests.workbench.files.reading_support import cells
from workbench.session.outputs import applying, run_output

SAVED = Path(__file__).parents[2] / "saved"
ROWS = 12


def answers_of(run):
    """What the run recorded for its first rows, and what its model now says of them."""
    answers = {"output": cells(finish(run_output(run)).take(slice(ROWS)))}
    with suppress(Problem):  # some methods cannot place new rows
        applied = finish(applying(run, run.dataset.source.take(slice(ROWS))))
        answers["applied"] = cells(applied.prepared.put(*applied.added))
    return answers
