"""Odds ratios with their intervals, as a forest plot and as a table; and the learning curve."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from algorithms.compute.linear.design import Design
from algorithms.core.record import Floats
from algorithms.core.text import Label, Text
from algorithms.methods.linear.terms import Estimates, term_names
from algorithms.report.blocks import Beside, Format, Grid, Reply, Report
from algorithms.report.chart import Axis, Chart, Guide, Layer, Line, Points
from algorithms.report.formula import Formula, Fraction, Part, Sub, Sup

_DRAWN = 12
_WIDEST = np.log(1e6)


@dataclass(frozen=True, eq=False)
class Odds:
    """The coefficients of the log-odds of `label` against another class, intercept first."""

    design: Design
    estimates: Estimates
    label: str
    against: str

    def facts(self) -> dict[str, Any]:
        estimates, tested = self.estimates, self.estimates.tested
        return {
            "positive": self.label,
            "log_odds": estimates.values,
            "odds_ratios": _raised(estimates.values),
            "odds_ratio_intervals": _raised(estimates.intervals) if tested else None,
            "standard_errors": estimates.errors if tested else None,
            "p_values": estimates.p_values if tested else None,
        }

    def report(self, rows: Chart) -> Report:
        """Odds ratios lead, unless they have no bounds; then the picture of the `rows` does."""
        errors = self.estimates.errors[1:]
        if not len(errors) or (np.isnan(errors).all() and self._logs().max() > _WIDEST / 2):
            return rows, self._grid()
        return Beside((self._forest_plot(), rows)), self._grid()

    @property
    def _title(self) -> Text:
        return Text("Odds of {label} against {reference}", label=self.label, reference=self.against)

    def _steps(self) -> Floats:
        """The rise that each odds ratio is for. It is 1, unless that would show nothing, as one
        won of an income does; then it is a round amount near the input's spread."""
        spread = np.clip(self.design.spread, 1e-300, 1e300)
        plain = (spread > 0.05) & (spread < 100)
        return np.where(plain, 1.0, 10.0 ** np.floor(np.log10(spread)))

    def _names(self) -> list[Label]:
        """The intercept, and each input with its rise."""
        return [
            name if step == 1 else Text("{name} +{step}", name=name, step=step)
            for name, step in zip(term_names(self.design), [1, *self._steps()], strict=True)
        ]

    def _logs(self) -> Floats:
        return np.asarray(np.abs(self.estimates.values[1:] * self._steps()))

    def _forest_plot(self) -> Chart:
        estimates, steps = self.estimates, self._steps()
        strength = np.abs(estimates.ratios[1:]) if estimates.tested else self._logs()
        shown = np.argsort(-strength, kind="stable")[: min(_DRAWN, np.isfinite(strength).sum())]
        logs = estimates.values[1:] * steps
        shown = shown[np.argsort(-logs[shown], kind="stable")]
        ends = _raised(np.clip(estimates.intervals[1:] * steps[:, None], -_WIDEST, _WIDEST))[shown]
        ratios, places = (
            _raised(np.clip(logs[shown], -_WIDEST, _WIDEST)),
            np.arange(len(shown), dtype=np.float64),
        )
        layers: list[Layer] = [Guide("x", 1.0)]
        unclear = (ends[:, 0] <= 1) & (ends[:, 1] >= 1)
        strokes = np.column_stack([ends, np.full(len(ends), np.nan)])
        for group, which in ((-1, unclear), (None, ~unclear)):
            layers.append(Line(strokes[which].ravel(), np.repeat(places[which], 3), group))
        layers.append(Points(ratios, places, groups=-1))
        names = self._names()
        ticks = [names[place + 1] for place in shown]
        caption = None
        if len(shown) < len(logs):
            caption = Text(
                "The clearest {shown} of {count} inputs.", shown=len(shown), count=len(logs)
            )
        title = Text("Odds ratio and its 95% interval") if estimates.tested else Text("Odds ratio")
        axes = Axis(title, log=True), Axis("", ticks, reverse=True)
        return Chart(self._title, *axes, layers, caption, width=1.8)

    def _grid(self) -> Grid:
        estimates, names, steps = self.estimates, self._names(), np.append(1.0, self._steps())
        titles: list[Label] = [Text("Odds ratio"), Text("Coefficient")]
        cells = np.column_stack([_raised(estimates.values * steps), estimates.values])
        formats: dict[int, Format] = {}
        if estimates.tested:
            titles[1:] = Text("95% from"), Text("95% to"), "p", titles[1], Text("Standard error")
            between = _raised(estimates.intervals * steps[:, None]), estimates.p_values
            cells = np.column_stack([cells[:, 0], *between, cells[:, 1], estimates.errors])
            cells[np.isnan(estimates.errors), 0], formats = np.nan, {3: "p"}
        cells[0, : 3 if estimates.tested else 1] = np.nan  # the intercept is no ratio
        caption = Text(
            "A ratio is for a rise of 1, or of the amount beside the name. "
            "A coefficient is per unit."
        )
        return Grid(
            self._title,
            titles,
            cells,
            names,
            on_cell=self._explain,
            caption=caption,
            formats=formats,
        )

    def _explain(self, term: int, _column: int) -> Reply:
        estimates, name = self.estimates, term_names(self.design)[term]
        value, error = float(estimates.values[term]), float(estimates.errors[term])
        step = float(np.append(1.0, self._steps())[term])
        ratio = float(_raised(estimates.values * step)[term])
        facts = {"name": name, "label": self.label, "ratio": ratio, "step": step}
        if term:
            sentence = Text(
                "When {name} rises by {step}, the odds of {label} are multiplied by {ratio}.",
                **facts,
            )
        else:
            sentence = Text("When every input is 0, the odds of {label} are {ratio}.", **facts)

        def power(*parts: Part) -> Sup:
            return Sup("e", parts if step == 1 else (step, " × (", *parts, ")"))

        report: Report = sentence, Formula(power(value), " = ", ratio)
        if np.isfinite(error):
            low, high = _raised(estimates.intervals[term] * step)
            reach = estimates.multiplier, " × ", error
            report += (
                Formula(Text("95% from"), " = ", power(value, " − ", reach), " = ", low),
                Formula(Text("95% to"), " = ", power(value, " + ", reach), " = ", high),
            )
        return Reply(explain=report)


def meaning(label: str, against: str) -> Report:
    odds = Fraction(("P(", label, ")"), ("P(", against, ")"))
    return (
        Text(
            "An odds ratio above 1 raises the odds and one below 1 lowers them, while the other "
            "inputs stay. If its interval holds 1, these rows do not show an effect."
        ),
        Formula("ln ", odds, " = ", Sub("b", 0), " + Σ ", Sub("b", "j"), " ", Sub("x", "j")),
        Formula(Text("Odds ratio"), " = ", Sup("e", Sub("b", "j"))),
    )


def learning(history: Floats) -> tuple[Chart]:
    line = Line(np.arange(float(len(history))), history, markers=len(history) < 60)
    axes = Axis(Text("Iteration"), whole=True), Axis(Text("Loss"))
    return (Chart(Text("Learning curve"), *axes, (line,)),)


def _raised(logs: Floats) -> Floats:
    return np.asarray(np.exp(np.clip(logs, -700, 700)))
