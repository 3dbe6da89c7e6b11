"""Note how each number in a block of text was typed, without making a string of it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.core.spelling import CAPITAL_E, DECIMALS, FIXED, NO_LEADING_ZERO, SMALL_E, USUAL

Letters = NDArray[np.uint8]

IRREGULAR = 127
"""The form of a cell that only its own text can give back."""

_LINE_END, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _CAPITAL_E, _SMALL_E = b"\n +-.09Ee"
_EXACT_DIGITS = 15
_PRINTED_DIGITS = 19


@kernel
def find_forms(
    letters: Letters, separator: int, quote: int, mark: int, gaps: Letters, forms: NDArray[np.int8]
) -> int:
    """Fill `forms[column, row]` as `Spelling` defines them, and give the number of rows.

    `letters` end in a line feed. Each row of `gaps` holds a marker for a missing value, padded
    with zeros, and its place is its form.
    """
    at = row = column = 0
    while at < len(letters):
        while letters[at] == _SPACE:
            at += 1
        if letters[at] == _LINE_END and (column == 0 or separator == _SPACE):
            at, row, column = at + 1, row + (column > 0), 0
            continue
        start = stop = at
        if letters[at] == quote:
            start = at = at + 1
            while at < len(letters) - 2 and (letters[at] != quote or letters[at + 1] == quote):
                at += 2 if letters[at] == quote else 1
            stop = at
        at = min(at, len(letters) - 1)
        while letters[at] != separator and letters[at] != _LINE_END:
            at += 1
        if stop == start and (start == 0 or letters[start - 1] != quote):
            stop = at
        while stop > start and letters[stop - 1] == _SPACE:
            stop -= 1
        if column < forms.shape[0] and row < forms.shape[1]:
            form = _form(letters, start, stop, mark)
            forms[column, row] = _gap(letters, start, stop, gaps) if form == IRREGULAR else form
        column += 1
        if letters[at] == _LINE_END:
            row, column = row + 1, 0
        at += 1
    return row


@inline_kernel
def _form(letters: Letters, start: int, stop: int, mark: int) -> int:
    if start == stop:
        return USUAL
    first = at = start + (letters[start] == _MINUS)
    while _ZERO <= letters[at] <= _NINE:
        at += 1
    whole, decimals = at - first, 0
    if letters[at] == mark and at < stop:
        at += 1
        while _ZERO <= letters[at + decimals] <= _NINE:
            decimals += 1
        at += decimals
        if decimals == 0:
            return IRREGULAR
    digits, zero = whole + decimals, letters[first] == _ZERO
    if digits == 0 or digits > _PRINTED_DIGITS + 4 * zero or (zero and whole > 1):
        return IRREGULAR
    if zero and digits == 1 and first > start:  # -0 is parsed as 0
        return IRREGULAR
    if at < stop:
        signed = stop - at == 4 and (letters[at + 1] == _PLUS or letters[at + 1] == _MINUS)
        if not signed or whole != 1 or (letters[at] != _SMALL_E and letters[at] != _CAPITAL_E):
            return IRREGULAR
        return USUAL - 1 - (SMALL_E if letters[at] == _SMALL_E else CAPITAL_E) * DECIMALS - decimals
    # Python writes 0.00001 with an exponent.
    shortest = mark == _POINT and letters[at - 1] != _ZERO and not (zero and decimals > 4)
    if whole and digits <= _EXACT_DIGITS and (shortest or decimals == 0):
        return USUAL
    return USUAL - 1 - (FIXED if whole else NO_LEADING_ZERO) * DECIMALS - decimals


@inline_kernel
def _gap(letters: Letters, start: int, stop: int, gaps: Letters) -> int:
    length = stop - start
    for place in range(len(gaps) if length < gaps.shape[1] else 0):
        same = 0
        while same < length and gaps[place, same] == letters[start + same]:
            same += 1
        if same == length and gaps[place, length] == 0:
            return place
    return IRREGULAR
