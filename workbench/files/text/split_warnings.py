"""Signs, in a table read from text, that its lines were split in the wrong places."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from algorithms.core.table import Column
from algorithms.core.text import Text
from workbench.files.text.records import SPACES

_LABELS_LOOKED_AT = 100_000


def splitting_warnings(columns: list[Column], separator: str, *, chosen: bool) -> Iterator[Text]:
    worded = [column for column in columns if column.labelled]
    if not chosen and separator == SPACES and all(c.kind != "numeric" for c in columns):
        yield Text("The lines were split at spaces. The import options offer other separators.")
    for column in [] if chosen else worded if len(columns) > 1 else columns:
        marks = [m for m in ",;\t|" if m in column.name and all(m in c for c in column.labels[:20])]
        if marks and (marks[0] != separator or len(columns) == 1):
            yield Text(
                "The name and the cells of {name} all hold “{mark}”. If that is the separator, "
                "choose it in the import options.",
                name=column.name,
                mark=marks[0],
            )
            break
    if len(columns) < 2:
        return
    for column in worded if separator != SPACES else []:
        # Two stray quotes make one cell of the rows between them.
        for code, label in enumerate(column.labels[:_LABELS_LOOKED_AT]):
            if "\n" in label and _holds_rows(label, separator, len(columns)):
                yield Text(
                    "In row {row}, the quoted cell of {name} holds what look like whole rows. "
                    "Check the file for stray quotes.",
                    row=str(np.argmax(column.values == code) + 1),
                    name=column.name,
                )
                break


def _holds_rows(label: str, separator: str, width: int) -> bool:
    """A line break at either end of the cell has been trimmed away."""
    rows, spare = divmod(label.count(separator), width - 1)
    return not spare and rows - label.count("\n") in (0, 1)
