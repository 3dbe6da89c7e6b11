"""A student's response to a question: reading it, judging it, and writing the right one."""

from __future__ import annotations

import math
import re
import unicodedata
from typing import TypeAlias

from algorithms.core.text import Text
from algorithms.report.question import Answer, Choice, Number, Question

Response: TypeAlias = str | int | list[int] | None
"""A number as it was typed, the place of a choice, the places of a subset, or nothing."""

_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def read_number(typed: str) -> float | None:
    """Also a fraction such as 3/8, a percentage, or a decimal comma."""
    text = unicodedata.normalize("NFKC", typed).replace("−", "-").replace("⁄", "/").strip()
    scale = 100 if text.endswith("%") else 1
    words = [word.strip() for word in text.removesuffix("%").split("/")]
    plain = [word.replace(",", "" if _THOUSANDS.fullmatch(word) else ".") for word in words]
    try:
        top, bottom = map(float, plain if len(plain) > 1 else [*plain, "1"])
        value = top / bottom / scale
    except (ValueError, ZeroDivisionError):
        return None
    return value if math.isfinite(value) else None


def is_right(answer: Answer, response: Response) -> bool:
    if isinstance(answer, Number):
        value = _number(response)
        return value is not None and answer.accepts(value)
    if isinstance(answer, Choice):
        return isinstance(response, int) and answer.accepts(response)
    return isinstance(response, list) and answer.accepts(response)


def hint_for(question: Question, response: Response) -> Text | None:
    """For a wrong response: the usual slip that leads to it, or else the question's own hint."""
    answer, value = question.answer, _number(response)
    if not isinstance(answer, Number) or value is None:
        return question.hint
    if slip := answer.slip(value):
        return slip
    if answer.decimals and abs(value - answer.value) <= 5 * 10.0**-answer.decimals:
        return Text("That is close. Keep more decimals as you work.")
    return question.hint


def instruction(answer: Answer) -> Text:
    """The form that a response takes."""
    if isinstance(answer, Choice):
        return Text("One of: {options}", options=_joined(list(answer.options)))
    if not isinstance(answer, Number):
        return Text("All that apply, or none")
    if not answer.decimals:
        return Text("A whole number")
    return Text("To {count:decimal|decimals}", count=answer.decimals)


def solution(answer: Answer) -> Text:
    if isinstance(answer, Number):
        rounded = round(answer.value + math.copysign(1e-11, answer.value), answer.decimals) + 0.0
        return Text("{labels}", labels=f"{rounded:.{answer.decimals}f}".replace("-", "−"))
    places = sorted({answer.value, *answer.tied} if isinstance(answer, Choice) else answer.value)
    return _joined([answer.options[place] for place in places]) if places else Text("None")


def _joined(labels: list[Text | str]) -> Text:
    """A list of words is one value, so that a long one is not cut short."""
    words = [label for label in labels if isinstance(label, str)]
    return Text("{labels}", labels=", ".join(words) if len(words) == len(labels) else labels)


def _number(response: Response) -> float | None:
    return read_number(response) if isinstance(response, str) else None
