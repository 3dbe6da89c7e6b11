"""What the names of columns and labels usually mean, in English and in Korean."""

from __future__ import annotations

import re
from collections.abc import Sequence

from algorithms.core.record import Ints

_YES = re.compile(
    r"(?i)yes|y|true|t|\+?1(\.0*)?|(.*[ _-])?positive|pos|예|네|참|그렇다|있음|있다|유|양성"
)
_NO = re.compile(
    r"(?i)no|n|false|f|0(\.0*)?|-1|(.*[ _-])?negative|neg|아니[오요다]|거짓|없음|없다|무|음성"
)
_INITIALS = {"y": "n", "t": "f", "n": "y", "f": "t"}
_IDENTIFIER = re.compile(
    r"(?i:(?:.*[ _.가-힣-])?id|no\.?|#|idx|index|row(?:[ _.]?(?:names?|num|number|no|id))?"
    r"|unnamed: 0|seqn|[pu]u?id|eid|(?:case|cust|hh|item|movie|order|pat|patient|subj|user)id)"
    r"|.*[a-z]I[dD]|.*번호|[연순학사]번|.*아이디"
)
_SUBJECT = re.compile(
    r"(?i)(patient|subject|subj|participant|respondent|person|customer|cust|client|user|member|"
    r"student|household|account|speaker|환자|고객|회원|피험자|참가자|응답자|대상자|학생|가구|사용자)"
    r"[ _.-]?(id|no\.?|num|number|code|key|name|번호|코드|아이디|명|이름)?|학번|사번"
)
_TIME = re.compile(r"(?i)year|date|timestamp|period|연도|년도|날짜|일자|시점|연월|년월")
_TARGET = re.compile(r"(?i)class|target|label|y|outcome|response|churn(ed)?|클래스|목표|결과|이탈")


def default_positive(labels: Sequence[str], counts: Ints) -> int:
    """Which of two classes is positive: yes, true or 1, else the rarer. Row order plays no part."""
    words = [label.strip().lower() for label in labels]
    for code, word in enumerate(words):
        other = words[1 - code]
        if _INITIALS.get(word, other) != other:
            continue  # F beside M is no "false"
        if _YES.fullmatch(word) and not _YES.fullmatch(other):
            return code
        if _NO.fullmatch(word) and not _NO.fullmatch(other):
            return 1 - code
    if counts[0] != counts[1]:
        return int(counts.argmin())
    return int(labels[1] > labels[0])


def names_an_identifier(name: str) -> bool:
    """Such as `id`, `order_id` or `환자번호`."""
    return bool(_IDENTIFIER.fullmatch(name))


def names_a_subject(name: str) -> bool:
    """Whether it names who was measured, as `patient` and `customer_id` do."""
    return bool(_SUBJECT.fullmatch(name.strip()))


def names_a_time(name: str) -> bool:
    return bool(_TIME.fullmatch(name.strip()))


def names_a_target(name: str) -> bool:
    return bool(_TARGET.fullmatch(name.strip()))
