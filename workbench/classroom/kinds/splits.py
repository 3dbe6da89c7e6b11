"""The scores by which a tree or a rule chooses its column."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import chdtri

from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Text
from algorithms.explore.charts.groups import Groups
from algorithms.explore.charts.significance import LEVEL, chi_square
from algorithms.explore.impurity_calculator import (
    entropy,
    entropy_formula,
    fall,
    gini,
    gini_formula,
)
from algorithms.methods.rules.one_r.method import OneR
from algorithms.report.blocks import Block, Grid
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula, Fraction, Sup
from algorithms.report.question import Choice
from workbench.classroom.dice import Dice, apart, require
from workbench.classroom.exercise import Kind, Posed, Task, added, number, task
from workbench.classroom.tables import (
    MOST_LABELS,
    Needs,
    categories,
    counted_pairs,
    labels,
    with_classes,
    yes_or_no,
)

_BASE_TWO = Text("Use logarithms to base 2: log₂ p = ln p / ln 2.")
_ENTROPY = Text("Entropy is −Σ p log₂ p, where each p is a share of the rows.")
_GINI = Text("Gini impurity is 1 − Σ p², where each p is a class's share of the rows.")
_UNWEIGHTED = Text("That is an unweighted mean. Weight each branch by its share of the rows.")
_WHICH = Text("Which column should the root split on?")


def _counts(table: Table, column: Column) -> Floats:
    """Branches × classes."""
    counts = np.zeros((len(column.labels), len(table.y.labels)))
    np.add.at(counts, (column.codes, table.y.codes), table.weights)
    return counts


def _count_grid(table: Table, column: Column) -> Grid:
    return Grid(column.name, table.y.labels, _counts(table, column).astype(np.int64), column.labels)


def _entropy_task(prompt: Text, name: Text, counts: Floats) -> Task:
    bits = entropy(counts)
    slips = [(bits * math.log(2), _BASE_TWO), (bits * math.log10(2), _BASE_TWO)]
    return task(prompt, number(bits, 3, *slips), _ENTROPY, entropy_formula(name, counts))


def _fall_task(
    table: Table, column: Column, prompt: Text, name: Text, measure: Callable[[Floats], float]
) -> tuple[Task, float]:
    """How far a split lowers the entropy or the Gini impurity."""
    counts = _counts(table, column)
    before, after = measure(counts.sum(axis=0)), [measure(branch) for branch in counts]
    formula, fallen = fall(name, before, after, counts)
    slips = [
        (before - np.mean(after), _UNWEIGHTED),
        (before - fallen, Text("That is what is left after the split. Subtract it from before.")),
    ]
    written, caption = gini_formula, N_("Gini of {branch}")
    if measure is entropy:
        written, caption = entropy_formula, N_("entropy of {branch}")
        slips.append((fallen * math.log(2), _BASE_TWO))
    branches = zip(column.labels, counts, strict=True)
    working = [written(Text(caption, branch=label), branch) for label, branch in branches]
    hint = Text("From the impurity before the split, subtract the weighted mean of the branches.")
    answer = number(fallen, 2, *slips)
    return task(prompt, answer, hint, _count_grid(table, column), *working, formula), fallen


def _gain_task(table: Table, column: Column) -> tuple[Task, float]:
    prompt = Text("What is the information gain of {name}?", name=column.name)
    return _fall_task(table, column, prompt, Text("gain"), entropy)


def _winner(table: Table, dice: Dice, scores: Sequence[float], hint: Text) -> Task:
    ranked, names = sorted(scores), [column.name for column in table.inputs]
    dice.prefer(apart(ranked[-1], ranked[-2], 0.03), apart(ranked[0], 0, 0.05))
    tied = [place for place, score in enumerate(scores) if not apart(score, ranked[-1])]
    verdict = Text("{name} scores highest, with {score}.", name=names[tied[0]], score=ranked[-1])
    return task(_WHICH, Choice(names, tied[0], tied[1:]), hint, verdict)


def _class_counts(table: Table) -> Floats:
    return np.asarray(_counts(table, table.inputs[0]).sum(axis=0))


def _gain(table: Table, dice: Dice) -> Posed:
    tasks, gains = zip(*(_gain_task(table, column) for column in table.inputs), strict=True)
    first = table.inputs[0]
    place = dice.between(0, len(first.labels) - 1)
    branch, label = _counts(table, first)[place], first.labels[place]
    dice.prefer(branch.all(), np.ptp(_class_counts(table)))
    whole = _entropy_task(
        Text("What is the entropy of the classes, in bits?"), Text("entropy"), _class_counts(table)
    )
    part = _entropy_task(
        Text("What is the entropy where {name} is {label}?", name=first.name, label=label),
        Text("entropy of {branch}", branch=label),
        branch,
    )
    winner = _winner(table, dice, gains, Text("The largest gain wins."))
    statement = Text("A tree is to predict {target}, by information gain.", target=table.y.name)
    return Posed((statement,), [whole, part, *tasks, winner], {"label": label})


def _gain_ratio(table: Table, dice: Dice) -> Posed:
    tasks, ratios = [], []
    before = entropy_formula(Text("entropy"), _class_counts(table))
    for column in table.inputs:
        (gained, gain), sizes = _gain_task(table, column), _counts(table, column).sum(axis=1)
        require(column.varies)
        spread, name = entropy(sizes), column.name
        ratios.append(gain / spread)
        prompt = Text("What is the split information of {name}?", name=name)
        tasks += [
            Task(gained.question, (before, *gained.working)),
            _entropy_task(prompt, Text("split information"), sizes),
            task(
                Text("What is the gain ratio of {name}?", name=name),
                number(gain / spread, 2),
                Text("Divide the gain by the split information."),
                Formula(Text("gain ratio"), " = ", Fraction(gain, spread), " = ", gain / spread),
            ),
        ]
    statement = Text(
        "A tree is to predict {target}, by gain ratio. The split information is the entropy of "
        "the branches' sizes.",
        target=table.y.name,
    )
    winner = _winner(table, dice, ratios, Text("The largest gain ratio wins."))
    return Posed((statement,), [*tasks, winner])


def _gini(table: Table, dice: Dice) -> Posed:
    counts, prompt = _class_counts(table), N_("How far does a split on {name} lower the impurity?")
    dice.prefer(np.ptp(counts))
    whole = task(
        Text("What is the Gini impurity of the classes?"),
        number(
            gini(counts), 3, (1 - gini(counts), Text("Subtract the sum of the squares from 1."))
        ),
        _GINI,
        gini_formula(Text("Gini"), counts),
    )
    falls = [
        _fall_task(table, column, Text(prompt, name=column.name), Text("fall in Gini"), gini)
        for column in table.inputs
    ]
    tasks, scores = zip(*falls, strict=True)
    statement = Text(
        "A tree is to predict {target}, by Gini impurity, with a branch for each label.",
        target=table.y.name,
    )
    winner = _winner(table, dice, scores, Text("The largest fall wins."))
    return Posed((statement,), [whole, *tasks, winner])


def _crosstab(dice: Dice) -> Table:
    sizes, yes = dice.several(2, 2, 9), dice.between(2, 8)
    shift = dice.between(-8, 8)
    counts = [sizes[0] * yes + shift, sizes[0] * (10 - yes) - shift]
    counts += [sizes[1] * yes - shift, sizes[1] * (10 - yes) + shift]
    require(shift, min(counts) > 1)
    return counted_pairs(labels("A", [], ("a1", "a2")), yes_or_no("class", []), counts)


def _chi_square(table: Table, dice: Dice) -> Posed:
    column, target = table.columns
    down, across = (Groups(c.name, c.codes, c.labels) for c in table.columns)
    test = chi_square(down, across, table.weights)
    require(test)
    assert test is not None
    dice.prefer(apart(test.p, LEVEL, 0.01))
    observed = _counts(table, column)
    rows, classes, total = observed.sum(axis=1), observed.sum(axis=0), float(observed.sum())
    expected = np.outer(rows, classes) / total
    cells = zip(observed.ravel().tolist(), expected.ravel().tolist(), strict=True)
    terms = added(Fraction(Sup(("(", o, " − ", e, ")"), "2"), e) for o, e in cells)
    swapped = ((observed - expected) ** 2 / observed).sum()
    critical = round(float(chdtri(test.freedom, LEVEL)), 3)
    tasks = [
        task(
            Text(
                "How many rows would have {one} and {other}, if the columns were independent?",
                one=f"{column.name} = {column.labels[0]}",
                other=f"{target.name} = {target.labels[0]}",
            ),
            number(expected[0, 0], 2),
            Text("Multiply the two totals, and divide by the number of all rows."),
            _count_grid(table, column),
            Formula("E = ", Fraction((rows[0], " × ", classes[0]), total), " = ", expected[0, 0]),
        ),
        task(
            Text("What is χ²?"),
            number(test.statistic, 2, (swapped, Text("Divide by the expected count."))),
            Text("Add (observed − expected)² / expected over every cell."),
            Grid(Text("Expected counts"), target.labels, expected, column.labels),
            Formula(Sup("χ", "2"), " = ", *terms, " = ", test.statistic),
        ),
        task(
            Text("How many degrees of freedom are there?"),
            number(
                test.freedom, 0, (observed.size - 1, Text("Take 1 off each side of the table."))
            ),
            Text("Multiply the rows less 1 by the columns less 1."),
            Formula("df = (", len(rows), " − 1) × (", len(classes), " − 1) = ", test.freedom),
        ),
        task(
            Text("The critical value at 5% is {value}. Are the columns related?", value=critical),
            Choice([Text("Related"), Text("Not shown to be related")], int(test.p >= LEVEL)),
            Text("Independence is rejected when χ² is above the critical value."),
            Formula(test.statistic, " > " if test.p < LEVEL else " < ", critical),
        ),
    ]
    statement = Text(
        "Test whether {x} and {y} are independent, by χ² with no continuity correction.",
        x=column.name,
        y=target.name,
    )
    return Posed((statement,), tasks)


def _one_r(table: Table, dice: Dice) -> Posed:
    tasks = []
    for step in OneR().fit(table):
        if step.ask is not None and step.explain is not None:
            working: list[Block] = [b for b in step.explain() if not isinstance(b, Chart)]
            tasks += [Task(question, tuple(working)) for question in step.ask()]
    winner = tasks[-1].question.answer
    dice.prefer(isinstance(winner, Choice) and not winner.tied)
    statement = Text(
        "OneR makes a rule from each column, in which every label predicts its commonest "
        "{target}. It keeps the best rule.",
        target=table.y.name,
    )
    return Posed((statement,), tasks)


def _drawing(*sizes: int) -> Callable[[Dice], Table]:
    return lambda dice: with_classes(dice, *categories(dice, dice.pick((8, 10)), *sizes))


_NEEDS = Needs(labels=2, more=2, classes=MOST_LABELS)
KINDS = (
    Kind("gain", N_("Entropy and information gain"), _NEEDS, _drawing(2, 2), _gain),
    Kind("gain-ratio", N_("Gain ratio"), _NEEDS, _drawing(3, 2), _gain_ratio),
    Kind("gini", N_("Gini impurity"), _NEEDS, _drawing(2, 2), _gini),
    Kind(
        "chi-square",
        N_("The χ² test"),
        Needs(labels=1, classes=MOST_LABELS),
        _crosstab,
        _chi_square,
    ),
    Kind("one-r", N_("OneR"), _NEEDS, _drawing(3, 2, 2), _one_r),
)
