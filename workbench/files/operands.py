"""The other tables of a join or an append, read from a file or from a folder of like files."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path

from algorithms.contract.steps import WHOLE, Steps
from algorithms.core.text import Problem
from algorithms.tables.reshape import Combine, Operand, check_size
from workbench.files.opening import reading_like
from workbench.files.options import READ_SUFFIXES
from workbench.files.reading import reading
from workbench.files.samples import PREFIX
from workbench.session.dataset import Dataset
from workbench.session.tables import with_operands

MAX_FILES = 1000


def with_files(step: Combine, dataset: Dataset) -> Steps[Combine]:
    """The step as the next one of `dataset`, with the tables in its `file`."""
    if not step.file:
        return step
    names = [step.file]
    if not step.file.startswith(PREFIX):
        step = step.changed(file=str(Path(step.file).absolute()))
    if step.stacks and Path(step.file).is_dir():
        names = [str(path) for path in _like_files(Path(step.file), dataset)]
        step = step.changed(source_column=step.at("source_column") or "source")
    operands: list[Operand] = []
    for name, turn in zip(names, WHOLE.split(len(names)), strict=True):
        # More rows of the same columns are read as the first ones were.
        read = yield from turn.run(reading_like(dataset, name) if step.stacks else reading(name))
        table = read.table.with_target(None)
        operands.append(Operand(name=read.name, source=table, table=table, notices=read.notices))
        check_size(sum(operand.table.rows for operand in operands), len(table.columns))
    return with_operands(step, dataset, operands)


def _like_files(folder: Path, dataset: Dataset) -> list[Path]:
    """Those of the table's own format, or else of the commonest, but not the table's own file.
    They come in the order of their names, with 2 before 10."""
    own = Path(dataset.origin[0]).resolve() if dataset.origin else None
    files = [
        path
        for path in folder.iterdir()
        if path.is_file()
        and path.suffix.lower() in READ_SUFFIXES
        and not path.name.startswith((".", "~$"))
        and path.resolve() != own
    ]
    formats = Counter(path.suffix.lower() for path in sorted(files))
    if not formats:
        raise Problem("The folder {path} holds no other data file.", path=str(folder))
    suffix = own.suffix.lower() if own else ""
    suffix = suffix if suffix in formats else formats.most_common(1)[0][0]
    if formats[suffix] > MAX_FILES:
        raise Problem(
            "The folder holds {count} files, and the limit is {limit}.",
            count=formats[suffix],
            limit=MAX_FILES,
        )
    return sorted((path for path in files if path.suffix.lower() == suffix), key=_natural)


def _natural(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.casefold())
