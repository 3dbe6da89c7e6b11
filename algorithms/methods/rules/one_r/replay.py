"""Each column's rule, and the questions that a student may be asked about it."""

from __future__ import annotations

import numpy as np

from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.rules.one_r.model import OneRule
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula, Fraction, joined
from algorithms.report.question import Choice, Number, Question


def explain_candidate(rule: OneRule, table: Table) -> Report:
    right, rows = float(rule.right.sum()), float(rule.covered.sum())
    facts = {"name": rule.column.name, "right": right, "rows": rows}
    if rule.column.labelled:
        sentence = Text(
            "Each label of {name} predicts its commonest class. That gets {right} of {rows} "
            "rows right.",
            **facts,
        )
    else:
        sentence = Text(
            "{name} is cut into intervals, and each predicts its commonest class. That gets "
            "{right} of {rows} rows right.",
            **facts,
        )
    total = joined(" + ", rule.right[rule.covered > 0].tolist(), 6)
    formula = Formula(Text("accuracy"), " = ", Fraction(total, rows), " = ", right / rows)
    return sentence, formula, rule.picture(table), rule.grid(table)


def ask_score(rule: OneRule) -> tuple[Question, ...]:
    right = float(rule.right.sum())
    prompt = Text("How many rows does the rule on {name} get right?", name=rule.column.name)
    hint = Text("In each branch, count the rows of the commonest class. Then add the counts.")
    return (Question(prompt, Number(right, 0 if right.is_integer() else 2), hint),)


def ask_winner(rule: OneRule) -> tuple[Question, ...]:
    best = np.flatnonzero(rule.scores == rule.scores.max()).tolist()
    answer = Choice(rule.candidates, best[0], best[1:])
    return (Question(Text("Which column's rule does OneR keep?"), answer),)
