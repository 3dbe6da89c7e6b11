"""RIPPER (Cohen, *Fast effective rule induction*, 1995), as WEKA's JRip.

Where a table's rows must stay together or run in time, the pruning rows are held out likewise.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.compute.random_numbers import Shuffler
from algorithms.compute.weights import counting_weights
from algorithms.contract import weka
from algorithms.contract.methods import Learner
from algorithms.contract.steps import Step, Steps, aside, stages
from algorithms.core.record import Floats, Ints, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.evaluation.baseline import learnable_rows
from algorithms.methods.rules.ripper import replay, seeding
from algorithms.methods.rules.ripper.covering import Covering
from algorithms.methods.rules.ripper.growing import NO_CONDITIONS, Examples
from algorithms.methods.rules.ripper.lengths import Lengths
from algorithms.methods.rules.ripper.model import RipperRules
from algorithms.pipeline.folds import held_part
from algorithms.rule_lists.kernels import AT_MOST, EQUAL, Rules, first_covering

SORTING, LEARNING = stages({N_("Sorting the columns"): 1, N_("Making rules"): 50})
ADDING, OPTIMISING = stages({N_("Making rules"): 1, N_("Optimising the rules"): 4})


class Ripper(Learner):
    kind = "ripper"
    title = N_("RIPPER (JRip)")
    about = N_(
        "Takes the classes from the rarest up. It grows a rule one condition at a time, prunes it "
        "on rows held out, and removes the rows that it covers, until more rules no longer pay."
    )
    suits = N_("A few short rules that describe the rarer classes, even in noisy data.")
    source = "Cohen, Fast effective rule induction (1995)"
    order = 23
    schemes = (
        weka.Scheme(
            "weka.classifiers.rules.JRip",
            weka.Value("F", "folds"),
            weka.Value("N", "min_positive"),
            weka.Value("O", "optimisations"),
            weka.Value("S", "seed"),
            weka.Flag("P", prune=False),
            seed=1,
        ),
    )

    prune: bool = setting(True, N_("Prune"))
    min_positive: float = setting(
        2.0,
        N_("Least rows for a rule"),
        help=N_("A condition is added only if the rule still covers this many rows of its class."),
        gt=0.0,
    )
    optimisations: int = setting(
        2,
        N_("Optimisation passes"),
        help=N_("Each pass sets every pruned rule against two newly grown rivals."),
        ge=0,
        le=100,
    )
    folds: int = setting(
        3,
        N_("Parts"),
        help=N_("The rows are dealt into this many parts, and one is held out for pruning."),
        advanced=True,
        ge=2,
        le=100,
    )
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[RipperRules]:
        table = learnable_rows(table)
        (weights, notices), codes = counting_weights(table), table.y.codes
        examples = yield from SORTING.quietly(Examples.of(table))
        conditions = yield from aside(examples.possible_conditions())
        shuffler = seeding.seeded(table, self.seed)
        totals = np.asarray(np.bincount(codes, weights, len(table.y.labels)), np.float64)
        classes = seeding.rarest_first(totals, shuffler)
        deal = partial(
            self._deal, table.with_columns([table.y]), np.argsort(classes)[codes], shuffler
        )
        yield SORTING.step(partial(replay.explain_order, table.y, totals, classes))

        rules: list[Floats] = []
        rows, answers = np.arange(table.rows), []
        for rank, turn in enumerate(LEARNING.split(len(classes) - 1)):
            label = int(classes[rank])
            if not (codes[rows] == label).any():
                continue
            sided = replace(examples, signed=np.where(codes == label, weights, -weights))
            lengths = Lengths(conditions, totals[label] / totals[classes[rank:]].sum())
            account = replay.Account(table, label, len(rules))
            covering = Covering(
                sided, rows, lengths, deal if self.prune else None, self.min_positive, account
            )
            yield from turn.run(self._learn(covering))
            rules += map(_simplified, covering.rules)
            answers += [label] * len(covering.rules)
            rows = covering.uncovered()

        if not rules and np.count_nonzero(totals) > 1:
            notices += (Text("No rule was worth keeping, so every row gets the commonest class."),)
        listed, width = Rules.of([*rules, NO_CONDITIONS]), len(totals)
        first = first_covering(listed, examples.addresses, np.arange(table.rows))
        counts = np.bincount(first * width + codes, weights, (len(rules) + 1) * width)
        model = RipperRules(
            schema_table=table.with_columns([*table.inputs, table.y]).schema(),
            **listed._asdict(),
            counts=np.asarray(counts, np.float64).reshape(-1, width),
            answers=np.array([*answers, classes[-1]]),
            notices=notices,
        )
        yield LEARNING.step(partial(replay.explain_end, model, table))
        return model

    def _learn(self, covering: Covering) -> Steps[None]:
        yield from ADDING.run(covering.add_rules())
        for turn in OPTIMISING.split(self.optimisations if self.prune else 0):
            yield from turn.run(covering.optimise())

    def _deal(
        self, target: Table, ranks: Ints, shuffler: Shuffler, rows: Ints
    ) -> Steps[tuple[Ints, Ints]]:
        """The rows that grow a rule, and those that prune it."""
        if target.units is not None:
            fold = yield from aside(held_part(target.take(rows), self.folds, shuffler.seed()))
            return (rows[fold.train()], rows[fold.test()]) if fold else (rows, rows[:0])
        yield Step()
        dealt = seeding.dealt(rows, ranks[rows], self.folds, shuffler)
        growing = len(dealt) * (self.folds - 1) // self.folds
        return dealt[:growing], dealt[growing:]


def _simplified(rule: Floats) -> Floats:
    """Without the bounds that a later one in the rule makes needless."""
    tests = rule.tolist()

    def implied(place: int) -> bool:
        column, relation, value, _ = tests[place]
        sign = 1 if relation == AT_MOST else -1
        tighter = (
            t[:2] == [column, relation] and sign * t[2] <= sign * value for t in tests[place + 1 :]
        )
        return relation != EQUAL and any(tighter)

    return rule[[not implied(place) for place in range(len(tests))]]
