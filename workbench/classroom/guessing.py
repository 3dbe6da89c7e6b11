"""What to ask before any step of a replay is shown."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from algorithms.contract.steps import Step
from algorithms.core.text import Text, format_number
from algorithms.report.blocks import Report, flattened
from algorithms.report.formula import Formula, Fraction, Part, Root, Rounded, Sub, Sup
from algorithms.report.printing import printed
from algorithms.report.question import Choice, Number, Question

_EQUALS = re.compile(r"=\s*$")
_AFTER_A_RESULT = re.compile(r"  |\s*([,;<>≤≥→⇒]|$)")
_SMALLEST, _LARGEST = 1e-6, 1e9


@dataclass(frozen=True)
class Guess:
    """`blanked` is the equation that a question speaks of, with ? for its result. A step with
    no question of its own and no equation has no `questions`."""

    questions: Sequence[Question]
    blanked: Formula | None = None


def guess_for(step: Step, report: Report) -> Guess:
    """The step's own questions, or else the result of its last equation that can be worked."""
    if step.ask is not None and (questions := step.ask()):
        return Guess(questions)
    formulas = (block for block in flattened(report) if isinstance(block, Formula))
    found = [equation for formula in formulas for equation in _equations(formula)]
    if not found:
        return Guess(())
    left, result = max(reversed(found), key=lambda equation: _workable(equation[0]))
    value = _value(result) or 0.0
    answer = Number(value, 0 if isinstance(result, numbers.Integral) else _decimals(value))
    written = printed((*left, result))  # with the digits that the result needs of its operands
    assert isinstance(written, tuple)
    question = Question(Text("What does this come to?"), answer)
    if value and not all(_workable(left)):
        question = Question(
            Text("This is too long to work by hand. Which do you expect?"), _sizes(value)
        )
    return Guess((question,), Formula(*written[:-1], "?"))


def _sizes(value: float) -> Choice:
    """The value among three that are halves and doubles of it. Its digits decide its place."""
    place = sum(map(ord, f"{value:.3e}")) % 4
    return Choice([format_number(value * 2.0 ** (n - place)) for n in range(4)], place)


def _value(part: Part) -> float | None:
    if isinstance(part, Rounded):
        return float(part.value)
    return (
        None if isinstance(part, str | Text | Fraction | Sub | Sup | Root | tuple) else float(part)
    )


def _equations(formula: Formula) -> Iterator[tuple[list[Part], Part]]:
    """Each equation that ends in a number: all that leads up to it, and the number."""
    parts, start = list(_opened(formula.parts)), 0
    for place, part in enumerate(parts):
        if isinstance(part, str) and part.startswith("  "):
            start = place
        before, after = parts[place - 1], parts[place + 1] if place + 1 < len(parts) else ""
        if (
            place
            and (value := _value(part)) is not None
            and (value == 0 or _SMALLEST <= abs(value) <= _LARGEST)
            and (isinstance(before, str) and _EQUALS.search(before))
            and (isinstance(after, str) and _AFTER_A_RESULT.match(after))
        ):
            yield parts[start:place], part


def _opened(parts: Sequence[Part]) -> Iterator[Part]:
    for part in parts:
        yield from _opened(part) if isinstance(part, tuple) else (part,)


def _leaves(part: Part) -> Iterator[Part]:
    """Without subscripts and the 2 of a square, which are no operands."""
    match part:
        case tuple():
            yield from (leaf for inner in part for leaf in _leaves(inner))
        case Fraction():
            yield from _leaves((part.top, part.bottom))
        case Sup():
            yield from _leaves((part.base, *[part.power] * (part.power != 2)))
        case Root():
            yield from _leaves(part.inside)
        case _:
            yield part


def _workable(left: Sequence[Part]) -> tuple[bool, bool]:
    """Whether it has operands, and whether none of them is left out."""
    leaves = list(_leaves(tuple(left)))
    return any(_value(leaf) is not None for leaf in leaves), "…" not in leaves


def _decimals(value: float) -> int:
    """About three digits, and no more than a formula prints."""
    size = abs(value)
    if 0 < size < 0.01:
        return 1 - math.floor(math.log10(size))
    return 1 if size >= 10 else 2 if size >= 1 else 3
