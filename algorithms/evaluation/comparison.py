"""Several runs side by side: one table beside the baseline, and their learning curves overlaid.

Differences are judged by the corrected resampled t-test of Nadeau and Bengio (2003), which allows
for the training rows that folds share.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from algorithms.core.chart import Axis, Chart, Line, Points
from algorithms.core.formula import Formula, Fraction, Root, Sup
from algorithms.core.record import Floats
from algorithms.core.report import Beside, Cell, Grid, Notice, Report, flattened
from algorithms.core.text import Label, Text
from algorithms.evaluation.measures import Scores, ratio
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.summary import class_measures, percentage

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


@dataclass(frozen=True)
class Standing:
    """A line of the table. `keys` are the numbers that its `cells` sort by."""

    name: Label
    cells: list[Cell]
    keys: list[float]
    test: PairedTest | None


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


def column_titles(classifies: bool) -> list[Text]:
    if classifies:
        measures = [Text("Accuracy"), Text("Kappa"), Text("F1"), Text("AUC")]
    else:
        measures = [Text("RMSE"), Text("MAE"), Text("Correlation"), Text("RRSE %")]
    return [*measures, Text("Size"), Text("Seconds"), Text("t-test")]


def standings(entrants: Sequence[Entrant], reference: Evaluation) -> list[Standing]:
    """A line for each entrant, then one for the baseline. Each that shares the folds of
    `reference` is tested against it."""

    def line(name: Label, of: Evaluation, side: int, size: int | None, seconds: float) -> Standing:
        test, remark = None, None
        if of.signature != reference.signature:
            remark = Text("other test")
        elif side or of is not reference:
            test = corrected_t_test(
                of.fold_scores[:, side], reference.fold_scores[:, 0], of.test_ratio
            )
            remark = None if test is None else _verdict(test, of.classifies)
        scores, spread = (of.scores, of.baseline)[side], float(of.spreads[side])
        figures = [*_measures(scores, of), np.nan if size is None else size, seconds]
        main = percentage(figures[0], spread) if of.classifies else _plus_minus(figures[0], spread)
        cells: list[Cell] = [main if scores.tested else None, *figures[1:], remark]
        return Standing(name, cells, [*figures, test.t if test else np.nan], test)

    return [
        *(line(e.name, e.evaluation, 0, e.size, e.seconds) for e in entrants),
        line(Text("Baseline"), reference, 1, None, np.nan),
    ]


def comparison(entrants: Sequence[Entrant], chosen: int = 0) -> Report:
    """The table, each fold's score, and the t-tests against the `chosen` entrant."""
    reference = entrants[chosen]
    entrants = [e for e in entrants if comparable(e.evaluation, reference.evaluation)]
    lines = standings(entrants, reference.evaluation)
    grid = Grid(
        Text("Comparison"),
        column_titles(reference.evaluation.classifies),
        [line.cells for line in lines],
        [line.name for line in lines],
        caption=Text("The t-test compares each run with {name}.", name=reference.name),
    )
    return grid, *fold_chart(entrants, reference)


def fold_chart(entrants: Sequence[Entrant], reference: Entrant) -> Report:
    """A dot for each fold of each run that shares the folds of `reference`."""
    evaluation = reference.evaluation
    if len(evaluation.fold_scores) < 2:
        return (Notice(Text("A t-test needs cross-validation or a repeated split.")),)
    alike = [e for e in entrants if e.evaluation.signature == evaluation.signature]
    names = [*(entrant.name for entrant in alike), Text("Baseline")]
    scores = [*(e.evaluation.fold_scores[:, 0] for e in alike), evaluation.fold_scores[:, 1]]
    dots = [
        Points(
            values,
            place + 0.5 * (np.arange(len(values)) * 0.618034 % 1.0 - 0.5),
            groups=place if place < len(alike) else -1,
        )
        for place, values in enumerate(scores)
    ]
    means = np.repeat([values.mean() for values in scores], 3)
    ticks = (np.arange(len(scores))[:, None] + [-0.38, 0.38, np.nan]).ravel()
    chart = Chart(
        Text("The score in each fold"),
        Axis(Text("Accuracy") if evaluation.classifies else Text("RMSE")),
        Axis("", names, (-0.6, len(names) - 0.4), reverse=True),
        (*dots, Line(means, ticks, None, Text("mean"))),
    )
    return (chart,)


def explain_test(line: Standing, reference: Entrant) -> Report:
    test = line.test
    if test is None:
        return ()
    names = {"name": line.name, "other": reference.name, "p": test.p, "folds": test.folds}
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
    """The first line of each run's learning chart. Runs that measure the same share a chart."""
    charts: dict[tuple[Label, Label], Chart] = {}
    for place, (name, report) in enumerate(curves):
        for chart in [block for block in flattened(report) if isinstance(block, Chart)][:1]:
            lines = [layer for layer in chart.layers if isinstance(layer, Line)][:1]
            key = chart.x.title, chart.y.title
            so_far = charts.get(key, Chart(chart.title, chart.x, chart.y, ()))
            charts[key] = replace(
                so_far,
                x=replace(so_far.x, limits=None),
                y=replace(so_far.y, log=so_far.y.log or chart.y.log, limits=None),
                layers=(*so_far.layers, *(replace(each, group=place, name=name) for each in lines)),
            )
    return (Beside(tuple(charts.values())),) if charts else ()


def _measures(scores: Scores, evaluation: Evaluation) -> list[float]:
    if evaluation.classifies:
        return [scores.accuracy, *class_measures(scores)]
    relative = float(100 * ratio(scores.rmse, evaluation.baseline.rmse))
    return [scores.rmse, scores.mae, scores.correlation, relative]


def _plus_minus(value: float, spread: float) -> str:
    return f"{value:.4g}" + (f" ± {spread:.3g}" if np.isfinite(spread) else "")


def _verdict(test: PairedTest, classifies: bool) -> Text:
    p = f"p = {test.p:.3f}" if test.p >= 0.001 else "p < 0.001"
    if test.p >= SIGNIFICANCE:
        return Text("no clear gap ({p})", p=p)
    if (test.difference > 0) == classifies:
        return Text("better ({p})", p=p)
    return Text("worse ({p})", p=p)
