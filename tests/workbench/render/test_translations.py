import ast
import re

import pytest

from algorithms.core.text import PLACEHOLDER
from scripts import translations
from workbench.render.language import messages, set_language, system_language, tr


def placeholders(template):
    return {match[1] for match in PLACEHOLDER.finditer(template)}


def test_every_marked_string_has_a_korean_translation():
    assert [text for text in translations.marked() if not messages("ko").get(text)] == []


def test_translations_keep_their_placeholders():
    wrong = {en: ko for en, ko in messages("ko").items() if placeholders(en) != placeholders(ko)}
    assert wrong == {}


def test_translations_do_not_keep_english_plurals():
    assert [ko for ko in messages("ko").values() if re.search(r"\{\w+:[a-z ]+\|", ko)] == []


def test_every_sentence_is_a_literal_with_all_its_values():
    faults = []
    for path in (file for source in translations.SOURCES for file in source.rglob("*.py")):
        for call in translations.marking_calls(path):
            first, given = call.args[0], {keyword.arg for keyword in call.keywords}
            glued = isinstance(first, ast.JoinedStr | ast.BinOp)
            literal = translations.is_literal(call) and None not in given and call.func.id != "N_"
            if glued or (literal and not placeholders(first.value) <= given):
                faults.append(f"{path.name}:{call.lineno}")
    assert faults == []


def test_korean_reorders_values():
    set_language("ko")
    assert tr("Step {number} of {count}", number=2, count=9) == "9단계 중 2단계"


@pytest.mark.parametrize(("name", "code"), [("ko_KR.UTF-8", "ko"), ("de_DE", "en")])
def test_the_system_language_is_followed(monkeypatch, name, code):
    monkeypatch.setenv("LANGUAGE", name)
    assert system_language() == code
