"""How a column's cells were typed in its file, so that they can be written back unchanged."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import model_validator

from algorithms.core.record import Floats, Ints, Record

Forms: TypeAlias = NDArray[np.signedinteger[Any]]

# A cell's form is one small number, because a string for each of ten million cells would cost
# more than the table. From 0 up it picks a literal text. Below USUAL it is a notation and a count
# of decimals: USUAL − 1 − (notation × DECIMALS + decimals).
USUAL = -1
DECIMALS = 30
FIXED, NO_LEADING_ZERO, SMALL_E, CAPITAL_E = range(4)
_LOWEST = USUAL - 4 * DECIMALS


class Spelling(Record):
    """`values` and `forms` have an entry for each row of the file. `letters` holds the literal
    texts in UTF-8, with a zero byte between them, and `mark` is the decimal mark."""

    kind: ClassVar[str] = "spelling"
    values: Floats
    forms: Forms
    letters: NDArray[np.uint8]
    mark: Literal[".", ","] = "."

    @classmethod
    def of(cls, values: Floats, forms: Forms, literals: Sequence[str], mark: str = ".") -> Self:
        return cls(
            values=values,
            forms=forms.astype(np.min_scalar_type(-len(literals) - 1), copy=False),
            letters=np.frombuffer("\0".join(literals).encode(), np.uint8),
            mark="," if mark == "," else ".",
        )

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if self.values.ndim != 1 or self.values.shape != self.forms.shape:
            raise ValueError("each row needs one form")
        literals = np.count_nonzero(self.letters == 0) + 1
        if self.forms.min(initial=0) < _LOWEST or self.forms.max(initial=0) >= literals:
            raise ValueError("a form is out of range")
        return self

    def literals(self) -> list[str]:
        return self.letters.tobytes().decode(errors="replace").split("\0")

    def forms_of(self, values: Floats, ids: Ints) -> Forms | None:
        """The form of each of these rows, or None if a step has changed their values."""
        if ids.min(initial=1) >= 1 and ids.max(initial=0) <= len(self.values):
            places = ids - 1
            if np.array_equal(self.values[places], values, equal_nan=True):
                return self.forms[places]
        # A join numbers its rows anew, so each value is spelled as where it first stood.
        first = np.flatnonzero(~pd.Index(self.values).duplicated())
        places = pd.Index(self.values[first]).get_indexer(pd.Index(values))
        return None if (places < 0).any() else self.forms[first[places]]

    def numerals(self, form: int, values: Floats) -> list[str]:
        """Numbers in one of the forms below `USUAL`."""
        notation, decimals = divmod(USUAL - 1 - form, DECIMALS)
        pattern = f"%.{decimals}{'ffeE'[notation]}\0"
        text = "\0" + (pattern * len(values)) % tuple(values.tolist())
        if notation == NO_LEADING_ZERO:
            text = text.replace("\x000.", "\0.").replace("\0-0.", "\0-.")
        return text.replace(".", self.mark).split("\0")[1:-1]

    def cells(self, values: Floats, forms: Forms, literals: NDArray[np.object_]) -> NDArray[Any]:
        """The text of each cell, or None where it was written in the usual way."""
        cells = np.full(len(forms), None, object)
        cells[forms >= 0] = literals[forms[forms >= 0]]
        for form in np.unique(forms[forms < USUAL]).tolist():
            cells[forms == form] = self.numerals(form, values[forms == form])
        return cells
