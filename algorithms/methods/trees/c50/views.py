"""A simplified rule set in words, and how each rule came from its path."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from algorithms.compute.machine.cells import addresses
from algorithms.contract.steps import Step
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text, format_number
from algorithms.methods.trees.c50.rule_set import RuleSet
from algorithms.methods.trees.explain.listings import RULE_FORMATS, rule_heads, rules_caption
from algorithms.methods.trees.explain.wording import Wording, amount
from algorithms.plots.batches import gathered
from algorithms.report.blocks import Cell, Grid, Reply, Report
from algorithms.report.formula import Formula, Fraction
from algorithms.rule_lists.pictures import if_then


def report(rules: RuleSet, words: Wording, table: Table) -> Report:
    return _grid(rules, words, table, len(rules)), _default(rules, words)


def text(rules: RuleSet, words: Wording) -> str:
    labels, lifts, lines = words.schema.y.labels, _lifts(rules, words), []
    for rule, confidence in enumerate(rules.confidence):
        covered, wrong = rules.covered[rule], rules.covered[rule] - rules.correct[rule]
        counts = "/".join(format_number(amount(n), 2) for n in (covered, wrong) if n > 1e-6)
        lines += [
            f"Rule {rule + 1}: ({counts}, lift {lifts[rule]:.1f})",
            f"    {words.rule(rules.conditions(rule))}",
            f"    -> {labels[rules.classes[rule]]} [{confidence:.3f}]",
        ]
    return "\n".join([*lines, f"Default class: {labels[rules.default]}"])


def steps(rules: RuleSet, words: Wording, table: Table) -> Iterator[Step]:
    def one(rule: int) -> Iterator[Step]:
        yield Step(
            None, lambda: (*_working(rules, words, rule), _grid(rules, words, table, rule + 1))
        )

    def many(some: range) -> Report:
        return (
            Text(
                "{count} more rules are made in the same way. Open this step to see each.",
                count=len(some),
            ),
            Formula(Text("rules"), " = ", some.start, " + ", len(some), " = ", some.stop),
            _grid(rules, words, table, some.stop),
        )

    def last() -> Report:
        count = Formula(Text("rules"), " = ", len(rules))
        return _default(rules, words), count, _grid(rules, words, table, len(rules))

    yield from gathered(range(len(rules)), one, many)
    yield Step(None, last)


def row_rules(
    sets: Sequence[RuleSet], trees: Sequence[Wording], row: Table, answer: Floats
) -> Report:
    labels, cells = trees[0].schema.y.labels, []
    for rules, words in zip(sets, trees, strict=True):
        for rule in np.flatnonzero(
            rules.fires(words.tree, _addresses(words, row), row.rows)[0]
        ).tolist():
            cells.append(
                [
                    labels[rules.classes[rule]],
                    rules.confidence[rule],
                    words.rule(rules.conditions(rule)),
                ]
            )
    label = labels[int(answer.argmax())]
    if not cells:
        return (
            Text(
                "No rule applies to this row, so it takes the default class, {label}.", label=label
            ),
        )
    return (
        Text("The rules that apply vote with their confidence, and {label} wins.", label=label),
        Grid(Text("Rules that apply"), [Text("Then"), Text("Confidence"), Text("If")], cells),
    )


def _addresses(words: Wording, table: Table) -> Ints:
    return addresses([table[name] for name in words.schema.names[:-1]], table.rows)


def _lifts(rules: RuleSet, words: Wording) -> Floats:
    priors: Floats = words.tree.counts(0)[rules.classes] / words.tree.weight[0]
    return rules.confidence / np.maximum(priors, 1e-300)


def _default(rules: RuleSet, words: Wording) -> Text:
    return Text(
        "Rules that apply to a row vote with their confidence. If none applies, the "
        "class is {label}.",
        label=words.schema.y.labels[rules.default],
    )


def _grid(rules: RuleSet, words: Wording, table: Table, count: int) -> Grid:
    figures = [rules.covered.round(3), rules.covered / words.tree.weight[0], rules.confidence]
    numbers = np.column_stack([*figures, _lifts(rules, words)]).tolist()
    cells: list[list[Cell]] = [
        [
            words.rule(rules.conditions(rule)),
            words.schema.y.labels[rules.classes[rule]],
            *numbers[rule],
        ]
        for rule in range(count)
    ]
    click = partial(_clicked, rules, words, table)
    return Grid(
        Text("Rule set"),
        rule_heads(),
        cells,
        on_cell=click,
        caption=rules_caption(),
        formats=RULE_FORMATS,
    )


def _clicked(rules: RuleSet, words: Wording, table: Table, rule: int, _: int) -> Reply:
    fired = rules.fires(words.tree, _addresses(words, table), table.rows, slice(rule, rule + 1))
    said = if_then(words.rule(rules.conditions(rule)), words.schema.y.labels[rules.classes[rule]])
    return Reply(explain=(said, *_working(rules, words, rule)), rows=table.ids[fired[:, 0]])


def _working(rules: RuleSet, words: Wording, rule: int) -> Report:
    path, kept = words.tree.line(int(rules.leaves[rule]))[1:], rules.conditions(rule)
    named = {"number": rule + 1, "label": words.schema.y.labels[rules.classes[rule]]}
    if dropped := [words.rule([node]) for node in path if node not in kept]:
        sentence = Text(
            "Rule {number} predicts {label}. It comes from a path of the tree, less the conditions "
            "that did not raise its confidence: {dropped}.",
            dropped=dropped,
            **named,
        )
    else:
        sentence = Text(
            "Rule {number} predicts {label}. It is a path of the tree, and needs all "
            "its conditions.",
            **named,
        )
    confidence, lift = rules.confidence[rule], _lifts(rules, words)[rule]
    share = Fraction((rules.correct[rule], " + 1"), (rules.covered[rule], " + 2"))
    return (
        sentence,
        Formula(Text("confidence"), " = ", share, " = ", confidence),
        Formula(Text("lift"), " = ", Fraction(confidence, confidence / lift), " = ", lift),
    )
