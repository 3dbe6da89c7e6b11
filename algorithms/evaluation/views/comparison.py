"""Several runs side by side: one table beside the baseline, and their learning curves overlaid.

Differences are judged by the corrected resampled t-test of Nadeau and Bengio (2003), which allows
for the training rows that folds share.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from algorithms.core.record import Floats
from algorithms.core.text import Label, Text
from algorithms.evaluation.measures import ratio
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.views.summary import class_measures, fold_chart
from algorithms.report.blocks import Cell, Grid, Notice, Reply, Report, flattened
from algorithms.report.chart import Chart, Line
from algorithms.report.formula import Formula, Fraction, Root, Sup

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Entrant:
    name: Label
    evaluation: Evaluation
    size: int | None
    seconds: float


@dataclass(frozen=True)
class PairedTest:
    """`difference` is the mean over `folds` of the first learner's score minus the second's."""

    difference: float
    deviation: float
    folds: int
    test_ratio: float
    t: float
    p: float


def corrected_t_test(first: Floats, second: Floats, test_ratio: float) -> PairedTest | None:
    from scipy.special import stdtr

    if len(first) != len(second) or len(first) < 2:
        return None
    gaps, folds = first - second, len(first)
    unit = float(np.abs(gaps).max()) or 1.0
    mean, deviation = float(gaps.mean()), unit * float((gaps / unit).std(ddof=1))
    error = deviation * float(np.sqrt(1 / folds + test_ratio))
    t = mean / error if error else float(np.copysign(np.inf, mean)) if mean else 0.0
    return PairedTest(mean, deviation, folds, test_ratio, t, float(2 * stdtr(folds - 1, -abs(t))))


def comparable(first: Evaluation, second: Evaluation) -> bool:
    """Whether they predict the same thing, and so belong in one table."""
    return (first.rows.target, first.classifies) == (second.rows.target, second.classifies)


def comparison(entrants: Sequence[Entrant], chosen: int = 0) -> Report:
    """A line for each entrant and one for the baseline, then each fold's score. Those that share
    the folds of the `chosen` entrant are tested against it."""
    reference = entrants[chosen]
    theirs = reference.evaluation
    entrants = [entrant for entrant in entrants if comparable(entrant.evaluation, theirs)]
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
        cost = (None, None) if entrant is None else (entrant.size, round(entrant.seconds, 2))
        cells.append([*_measures(own, side), *cost, remark])
        tests.append(test)

    if theirs.classifies:
        titles: list[Label] = [Text("Accuracy %"), "±", Text("Kappa"), Text("F1"), Text("AUC")]
    else:
        titles = [Text("RMSE"), "±", Text("MAE"), Text("Correlation"), Text("RRSE %")]
    strong = np.zeros((len(cells), len(cells[0])), np.bool_)
    strong[[entrant is reference for entrant in (*entrants, None)]] = True
    grid = Grid(
        "",
        [*titles, Text("Size"), Text("Seconds"), Text("t-test")],
        cells,
        names,
        strong=strong,
        on_cell=lambda line, _: Reply(explain=_explain_test(tests[line], names[line], reference)),
        caption=Text(
            "Each line is tested against {name} ({test}).",
            name=reference.name,
            test=theirs.protocol.caption(),
        ),
    )
    alike = [(e.name, e.evaluation) for e in entrants if e.evaluation.signature == theirs.signature]
    untested = Notice(Text("A t-test needs cross-validation or a repeated split."))
    return grid, *(fold_chart(alike) or (untested,))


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
    names = {"name": name, "other": reference.name, "p": test.p, "folds": test.folds}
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
        return [round(100 * scores.accuracy, 2), round(100 * spread, 1), *class_measures(scores)]
    relative = float(100 * ratio(scores.rmse, evaluation.baseline.rmse))
    return [scores.rmse, spread, scores.mae, scores.correlation, round(relative, 1)]


def _verdict(test: PairedTest, classifies: bool) -> Text:
    p = f"p = {test.p:.3f}" if test.p >= 0.001 else "p < 0.001"
    if test.p >= SIGNIFICANCE:
        return Text("unclear, {p}", p=p)
    if (test.difference > 0) == classifies:
        return Text("better, {p}", p=p)
    return Text("worse, {p}", p=p)
