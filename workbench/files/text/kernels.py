"""Read the plain numbers in a block of text, and note how each was typed.

pandas gives a number's value or its text, and asking for both would take several times as long.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from algorithms.compute.kernels import inline_kernel, kernel, lean_kernel
from algorithms.core.record import Bools, Floats
from algorithms.core.spelling import CAPITAL_E, DECIMALS, FIXED, NO_LEADING_ZERO, SMALL_E, USUAL
from workbench.files.kinds.cells import IRREGULAR

Letters = NDArray[np.uint8]

_LINE_END, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _CAPITAL_E, _SMALL_E = b"\n +-.09Ee"
_PRINTED_DIGITS = 19
# A whole number of 15 digits and a power of ten up to 22 are exact, so their quotient is the
# nearest float.
_EXACT_DIGITS = 15
_POWERS = np.array([float(10**power) for power in range(_EXACT_DIGITS + 1)])


@kernel
def scan_numbers(
    letters: Letters,
    signs: tuple[int, int, int],
    gaps: Letters,
    fewest_cells: int,
    values: Floats,
    forms: NDArray[np.int8],
    worded: Bools,
    words: Letters,
) -> tuple[int, int]:
    """Fill `values[column, row]` and `forms[column, row]`; a value left to pandas is infinite.
    Copy the cells of the `worded` columns into `words`, as lines that each begin with a 0.

    Gives the number of rows, or -1 if one has too few cells or too many, and the size of `words`.

    `letters` end in a line feed, and `signs` are the separator, the quote and the decimal mark.
    Each row of `gaps` holds a marker for a missing value, padded with zeros; its place is its form.
    """
    separator, quote, mark = signs
    at = row = column = size = 0
    while at < len(letters):
        at = _past_spaces(letters, at)
        if letters[at] != _LINE_END or (column > 0 and separator != _SPACE):
            quoted = letters[at] == quote
            start = at + quoted
            at, value, form = _number(letters, start, mark)
            stop = at
            if quoted:
                while at < len(letters) - 2 and (letters[at] != quote or letters[at + 1] == quote):
                    at += 2 if letters[at] == quote else 1
            end = at
            while letters[at] != separator and letters[at] != _LINE_END:
                at += 1
                end = end if quoted or letters[at - 1] == _SPACE else at
            if end > stop or form == IRREGULAR:
                form = _gap(letters, start, end, gaps)
                value = np.inf if form == IRREGULAR else np.nan
            if column == len(values):
                return -1, 0
            if column == 0:
                words[size], size = _ZERO, size + 1
            if worded[column]:
                words[size], size = separator, size + 1
                for place in range(start - quoted, at):
                    words[size], size = letters[place], size + 1
            values[column, row], forms[column, row] = value, form
            column += 1
        if letters[at] == _LINE_END and column > 0:
            if column < fewest_cells:
                return -1, 0
            words[size], size = _LINE_END, size + 1
            row, column = row + 1, 0
        at += 1
    return row, size


@inline_kernel
def _past_spaces(letters: Letters, at: int) -> int:
    while letters[at] == _SPACE:
        at += 1
    return at


@lean_kernel
def _number(letters: Letters, start: int, mark: int) -> tuple[int, float, int]:
    """Where the number that begins at `start` ends, its value and its form."""
    first = at = start + (letters[start] == _MINUS)
    whole, mantissa = -1, 0
    while True:
        if _ZERO <= letters[at] <= _NINE:
            mantissa = 10 * mantissa + (letters[at] - _ZERO)
        elif letters[at] == mark and whole < 0:
            whole = at - first
        else:
            break
        at += 1
    if at == start:
        return at, np.nan, USUAL
    digits = at - first - (whole >= 0)
    decimals, zero = digits - whole if whole >= 0 else 0, letters[first] == _ZERO
    whole = digits - decimals
    unfinished = digits == 0 or letters[at - 1] == mark
    if unfinished or digits > _PRINTED_DIGITS + 4 * zero or (zero and whole > 1):
        return at, np.inf, IRREGULAR
    if letters[at] == _SMALL_E or letters[at] == _CAPITAL_E:
        if whole != 1 or not _is_exponent(letters, at + 1):
            return at, np.inf, IRREGULAR
        notation = SMALL_E if letters[at] == _SMALL_E else CAPITAL_E
        return at + 4, np.inf, USUAL - 1 - notation * DECIMALS - decimals
    form = USUAL - 1 - (FIXED if whole else NO_LEADING_ZERO) * DECIMALS - decimals
    if digits > _EXACT_DIGITS:
        return at, np.inf, form
    # Python writes 0.00001 with an exponent.
    shortest = mark == _POINT and letters[at - 1] != _ZERO and not (zero and decimals > 4)
    value = mantissa / _POWERS[decimals] * (1 - 2 * (first - start))
    return at, value, USUAL if whole and (shortest or decimals == 0) else form


@lean_kernel
def _is_exponent(letters: Letters, at: int) -> bool:
    """A sign and two digits, as programs print it."""
    signed = letters[at] == _PLUS or letters[at] == _MINUS
    return bool(signed and _ZERO <= letters[at + 1] <= _NINE and _ZERO <= letters[at + 2] <= _NINE)


@lean_kernel
def _gap(letters: Letters, start: int, stop: int, gaps: Letters) -> int:
    length = stop - start
    for place in range(len(gaps) if length < gaps.shape[1] else 0):
        same = 0
        while same < length and gaps[place, same] == letters[start + same]:
            same += 1
        if same == length and gaps[place, length] == 0:
            return place
    return IRREGULAR
