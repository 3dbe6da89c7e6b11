"""Every kind's answers against independent arithmetic, and what a student is told."""

import math

import numpy as np
import pytest

from algorithms import catalog as methods
from algorithms.checks.equations import check_equations
from algorithms.contract.steps import Step, finish
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text
from algorithms.report.formula import Formula, Fraction, Sub
from algorithms.report.printing import on_one_line
from algorithms.report.question import Number
from tests.workbench.classroom import by_hand
from workbench.classroom.answers import hint_for, is_right, read_number, solution
from workbench.classroom.catalog import KINDS
from workbench.classroom.guessing import guess_for
from workbench.classroom.tables import labels, numbers
from workbench.classroom.worksheets import exercise_facts
from workbench.files.reading import read_table
from workbench.render.language import set_language

VARIANTS = range(1, 21)


def sample(name, target=None):
    table = read_table(f"sample:{name}")
    return table.with_target(target or table.names[-1])


@pytest.mark.parametrize("kind", KINDS)
def test_answers_agree_with_independent_arithmetic(kind):
    seen = set()
    for variant in VARIANTS:
        exercise = KINDS[kind].exercise(variant)
        facts = exercise_facts(exercise)
        columns = [list(column) for column in zip(*facts["table"]["rows"], strict=True)]
        work = getattr(by_hand, kind.replace("-", "_"))
        expected = work(*columns, counts=facts["table"]["counts"], **facts["given"])
        for question, value, task in zip(facts["questions"], expected, exercise.tasks, strict=True):
            wanted = value if isinstance(value, str | list) else pytest.approx(value, abs=1e-7)
            assert question["answer"] == wanted, (variant, question["prompt"])
            assert question["working"]
            if isinstance(answer := task.question.answer, Number):
                assert is_right(answer, str(solution(answer)))
                assert not is_right(answer, str(answer.value + 1))
        if variant <= 3:
            check_equations([block for task in exercise.tasks for block in task.working])
        seen.add(repr((facts["table"], facts["given"])))
    assert len(seen) == len(VARIANTS)


def test_a_variant_and_its_answers_are_the_same_in_korean():
    def fixed(kind):
        facts = exercise_facts(kind.exercise(7))
        return facts["table"], facts["given"], [q["answer"] for q in facts["questions"]]

    english = [fixed(kind) for kind in KINDS.values()]
    set_language("ko")
    assert [fixed(kind) for kind in KINDS.values()] == english


def test_the_winning_column_is_the_root_of_the_real_tree():
    for variant in VARIANTS:
        exercise = KINDS["gain"].exercise(variant)
        model = finish(methods.method("id3")().fit(exercise.table))
        winner = exercise.tasks[-1].question.answer
        assert model.words().column(0).name == winner.options[winner.value]


def test_hints_name_the_usual_slips():
    tasks = KINDS["gain"].exercise(1, sample("weather.nominal")).tasks
    entropy, outlook = tasks[0].question, tasks[2].question
    natural = -(9 / 14 * math.log(9 / 14) + 5 / 14 * math.log(5 / 14))
    assert is_right(entropy.answer, "0.940") and is_right(outlook.answer, "0.247")
    assert "base 2" in str(hint_for(entropy, f"{natural:.3f}"))
    assert "unweighted" in str(hint_for(outlook, f"{0.940 - (0.971 + 0 + 0.971) / 3:.3f}"))
    assert "close" in str(hint_for(entropy, "0.943"))
    assert hint_for(entropy, "7") == entropy.hint


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("3/8", 0.375), (" −0.5 ", -0.5), ("0,375", 0.375), ("1,250", 1250), ("37.5%", 0.375),
        ("０.５", 0.5), ("⅜", 0.375), ("", None), ("1/0", None), ("nan", None), ("1/2/3", None),
    ],
)  # fmt: skip
def test_numbers_may_be_typed_in_several_ways(typed, value):
    assert read_number(typed) == value


@pytest.mark.parametrize("kind", KINDS)
def test_a_teachers_table_gives_an_exercise_or_a_reason(kind):
    random, made = np.random.default_rng(3), 0
    for trial in range(8):
        rows, high = (5, 8)[trial % 2], (30, 30, 2, 1)[trial // 2]
        columns = [numbers(f"n{n}", random.integers(0, high, rows) / 2) for n in range(3)]
        codes = (random.integers(0, min(high, 2), rows) for _ in range(4))
        columns += [labels(f"c{n}", each, ("no", "yes")) for n, each in enumerate(codes)]
        try:
            exercise = KINDS[kind].exercise(trial, Table.of(columns, "c3"))
        except Problem:
            continue
        made += 1
        assert exercise.table.rows == rows and exercise_facts(exercise)["questions"]
    assert made


@pytest.mark.parametrize(
    ("kind", "table", "reason"),
    [
        ("gain", lambda: sample("iris"), "3 to 30 rows"),
        ("pca", lambda: sample("weather.nominal"), "2 numeric columns"),
        ("roc", lambda: sample("weather.numeric", "outlook"), "two classes"),
        ("scaling", lambda: Table.of([Column("x", np.array([1, np.nan, 3]))]), "missing in: x"),
        ("correlation", lambda: Table.of(numbers(n, [1, 1, 1]) for n in "xy"), "no single answer"),
    ],
)
def test_an_unfit_table_is_refused_with_its_reason(kind, table, reason):
    with pytest.raises(Problem, match=reason):
        KINDS[kind].exercise(1, table())


def test_a_step_without_questions_is_asked_for_the_result_of_its_equation():
    report = (
        Text("Words"),
        Formula("e = ", Fraction(1, 8), " = ", 0.125, "  ", Sub("w", 2), " = ", 3.0),
        Formula("z = ", 0.5, " × ", "x"),
    )
    guess = guess_for(Step(), report)
    assert on_one_line(guess.blanked.parts) == "e = 1/8 = ?"
    assert guess.questions[0].answer == Number(0.125)
    assert not guess_for(Step(), report[::2]).questions
    estimate = guess_for(Step(), (Formula("Σ x = ", 12.5),)).questions[0].answer
    assert len(estimate.options) == 4 and estimate.options[estimate.value] == "12.5"


@pytest.mark.parametrize("method", ["naive-bayes", "knn", "perceptron", "k-means", "pca", "one-r"])
def test_replays_have_something_to_ask(method):
    loop = methods.method(method)().fit(sample("weather.numeric"))
    guesses = [guess_for(step, step.explain()) for step in loop if step.explain]
    assert any(guess.questions for guess in guesses)
    assert all(guess.blanked.parts[-1] == "?" for guess in guesses if guess.blanked)
