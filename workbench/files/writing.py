"""Write a table in the format that the file's extension names."""

from __future__ import annotations

import csv
from pathlib import Path

from algorithms.core.contract import Step, Steps, finish
from algorithms.core.table import Table
from workbench.files.atomic import replacing


def write_table(table: Table, path: str | Path) -> None:
    finish(writing(table, path))


def writing(table: Table, path: str | Path) -> Steps[None]:
    yield Step(0.0)
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8-sig", newline="") as out:
        csv.writer(out).writerow(table.names)
        csv.writer(out).writerows(zip(*(map(c.show, c.values) for c in table.columns), strict=True))
