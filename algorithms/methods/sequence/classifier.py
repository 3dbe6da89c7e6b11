"""One hidden Markov model for each class; a sequence takes the class that explains it best.

This is Rabiner's (1989) isolated-word recogniser with class priors. Counts are smoothed and
deviations have a floor, so that one symbol or value which a class never showed cannot rule it out.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.contract.methods import Learner, Objection
from algorithms.contract.models import Predictor
from algorithms.contract.steps import Step, Steps, finish, within
from algorithms.contract.views import Pick, Slider, View
from algorithms.core.record import Floats, Ints, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.methods.sequence import pictures
from algorithms.methods.sequence.baum_welch import BaumWelch, Learned
from algorithms.methods.sequence.grouping import (
    Sequences,
    grouping_notices,
    guess_sequence_column,
    observable,
    sequence_numbers,
    sequence_setting,
)
from algorithms.methods.sequence.observations import Observations, Observer, check_size
from algorithms.methods.sequence.parameters import MAX_STATES, Parameters
from algorithms.methods.sequence.passes import forward, logs
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.chart import Axis, Chart, Line
from algorithms.report.formula import Formula, Fraction

_NARROWEST = 0.01
_REPLAYED_SEQUENCES = 3
_DRAWN_CLASSES = 8


class HmmClassifier(Learner):
    kind = "hmm-classifier"
    title = N_("Hidden Markov classifier")
    about = N_(
        "Labels whole sequences. It learns one hidden Markov model for each class, and picks the "
        "class whose model makes a sequence likeliest."
    )
    source = "Rabiner (1989), A tutorial on hidden Markov models"
    order = 40

    states: int = setting(3, N_("States"), ge=1, le=MAX_STATES)
    sequence: str = sequence_setting()
    smoothing: float = setting(
        0.1,
        N_("Smoothing"),
        advanced=True,
        help=N_("Added to every count, so that nothing is impossible for a class."),
        ge=1e-10,
        le=1e6,
    )
    restarts: int = setting(4, N_("Restarts"), advanced=True, ge=1, le=1000)
    max_iterations: int = setting(100, N_("Most iterations"), advanced=True, ge=1, le=100_000)
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[ClassModels]:
        self.check(table)
        sequence = self._sequence(table)
        notices = grouping_notices(table, sequence, guessed=not self.sequence)
        numbers = sequence_numbers(table, sequence)
        labels, weights, mixed = _sequence_labels(table, numbers)
        if mixed:
            notices.append(
                Text(
                    "The class changes within {count:sequence|sequences}; each is learned under "
                    "its commonest class.",
                    count=mixed,
                )
            )
        yield Step(0.0)
        kept = labels[numbers] >= 0
        if not kept.any():
            raise Problem("No row has a value for the target {target}.", target=table.target)
        table, row_labels = table.take(kept), labels[numbers[kept]]
        sequences = Sequences.numbered(numbers[kept])
        columns, set_aside = observable(table, sequence, sequences)
        observer = yield from Observer.fit(table, columns, sequence, "none")
        floor = np.maximum(observer.resolution, _NARROWEST * observer.deviation)
        observer = observer.changed(resolution=floor)
        check_size(table.rows, self.states, len(columns))
        data = yield from observer.reading(table, sequences)
        owners = row_labels[sequences.rows]
        present = np.unique(owners)
        trainer = BaumWelch(observer, self.max_iterations, 1e-4, self.smoothing)

        def learning(label: int) -> Steps[Learned]:
            own = data.take(np.flatnonzero(owners == label))
            return (yield from trainer.learn(own, self.states, self.restarts, self.seed, {}))

        learned = yield from within(pool.together([learning(c) for c in present]), 0.0, 0.98)
        totals = np.bincount(labels[labels >= 0], weights[labels >= 0])[present].astype(float)
        notices.append(Text("Every row takes its sequence's class, so the measures count rows."))
        model = ClassModels(
            observer=observer,
            labels=table.y.labels,
            classes=present,
            priors=totals / totals.sum(),
            models=tuple(one.model for one in learned),
            notices=(*notices, *set_aside, *observer.cautions(table)),
        )
        for place, label in enumerate(present):
            explain = partial(_class_learned, model, place, totals, learned[place].history[-1])
            yield Step(0.99, explain, partial(_inner_steps, partial(learning, label)))
        bounds = data.bounds
        examples = np.unique(owners[bounds[:-1]], return_index=True)[1][:_REPLAYED_SEQUENCES]
        for number in examples:
            places = np.arange(bounds[number], bounds[number + 1])
            yield Step(1.0, partial(model.verdict, data.take(places)))
        return model

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if found := super().objections(table):
            return found
        sequence = self._sequence(table)
        if sequence is None:
            reason = Text("Choose the sequence column, which tells the sequences apart.")
        elif sequence not in table:
            reason = Text(
                "There is no column {name}. Columns: {all}.", name=sequence, all=table.names
            )
        elif sequence == table.target:
            reason = Text("The sequence column cannot be the target.")
        elif all(column.name == sequence for column in table.inputs):
            reason = Text("No column is left to observe.")
        else:
            return ()
        return (Objection(reason),)

    def also_reads(self, table: Table) -> tuple[str, ...]:
        sequence = self._sequence(table)
        return (sequence,) if sequence is not None and sequence in table else ()

    def fold_groups(self, table: Table) -> Ints:
        return sequence_numbers(table, self._sequence(table))

    def _sequence(self, table: Table) -> str | None:
        return self.sequence or guess_sequence_column(table)


class ClassModels(Predictor):
    """`classes` are the codes, among `labels`, of the classes that training met."""

    kind = "hmm-class-models"
    observer: Observer
    labels: tuple[str, ...]
    classes: Ints
    priors: Floats
    models: tuple[Parameters, ...]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.models or not self.classes.shape == self.priors.shape == (len(self.models),):
            raise ValueError("shapes")
        if not all(model.suits(self.observer) for model in self.models):
            raise ValueError("tables")
        if not np.isin(self.classes, np.arange(len(self.labels))).all():
            raise ValueError("classes")
        return self

    def predict(self, table: Table) -> Floats:
        return finish(self.predicting(table))

    def predicting(self, table: Table) -> Steps[Floats]:
        sequences = Sequences.of(table, self.observer.sequence)
        data, numbers = (yield from self.observer.reading(table, sequences)), sequences.numbers
        scores = np.empty((int(sequences.first.sum()), len(self.models)))
        for place, model in enumerate(self.models):
            _, gains = yield from forward(model, data)
            scores[:, place] = np.bincount(numbers, gains)
            yield Step((place + 1) / len(self.models))
        shares = np.zeros((len(scores), len(self.labels)))
        shares[:, self.classes] = self._shares(scores)
        result: Floats = shares[sequences.in_table_order(numbers)]
        return result

    def explain_row(self, row: Table, table: Table) -> Report:
        """A training row is judged with its sequence, and any other as a sequence of one."""
        same = table.ids == row.ids[0]
        for name in self.observer.used:
            values, value = table[name].values, row[name].values[0]
            same &= np.isnan(values) if np.isnan(value) else values == value
        if same.any():
            numbers = sequence_numbers(table, self.observer.sequence)
            row = table.take(numbers == numbers[same.argmax()])
        return *self.verdict(self.observer.read(row)), *self.notices_for(row)

    def verdict(self, sequence: Observations) -> Report:
        """How the evidence for each class builds up along one sequence."""
        drawn = np.unique(np.linspace(0, len(sequence) - 1, 500).astype(np.int64))
        running = np.column_stack(
            [np.cumsum(finish(forward(model, sequence))[1])[drawn] for model in self.models]
        )
        shares, log_priors = self._shares(running), logs(self.priors)
        ranked = np.argsort(-(running[-1] + log_priors), kind="stable")[:_DRAWN_CLASSES]
        names = [self.labels[self.classes[place]] for place in ranked]
        best = ranked[0]
        sentence = Text(
            "The sequence of {length:step|steps} that begins at row {row} scores highest under "
            "the model of {label}.",
            length=len(sequence),
            row=sequence.ids[0],
            label=names[0],
        )
        formula = Formula(
            *(f"ln P({names[0]})", " + ", "ln P(", Text("sequence"), f" | {names[0]})", " = "),
            *(log_priors[best], " + (", running[-1, best], ") = "),
            log_priors[best] + running[-1, best],
        )
        x, few = np.append(0.0, drawn + 1), len(drawn) <= 40
        lines = [
            Line(
                x, np.append(self.priors[k], shares[:, k]), int(self.classes[k]), name, markers=few
            )
            for k, name in zip(ranked, names, strict=True)
        ]
        chart = Chart(
            Text("Probability of each class as the sequence is read"),
            Axis(Text("Time step"), whole=True),
            Axis(Text("Probability"), limits=(-0.03, 1.03)),
            lines,
        )
        headings = [Text("Prior"), Text("Log-likelihood"), Text("Probability")]
        cells = np.column_stack([self.priors, running[-1], shares[-1]])[ranked]
        return sentence, formula, chart, Grid(Text("Scores"), headings, cells, names)

    def pictured(self, place: int) -> Report:
        model = self.models[place]
        title = Text("States of the class {label}", label=self.labels[self.classes[place]])
        return (
            pictures.state_diagram(title, model.names, model.transitions),
            Beside(pictures.table_grids(model, self.observer)),
        )

    def views(self, table: Table) -> tuple[View, ...]:
        def scored(row: float) -> Report:
            return self.explain_row(table.take(slice(int(row) - 1, int(row))), table)

        pick = Pick("place", Text("Class"), [self.labels[code] for code in self.classes])
        slider = Slider("row", Text("Row"), 1, max(table.rows, 1), 1, whole=True)
        about = Text("Each class has its own states, learned from its own sequences alone.")
        bayes = Text(
            "Each class's model gives the likelihood of the steps read so far. Times the prior, "
            "and scaled to sum to 1, that is the class's probability."
        )
        return (
            View("states", Text("States"), self.pictured, [pick], explain=lambda: (about,)),
            View("evidence", Text("Evidence"), scored, [slider], explain=lambda: (bayes,)),
        )

    def notices_for(self, table: Table) -> tuple[Text, ...]:
        return self.observer.strangers(table)

    def used(self, table: Table) -> tuple[str, ...]:
        return self.observer.used

    def size(self) -> int:
        return sum(model.states for model in self.models)

    def facts(self) -> dict[str, Any]:
        classes = {
            self.labels[code]: {"prior": float(prior), **model.facts(self.observer)}
            for code, prior, model in zip(self.classes, self.priors, self.models, strict=True)
        }
        return {"sequence": self.observer.sequence, "classes": classes}

    def _shares(self, log_likelihoods: Floats) -> Floats:
        scores = log_likelihoods + logs(self.priors)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        shares: Floats = odds / odds.sum(axis=1, keepdims=True)
        return shares


def _sequence_labels(table: Table, numbers: Ints) -> tuple[Ints, Floats, int]:
    """Each sequence's commonest class or -1, its mean weight, and how many have several classes."""
    codes, count = table.y.codes, int(numbers.max()) + 1
    voting = (codes >= 0) & (table.weights > 0)
    classes = max(len(table.y.labels), 1)
    ballots, pairs = pd.factorize(numbers[voting] * classes + codes[voting])
    votes = np.bincount(ballots, table.weights[voting])
    labels = np.full(count, -1)
    rising = pairs[np.argsort(votes, kind="stable")]
    labels[rising // classes] = rising % classes  # the last, and so the greatest, stays
    voters = np.maximum(np.bincount(numbers[voting], minlength=count), 1)
    weights = np.bincount(numbers[voting], table.weights[voting], count) / voters
    return labels, weights, int(np.count_nonzero(np.bincount(pairs // classes) > 1))


def _class_learned(model: ClassModels, place: int, totals: Floats, score: float) -> Report:
    label = model.labels[model.classes[place]]
    sentence = Text(
        "Baum–Welch learns the model of {label} from that class's sequences, and reaches a "
        "log-likelihood of {score:.2f}. Its prior is its share of the sequences.",
        label=label,
        score=score,
    )
    share = Fraction(totals[place], totals.sum())
    formula = Formula(f"P({label})", " = ", share, " = ", model.priors[place])
    return sentence, formula, *model.pictured(place)


def _inner_steps(learning: partial[Steps[Learned]]) -> Iterator[Step]:
    return (step for step in learning() if step.explain is not None)
