import ast
import re

import pytest

from algorithms.core.text import PLACEHOLDER, Text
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


def test_translations_avoid_the_terms_that_the_glossary_rejects():
    glossary = (translations.ROOT / "docs" / "glossary.md").read_text(encoding="utf-8")
    cells = [line.split("|")[3] for line in glossary.splitlines() if line.startswith("| ")]
    terms = [term.strip() for cell in cells[1:] for term in cell.split(",") if term.strip()]
    assert "단일 연결" in terms
    rejected = re.compile(f"(?<![가-힣])(?:{'|'.join(terms)})|십시오")
    assert [ko for ko in messages("ko").values() if rejected.search(ko)] == []


def test_no_particle_is_left_in_both_forms():
    both = re.compile(r"[을를이가은는과와]\([을를이가은는과와]\)|\([으이]\)")
    values = dict.fromkeys(placeholders(" ".join(messages("ko"))), "값")
    shown = (Text(ko, **values).render() for ko in messages("ko").values())
    assert [ko for ko in shown if both.search(ko)] == []


@pytest.mark.parametrize(
    ("value", "endings"),
    [
        ("나이", "를 로"),
        ("소득", "을 으로"),
        ("매출", "을 로"),
        ("소득(만원)", "을 으로"),
        ("키 (cm)", "를 로"),
        (("소득", "나이"), "를 로"),
        (2, "를 로"),
        (0.7, "을 로"),
        (30, "을 으로"),
        ("50%", "를 로"),
        ("SVM", "을 으로"),
        ("outlook", "을 으로"),
        ("humidity", "를 로"),
        ("label", "을 로"),
        ("价格", "을(를) (으)로"),
        ("", "을(를) (으)로"),
    ],
)
def test_a_particle_fits_the_value_before_it(value, endings):
    for mark in (str, "“{}”".format):
        shown = Text("{x}", x=value).render(mark=mark)
        both = Text("{x}을(를) {x}(으)로", x=value).render(mark=mark)
        assert both == " ".join(shown + ending for ending in endings.split())


def test_a_particle_in_a_users_words_is_left_alone():
    assert Text("{x}이(가)", x="값을(를) 봄").render() == "값을(를) 봄이"


def test_korean_reorders_values():
    set_language("ko")
    assert tr("Step {number} of {count}", number=2, count=9) == "9단계 중 2단계"


@pytest.mark.parametrize(("name", "code"), [("ko_KR.UTF-8", "ko"), ("de_DE", "en")])
def test_the_system_language_is_followed(monkeypatch, name, code):
    monkeypatch.setenv("LANGUAGE", name)
    assert system_language() == code
