"""RIPPER's steps: a rule grows, is pruned, and removes the rows that it covers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from algorithms.contract.steps import Step
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Text
from algorithms.methods.rules.ripper.growing import Pruning, Turn
from algorithms.methods.rules.ripper.kernels import COVERED, GAIN, KEY, POSITIVE, SIGN
from algorithms.methods.rules.ripper.lengths import mostly_wrong
from algorithms.report.blocks import Beside, Cell, Grid, Report
from algorithms.report.chart import Axis, Bars, Chart
from algorithms.report.formula import Formula, Fraction, Part, Sub, joined
from algorithms.report.question import Number, Question
from algorithms.rule_lists.model import DecisionList
from algorithms.rule_lists.pictures import condition_words, rule_chart, rule_words

_IN_FULL = 3
"""So many of the first rules grow in a step for each condition; later ones in a step that opens."""
_LISTED = 12


class Verdict(NamedTuple):
    """A new rule's own positive and negative weight; the bits that state it, and its whole price;
    the description length before it, and the least so far."""

    own: Floats
    bits: float
    price: float
    length: float
    least: float


@dataclass(frozen=True, eq=False)
class Account:
    """Explains the work on the class `code`, whose rules follow so many `earlier` ones."""

    table: Table
    code: int
    earlier: int

    @property
    def label(self) -> str:
        return self.table.y.labels[self.code]

    def growth(self, number: int, rule: Floats, turns: list[Turn], rows: Ints) -> Iterator[Step]:
        def each() -> Iterator[Step]:
            for place, turn in enumerate(turns):
                explain = partial(self._condition, rule, place, turn, rows)
                yield Step(None, explain, ask=partial(self._questions, turn))

        if self.earlier + number < _IN_FULL:
            yield from each()
        elif turns:
            yield Step(None, partial(self._grown, rule, turns[-1], rows), each)

    def pruned(self, rule: Floats, judged: Pruning, rows: Ints) -> Report:
        kept, counts = judged.kept, judged.covered.round(3)
        if kept == len(rule):
            sentence = Text(
                "On the pruning rows no shorter rule is worth as much, so it stays whole."
            )
        else:
            sentence = Text(
                "On the pruning rows the rule is worth most with {kept} of its {count} conditions, "
                "so the rest are cut off.",
                kept=kept,
                count=len(rule),
            )
        good, covered = counts[kept, 0], counts[kept].sum()
        worth = Fraction((good, " + 1"), (covered, " + 2"))
        names: list[Label] = [Text("any row")]
        names += [f"& {condition_words(self.table.inputs, test)}" for test in rule]
        grid = Grid(
            Text("The rule, cut after each condition"),
            [self.label, Text("others"), Text("Worth")],
            np.column_stack([counts, judged.worth]),
            names,
            strong=np.outer(np.arange(len(names)) == kept, np.ones(3, np.bool_)),
            faded=np.outer(np.arange(len(names)) > kept, np.ones(3, np.bool_)),
        )
        chart = rule_chart(Text("Pruning rows"), self.table, rule[:kept], rows, rule)
        formula = Formula(Text("worth"), " = ", worth, " = ", judged.worth[kept])
        return sentence, formula, Beside([chart, grid])

    def added(self, number: int, rule: Floats, verdict: Verdict, rows: Ints) -> Report:
        good, bad = verdict.own.round(2)
        sentence = Text(
            "Rule {number} is kept: if {conditions}, then {label}. The rows that it covers, "
            "{good} right and {bad} wrong, are removed.",
            number=self.earlier + number + 1,
            conditions=rule_words(self.table.inputs, rule),
            label=self.label,
            good=good,
            bad=bad,
        )
        title = Text("Rule {number}", number=self.earlier + number + 1)
        return sentence, *_length(verdict), rule_chart(title, self.table, rule, rows)

    def discarded(self, rule: Floats, verdict: Verdict, rows: Ints, surplus: int) -> Report:
        good, bad = verdict.own.round(2)
        if mostly_wrong(*verdict.own) or not good:
            sentence = Text(
                "This rule is right on {good} rows and wrong on {bad}, so it is discarded, and no "
                "more are added for {label}.",
                good=good,
                bad=bad,
                label=self.label,
            )
        else:
            sentence = Text(
                "This rule takes the description length more than {surplus} bits above its least, "
                "{least:.1f}, so it is discarded, and no more are added for {label}.",
                surplus=surplus,
                least=verdict.least,
                label=self.label,
            )
        return sentence, *_length(verdict), rule_chart(Text("Rows left"), self.table, rule, rows)

    def optimised(
        self, number: int, rules: list[Floats], owned: list[Floats], prices: list[float], best: int
    ) -> Report:
        number += self.earlier + 1
        sentence = [
            Text("Rule {number} stays: neither rival gives a shorter description.", number=number),
            Text(
                "Rule {number} gives way to its revision, which was grown on from it.",
                number=number,
            ),
            Text("Rule {number} gives way to a replacement, grown from nothing.", number=number),
        ][best]
        cells: list[list[Cell]] = [
            [price, *own.round(3).tolist(), rule_words(self.table.inputs, rule)]
            for rule, own, price in zip(rules, owned, prices, strict=True)
        ]
        grid = Grid(
            Text("Optimising a rule for {label}", label=self.label),
            [Text("Price in bits"), self.label, Text("others"), Text("If")],
            cells,
            [Text("As it is"), Text("Revision"), Text("Replacement")],
            strong=np.outer(np.arange(3) == best, np.ones(4, np.bool_)),
            caption=Text(
                "A rule's price is what it adds to the description length of the whole list. "
                "Below 0, it saves more bits of errors than it takes to state."
            ),
        )
        least = ("min(", *joined(", ", list(prices)), ")")
        return sentence, Formula(Text("price"), " = ", *least, " = ", prices[best]), grid

    def deleted(self, rules: Sequence[Floats], tally: Floats, dropped: list[int]) -> Report:
        cells: list[list[Cell]] = [
            [*own.round(3).tolist(), rule_words(self.table.inputs, rule)]
            for rule, own in zip(rules, tally[:-1], strict=True)
        ]
        count, gone = len(rules), len(dropped)
        return (
            Text(
                "The faded rules are deleted: the description is no longer without them, or half "
                "of their rows are wrong."
            ),
            Formula(Text("rules"), " = ", count, " − ", gone, " = ", count - gone),
            Grid(
                Text("Rules for {label}", label=self.label),
                [self.label, Text("others"), Text("If")],
                cells,
                [str(self.earlier + number + 1) for number in range(count)],
                faded=np.outer(np.isin(np.arange(count), dropped), np.ones(3, np.bool_)),
            ),
        )

    def _ranked(self, turn: Turn) -> tuple[Floats, list[str]]:
        """The leading columns' lines of `found`, and their conditions in words."""
        columns = np.argsort(-turn.found[:, GAIN], kind="stable")[:_LISTED]
        columns = columns[turn.found[columns, GAIN] > 0]
        found = turn.found[columns]
        tests = np.column_stack([columns, found[:, SIGN], found[:, KEY], 0 * columns])
        return found, [condition_words(self.table.inputs, test) for test in tests]

    def _condition(self, rule: Floats, place: int, turn: Turn, rows: Ints) -> Report:
        found, names = self._ranked(turn)
        good, covered = found[0, [POSITIVE, COVERED]]
        before = turn.positive, turn.covered
        named = {"label": self.label, "condition": names[0], "good": good, "rows": covered}
        if place:
            sentence = Text(
                "The rule for {label} gains the condition {condition}. It now covers {rows} "
                "growing rows, {good} of them rightly.",
                **named,
            )
        else:
            sentence = Text(
                "A new rule for {label} starts with the condition that gains most, {condition}. "
                "It covers {rows} growing rows, {good} of them rightly.",
                **named,
            )
        rise = ("(", *_log_accuracy(good, covered), " − ", *_log_accuracy(*before), ")")
        counts = found[:, POSITIVE], found[:, COVERED] - found[:, POSITIVE]
        grid = Grid(
            Text("The best condition of each column"),
            [self.label, Text("others"), Text("Gain")],
            np.column_stack([*np.round(counts, 3), found[:, GAIN]]),
            names,
            strong=np.outer(np.arange(len(names)) == 0, np.ones(3, np.bool_)),
        )
        chart = rule_chart(Text("Growing rows"), self.table, rule[: place + 1], rows, rule)
        formula = Formula(Text("gain"), " = ", good, " × ", *rise, " = ", found[0, GAIN])
        return sentence, formula, Beside([chart, grid])

    def _questions(self, turn: Turn) -> list[Question]:
        found, names = self._ranked(turn)
        prompt = Text(
            "A rule covers {before} rows, {right} of them rightly. With {condition} added it "
            "covers {rows}, {good} of them rightly. What does that condition gain?",
            before=turn.covered,
            right=turn.positive,
            condition=names[0],
            rows=found[0, COVERED],
            good=found[0, POSITIVE],
        )
        return [Question(prompt, Number(found[0, GAIN], 2))]

    def _grown(self, rule: Floats, last: Turn, rows: Ints) -> Report:
        good, covered = last.found[last.found[:, GAIN].argmax(), [POSITIVE, COVERED]].round(2)
        return (
            Text(
                "A rule for {label} is grown: {conditions}. Open this step to see each condition "
                "being chosen.",
                label=self.label,
                conditions=rule_words(self.table.inputs, rule),
            ),
            Formula(
                Text("confidence"), " = ", Fraction(good, covered), " = ", good / (covered or 1)
            ),
            rule_chart(Text("Growing rows"), self.table, rule, rows),
        )


def explain_order(target: Column, totals: Floats, classes: Ints) -> Report:
    names, sizes = [target.labels[code] for code in classes], totals[classes]
    bars = Bars(np.arange(len(classes), dtype=np.float64), sizes, groups=classes)
    terms: list[Part] = sizes.round(2).tolist()
    return (
        Text(
            "The classes get rules from the rarest up. The commonest, {label}, needs none: it "
            "takes whatever rows are left.",
            label=names[-1],
        ),
        Formula(Text("rows"), " = ", *joined(" + ", terms), " = ", float(sizes.round(2).sum())),
        Chart(Text("Classes in their turn"), Axis(target.name, names), Axis(Text("Rows")), [bars]),
    )


def explain_end(model: DecisionList, table: Table) -> Report:
    errors = round(sum(model.tally(number)[1] for number in range(model.size())), 2)
    rows = round(float(model.counts.sum()), 2)
    return (
        Text(
            "A last rule gives {label} to the rows that no other covers. That makes "
            "{count:rule|rules} in all.",
            label=model.label(model.size() - 1),
            count=model.size(),
        ),
        Formula(Text("training error"), " = ", Fraction(errors, rows), " = ", errors / rows),
        model.grid(table),
    )


def _log_accuracy(good: float, covered: float) -> tuple[Part, ...]:
    return Sub("log", "2"), " ", Fraction((good, " + 1"), (covered, " + 1"))


def _length(verdict: Verdict) -> Report:
    _, bits, price, length, _ = verdict
    errors = price - bits
    change = (" + " if errors >= 0 else " − ", abs(errors))
    name = Text("description length")
    return (
        Formula(name, " = ", length, " + ", bits, *change, " = ", length + price),
        Text(
            "These are the bits so far, the bits that state the rule, and the change in the bits "
            "that list the errors."
        ),
    )
