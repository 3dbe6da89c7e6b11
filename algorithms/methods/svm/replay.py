"""The replay of the solver: two rows trade some weight, and the margin moves."""

from __future__ import annotations

from functools import partial

import numpy as np

from algorithms.contract.steps import Steps
from algorithms.core.record import Floats
from algorithms.core.text import Text
from algorithms.methods.svm.machine import Kernel
from algorithms.methods.svm.solver import TOLERANCE, Dual, Solution, Update, solving
from algorithms.methods.svm.task import Task
from algorithms.methods.svm.views import margin_chart
from algorithms.plots.weighted_sum import signed
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula, Fraction, Root, Sub


def watching(task: Task, x: Floats, kernel: Kernel, c: float) -> Steps[Solution]:
    """The solver, with its updates as steps."""
    dual = task.dual(x, kernel, c)
    return (yield from solving(dual, partial(_explain_update, task, dual)))


def _explain_update(task: Task, dual: Dual, solution: Solution, update: Update) -> Report:
    ids, pair = task.table.ids[task.rows], dual.x[list(update.rows)]
    first, second = (int(ids[row]) for row in update.rows)
    (own, shared), (_, other) = dual.kernel.between(pair, pair).tolist()
    gap, curve = update.errors[0] - update.errors[1], own + other - 2 * shared
    report: Report = (
        Text(
            "Update {number}: rows {first} and {second} are far from agreeing on the bias. Their "
            "errors e meet if one coefficient β rises by δ and the other falls by as much.",
            number=solution.updates,
            first=first,
            second=second,
        ),
    )
    errors = Sub("e", "a"), " − ", Sub("e", "b")
    law = Fraction(errors, (Sub("K", "aa"), " + ", Sub("K", "bb"), " − 2 ", Sub("K", "ab")))
    if curve > 1e-12:
        top = update.errors[0], " − ", signed(update.errors[1])
        numbers = Fraction(top, (own, " + ", other, " − 2 × ", shared))
        report += (Formula("δ = ", law, " = ", numbers, " = ", gap / curve),)
    if update.amount * max(curve, 1e-12) < gap * (1 - 1e-9):
        sentence = Text(
            "A coefficient stops at 0 or at its bound C, so δ is only {amount}.",
            amount=update.amount,
        )
        report += (sentence,)
    (raised, lowered), amount = update.before, update.amount
    return (
        *report,
        Formula(Sub("β", str(first)), " ← ", raised, " + ", amount, " = ", raised + amount),
        Formula(Sub("β", str(second)), " ← ", lowered, " − ", amount, " = ", lowered - amount),
        margin_chart(task, solution.machine(dual), ids[solution.support], update.rows),
    )


def explain_solved(task: Task, x: Floats, kernel: Kernel, c: float, solution: Solution) -> Report:
    dual = task.dual(x, kernel, c)
    facts = {"updates": solution.updates, "count": len(solution.support), "rows": len(dual.x)}
    if solution.gap <= TOLERANCE:
        sentence = Text(
            "After {updates:update|updates} no pair of rows can improve the machine. {count} of "
            "the {rows} rows are support vectors, and the others make no difference.",
            **facts,
        )
    else:
        sentence = Text(
            "The solver stops after {updates} updates, with {count} of the {rows} rows as support "
            "vectors.",
            **facts,
        )
    sums = solution.values[solution.support] - solution.bias
    squared = max(float(solution.coefficients @ sums), 0.0)
    formula = Formula("b = ", solution.bias)
    if task.pair is not None and squared > 1e-12:
        width = Fraction(2, Root(squared)), " = ", 2 / np.sqrt(squared)
        formula = Formula(Text("width of the margin"), " = ", Fraction(2, "‖w‖"), " = ", *width)
    ids = task.table.ids[task.rows[solution.support]]
    chart = margin_chart(task, solution.machine(dual), ids)
    return sentence, formula, task.design.encoder.statement(), chart
