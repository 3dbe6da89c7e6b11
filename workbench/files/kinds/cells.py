"""A parsed column before its kind is known: plain numbers, or text."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from algorithms.compute.pool import chunks
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.spelling import Forms
from algorithms.core.table import Rows

T = TypeVar("T")
CELLS_A_STEP = 8192
IRREGULAR = 127
"""While a file is parsed, the form of a number that only its own text can give back."""
_INVISIBLE = {0xA0: " ", 0x202F: " ", 0x200B: None, 0xFEFF: None}


@dataclass(frozen=True)
class Texts:
    """A column as its distinct cells in order of appearance, and each row's index into them."""

    cells: list[str]
    codes: Ints

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Rows) -> Texts:
        """Some rows, without the cells that only the others have."""
        codes, kept = pd.factorize(self.codes[rows])
        return Texts([self.cells[code] for code in kept.tolist()], codes)


@dataclass(frozen=True)
class Numbers:
    """`forms` and `literals` say how each cell was typed, as in `Spelling`."""

    values: Floats
    forms: Forms
    literals: list[str]

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Rows) -> Numbers:
        return Numbers(self.values[rows], self.forms[rows], self.literals)

    def gap_markers(self) -> set[str]:
        """What its missing cells hold, such as NA."""
        literal = np.flatnonzero(self.forms >= 0)
        forms = np.unique(self.forms[literal[np.isnan(self.values[literal])]])
        return {self.literals[form] for form in forms.tolist()}


def tidy(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell.translate(_INVISIBLE))
    return cell.strip().replace("\r", "\n")  # a sheet's line breaks travel as carriage returns


def each_cell(function: Callable[[str], T], cells: list[str]) -> Steps[list[T]]:
    results: list[T] = []
    for part in chunks(len(cells), 4 * CELLS_A_STEP):
        results += map(function, cells[part])
        yield Step()
    return results
