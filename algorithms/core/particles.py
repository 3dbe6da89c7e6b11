"""Korean particles, whose form depends on the last sound of the word before them."""

from __future__ import annotations

import re

# As a catalog writes it: the form after a consonant, and the form after a vowel.
FORMS = {
    "을(를)": ("을", "를"),
    "이(가)": ("이", "가"),
    "은(는)": ("은", "는"),
    "과(와)": ("과", "와"),
    "(으)로": ("으로", "로"),
    "(이)라": ("이라", "라"),
}

_HEARD = 40
# A particle follows the word itself, not a closing quote or a remark in brackets.
_SILENT = re.compile(r"(?:(?<=\S) ?\([^()]*\)|[^\w%])\Z")
# Digits and capitals are read by name. For Latin words this is the usual reading, not a sure one.
_RIEUL = re.compile(r"(?:[178LR]|l|le|(?<![A-Za-z])r)\Z")
_CONSONANT = re.compile(r"(?:[036MN]|[mn]e?|ng|ck|ook|(?<![aeiou])[aeiou][ckpt])\Z")
_LATIN = re.compile(r"[0-9A-Za-z%]\Z")


def particle_after(word: str, written: str) -> str:
    """The form of a particle in `FORMS` that fits a word, or both if its sound is unknown."""
    word = word[-_HEARD:]
    while silent := _SILENT.search(word):
        word = word[: silent.start()]
    if "가" <= word[-1:] <= "힣":
        final = (ord(word[-1]) - ord("가")) % 28
        rieul, consonant = final == 8, final != 0
    elif _LATIN.search(word):
        rieul = bool(_RIEUL.search(word))
        consonant = rieul or bool(_CONSONANT.search(word))
    else:
        return written
    after_consonant, after_vowel = FORMS[written]
    return after_consonant if consonant and not (rieul and written == "(으)로") else after_vowel
