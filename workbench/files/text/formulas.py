"""Keep users' text from running as a formula when a spreadsheet opens a CSV file."""

from __future__ import annotations

import re

# Text that already starts with apostrophes gains one too, so that taking one off is exact.
# A lone question mark is marked the same way, to tell it from a missing value.
_RISKY = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r]|\?\Z)")
_SIGNED = re.compile(r"[+-]\d+(?:\.\d+)?", re.ASCII)  # a number, not a formula
_CONSTANT = re.compile(r'="([^"]*)"')


def with_apostrophe(text: str) -> str:
    return "'" + text if _RISKY.match(text) and not _SIGNED.fullmatch(text) else text


def without_apostrophe(cell: str) -> str:
    """Undo `with_apostrophe`, and the `="007"` with which other programs keep leading zeros."""
    if cell.startswith("'") and _RISKY.match(cell, 1):
        return cell[1:]
    constant = _CONSTANT.fullmatch(cell) if cell.startswith("=") else None
    return constant[1] if constant else cell
