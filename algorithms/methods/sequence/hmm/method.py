"""Hidden Markov models as a clusterer of ordered rows (Rabiner 1989).

A row's cluster is its state on the Viterbi path. Given the state, columns are independent: a table
of probabilities for each nominal one, and a normal curve for each numeric one.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from algorithms.compute.encoding import Scale, scale_setting
from algorithms.contract.methods import Clusterer, Objection
from algorithms.contract.steps import Step, Steps, stages
from algorithms.core.record import Ints, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.sequence import pictures, replay
from algorithms.methods.sequence.baum_welch import TRIAL_ROWS, BaumWelch, Learned
from algorithms.methods.sequence.grouping import (
    Sequences,
    check_width,
    grouping_notices,
    guess_sequence_column,
    is_clock,
    observable,
    sequence_setting,
)
from algorithms.methods.sequence.hmm.model import HmmModel
from algorithms.methods.sequence.observations import Observations, Observer, check_size
from algorithms.methods.sequence.parameters import (
    MAX_STATES,
    Parameters,
    Typed,
    typed_states,
    typed_tables,
)
from algorithms.methods.sequence.passes import forward, viterbi
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula

LEARNING, DECODING = stages({N_("Learning the tables"): 19, N_("Finding the best path"): 1})


class Hmm(Clusterer):
    kind = "hmm"
    title = N_("Hidden Markov model")
    about = N_(
        "Finds hidden states behind rows that come in order. Each state emits observations in its "
        "own way, and the next state depends only on the present one."
    )
    suits = N_("Rows in time order that pass through a few phases, such as a signal or a log.")
    source = "Rabiner (1989), A tutorial on hidden Markov models"
    order = 40
    reads_later_rows = True

    states: int = setting(2, N_("States"), ge=1, le=MAX_STATES)
    sequence: str = sequence_setting()
    observed: tuple[str, ...] = setting(
        (),
        N_("Observed columns"),
        editor="columns",
        help=N_("Left empty, every input is observed except those that only count time."),
    )
    train: bool = setting(
        True,
        N_("Learn the tables"),
        help=N_("Turn this off to decode with the tables typed under Advanced, as they are."),
    )
    start: Typed = setting(
        (), N_("Start probabilities"), advanced=True, help=N_("One number for each state.")
    )
    transitions: Typed = setting(
        (),
        N_("Transitions"),
        advanced=True,
        help=N_("A row for each state: the probability of moving from it to each state."),
    )
    emissions: Typed = setting(
        (),
        N_("Emissions"),
        advanced=True,
        help=N_(
            "A row for each state: the probability of each label in the column's order, or the "
            "mean and standard deviation of a number."
        ),
    )
    one_sequence: bool = setting(
        False,
        N_("All rows are one sequence"),
        advanced=True,
        help=N_("Uses no sequence column, even where one could be guessed."),
    )
    restarts: int = setting(10, N_("Restarts"), advanced=True, ge=1, le=1000)
    max_iterations: int = setting(500, N_("Most iterations"), advanced=True, ge=1, le=100_000)
    tolerance: float = setting(
        1e-6,
        N_("Least gain"),
        advanced=True,
        help=N_("Learning stops when an iteration gains less log-likelihood a row than this."),
        ge=0.0,
    )
    scale: Scale = scale_setting("none")
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[HmmModel]:
        self.check(table)
        states = typed_states(self.start, self.transitions, self.emissions) or self.states
        sequence = self._sequence(table)
        sequences = Sequences.of(table, sequence)
        yield Step()
        observer, notices = yield from self._observer(table, sequence, sequences)
        typed, rescaled = typed_tables(self.start, self.transitions, self.emissions, observer)
        notices += rescaled
        if states != self.states:
            notices.append(Text("The typed tables have {count:state|states}.", count=states))
        check_size(table.rows, states, len(observer.columns))
        data = yield from observer.reading(table, sequences)
        narrator = replay.Narrator(observer, data)
        if self.train:
            trainer = BaumWelch(observer, self.max_iterations, self.tolerance)
            learning = trainer.learn(data, states, self.restarts, self.seed, typed)
            learned = yield from LEARNING.run(learning)
            model, history = learned.model, learned.history
            notices += _training_notices(learned, data)
        else:
            model = Parameters(**{"start": np.full(states, 1 / states), **typed})
            history = np.array([(yield from forward(model, data))[1].sum()])
        path, log_best = yield from viterbi(model, data)
        yield from narrator.trellis_steps(
            model, ("viterbi",) if self.train else ("forward", "viterbi")
        )
        yield DECODING.step(partial(_decoded, narrator, model, path, log_best))
        if self.train and (idle := states - np.count_nonzero(np.bincount(path))):
            notices.append(Text("The best path never visits {count:state|states}.", count=idle))
        return HmmModel(
            assignments=sequences.in_table_order(path),
            count=states,
            observer=observer,
            parameters=model,
            history=history,
            log_best=log_best,
            typed=bool(typed),
            notices=tuple(notices),
        )

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if not table.rows:
            return super().objections(table)
        if unknown := [n for n in (self.sequence, *self.observed) if n and n not in table]:
            reason = Text(
                "There is no column {name}. Columns: {all}.", name=unknown, all=table.names
            )
        elif self.sequence in self.observed:
            reason = Text("The sequence column cannot also be observed.")
        elif not self.train and not (self.transitions and self.emissions):
            reason = Text(
                "To decode without learning, type the transitions and emissions under Advanced."
            )
        elif not self.observed and not table.inputs and table.target is None:
            reason = Text("No column can serve as an input.")
        else:
            return ()
        return (Objection(reason),)

    def also_reads(self, table: Table) -> tuple[str, ...]:
        sequence = self._sequence(table)
        return tuple(name for name in (sequence, *self.observed) if name and name in table)

    def _sequence(self, table: Table) -> str | None:
        if self.one_sequence:
            return None
        return self.sequence or guess_sequence_column(table, self.observed)

    def _observer(
        self, table: Table, sequence: str | None, sequences: Sequences
    ) -> Steps[tuple[Observer, list[Text]]]:
        notices = grouping_notices(table, sequence, guessed=not self.sequence)
        columns = [table[name] for name in dict.fromkeys(self.observed)]
        if not columns:
            columns, set_aside = observable(table, sequence, sequences)
            # A file of nothing but symbols opens with those symbols as its target.
            if table.target not in (None, sequence) and all(
                is_clock(c, sequences) for c in columns
            ):
                columns, set_aside = observable(table.with_target(None), sequence, sequences)
                notices.append(
                    Text("{name} is observed, as no other column can be.", name=table.target)
                )
            notices += set_aside
        if np.ptp(table.weights) > 0:
            notices.append(Text("Row weights are ignored: each row is one step of its sequence."))
        check_width(len(columns))
        observer = yield from Observer.fit(
            table, columns, sequence, self.scale, every_label=not self.train
        )
        return observer, notices + observer.cautions(table)


def _training_notices(learned: Learned, data: Observations) -> list[Text]:
    notices = []
    if learned.trials and len(data) > TRIAL_ROWS:
        notices.append(replay.sampled_starts(TRIAL_ROWS))
    if not learned.settled:
        count = len(learned.history) - 1
        notices.append(
            Text("The likelihood was still rising after {count:iteration|iterations}.", count=count)
        )
    if learned.narrow:
        notices.append(
            Text("A state has shrunk onto a single value, so its deviation is held at a minimum.")
        )
    if data.first.all():
        notices.append(Text("Every sequence has one row, so no transition can be learned."))
    return notices


def _decoded(narrator: replay.Narrator, model: Parameters, path: Ints, log_best: float) -> Report:
    shown = slice(0, min(120, len(path)))
    title = Text("The first {count:row|rows}, by state on the best path", count=shown.stop)
    return (
        Text("Each row takes its state on the best path through its sequence."),
        Formula("ln P(", Text("data"), ", ", Text("best path"), ") = ", log_best),
        pictures.sequence_chart(
            title, narrator.observer, narrator.data, shown, 0, path[shown], model.names
        ),
    )
