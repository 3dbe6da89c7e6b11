"""A line as words. A quoted word may hold a whole line, whose own quotes are escaped."""

from __future__ import annotations

import re
from collections.abc import Iterable

from algorithms.core.text import Problem

LONGEST_LINE = 20_000

_WORD = re.compile(r""""((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s"'][^\s"]*)|(\S)""", re.S)
# What a word processor makes of the quotes and hyphens in a handout.
_TYPESET = str.maketrans("“”„‘’–−‑", '"""\'\'---') | {ord("—"): "--"}
_LEAD_IN = re.compile(r"\s*(?:Scheme\s*:|java\s+(?:-cp\s+\S+\s+)?)?\s*")


def tidied(line: str) -> str:
    """Without what surrounds a line in a handout: `Scheme:`, `java`, and broken lines."""
    if len(line) > LONGEST_LINE:
        raise Problem("A WEKA line may have at most {limit} characters.", limit=LONGEST_LINE)
    line = re.sub(r"\\\r?\n", " ", line.translate(_TYPESET))
    return _LEAD_IN.sub("", line, count=1).strip()


def split_words(line: str) -> list[str]:
    words = []
    for match in _WORD.finditer(line):
        if match[4]:
            raise Problem("A quotation mark in this line is never closed: {line}", line=line[:200])
        escaped = match[1] is not None
        words.append(re.sub(r"\\(.)", r"\1", match[1]) if escaped else match[2] or match[3] or "")
    return words


def join_words(words: Iterable[str]) -> str:
    return " ".join(
        word if re.fullmatch(r"""[^\s"']+""", word) else _quoted(word) for word in words
    )


def same_word(first: str, second: str) -> bool:
    """Numbers are compared as numbers, so that 2.0 is 2."""
    try:
        return float(first) == float(second)
    except ValueError:
        return first.lower().split() == second.lower().split()


def _quoted(word: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", word) + '"'
