"""The named views of a fitted hidden Markov model."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from algorithms.contract.steps import Steps
from algorithms.contract.views import Option, Pick, Slider, View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Text
from algorithms.evaluation.views import clusters
from algorithms.methods.sequence import pictures
from algorithms.methods.sequence.grouping import Sequences
from algorithms.methods.sequence.observations import Observations, Observer
from algorithms.methods.sequence.parameters import Parameters
from algorithms.methods.sequence.passes import posteriors
from algorithms.methods.sequence.trellis import WIDTH, Trellis, pass_titles, power
from algorithms.report.blocks import Beside, Grid, Offer, Reply, Report
from algorithms.report.formula import Formula, Fraction

_LENGTHS = (30, 80, 300, 2000)


@dataclass(frozen=True, eq=False)
class ModelViews:
    table: Table
    observer: Observer
    model: Parameters
    assignments: Ints
    history: Floats
    typed: bool

    def all(self) -> tuple[View, ...]:
        rows = self.table.rows
        begin = [Slider("begin", Text("From step"), 1, rows, 1, whole=True)] * (rows > WIDTH)
        along: list[Option] = []
        if len(names := self.observer.schema_table.names) > 1:
            along.append(Pick("column", Text("Column"), names))
        if rows > _LENGTHS[0]:
            along += [Pick("length", Text("Time steps"), [str(n) for n in _LENGTHS], 1), *begin]
        passes = [Text("Viterbi"), Text("Forward"), Text("Backward"), Text("Posterior")]
        views = [
            View("sequence", Text("Sequence"), self._sequence, along, explain=self._summary),
            View("states", Text("States"), self._states, explain=self._about_states),
            View(
                "trellis",
                Text("Trellis"),
                self._trellis,
                [Pick("kind", Text("Pass"), passes), *begin],
                explain=_about_trellis,
            ),
        ]
        if len(self.history) > 1:
            views.append(
                View("likelihood", Text("Likelihood"), self._likelihood, explain=self._summary)
            )
        if self._chained:
            pick = Pick("column", Text("Column"), [column.name for column in self._chained])
            views.append(
                View("chain", Text("Markov chain"), self._chain, [pick], explain=_about_chains)
            )
        groups = replace(self.table, weights=np.ones(rows)), self.assignments, self.model.names
        views.append(View("profiles", Text("Profiles"), partial(clusters.profiles, names, *groups)))
        if self.table.classes is not None and self.table.target not in names:
            build = partial(clusters.against_classes, *groups)
            views.append(View("classes", Text("Classes"), build, explain=clusters.explain_rand))
        return tuple(views)

    @cached_property
    def _sequences(self) -> Sequences:
        return Sequences.of(self.table, self.observer.sequence)

    @cached_property
    def _data(self) -> Observations:
        return self.observer.read(self.table, self._sequences)

    @cached_property
    def _chained(self) -> list[Column]:
        """The observed nominal columns, then the known classes."""
        columns = [self.table[column.name] for column in self.observer.nominal]
        classes = self.table.classes
        if classes is not None and classes not in columns and classes.missing < self.table.rows:
            columns.append(classes)
        return columns

    def _summary(self) -> Report:
        return (
            Text(
                "{rows:row|rows} in {count:sequence|sequences} are explained by "
                "{states:hidden state|hidden states}. The higher the log-likelihood, the better "
                "the tables fit.",
                rows=self.table.rows,
                count=int(self._sequences.first.sum()),
                states=self.model.states,
            ),
            Formula("ln P(", Text("data"), ") = ", self.history[-1]),
            *self.observer.statement(),
        )

    def _sequence(self, column: int = 0, length: int = 1, begin: float = 1) -> Steps[Report]:
        data = self._data
        start = max(min(int(begin) - 1, len(data) - _LENGTHS[length]), 0)
        shown = slice(start, min(start + _LENGTHS[length], len(data)))
        low, high = data.sequence_at(shown.start)[0], data.sequence_at(shown.stop - 1)[1]
        shares, _, _ = yield from posteriors(self.model, data.take(np.arange(low, high)))
        states = self.assignments[self._sequences.rows[shown]]
        caption = None
        if shown.stop - shown.start < len(data):
            caption = Text(
                "Steps {first} to {last} of {rows}.",
                first=start + 1,
                last=shown.stop,
                rows=len(data),
            )
        title = Text("The sequence, by state on the best path")
        return (
            pictures.sequence_chart(
                title, self.observer, data, shown, column, states, self.model.names
            ),
            pictures.posterior_chart(shares[shown.start - low : shown.stop - low], shown, caption),
        )

    def _states(self) -> Report:
        copy = Offer(
            Text("Copy these tables into the settings, to edit"),
            lambda: Reply(settings={**self.model.as_settings(self.observer), "train": False}),
        )
        blank = {"start": (), "transitions": (), "emissions": (), "train": True}
        clear = Offer(Text("Clear the typed tables and learn"), lambda: Reply(settings=blank))
        return (
            pictures.state_diagram(Text("State diagram"), self.model.names, self.model.transitions),
            Beside(pictures.table_grids(self.model, self.observer)),
            Beside((copy, clear)) if self.typed else copy,
        )

    def _about_states(self) -> Report:
        stay = np.diag(self.model.transitions)
        state = int(np.where(stay < 1 - 1e-6, stay, -1.0).argmax())
        if stay[state] >= 1 - 1e-6:
            return (Text("No state is ever left."), *self.observer.statement())
        return (
            Text(
                "An arrow is the probability of the next state. Once entered, state {state} lasts "
                "this many steps on average:",
                state=state + 1,
            ),
            Formula(Fraction(1, ("1 − ", stay[state])), " = ", 1 / (1 - stay[state])),
            *self.observer.statement(),
        )

    def _trellis(self, kind: int, begin: float = 1) -> Steps[Report]:
        data = self._data
        low, high = data.sequence_at(int(begin) - 1)
        first = max(min(int(begin) - 1, high - WIDTH) - low, 0)
        shown = range(first, min(first + WIDTH, high - low))
        sequence = data.take(np.arange(low, high))
        trellis = yield from Trellis.of(self.model, self.observer, sequence, first, shown.stop)
        chosen, step = list(pass_titles())[kind], shown[min(len(shown) - 1, 1)]
        return (
            trellis.chart(chosen, shown, shown, traced=shown if chosen == "viterbi" else range(0)),
            Text(
                "The sequence that begins at row {row} has {length:step|steps}. Its probability is "
                "{whole}, of which the best path has {best}.",
                row=sequence.ids[0],
                length=len(sequence),
                whole=power(trellis.log_likelihood),
                best=power(trellis.log_best),
            ),
            *trellis.working(chosen, step, trellis.leader(chosen, step)),
        )

    def _likelihood(self) -> Report:
        caption = Text("Baum–Welch never lowers the likelihood, and stops when it levels off.")
        return (pictures.likelihood_chart(self.history, caption),)

    def _chain(self, column: int) -> Report:
        chosen, order = self._chained[column], self._sequences
        names, counts = pictures.markov_chain(chosen, chosen.codes[order.rows], order.first)
        totals = counts.sum(axis=1, keepdims=True)
        shares = counts / np.maximum(totals, 1)

        def worked(i: int, j: int) -> Reply:
            sentence = Text(
                "Of the {total} steps after {before}, {count} are {after}.",
                total=totals[i, 0],
                count=counts[i, j],
                before=names[i],
                after=names[j],
            )
            ratio = Fraction(counts[i, j], totals[i, 0])
            formula = Formula(f"P({names[j]} | {names[i]})", " = ", ratio, " = ", shares[i, j])
            return Reply(explain=(sentence, formula) if totals[i, 0] else (sentence,))

        caption = None
        if len(names) == pictures.CHAINED_LABELS < len(chosen.labels):
            caption = Text("Only the {count} commonest labels are counted.", count=len(names))
        title = Text("Transitions, from row to column")
        return (
            pictures.state_diagram(Text("Markov chain of {name}", name=chosen.name), names, shares),
            Grid(title, names, shares, names, shade=shares, on_cell=worked, caption=caption),
        )


def _about_trellis() -> Report:
    return (
        Text(
            "One cell of the chosen pass is worked out under the picture. Click any other cell to "
            "see the sum or maximum that fills it."
        ),
    )


def _about_chains() -> Report:
    return (
        Text(
            "In a plain Markov chain nothing is hidden: the labels are the states, and the "
            "transitions are simply counted. Click a cell to see its count."
        ),
    )
