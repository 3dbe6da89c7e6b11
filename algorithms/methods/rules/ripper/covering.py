"""The rules for one class: add them while they pay for their length, then optimise them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from algorithms.contract.steps import Step, Steps, aside
from algorithms.core.record import Floats, Ints
from algorithms.methods.rules.ripper.growing import NO_CONDITIONS, Examples
from algorithms.methods.rules.ripper.lengths import Lengths, mostly_wrong
from algorithms.methods.rules.ripper.replay import Account, Verdict
from algorithms.rule_lists.kernels import EPSILON, Rules, first_covering

SURPLUS_BITS = 64
"""How far the description length may rise above its least before no more rules are added."""


@dataclass(eq=False)
class Covering:
    """`rows` are those that earlier classes left. `deal` parts rows into those that grow a rule
    and those that prune it; without it rules are not pruned. `least` is the positive weight that
    a rule must cover."""

    examples: Examples
    rows: Ints
    lengths: Lengths
    deal: Callable[[Ints], Steps[tuple[Ints, Ints]]] | None
    least: float
    account: Account
    rules: list[Floats] = field(default_factory=list)

    def add_rules(self, left: Ints | None = None, next_deal: Ints | None = None) -> Steps[None]:
        """Cover the positives in `left`; at first that is all rows, in the order of their first
        deal. Orders matter only so that the draws are WEKA's."""
        examples, everything = self.examples, self.examples.tally(self.rows)[0]
        length = least = self.lengths.of_errors([0.0, 0.0], everything.tolist())
        source = self.rows if next_deal is None else next_deal
        while left is None or examples.tally(left)[0, 0] > EPSILON:
            growing, pruning = (yield from self.deal(source)) if self.deal else (source, source[:0])
            left = np.concatenate([growing, pruning]) if left is None else left
            rule, turns = yield from aside(examples.grown(NO_CONDITIONS, growing, self.least))
            yield from self.account.growth(len(self.rules), rule, turns, growing)
            if len(pruning) and len(rule):
                judged = examples.pruning(rule, pruning)
                yield Step(None, partial(self.account.pruned, rule, judged, pruning))
                rule = rule[: judged.kept]

            covered = examples.covers(rule, left)
            rest, own = examples.tally(left, covered, 2)
            earlier = everything - own - rest
            tallies = np.array([earlier, own, rest]), np.array([earlier, 0 * own, own + rest])
            price = self.lengths.price(len(rule), *tallies, ())
            verdict = Verdict(own, self.lengths.of_rule(len(rule)), price, length, least)
            length += price
            least = min(least, length)
            if length > least + SURPLUS_BITS or own[0] <= EPSILON or mostly_wrong(*own):
                yield Step(None, partial(self.account.discarded, rule, verdict, left, SURPLUS_BITS))
                return
            self.rules.append(rule)
            explain = partial(self.account.added, len(self.rules) - 1, rule, verdict, left)
            yield Step(1 - rest[0] / everything[0], explain)
            source = left = left[~covered]

    def optimise(self) -> Steps[None]:
        """Set each rule against a revision and a replacement, then cover what is left, and last
        delete the rules that do not pay for themselves."""
        examples, rules = self.examples, self.rules
        everything, left, source = examples.tally(self.rows)[0], self.rows, self.rows
        later = np.zeros(len(examples.signed), np.int64)  # each row's first rule after this one
        for number, old in enumerate(rules):
            if examples.tally(left)[0, 0] <= EPSILON:
                del rules[number:]
                break
            stale = left[later[left] <= number]
            later[stale] = number + 1 + self._first(rules[number + 1 :], stale)
            assert self.deal is not None
            growing, pruning = yield from self.deal(source)
            if not examples.covers(old, left).any():
                source = np.concatenate([growing, pruning])
                continue
            pruning = pruning[later[pruning] == len(rules)]
            replacement = yield from self._variant(NO_CONDITIONS, growing, pruning)
            revision = yield from self._variant(
                old, growing[examples.covers(old, growing)], pruning
            )
            variants = [old, revision, replacement]

            lines, count = later[left] - number + 1, len(rules) - number + 2
            without, sizes = (
                examples.tally(left, lines, count),
                [len(r) for r in rules[number + 1 :]],
            )
            without[0] = earlier = everything - without.sum(axis=0)
            prices, owned = [], []
            for variant in variants:
                tally = examples.tally(
                    left, np.where(examples.covers(variant, left), 1, lines), count
                )
                tally[0] = earlier
                prices.append(self.lengths.price(len(variant), tally, without, sizes))
                owned.append(tally[1])
            best = min(range(len(variants)), key=prices.__getitem__)
            rules[number] = variants[best]
            explain = partial(self.account.optimised, number, variants, owned, prices, best)
            yield Step((number + 1) / len(rules), explain)
            source = left = left[~examples.covers(rules[number], left)]
        yield from _standing_still(self.add_rules(left, source))

        tally = examples.tally(self.rows, self._first(rules, self.rows), len(rules) + 1)
        dropped, _ = self.lengths.drops(tally, list(map(len, rules)), reversed(range(len(rules))))
        if dropped:
            yield Step(None, partial(self.account.deleted, tuple(rules), tally, dropped))
        self.rules = [rule for number, rule in enumerate(rules) if number not in dropped]

    def uncovered(self) -> Ints:
        return np.asarray(self.rows[self._first(self.rules, self.rows) == len(self.rules)])

    def _first(self, rules: list[Floats], rows: Ints) -> Ints:
        return first_covering(Rules.of(rules), self.examples.addresses, rows)

    def _variant(self, start: Floats, growing: Ints, pruning: Ints) -> Steps[Floats]:
        rule, _ = yield from aside(self.examples.grown(start, growing, self.least))
        return rule[: self.examples.pruning(rule, pruning, by_accuracy=True).kept]


def _standing_still(steps: Steps[None]) -> Steps[None]:
    """The steps stay in the replay, but do not move the progress bar back."""
    for step in steps:
        yield replace(step, progress=None)
