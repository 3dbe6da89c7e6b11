"""From score to decision: gain, lift, calibration, and the cost of each threshold."""

from __future__ import annotations

import re
from functools import partial

import numpy as np

from algorithms.contract.views import SCORES, Entry, Option, Pick, View
from algorithms.core.text import Problem, Text
from algorithms.evaluation.decisions import TENTHS, Calibration, Costs, Curve, break_even
from algorithms.evaluation.measures import scorable
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.views.summary import first_round_notice, show_rows
from algorithms.evaluation.views.verdict import threshold_sentences
from algorithms.report.blocks import Beside, Cell, Grid, Notice, Offer, Reply, Report
from algorithms.report.chart import Axis, Chart, Guide, Line, Points
from algorithms.report.formula import Formula, Fraction

_UNIT, _PERCENT = (-0.03, 1.03), (-3.0, 103.0)
_DEAREST = 1e100


def decision_view(evaluation: Evaluation) -> View:
    """With two classes, the costs of the two mistakes can be typed."""
    options: tuple[Option, ...]
    if evaluation.two_classes and (positive := evaluation.positive) is not None:
        costs = evaluation.protocol.costs or ((0.0, 1.0), (1.0, 0.0))
        build = partial(_with_costs, evaluation, positive, costs)
        options = (
            Entry("miss", Text("Cost of a miss"), f"{costs[positive][1 - positive]:.15g}"),
            Entry("alarm", Text("Cost of a false alarm"), f"{costs[1 - positive][positive]:.15g}"),
        )
    else:
        build = partial(_of_one_class, evaluation)
        options = (Pick("code", Text("Class"), evaluation.rows.y.labels, evaluation.positive or 0),)
    return View("decision", Text("Decision"), build, options, explain=_explanation, group=SCORES)


def _of_one_class(evaluation: Evaluation, code: int, *costs: Chart) -> Report:
    label, curve = evaluation.rows.y.labels[code], Curve.of(evaluation, code)
    if not curve.hits[-1] or not curve.false_alarms[-1]:
        reason = Text(
            "A curve needs tested rows both of {label} and of other classes.", label=label
        )
        return (Notice(reason),)
    shares = np.linspace(0, 1, 201)
    gain, ends = curve.gain(shares), np.array([0.0, 100.0])
    across = Axis(Text("% of rows, likeliest first"), limits=_PERCENT)

    def top(x: float, _: float) -> Reply:
        return _top_rows(evaluation, code, curve, float(np.clip(round(x), 1, 100)) / 100)

    gains = Chart(
        Text("Gain for {label}", label=label),
        across,
        Axis(Text("% found"), limits=_PERCENT),
        (Line(ends, ends, -1, dashed=True, thin=True), Line(100 * shares, 100 * gain, code)),
        on_click=top,
    )
    lifts = gain[2:] / shares[2:]
    lift = Chart(
        Text("Lift for {label}", label=label),
        across,
        Axis(Text("Lift"), limits=(0.0, 1.08 * lifts.max())),
        (Guide("y", 1.0), Line(100 * shares[2:], lifts, code)),
        on_click=top,
    )
    return (
        Beside((gains, lift)),
        Beside((_calibration(evaluation, code), *costs)),
        _tenths(evaluation, code, curve),
        *first_round_notice(evaluation),
    )


def _tenths(evaluation: Evaluation, code: int, curve: Curve) -> Grid:
    members, rows = curve.hits[-1], curve.hits[-1] + curve.false_alarms[-1]
    cells: list[list[Cell]] = [
        [rows * share, members * gain, members * gain / (rows * share), gain, gain / share]
        for share, gain in zip(TENTHS, curve.gain(TENTHS), strict=True)
    ]
    return Grid(
        Text("The likeliest rows, by tenths"),
        [
            Text("Rows"),
            evaluation.rows.y.labels[code],
            Text("Precision"),
            Text("% found"),
            Text("Lift"),
        ],
        cells,
        [f"{share:.0%}" for share in TENTHS],
        digits=1,
        formats={2: "percent", 3: "percent", 4: 2},
        on_cell=lambda line, _: _top_rows(evaluation, code, curve, float(TENTHS[line])),
    )


def _top_rows(evaluation: Evaluation, code: int, curve: Curve, share: float) -> Reply:
    members, rows = curve.hits[-1], curve.hits[-1] + curve.false_alarms[-1]
    gain = float(curve.gain(np.array([share]))[0])
    least = curve.thresholds[np.searchsorted(curve.called, share - 1e-12)]
    sentence = Text(
        "The likeliest {share:.0%} of the rows hold {gain:.0%} of the class {label}. Their "
        "probabilities are {least} or more.",
        share=share,
        gain=gain,
        label=evaluation.rows.y.labels[code],
        least=least,
    )
    found, taken = gain * members, share * rows
    lift = Fraction((found, " × ", rows), (taken, " × ", members))
    which = scorable(evaluation.rows) & (evaluation.predictions[:, code] >= least)
    return show_rows(
        evaluation, which, sentence, Formula(Text("Lift"), " = ", lift, " = ", gain / share)
    )


def _calibration(evaluation: Evaluation, code: int) -> Chart:
    bins, ends = Calibration.of(evaluation, code), np.array([0.0, 1.0])

    def nearest(x: float, _: float) -> Reply:
        place = int(np.abs(bins.predicted - x).argmin())
        sentence = Text(
            "These {rows:row|rows} were given a probability of {predicted} on average, and a share "
            "of {observed} turned out to be {label}.",
            rows=bins.rows[place],
            predicted=bins.predicted[place],
            observed=bins.observed[place],
            label=evaluation.rows.y.labels[code],
        )
        return Reply(explain=(sentence,))

    return Chart(
        Text("Calibration: Brier score {score:.3f}", score=bins.brier),
        Axis(Text("Predicted probability"), limits=_UNIT),
        Axis(Text("Actual share"), limits=_UNIT),
        (
            Line(ends, ends, -1, dashed=True, thin=True),
            Line(bins.predicted, bins.observed, code, markers=True),
        ),
        on_click=nearest,
    )


def _with_costs(
    evaluation: Evaluation, positive: int, held: Costs, miss: str, alarm: str
) -> Report:
    matrix = np.array(held)
    matrix[positive, 1 - positive], matrix[1 - positive, positive] = _typed(miss), _typed(alarm)
    costs: Costs = tuple(map(tuple, matrix.tolist()))
    curve, label = Curve.of(evaluation, positive), evaluation.rows.y.labels[positive]
    totals, drawn = curve.costs(costs, positive), curve.corners()[1:]
    threshold = 0.5 if evaluation.threshold is None else evaluation.threshold
    now = totals[np.count_nonzero(curve.thresholds >= threshold) - 1]
    edges = np.clip(curve.thresholds[drawn], 0, 1)
    stairs = np.r_[1.0, np.repeat(edges, 2), 0.0], np.repeat(totals[np.r_[0, drawn]], 2)
    chart = Chart(
        Text("Cost at each threshold"),
        Axis(Text("Threshold"), limits=_UNIT),
        Axis(Text("Total cost")),
        (
            Guide("x", break_even(costs, positive), Text("break-even")),
            Line(*stairs, positive),
            Points(np.array([threshold]), np.array([now]), style="ring"),
        ),
    )
    sentence = Text(
        "At these costs the tested rows cost {cost}. Calling every row {label} would cost {every}, "
        "and calling none would cost {none}.",
        cost=float((evaluation.scores.confusion * matrix).sum()) / evaluation.protocol.rounds,
        label=label,
        every=totals[-1],
        none=totals[0],
    )
    charts = _of_one_class(evaluation, positive, chart)
    if evaluation.protocol.least_cost and costs == evaluation.protocol.costs:
        return sentence, *threshold_sentences(evaluation), *charts
    again = partial(Reply, testing={"costs": costs, "least_cost": True})
    return sentence, Offer(Text("Run with the threshold of least cost"), again), *charts


def _typed(text: str) -> float:
    """Commas before three digits part thousands, and any other is a decimal sign."""
    try:
        number = float(re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text).replace(",", "."))
    except ValueError:
        number = np.nan
    if not abs(number) <= _DEAREST:
        raise Problem("A cost must be a number, not {value}.", value=text)
    return number


def _explanation() -> Report:
    alarm, miss = Text("false alarm"), Text("miss")
    return (
        Text(
            "Take the rows in order of their probability. Gain is the share of the class found so "
            "far, and lift is how many times better that is than taking rows at random."
        ),
        Text("Click either curve to select those rows."),
        Text(
            "Probabilities are calibrated if, of the rows given 0.3, about 30% are of the class. "
            "The points then lie on the diagonal, and the break-even threshold costs least."
        ),
        Formula(Text("break-even"), " = ", Fraction(alarm, (alarm, " + ", miss))),
        Text(
            "The lowest point of the cost curve is hindsight, since it was found on the tested "
            "rows. A run with the threshold of least cost chooses it on training rows alone."
        ),
    )
