"""Next month's file, read as the file that it replaces was, and taken through a project."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from algorithms.contract.steps import Steps, stages
from algorithms.core.text import N_, Problem
from workbench.files.opening import dataset_of, reading_like
from workbench.files.options import AUTOMATIC, ImportOptions
from workbench.files.reading import reading
from workbench.session.dataset import Dataset
from workbench.session.project import Project
from workbench.session.rerun import Rerun, data_files, most_alike, rerunning
from workbench.session.tables import stem

READING, REPEATING = stages({N_("Reading the file"): 1, "": 4})
_ROWS_TO_RECOGNISE = 50


def replacing_data(
    project: Project,
    path: str,
    options: ImportOptions = AUTOMATIC,
    table: str | None = None,
    last_run: int = 0,
) -> Steps[Rerun]:
    """The file replaces the one named `table`, or else the one whose columns it most resembles."""
    files = data_files(project)
    if table is not None:
        named = [file for file in files if table in (file.name, stem(file.name))]
        if not named:
            known = [file.name for file in files]
            raise Problem("There is no table {name}. Tables: {all}.", name=table, all=known)
        old = named[0]
    elif len(files) > 1:
        start = yield from reading(path, replace(options, max_rows=_ROWS_TO_RECOGNISE))
        old = most_alike(files, start.table)
    else:
        old = files[0]
    options = options if options != AUTOMATIC else _options_for(old, path)
    new = dataset_of((yield from READING.run(reading_like(old, path, options))), path, options)
    return (yield from REPEATING.run(rerunning(project, old, new, last_run)))


def _options_for(old: Dataset, path: str) -> ImportOptions:
    """What the user had to say about the first file holds for one of the same format."""
    if not old.origin or Path(old.origin[0]).suffix.lower() != Path(path).suffix.lower():
        return AUTOMATIC
    given = {name[2:]: value for name, _, value in (a.partition("=") for a in old.origin[1:])}
    separator, header = given.get("separator"), given.get("header-row")
    return ImportOptions(
        encoding=given.get("encoding"),
        separator={"tab": "\t", "space": " "}.get(separator or "", separator),
        header_row=None if header is None else int(header),
        sheet=given.get("sheet"),
        decimal=given.get("decimal"),
        date_order=given.get("date-order"),
    )
