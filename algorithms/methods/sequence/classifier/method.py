"""One hidden Markov model for each class; a sequence takes the class that explains it best.

This is Rabiner's (1989) isolated-word recogniser with class priors. Counts are smoothed and
deviations have a floor, so that one symbol or value which a class never showed cannot rule it out.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from algorithms.compute import pool
from algorithms.contract.methods import Learner, Objection
from algorithms.contract.steps import Step, Steps, stages
from algorithms.core.record import Floats, Ints, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.methods.sequence.baum_welch import BaumWelch, Learned
from algorithms.methods.sequence.classifier.model import ClassModels
from algorithms.methods.sequence.grouping import (
    Sequences,
    grouping_notices,
    guess_sequence_column,
    observable,
    sequence_numbers,
    sequence_setting,
)
from algorithms.methods.sequence.observations import Observer, check_size
from algorithms.methods.sequence.parameters import MAX_STATES
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula, Fraction

_NARROWEST = 0.01
_REPLAYED_SEQUENCES = 3


(LEARNING,) = stages({N_("Learning the tables"): 1})


class HmmClassifier(Learner):
    kind = "hmm-classifier"
    title = N_("Hidden Markov classifier")
    about = N_(
        "Labels whole sequences. It learns one hidden Markov model for each class, and picks the "
        "class whose model makes a sequence likeliest."
    )
    suits = N_("Whole sequences that each have one class, such as recordings of gestures.")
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
        yield Step()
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

        learned = yield from LEARNING.run(pool.together([learning(c) for c in present]))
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
            yield LEARNING.step(explain, partial(_inner_steps, partial(learning, label)))
        bounds = data.bounds
        examples = np.unique(owners[bounds[:-1]], return_index=True)[1][:_REPLAYED_SEQUENCES]
        for number in examples:
            places = np.arange(bounds[number], bounds[number + 1])
            yield LEARNING.step(partial(model.verdict, data.take(places)))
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
