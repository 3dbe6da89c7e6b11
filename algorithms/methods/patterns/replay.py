"""The replay of Apriori: the search for a support, each level's join, prune and count, and the
rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.contract.steps import Step
from algorithms.core.record import Ints
from algorithms.core.text import Label, Text
from algorithms.methods.patterns.itemsets import Level
from algorithms.methods.patterns.rules import RuleList, named
from algorithms.methods.patterns.search import Cycle, Search
from algorithms.methods.patterns.views import (
    SUPPORT,
    count_cell,
    rule_text,
    rule_working,
    rules_grid,
)
from algorithms.report.blocks import Cell, Grid, Report
from algorithms.report.formula import Formula, Fraction
from algorithms.report.question import Number, Question, Slip, Subset

_RULES_SHOWN, _ASKED_UP_TO = 50, 12


def steps(search: Search, cycle: Cycle) -> Iterator[Step]:
    items, rules = search.baskets.items, cycle.found.best
    yield Step(None, partial(_support, search, cycle))
    for size, level in enumerate(cycle.levels, 1):
        if size > 1:
            yield Step(None, partial(_join, items, level, len(cycle.levels[size - 2].sets)))
        if size > 2:
            yield Step(None, partial(_prune, items, level), ask=partial(_ask_pruned, items, level))
        if level.counted:
            counting = partial(_count, items, level, cycle.needed, rules.total)
            yield Step(None, counting, ask=partial(_ask_frequent, items, level, cycle.needed))
    if shown := min(search.rules, cycle.found.number, _RULES_SHOWN):
        each = partial(_each_rule, rules, shown)
        yield Step(None, partial(_rules, cycle, shown), each, ask=partial(_ask_rule, rules, 0))


def _braced(items: Sequence[str], members: Ints) -> str:
    return "{" + ", ".join(named(items, members)) + "}"


def _support(search: Search, cycle: Cycle) -> Report:
    total = search.baskets.total
    sentence = Text(
        "A set of items is frequent if it is in at least {needed} of the {total:basket|baskets}.",
        needed=cycle.needed,
        total=total,
    )
    searched = Text(
        "The support was lowered step by step in search of {count:rule|rules}.", count=search.rules
    )
    # Six decimals, so that a low support still gives its count on a calculator.
    support = f"{cycle.support:.6f}".rstrip("0").rstrip(".")
    sign = " = " if abs(float(support) * total - cycle.needed) < 1e-9 else " ≈ "
    header = [SUPPORT, Text("Least confidence or lift"), Text("Itemsets"), Text("Rules")]
    return (
        *[searched] * (len(search.tried) > 1),
        sentence,
        Formula(Text("Baskets"), " = ", support, " × ", total, sign, cycle.needed),
        Grid(Text("Supports tried"), header, search.tried),
    )


def _candidates(title: Text, header: list[Label], cells: list[list[Cell]], count: int) -> Grid:
    some = Text("{shown} of the {count} are shown.", shown=len(cells), count=count)
    return Grid(title, header, cells, caption=some if len(cells) < count else None)


def _join(items: Sequence[str], level: Level, frequent: int) -> Report:
    sets, size = level.tried.sets, level.sets.shape[1]
    rows = [[_braced(items, s) for s in (each[:-1], np.delete(each, -2), each)] for each in sets]
    sentence = Text(
        "Join: two of the {frequent} frequent sets that differ only in their last item make a "
        "candidate of {size} items. Two labels of one column are never joined. That gives "
        "{count:candidate|candidates}.",
        frequent=frequent,
        size=size,
        count=level.joined,
    )
    header: list[Label] = [Text("Frequent set"), Text("Joined with"), Text("Candidate")]
    title = Text("Candidates of {size:item|items}", size=size)
    return (
        sentence,
        Formula(rows[0][0], " ∪ ", rows[0][1], " = ", rows[0][2]),
        _candidates(title, header, [[*row] for row in rows], level.joined),
    )


def _prune(items: Sequence[str], level: Level) -> Report:
    tried, pruned = level.tried, level.joined - level.counted
    cells: list[list[Cell]] = [
        [_braced(items, each), None if place < 0 else _braced(items, np.delete(each, place))]
        for each, place in zip(tried.sets, tried.lacking, strict=True)
    ]
    header: list[Label] = [Text("Candidate"), Text("Subset that is not frequent")]
    title = Text("Candidates of {size:item|items}", size=level.sets.shape[1])
    grid = _candidates(title, header, cells, level.joined)
    return (
        Text(
            "Prune: a set is never commoner than its subsets, so a candidate with a subset that is "
            "not frequent is dropped without being counted."
        ),
        Formula(Text("Left to count"), " = ", level.joined, " − ", pruned, " = ", level.counted),
        replace(grid, faded=np.c_[tried.lacking >= 0, np.zeros(len(cells), np.bool_)]),
    )


def _count(items: Sequence[str], level: Level, needed: float, total: float) -> Report:
    tried, size = level.tried, level.sets.shape[1]
    sets, counts = tried.sets[tried.lacking < 0], tried.counts[tried.lacking < 0]
    verdicts = Text("not frequent"), Text("frequent")
    cells: list[list[Cell]] = [
        [_braced(items, each), count_cell(count), count / total, verdicts[int(count >= needed)]]
        for each, count in zip(sets, counts, strict=True)
    ]
    header: list[Label] = [Text("Candidate"), Text("Baskets"), SUPPORT, ""]
    title = Text("Candidates of {size:item|items}", size=size)
    grid = _candidates(title, header, cells, level.counted)
    formula = Formula(Text("Baskets"), " ≥ ", needed)
    if cells:
        first = _braced(items, sets[0])
        formula = Formula(
            SUPPORT, " ", first, " = ", Fraction(counts[0], total), " = ", counts[0] / total
        )
    return (
        Text(
            "Count: a candidate is frequent if it is in at least {needed:basket|baskets}. That "
            "keeps {frequent} of {count}.",
            needed=needed,
            frequent=len(level.sets),
            count=level.counted,
        ),
        formula,
        replace(grid, faded=np.repeat((counts < needed)[:, None], 4, axis=1)),
    )


def _rules(cycle: Cycle, shown: int) -> Report:
    rules = cycle.found.best
    sentence = Text(
        "Each frequent set is divided into a left and a right side. The divisions that reach "
        "{least} are rules, and there are {count}. This is the best:",
        least=cycle.least,
        count=cycle.found.number,
    )
    return sentence, *rule_working(rules, 0), rules_grid(rules, np.arange(shown))


def _each_rule(rules: RuleList, shown: int) -> Iterator[Step]:
    def explain(rule: int) -> Report:
        return *rule_working(rules, rule), rules_grid(rules, np.arange(rule + 1))

    for rule in range(shown):
        yield Step(None, partial(explain, rule), ask=partial(_ask_rule, rules, rule))


def _ask_pruned(items: Sequence[str], level: Level) -> list[Question]:
    options = [_braced(items, each) for each in level.tried.sets[:_ASKED_UP_TO]]
    pruned = frozenset(np.flatnonzero(level.tried.lacking[:_ASKED_UP_TO] >= 0).tolist())
    hint = Text("Leave out each item in turn, and look for the rest among the frequent sets.")
    return [Question(Text("Which candidates are pruned?"), Subset(options, pruned), hint)]


def _ask_frequent(items: Sequence[str], level: Level, needed: float) -> list[Question]:
    counted = np.flatnonzero(level.tried.lacking < 0)[:_ASKED_UP_TO]
    options = [_braced(items, each) for each in level.tried.sets[counted]]
    frequent = frozenset(np.flatnonzero(level.tried.counts[counted] >= needed).tolist())
    prompt = Text("Which of these sets are in at least {needed:basket|baskets}?", needed=needed)
    return [Question(prompt, Subset(options, frequent))] if options else []


def _ask_rule(rules: RuleList, rule: int) -> list[Question]:
    both, name = rules.count[rule], rule_text(rules, rule)
    hint = Text("Divide by the baskets that hold the left side.")
    slips = [Slip(both / rules.total, hint), Slip(both / rules.right_count[rule], hint)]
    confidence = Number(float(rules.confidence[rule]), slips=slips)
    return [
        Question(Text("What is the confidence of {rule}?", rule=name), confidence),
        Question(
            Text("What is the lift of {rule}?", rule=name), Number(float(rules.lift[rule]), 2)
        ),
    ]
