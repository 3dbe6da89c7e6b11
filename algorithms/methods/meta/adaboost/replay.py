"""A round in two steps: the model is judged, and the rows get their new weights."""

from __future__ import annotations

import math

import numpy as np

from algorithms.core.text import Text
from algorithms.methods.meta.adaboost.rounds import Round
from algorithms.methods.meta.pictures import row_scatter
from algorithms.report.blocks import Beside, Cell, Grid, Report
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula, Fraction, Part, Sub
from algorithms.report.question import Number, Question, Slip

_LISTED_ROWS = 30


def weights_chart(now: Round, pair: tuple[int, int] | None = None) -> Chart:
    title = Text("Weights in round {number}", number=now.number)
    return row_scatter(title, now.table, now.table.weights, now.wrong, pair)


def judging(now: Round) -> Report:
    facts = {"number": now.number, "count": int(now.wrong.sum())}
    sentences = [
        Text(
            "Round {number}: a model is fitted to the weighted rows, and gets {count:row|rows} "
            "wrong. Its error is their share of the weight.",
            **facts,
        )
    ]
    formula: list[Part] = ["e = ", Fraction(now.wrong_weight, now.total), " = ", now.error]
    if now.useful:
        odds = Fraction(("1 − ", now.error), now.error)
        formula += ["  ", Text("vote"), " = ln ", odds, " = ", now.vote]
    elif now.error < 0.25:
        sentences.append(Text("No weight is left to move, so boosting stops."))
    else:
        sentences.append(Text("An error of one half or more earns no vote, so boosting stops."))
    return *sentences, Formula(*formula), weights_chart(now)


def reweighting(now: Round) -> Report:
    after, (wrong, right) = now.next_weights(), _examples(now)
    before, ids = now.table.weights, now.table.ids
    sentence = Text(
        "The wrong rows gain weight and the others lose it, until each side holds half. Row "
        "{wrong} was wrong, and row {right} was right.",
        wrong=ids[wrong],
        right=ids[right],
    )
    parts: list[Part] = []
    for place, side in ((wrong, now.wrong_weight), (right, now.total - now.wrong_weight)):
        share = Fraction((before[place], " × ", now.total), ("2 × ", side))
        parts += ["  ", Sub("w", str(ids[place])), " = ", share, " = ", after[place]]
    formula = Formula(*parts[1:])
    title = Text("Weights after round {number}", number=now.number)
    chart = row_scatter(title, now.table, after, now.wrong)
    if now.table.rows > _LISTED_ROWS:
        return sentence, formula, chart
    cells: list[list[Cell]] = [
        [old, Text("wrong") if missed else None, new]
        for old, missed, new in zip(before, now.wrong, after, strict=True)
    ]
    strong = np.repeat(now.wrong[:, None], 3, axis=1)
    heads = Text("Before"), "", Text("After")
    grid = Grid(Text("Weights"), heads, cells, [str(row) for row in ids], strong=strong)
    return sentence, formula, Beside((chart, grid))


def ask_error(now: Round) -> tuple[Question, ...]:
    plain = Slip(float(now.wrong.mean()), Text("Add up the rows' weights; do not count the rows."))
    error = Question(
        Text(
            "The wrong rows weigh {wrong}, of {total} in all. What is the model's error?",
            wrong=now.wrong_weight,
            total=now.total,
        ),
        Number(now.error, slips=(plain,)),
    )
    if not now.useful:
        return (error,)
    slips = (
        Slip(now.vote / 2, Text("AdaBoost.M1 does not halve the logarithm.")),
        Slip(math.log10(now.factor), Text("Use the natural logarithm.")),
        Slip(math.log2(now.factor), Text("Use the natural logarithm.")),
    )
    vote = Question(
        Text("What vote does this model get?"),
        Number(now.vote, 2, slips),
        Text("The vote is ln((1 − e) / e), where e is the error."),
    )
    return error, vote


def ask_weights(now: Round) -> tuple[Question, ...]:
    wrong, _ = _examples(now)
    before = now.table.weights[wrong]
    unscaled = Slip(before * now.factor, Text("Scale all the weights back to their old total."))
    prompt = Text(
        "The error was {error}, and row {row}, of weight {weight}, was wrong. What is its new "
        "weight, if the total stays the same?",
        error=now.error,
        row=now.table.ids[wrong],
        weight=before,
    )
    hint = Text("Afterwards the wrong rows hold half of all the weight.")
    return (Question(prompt, Number(now.next_weights()[wrong], 2, (unscaled,)), hint),)


def _examples(now: Round) -> tuple[int, int]:
    """The places of the heaviest wrong row and the heaviest right one."""
    weights = now.table.weights
    return int((weights * now.wrong).argmax()), int((weights * ~now.wrong).argmax())
