"""What the player shows of Baum–Welch and of the trellis."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from algorithms.contract.steps import Step, finish
from algorithms.core.record import Floats
from algorithms.core.text import Text
from algorithms.methods.sequence import pictures
from algorithms.methods.sequence.observations import Observations, Observer
from algorithms.methods.sequence.parameters import Parameters
from algorithms.methods.sequence.passes import Counts, posteriors
from algorithms.methods.sequence.trellis import WIDTH, Pass, Trellis
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.chart import Axis, Chart, Line
from algorithms.report.formula import Formula, Fraction, Part, Sub, exponential, joined

_DRAWN_ROWS = 60
_REPLAYED_STEPS = 12
_PRIOR_SHOWN = 1e-6


@dataclass(frozen=True, eq=False)
class Narrator:
    """The data that a replay is about. Its pictures show how the data begins."""

    observer: Observer
    data: Observations

    def opening(self, model: Parameters) -> tuple[Chart, Chart]:
        shown = slice(0, min(_DRAWN_ROWS, len(self.data)))
        end = self.data.sequence_at(shown.stop - 1)[1]
        shares = finish(posteriors(model, self.data.take(np.arange(end))))[0][shown]
        title = Text("The first {count:row|rows}, by likeliest state", count=shown.stop)
        chart = pictures.sequence_chart(
            title, self.observer, self.data, shown, 0, shares.argmax(axis=1), model.names
        )
        return chart, pictures.posterior_chart(shares, shown)

    def trellis_steps(self, model: Parameters, passes: tuple[Pass, ...]) -> Iterator[Step]:
        """The first sequence's trellis filling, a step of it at a time."""
        length = self.data.sequence_at(0)[1]
        count = min(length, _REPLAYED_STEPS)

        @cache
        def trellis() -> Trellis:
            sequence = self.data.take(np.arange(length))
            return finish(Trellis.of(model, self.observer, sequence, 0, count))

        for kind in passes:
            for step in reversed(range(count)) if kind == "backward" else range(count):
                cell = partial(_cell, trellis, kind, count, step)
                yield Step(None, cell, partial(_cells, cell, model.states))
            if kind == "forward":
                yield Step(None, partial(_total, trellis, count))
            if kind == "viterbi":
                for step in reversed(range(count)):
                    yield Step(None, partial(_traced, trellis, count, step))


@dataclass(frozen=True, eq=False)
class Iteration:
    """One turn of Baum–Welch: `counts` were expected under `before`, and gave `after`
    once `prior` had been added to each."""

    narrator: Narrator
    before: Parameters
    counts: Counts
    after: Parameters
    history: Floats
    prior: float

    def explain(self) -> Report:
        sentence = Text(
            "Iteration {number}: the tables are estimated again from the expected counts, and the "
            "log-likelihood goes from {before:.3f} to {after:.3f}.",
            number=len(self.history) - 1,
            before=self.history[-2],
            after=self.history[-1],
        )
        sequence, shares = self.narrator.opening(self.after)
        curve = pictures.likelihood_chart(self.history)
        return (
            sentence,
            self._transition_formula(),
            *self._padding(),
            sequence,
            Beside((shares, curve)),
        )

    def inside(self) -> Iterator[Step]:
        yield from self.narrator.trellis_steps(self.before, ("forward", "backward", "posterior"))
        yield Step(None, self._expected)
        yield Step(None, self._transitions)
        yield Step(None, self._emissions)

    def _busiest(self) -> tuple[int, int]:
        """The transition that changed most."""
        change = np.abs(self.after.transitions - self.before.transitions)
        i, j = np.unravel_index(change.argmax(), change.shape)
        return int(i), int(j)

    def _share(self, counts: Floats, before: Floats, place: int) -> Fraction:
        added = self.prior * (before > 0)
        if self.prior < _PRIOR_SHOWN:
            return Fraction(counts[place] + added[place], counts.sum() + added.sum())
        return Fraction((counts[place], " + ", added[place]), (counts.sum(), " + ", added.sum()))

    def _padding(self) -> Report:
        said = Text(
            "So that nothing is impossible, {prior} is added to each count.", prior=self.prior
        )
        return (said,) if self.prior >= _PRIOR_SHOWN else ()

    def _transition_formula(self) -> Formula:
        i, j = self._busiest()
        meaning = Fraction(
            Text("moves from {origin} to {goal}", origin=i + 1, goal=j + 1),
            Text("moves from {origin}", origin=i + 1),
        )
        ratio = self._share(self.counts.moves[i], self.before.transitions[i], j)
        name = Sub("a", f"{i + 1},{j + 1}")
        return Formula(name, " = ", meaning, " = ", ratio, " = ", self.after.transitions[i, j])

    def _expected(self) -> Report:
        i, _ = self._busiest()
        sentence = Text(
            "E step: adding the posteriors over all rows gives the expected number of each move."
        )
        total = Formula(
            Text("moves from {origin}", origin=i + 1),
            " = ",
            *joined(" + ", list(self.counts.moves[i])),
            " = ",
            self.counts.moves[i].sum(),
        )
        names = self.before.names
        grid = Grid(Text("Expected moves, from row to column"), names, self.counts.moves, names)
        return sentence, total, self.narrator.opening(self.before)[1], grid

    def _transitions(self) -> Report:
        sentence = Text("M step: each row of expected moves is divided by its total.")
        title = Text("The new transitions")
        diagram = pictures.state_diagram(title, self.after.names, self.after.transitions)
        return sentence, self._transition_formula(), *self._padding(), diagram

    def _emissions(self) -> Report:
        observer = self.narrator.observer
        sentence = Text(
            "M step: each state's emissions come from all rows, weighted by their probability of "
            "being in that state."
        )
        if observer.nominal:
            column = observer.nominal[0]
            counted = self.counts.symbols[0, : len(column.labels)]
            label = int(counted.argmax())
            name: Part = (Sub("b", "1"), f"({column.labels[label]})")
            ratio = self._share(counted, self.before.emissions[0, : len(counted)], label)
            value = self.after.emissions[0, label]
        else:
            weight, value = self.counts.moments[0, 0, 0], self.after.means[0, 0]
            name = (Sub("μ", "1"), " = ", Fraction("Σ γ x", "Σ γ"))
            ratio = Fraction(value * weight, weight)
        formula = Formula(name, " = ", ratio, " = ", value)
        return sentence, formula, *observer.statement(), *pictures.table_grids(self.after, observer)


def first_guess(narrator: Narrator, model: Parameters, counts: Counts) -> Report:
    sentence = Text("Baum–Welch starts from these tables, and improves them turn by turn.")
    return (
        sentence,
        Formula("ln P(", Text("data"), ") = ", counts.log_likelihood),
        *narrator.observer.statement(),
        narrator.opening(model)[0],
        Beside(pictures.table_grids(model, narrator.observer)),
    )


def restarts(curves: list[Floats], best: int, used: int, rows: int) -> Report:
    sentence = Text(
        "Baum–Welch only climbs the nearest hill, so {count} random starts are tried. Start "
        "{best} is the best, and the next steps follow it.",
        count=len(curves),
        best=best + 1,
    )
    scores: list[Part] = [float(curve[-1]) for curve in curves]
    order = sorted(range(len(curves)), key=lambda number: number == best)
    lines = [
        Line(
            np.arange(len(curves[n]), dtype=float),
            curves[n],
            0 if n == best else -1,
            Text("Start {number}", number=n + 1) if n == best else None,
            thin=n != best,
        )
        for n in order
    ]
    chart = Chart(
        Text("Log-likelihood from each start"),
        Axis(Text("Iteration"), whole=True),
        Axis(Text("Log-likelihood")),
        lines,
        sampled_starts(used) if used < rows else None,
    )
    formula = Formula(Text("best of"), " (", *joined(", ", scores), ") = ", scores[best])
    return sentence, formula, chart


def sampled_starts(rows: int) -> Text:
    return Text("The starts are compared on {rows} rows, in evenly spaced stretches.", rows=rows)


def _window(step: int, count: int) -> range:
    begin = min(max(step - WIDTH + 2, 0), max(count - WIDTH, 0))
    return range(begin, min(begin + WIDTH, count))


def _cell(
    source: Callable[[], Trellis], kind: Pass, count: int, step: int, state: int | None = None
) -> Report:
    trellis = source()
    state = trellis.leader(kind, step) if state is None else state
    filled = range(step, count) if kind == "backward" else range(step + 1)
    chart = trellis.chart(kind, _window(step, count), filled, (step, state))
    return *trellis.working(kind, step, state), chart


def _cells(cell: Callable[[int], Report], states: int) -> Iterator[Step]:
    return (Step(None, partial(cell, state)) for state in range(states))


def _total(source: Callable[[], Trellis], count: int) -> Report:
    trellis = source()
    terms: tuple[Part, ...] = ("Σ ", Sub("α", str(trellis.length)))
    if trellis.length == count:
        sentence = Text("The last column adds up to the probability of the whole sequence.")
        terms = joined(" + ", [exponential(cell) for cell in trellis.cells["forward"][count - 1]])
    else:
        sentence = Text(
            "This goes on to step {length}, whose column adds up to the probability of the whole "
            "sequence.",
            length=trellis.length,
        )
    formula = Formula(
        "P(", Text("sequence"), ") = ", *terms, " = ", exponential(trellis.log_likelihood)
    )
    return sentence, formula, trellis.chart("forward", _window(count - 1, count), range(count))


def _traced(source: Callable[[], Trellis], count: int, step: int) -> Report:
    trellis = source()
    state = int(trellis.path[step])
    named = {"step": step + 1, "state": state + 1}
    if step == trellis.length - 1:
        sentence = Text(
            "The greatest cell of the last column ends the path: state {state}.", **named
        )
        cells: list[Part] = [exponential(cell) for cell in trellis.cells["viterbi"][step]]
        rule: tuple[Part, ...] = ("argmax(", *joined(", ", cells), ")")
    else:
        following = int(trellis.path[step + 1]) + 1
        sentence = Text(
            "Tracing back: the best way into state {following} at the next step came from state "
            "{state}, so that is the state at step {step}.",
            following=following,
            **named,
        )
        rule = (Sub("ψ", str(step + 2)), f"({following})")
    formula = Formula(Sub("q", str(step + 1)), " = ", *rule, " = ", state + 1)
    chart = trellis.chart("viterbi", _window(step, count), range(count), traced=range(step, count))
    return sentence, formula, chart
