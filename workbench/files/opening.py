"""What was read from a file, as a dataset to work on, and more files read in the same way."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from algorithms.contract.steps import Steps
from algorithms.pipeline.target import guessed_target
from workbench.files.options import AUTOMATIC, ImportOptions
from workbench.files.reading import Reading, reading
from workbench.files.samples import PREFIX
from workbench.session.dataset import Dataset
from workbench.session.settings import join_names


def is_project(source: str | Path) -> bool:
    return Path(source).suffix.lower() == ".namu"


def dataset_of(read: Reading, source: str | None, asked: ImportOptions | None = None) -> Dataset:
    """`source` is None for pasted cells, which no command can read again."""
    return Dataset(
        name=read.name,
        source=read.table.with_target(None),
        origin=() if source is None else _origin(source, asked or ImportOptions()),
        target=read.table.target if read.target_declared else guessed_target(read.table),
        target_chosen=read.target_declared,
        notices=read.notices,
        warnings=read.warnings,
        conventions=read.conventions,
    )


def reading_like(
    dataset: Dataset, source: str | Path, options: ImportOptions = AUTOMATIC
) -> Steps[Reading]:
    """More rows for a dataset or its models: each column is read as the dataset's was, so that
    01/02 is the same day in both files, and NA the same country."""
    return reading(source, options_like(dataset, options))


def options_like(dataset: Dataset, options: ImportOptions) -> ImportOptions:
    return replace(options, like=dataset.source, conventions=dataset.conventions)


def _origin(source: str, asked: ImportOptions) -> tuple[str, ...]:
    options = {
        "encoding": asked.encoding,
        "separator": {"\t": "tab", " ": "space"}.get(asked.separator or "", asked.separator),
        "header-row": asked.header_row,
        "sheet": asked.sheet,
        "decimal": asked.decimal,
        "date-order": asked.date_order,
        "max-rows": asked.max_rows,
        "nominal": join_names(asked.nominal) or None,
    }
    return (
        source if source.startswith(PREFIX) else str(Path(source).absolute()),
        *(f"--{name}={value}" for name, value in options.items() if value is not None),
        *(["--keep-totals"] if asked.keep_totals else []),
    )
