"""The language in use, and translation at the moment of rendering."""

from __future__ import annotations

import locale
import os
from functools import cache
from typing import Any

import resources
from algorithms.core.text import Label, Text

LANGUAGES = {"en": "English", "ko": "한국어"}

_language = "en"


def language() -> str:
    return _language


def set_language(code: str) -> None:
    global _language
    _language = code if code in LANGUAGES else "en"


def system_language() -> str:
    named = [os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")]
    first = next(filter(None, named), None) or locale.getlocale()[0] or ""
    return "ko" if first.lower().startswith("ko") else "en"


@cache
def messages(code: str) -> dict[str, str]:
    """Every translation into a language, from all of its catalogs."""
    found: dict[str, str] = {}
    for path in sorted((resources.FOLDER / "translations" / code).glob("*.po")):
        from babel.messages.pofile import read_po

        with path.open("rb") as file:
            found |= {str(m.id): str(m.string) for m in read_po(file) if m.id and m.string}
    return found


def translate(template: str) -> str:
    return messages(_language).get(template, template)


def say(label: Label) -> str:
    """Namu's own words in the current language, or a user's words unchanged."""
    return label.render(translate) if isinstance(label, Text) else label


def tr(template: str, /, **values: Any) -> str:
    return say(Text(template, **values))
