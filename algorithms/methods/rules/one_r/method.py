"""OneR (Holte 1993): one rule for each column, and the one that is right most often wins.

Numbers are cut into intervals as WEKA cuts them. Unlike there, row weights count.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from algorithms.compute import pool
from algorithms.contract import weka
from algorithms.contract.methods import Learner
from algorithms.contract.steps import WHOLE, Step, Steps
from algorithms.core.record import Ints, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem
from algorithms.evaluation.baseline import learnable_rows
from algorithms.methods.rules.one_r.kernels import interval_cuts
from algorithms.methods.rules.one_r.model import OneRule, branch_count, branches_of, explain_winner
from algorithms.methods.rules.one_r.replay import ask_score, ask_winner, explain_candidate


class OneR(Learner):
    kind = "one-r"
    title = N_("OneR")
    about = N_(
        "Builds a rule from each column alone, and keeps the one with the fewest errors. "
        "It shows how far a single column can get."
    )
    source = "Holte (1993), Very simple classification rules perform well on most datasets"
    suits = N_("A first look at any table with a class, and a baseline for other learners.")
    order = 22
    schemes = (weka.Scheme("weka.classifiers.rules.OneR", weka.Value("B", "min_bucket")),)

    min_bucket: int = setting(
        6,
        N_("Rows in an interval"),
        help=N_("An interval of numbers grows until its commonest class has this many rows."),
        ge=1,
        le=10**9,
    )

    def fit(self, table: Table) -> Steps[OneRule]:
        table = learnable_rows(table)
        columns = [column for column in table.inputs if column.missing < table.rows]
        codes = table.y.codes
        jobs = [self._rule(table, codes, column) for column in columns or table.inputs[:1]]
        rules = yield from pool.together(jobs)
        names = tuple(rule.column.name for rule in rules)
        scores = np.array([rule.right.sum() for rule in rules])
        for rule in rules:
            yield WHOLE.step(partial(explain_candidate, rule, table), ask=partial(ask_score, rule))
        best = rules[int(scores.argmax())].changed(candidates=names, scores=scores)
        yield WHOLE.step(partial(explain_winner, best), ask=partial(ask_winner, best))
        return best

    def _rule(self, table: Table, codes: Ints, column: Column) -> Steps[OneRule]:
        classes, cuts = len(table.y.labels), np.zeros(0)
        yield Step()
        if column.labelled:
            branches = branches_of(column, cuts)
        else:
            order = np.argsort(column.values)[: table.rows - column.missing]
            yield Step()
            values, ordered = column.values[order], (codes[order], table.weights[order])
            yield Step()
            cuts = interval_cuts(values, *ordered, classes, float(self.min_bucket))
            yield Step()
            # Values in order find their intervals several times faster.
            branches = np.full(table.rows, branch_count(column, cuts) - 1)
            branches[order] = np.searchsorted(cuts, values, "right")
        yield Step()
        count = branch_count(column, cuts)
        if count * classes > 200_000_000:
            raise Problem(
                "{name} has too many values for {classes} classes. Set it aside.",
                name=column.name,
                classes=classes,
            )
        counts = np.bincount(branches * classes + codes, table.weights, count * classes)
        counts = counts.reshape(count, classes)
        return OneRule(
            schema_table=table.with_columns([column, table.y]).schema(),
            cuts=cuts,
            answers=counts.argmax(axis=1),
            covered=counts.sum(axis=1),
            right=counts.max(axis=1),
            scores=np.zeros(0),
        )
