"""Several runs side by side: one table beside the baseline, and their learning curves overlaid."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from algorithms.core.text import Label, Text
from algorithms.evaluation.measures import ratio
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.significance import SIGNIFICANCE, PairedTest, corrected_t_test
from algorithms.evaluation.views.summary import class_measures, fold_chart
from algorithms.report.blocks import Cell, Grid, Notice, Reply, Report, flattened
from algorithms.report.chart import Chart, Line
from algorithms.report.formula import Formula, Fraction, Root, Sup


@dataclass(frozen=True)
class Entrant:
    name: Label
    evaluation: Evaluation
    size: int | None
    seconds: float


def comparable(first: Evaluation, second: Evaluation) -> bool:
    """Whether they predict the same thing, and so belong in one table."""
    return (first.rows.target, first.classifies) == (second.rows.target, second.classifies)


def comparison(entrants: Sequence[Entrant], chosen: int = 0) -> Report:
    """A line for each entrant and one for the baseline, then each fold's score. Of those that share
    the folds of the `chosen` entrant, the best is marked and the others are tested against it."""
    own = entrants[chosen].evaluation
    entrants = [entrant for entrant in entrants if comparable(entrant.evaluation, own)]
    rivals = [entrant for entrant in entrants if entrant.evaluation.signature == own.signature]
    reference = min(rivals, key=lambda entrant: entrant.evaluation.loss)
    theirs = reference.evaluation
    names = [*(entrant.name for entrant in entrants), Text("Baseline")]
    cells, tests = [], []
    for entrant in (*entrants, None):
        own, side = (theirs, 1) if entrant is None else (entrant.evaluation, 0)
        test, remark = None, None
        if own.signature != theirs.signature:
            same_way = own.protocol == theirs.protocol
            remark = Text("other rows or folds") if same_way else own.protocol.caption()
        elif entrant is not reference:
            gaps = own.fold_scores[:, side], theirs.fold_scores[:, 0]
            test = corrected_t_test(*gaps, own.test_ratio)
            remark = None if test is None else _verdict(test, own.classifies)
        elif len(rivals) > 1:
            remark = Text("best")
        cost = (None, None) if entrant is None else (entrant.size, round(entrant.seconds, 2))
        priced = [own.cost_of((own.scores, own.baseline)[side])] if theirs.protocol.costs else []
        cells.append([*_measures(own, side), *priced, *cost, remark])
        tests.append(test)

    if theirs.classifies:
        titles: list[Label] = [Text("Accuracy %"), "±", Text("Kappa"), Text("F1"), Text("AUC")]
    else:
        titles = [Text("RMSE"), "±", "R²", Text("MAE"), Text("RRSE %")]
    titles += [Text("Total cost")] if theirs.protocol.costs else []
    strong = np.zeros((len(cells), len(cells[0])), np.bool_)
    strong[[entrant is reference for entrant in (*entrants, None)]] = True
    grid = Grid(
        "",
        [*titles, Text("Size"), Text("Seconds"), Text("t-test")],
        cells,
        names,
        strong=strong,
        formats={0: 2, 1: 1} if theirs.classifies else {4: 1},
        on_cell=lambda line, _: Reply(explain=_explain_test(tests[line], names[line], reference)),
        caption=Text(
            "Each line is tested against {name} ({test}).",
            name=reference.name,
            test=theirs.protocol.caption(),
        ),
    )
    alike = [(entrant.name, entrant.evaluation) for entrant in rivals]
    untested = Notice(Text("A t-test needs cross-validation or a repeated split."))
    best = Text("{name} does best: {result}.", name=reference.name, result=theirs.figure())
    return *[best] * (len(rivals) > 1), grid, *(fold_chart(alike) or (untested,))


def explain_comparison() -> Report:
    return (
        Text(
            "Runs on the same folds are compared fold by fold. The corrected paired t-test says "
            "whether a gap is more than chance; repetitions make it steadier."
        ),
        Text("Click a line for its test, or a heading to sort. ± is the spread over the folds."),
    )


def _explain_test(test: PairedTest | None, name: Label, reference: Entrant) -> Report:
    if test is None:
        return explain_comparison()
    return t_test_working(test, name, reference.name)


def t_test_working(test: PairedTest, name: Label, other: Label) -> Report:
    names = {"name": name, "other": other, "p": test.p, "folds": test.folds}
    if test.p < SIGNIFICANCE:
        sentence = Text(
            "Over {folds} folds, {name} differs from {other} by more than chance explains "
            "(p = {p}).",
            **names,
        )
    else:
        sentence = Text(
            "Over {folds} folds, the gap between {name} and {other} could be chance (p = {p}).",
            **names,
        )
    inflation = ("(", Fraction(1, test.folds), " + ", test.test_ratio, ") × ")
    spread = Root((*inflation, Sup(test.deviation, 2)))
    return sentence, Formula("t = ", Fraction(test.difference, spread), " = ", test.t)


def overlaid(curves: Sequence[tuple[Label, Report]]) -> Report:
    """The first run's learning view, with the others' curves added where they measure the same."""
    (_, own), *_ = curves
    charts = [(name, _curve_chart(report)) for name, report in curves]
    first = charts[0][1]
    if first is None:
        return own
    axes = first.x.title, first.y.title
    alike = [(name, c) for name, c in charts if c is not None and (c.x.title, c.y.title) == axes]
    if len(alike) < 2:
        return own
    lines = [
        replace(line, group=place, name=name if number == 0 else None, dashed=number > 0)
        for place, (name, chart) in enumerate(alike)
        for number, line in enumerate(layer for layer in chart.layers if isinstance(layer, Line))
    ]
    spans = np.concatenate([line.y[line.y > 0] for line in lines])
    log = any(chart.y.log for _, chart in alike) or spans.max(initial=0) > 1000 * spans.min(
        initial=np.inf
    )
    up = replace(first.y, log=bool(log), limits=None)
    return (Chart(first.title, replace(first.x, limits=None), up, lines),)


def _curve_chart(report: Report) -> Chart | None:
    charts = (block for block in flattened(report) if isinstance(block, Chart))
    return next((c for c in charts if any(isinstance(layer, Line) for layer in c.layers)), None)


def _measures(evaluation: Evaluation, side: int) -> list[Cell]:
    """Of the learner (side 0) or its baseline (side 1)."""
    scores, spread = (evaluation.scores, evaluation.baseline)[side], evaluation.spreads[side]
    if evaluation.classifies:
        positive = evaluation.positive if evaluation.two_classes else None
        return [100 * scores.accuracy, 100 * spread, *class_measures(scores, positive)]
    relative = float(100 * ratio(scores.rmse, evaluation.baseline.rmse))
    return [scores.rmse, spread, scores.r2, scores.mae, round(relative, 1)]


def _verdict(test: PairedTest, classifies: bool) -> Text:
    p = f"p = {test.p:.3f}" if test.p >= 0.001 else "p < 0.001"
    if test.p >= SIGNIFICANCE:
        return Text("unclear, {p}", p=p)
    if (test.difference > 0) == classifies:
        return Text("better, {p}", p=p)
    return Text("worse, {p}", p=p)
