"""Text for paper, which leaves out the sentences that tell a user what to do with the mouse."""

from __future__ import annotations

import re

from algorithms.core.text import Label, Text
from workbench.render.language import translate

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_GESTURE = re.compile(
    r"\b(?:click(?:s|ing)?|drag(?:ging)?|hover|lasso|pointer|slider)\b"
    r"|^(?:Select|Tick|Press|Zoom|Point at|Then add an|Type) \w.*\.$"
    r"|클릭|드래그|끌어서|끌면|끌어 |누르|눌러|마우스|포인터|슬라이더",
    re.IGNORECASE,
)


def printed(label: Label | None) -> str:
    """As `say`. Only Namu's own sentences are looked at, never the names that fill them."""
    return label.render(_for_paper) if isinstance(label, Text) else label or ""


def _for_paper(template: str) -> str:
    english, own = _SENTENCE_END.split(template), _SENTENCE_END.split(translate(template))
    gestures = [bool(_GESTURE.search(re.sub(r"\{.*?\}", "_", sentence))) for sentence in english]
    if not any(gestures):
        return translate(template)
    if len(own) != len(english):
        gestures = [all(gestures) or bool(_GESTURE.search(sentence)) for sentence in own]
    return " ".join(sentence for sentence, drop in zip(own, gestures, strict=True) if not drop)
