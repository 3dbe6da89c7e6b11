"""Columns that only tell rows apart. A method would learn the file's order from them."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from algorithms.core.table import Column
from algorithms.core.text import N_, Text
from workbench.files.found import Found

_ROW_NUMBERS = N_("{name} only numbers the rows, so it is set aside.")
_FREE_TEXT = N_("{name} is free text, so it is set aside.")
SET_ASIDE = (_ROW_NUMBERS, _FREE_TEXT)

_IDENTIFIER = re.compile(
    r"(?i:(?:.*[ _.-])?id|no\.?|#|idx|index|row(?:[ _.]?(?:names?|num|number|no|id))?|unnamed: 0)"
    r"|.*[a-z]I[dD]|.*번호|[연순학사]번|아이디"
)


def set_row_numbers_aside(found: Found) -> None:
    usable = sum(column.kind != "text" and not column.aside for column in found.columns)
    for place, column in enumerate(found.columns):
        if column.kind == "numeric" and not column.aside and _numbers_rows(column, place, usable):
            found.columns[place] = column.changed(aside=True)
            usable -= 1
            found.warn(column.name, Text(_ROW_NUMBERS, name=column.name))


def set_text_aside(found: Found) -> None:
    for place, column in enumerate(found.columns):
        if column.kind == "text":
            found.columns[place] = column.changed(aside=True)
            found.warn(column.name, Text(_FREE_TEXT, name=column.name))


def _numbers_rows(column: Column, place: int, usable: int) -> bool:
    values = column.values
    if len(values) < 3 or usable < 2 or not float(values[0]).is_integer():
        return False
    if _IDENTIFIER.fullmatch(column.name):
        whole = bool((values == values.round()).all())
        return whole and len(pd.unique(values)) == len(values)
    # In a table of x and y, an x of 1, 2, 3, … is the input; so is a run of years or ages.
    unnamed = column.name == "column1"
    if (usable < 3 or len(values) < 6) and not unnamed:
        return False
    starts = values[0] in (0, 1) or (place == 0 and len(values) > 200)
    if not starts or values[-1] != values[0] + len(values) - 1:
        return False
    return bool((values == values[0] + np.arange(len(values))).all())
