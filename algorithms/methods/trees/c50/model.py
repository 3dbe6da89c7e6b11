"""What C5.0 fits: one or more trees or rule sets, each grown on reweighted rows, that vote."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.machine.cells import addresses
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.shapley import Shapley
from algorithms.contract.steps import Step, Steps, finish
from algorithms.contract.views import View
from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.trees.c50 import replay as trials
from algorithms.methods.trees.c50 import views as rule_sets
from algorithms.methods.trees.c50.rule_set import RuleSet
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.engine.tree import Tree
from algorithms.methods.trees.explain import listings
from algorithms.methods.trees.explain.growth import Growth
from algorithms.methods.trees.explain.replay import replay
from algorithms.methods.trees.method import Member
from algorithms.methods.trees.model import TreeModel
from algorithms.plots.batches import gathered
from algorithms.report.blocks import Report

_ANSWERS_AT_ONCE = 200_000


def reweighted(weights: Floats, wrong: Bools) -> Floats:
    """Move weight from the right rows to the wrong ones, halfway to an even balance. The wrong
    rows share it equally, which keeps a few noisy rows from taking over as they can in AdaBoost."""
    right = float(weights[~wrong].sum())
    moved = (right - float(weights[wrong].sum())) / 4
    return np.where(
        wrong, weights + moved / wrong.sum(), np.maximum(weights * (1 - moved / right), 1e-3)
    )


def answers(tree: Tree, rules: RuleSet | None, places: Ints, rows: int) -> Floats:
    """One member's class probabilities."""
    if rules is not None:
        return rules.predict(tree, places, rows)
    shares = np.zeros((rows, tree.class_count))
    tree.add_predictions(places, np.arange(rows, dtype=np.int32), shares)
    return shares


def training_answers(
    tree: Tree, rules: RuleSet | None, training: Training
) -> Iterator[tuple[slice, Floats]]:
    size = _ANSWERS_AT_ONCE // (tree.class_count + (0 if rules is None else len(rules) // 10))
    for part in pool.chunks(training.table.rows, max(size, 1)):
        rows = training.table.take(part)
        places = addresses([rows[column.name] for column in training.columns], rows.rows)
        yield part, answers(tree, rules, places, rows.rows)


def wrong_rows(tree: Tree, rules: RuleSet | None, training: Training) -> Steps[Bools]:
    wrong = np.empty(training.table.rows, np.bool_)
    for part, shares in training_answers(tree, rules, training):
        wrong[part] = shares.argmax(axis=1) != training.data.target[part]
        yield Step(part.stop / len(wrong))
    return wrong


def cheapest_classes(member: Member, costs: Floats, factors: Floats) -> Member:
    """Give each node the class with the least expected cost, which need not be its heaviest."""
    tree, value, parents = member.tree, member.tree.value.copy(), member.tree.parents
    for node in range(tree.size):
        expected = (tree.counts(node) / factors) @ costs
        value[node] = expected.argmin() if tree.weight[node] else value[parents[node]]
    error = np.maximum(tree.weight - listings.class_weight(tree, value), 0.0)
    return member.changed(pruned=tree.changed(value=value, error=error))


def first_trial(
    table: Table, names: Sequence[str], factors: Floats, sample: int, seed: int
) -> Training:
    """The rows as the first tree sees them."""
    table = table.labelled_rows()
    if sample:
        table = table.take(spread_sample(table.rows, sample, seed))
    training = Training.of(table, names)
    return training.weighted(training.weights * factors[training.data.target.astype(np.int64)])


class BoostedTrees(TreeModel):
    """`costs` has no rows unless they were given; a row's weight was multiplied by its class's
    entry in `factors`. `sample` is the number of rows learned from, or 0 for all. The weights of
    each trial are not kept, but worked out again from the members before it."""

    kind = "committee"
    rule_sets: tuple[RuleSet, ...]
    costs: Floats
    factors: Floats
    sample: int
    seed: int
    winnowed: tuple[str, ...]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        classes = len(self.schema_table.y.labels)
        if self.costs.shape not in ((0, classes), (classes, classes)) or self.factors.shape != (
            classes,
        ):
            raise ValueError("costs")
        if len(self.rule_sets) not in (0, len(self.members)):
            raise ValueError("rules")
        return self

    def predict(self, table: Table) -> Floats:
        """With costs, a class scores the inverse of the expected cost of predicting it, so that
        the highest score is the cheapest answer. Rules made on weighted rows heed them already."""
        places = addresses([table[name] for name in self.names], table.rows)
        shares = np.zeros((table.rows, len(self.factors)))
        for member in range(len(self.members)):
            shares += answers(*self._voter(member), places, table.rows) / len(self.members)
        if not len(self.costs) or (self.rule_sets and np.ptp(self.factors)):
            return shares
        expected = (shares / self.factors) @ self.costs
        scores = 1 / (expected / np.maximum(expected.max(axis=1, keepdims=True), 1e-300) + 1e-12)
        return np.asarray(scores / scores.sum(axis=1, keepdims=True))

    def shapley(self, table: Table) -> Shapley | None:
        return None if self.rule_sets or len(self.costs) else super().shapley(table)

    def used(self, table: Table) -> tuple[str, ...]:
        return self.names

    def training(self, table: Table, member: int = 0) -> Training:
        super().training(table)
        training = first_trial(table, self.names, self.factors, self.sample, self.seed)
        for earlier in range(member):
            wrong = finish(wrong_rows(*self._voter(earlier), training))
            training = training.weighted(reweighted(training.weights, wrong))
        return training

    def growth(self, table: Table, member: int = 0) -> Growth:
        title = Text("Trial {number} of {count}", number=member + 1, count=len(self.members))
        training = self.training(table, member)
        return self.method.growth(
            training, self.members[member], title if len(self.members) > 1 else None
        )

    def size(self) -> int:
        return sum(map(len, self.rule_sets)) if self.rule_sets else super().size()

    def headline(self) -> Text:
        return (
            Text("{count:rule|rules}", count=self.size()) if self.rule_sets else super().headline()
        )

    def facts(self) -> dict[str, Any]:
        facts = {**super().facts(), "trials": len(self.members), "winnowed": list(self.winnowed)}
        shares = np.mean([listings.usage(member.tree) for member in self.members], axis=0)
        if self.rule_sets:
            facts["rule_count"] = self.size()
            facts["rules"] = facts["text"] = rule_sets.text(self.rule_sets[0], self.words())
        return {**facts, "usage": dict(zip(self.names, shares.tolist(), strict=True))}

    def explain_row(self, row: Table, table: Table) -> Report:
        words = [self.words(member) for member in range(len(self.members))]
        if self.rule_sets:
            return rule_sets.row_rules(self.rule_sets, words, row, self.predict(row)[0])
        if len(words) > 1:
            return listings.row_votes(words, row, self.predict(row)[0])
        return super().explain_row(row, table)

    def views(self, table: Table) -> tuple[View, ...]:
        boosting = View(
            "boosting",
            Text("Boosting"),
            partial(self._boosting, table),
            explain=trials.about_boosting,
        )
        return (*super().views(table), *([boosting] if len(self.members) > 1 else []))

    def rules_report(self, table: Table, member: int = 0) -> Report:
        if not self.rule_sets:
            return super().rules_report(table, member)
        return rule_sets.report(self.rule_sets[member], self.words(member), table)

    def replay(self, table: Table) -> Iterator[Step]:
        if self.winnowed:
            yield Step(None, partial(trials.explain_winnowing, self.names, self.winnowed))
        if len(self.members) == 1:
            yield from self._member_steps(table, 0)
            return

        def one(member: int) -> Iterator[Step]:
            explain = partial(self._explain_trial, table, member)
            yield Step(None, explain, partial(self._member_steps, table, member))
            if member + 1 < len(self.members):
                yield Step(None, partial(self._explain_weights, table, member))

        yield from gathered(range(len(self.members)), one, partial(self._explain_vote, table))
        yield Step(None, partial(self._explain_vote, table, range(len(self.members))))

    def _voter(self, member: int) -> tuple[Tree, RuleSet | None]:
        rules = self.rule_sets[member] if self.rule_sets else None
        return self.members[member].tree, rules

    def _member_steps(self, table: Table, member: int) -> Iterator[Step]:
        yield from replay(self.growth(table, member))
        if self.rule_sets:
            yield from rule_sets.steps(self.rule_sets[member], self.words(member), table)

    def _explain_trial(self, table: Table, member: int) -> Report:
        growth = self.growth(table, member)
        return trials.explain_trial(
            growth, member, finish(wrong_rows(*self._voter(member), growth.training))
        )

    def _explain_weights(self, table: Table, member: int) -> Report:
        training = self.training(table, member)
        wrong = finish(wrong_rows(*self._voter(member), training))
        return trials.explain_weights(training, wrong, reweighted(training.weights, wrong))

    def _explain_vote(self, table: Table, members: range) -> Report:
        errors = finish(self._errors(table, members.stop))
        return trials.explain_vote(*errors)

    def _boosting(self, table: Table) -> Steps[Report]:
        errors = yield from self._errors(table, len(self.members))
        return (
            trials.error_chart(*errors),
            trials.error_grid(*errors, [m.tree.leaves for m in self.members]),
        )

    def _errors(self, table: Table, count: int) -> Steps[tuple[Floats, Floats]]:
        """Each trial's error on its own weights, and the training error of the vote so far."""
        first = training = self.training(table)
        votes = np.zeros((first.table.rows, len(self.factors)), np.float32)
        own, together = np.zeros(count), np.zeros(count)
        for member in range(count):
            wrong = np.empty(len(votes), np.bool_)
            for part, shares in training_answers(*self._voter(member), first):
                wrong[part] = shares.argmax(axis=1) != first.data.target[part]
                votes[part] += shares
                yield Step(member / count)
            own[member] = np.average(wrong, weights=training.weights)
            together[member] = np.average(
                votes.argmax(axis=1) != first.data.target, weights=first.weights
            )
            if member + 1 < count:
                training = training.weighted(reweighted(training.weights, wrong))
        return own, together
