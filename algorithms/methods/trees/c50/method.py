"""Trees, rules and boosting in the manner of Quinlan's See5/C5.0.

Written from its published descriptions (Kuhn and Johnson, *Applied Predictive Modeling*, 2013,
chapter 14), so it reaches C5.0's accuracy but not its very trees.
docs/trees.md lists the differences.
"""

from __future__ import annotations

from typing import Annotated

import numpy as np
from pydantic import Field

from algorithms.compute.machine.cells import addresses
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.methods import Objection
from algorithms.contract.steps import WHOLE, Step, Steps, aside, stages
from algorithms.core.record import Bools, Floats, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.trees.c45 import confidence_setting, min_leaf_setting, quinlan_policy
from algorithms.methods.trees.c50.model import (
    BoostedTrees,
    answers,
    cheapest_classes,
    first_trial,
    reweighted,
    wrong_rows,
)
from algorithms.methods.trees.c50.rule_set import RuleSet, make_rules
from algorithms.methods.trees.engine import pessimistic
from algorithms.methods.trees.engine.complexity import Links
from algorithms.methods.trees.engine.policy import EACH_LABEL, MERGED_GROUPS, Policy
from algorithms.methods.trees.engine.pruning import TRIMMED, PruningLog
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.engine.tree import Tree
from algorithms.methods.trees.method import Member, at_end, column_notices, depth_setting
from algorithms.methods.trees.single import SingleTree
from algorithms.pipeline.folds import split

RULE_ROWS_AT_MOST = 30_000
_JUDGED_AT_MOST = 20_000
_HOPELESS = 0.49

WINNOWING, BOOSTING = stages({N_("Winnowing the columns"): 1, N_("Growing the tree"): 4})
GROWING, MAKING_RULES, TESTING = stages(
    {N_("Growing the tree"): 6, N_("Making rules"): 3, N_("Finding the wrong rows"): 1}
)


class C50(SingleTree):
    kind = "c50"
    title = N_("C5.0")
    about = N_(
        "C4.5's successor. It groups like labels and prunes harder, and can boost several trees, "
        "turn a tree into rules, drop useless columns and weigh the costs of mistakes."
    )
    source = "Quinlan, See5/C5.0; Kuhn and Johnson, Applied Predictive Modeling (2013)"
    suits = N_("A smaller tree or rule set than C4.5's, or more accuracy by boosting.")
    order = 11

    trials: int = setting(
        1,
        N_("Boosting trials"),
        help=N_("Each further tree pays more heed to the rows that the one before got wrong."),
        ge=1,
        le=100,
    )
    rules: bool = setting(
        False, N_("Rule set"), help=N_("Predict with simplified rules drawn from the tree.")
    )
    winnow: bool = setting(
        False, N_("Winnow the columns"), help=N_("First drop the columns that do not help.")
    )
    confidence: float = confidence_setting()
    min_leaf: int = min_leaf_setting()
    max_depth: int | None = depth_setting(advanced=True)
    group_labels: bool = setting(
        True, N_("Group labels"), help=N_("Let like labels share a branch."), advanced=True
    )
    global_pruning: bool = setting(
        True,
        N_("Global pruning"),
        help=N_("Also cut the weakest branches, until the errors rise by one standard error."),
        advanced=True,
    )
    costs: tuple[tuple[Annotated[float, Field(ge=0, le=1e9)], ...], ...] = setting(
        (),
        N_("Costs of mistakes"),
        help=N_(
            "A row for each actual class and a column for each predicted one, in the order of "
            "the classes, such as 0,1;5,0."
        ),
        advanced=True,
        editor="class-matrix",
    )
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[BoostedTrees]:
        whole = Training.of(table)
        names = [column.name for column in whole.columns]
        kept = (yield from WINNOWING.quietly(self._winnowed(whole))) if self.winnow else names
        costs, factors = self._class_costs(whole)
        sample = RULE_ROWS_AT_MOST if self.rules and whole.table.rows > RULE_ROWS_AT_MOST else 0
        training = first_trial(table, kept, factors, sample, self.seed)
        boosting = self._boost(training, costs, factors)
        members, rule_sets = yield from (BOOSTING if self.winnow else WHOLE).run(boosting)

        notices = [*column_notices(whole), *self.notices(training, members[0])]
        if dropped := sorted(set(names) - set(kept), key=names.index):
            notices.append(Text("Winnowing dropped: {names}.", names=dropped))
        if sample:
            notices.append(
                Text("The rules are learned from a sample of {count} rows.", count=sample)
            )
        if np.ptp(factors):
            notices.append(
                Text("The counts in the tree are weighted by the cost of mistaking each class.")
            )
        if len(members) < self.trials:
            notices.append(
                Text(
                    "Boosting stopped after trial {count}, at a tree that was either flawless or "
                    "wrong on half the weight.",
                    count=len(members),
                )
            )
        model = BoostedTrees(
            method=self,
            schema_table=training.schema(),
            members=tuple(members),
            rule_sets=tuple(rule_sets),
            costs=costs,
            factors=factors,
            sample=sample,
            seed=self.seed,
            winnowed=tuple(dropped),
            notices=tuple(notices),
        )
        yield from at_end(model.replay(table))
        return model

    def _boost(
        self, training: Training, costs: Floats, factors: Floats
    ) -> Steps[tuple[list[Member], list[RuleSet]]]:
        members: list[Member] = []
        rule_sets: list[RuleSet] = []
        for trial in WHOLE.split(self.trials):
            member, rules, wrong = yield from trial.run(self._trial(training, costs, factors))
            error = float(np.average(wrong, weights=training.weights))
            if error < _HOPELESS or not members:
                members.append(member)
                rule_sets += [] if rules is None else [rules]
            if not 0 < error < _HOPELESS:
                break
            training = training.weighted(reweighted(training.weights, wrong))
        return members, rule_sets

    def _trial(
        self, training: Training, costs: Floats, factors: Floats
    ) -> Steps[tuple[Member, RuleSet | None, Bools]]:
        """One tree, its rules, and if there will be other trials, the rows that it gets wrong."""
        member, rules = (yield from GROWING.run(self.member(training))), None
        if len(costs) and self.trials == 1:
            member = cheapest_classes(member, costs, factors)
        if self.rules:
            rules = yield from MAKING_RULES.run(make_rules(member.tree, training))
        if self.trials == 1:
            return member, rules, np.zeros(training.table.rows, np.bool_)
        return member, rules, (yield from TESTING.run(wrong_rows(member.tree, rules, training)))

    def policy(self, training: Training) -> Policy:
        nominal = MERGED_GROUPS if self.group_labels else EACH_LABEL
        policy = quinlan_policy(training, self.min_leaf, self.max_depth)
        return policy._replace(
            nominal=nominal, many_valued=policy.many_valued & (not self.group_labels)
        )

    def pruning(self, grown: Tree, training: Training) -> Steps[PruningLog]:
        collapsed = pessimistic.collapse(grown)
        log = yield from pessimistic.prune(grown, collapsed, training, self.confidence, True)
        if not self.global_pruning or self.rules:
            return log
        tree, places = yield from aside(log.stage(grown, training, len(log)))
        links = Links.of(tree)
        prices = links.prices()
        errors = links.over_leaves(tree.error, prices)
        allowed = float(np.sqrt(errors[-1] * (1 - errors[-1] / tree.weight[0])))
        last = int(np.argmax(errors - errors[-1] <= allowed))
        cuts = links.cuts(prices[last])
        figures = (tree.error[cuts], links.below[cuts], links.splits[cuts])
        added = errors[last] - errors[-1]
        return log.then(PruningLog.of_leaves(places[cuts], TRIMMED, *figures, added, allowed))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if (found := super().objections(table)) or not self.costs:
            return found
        count = len(table.y.labels)
        if len(self.costs) != count or any(len(row) != count for row in self.costs):
            reason = Text(
                "The costs need {count} rows of {count} numbers, for the classes {labels}.",
                count=count,
                labels=table.y.labels,
            )
            return (Objection(reason),)
        if any(self.costs[label][label] for label in range(count)) or not all(map(any, self.costs)):
            return (
                Objection(
                    Text(
                        "A right answer must cost 0, and each class needs a mistake "
                        "that costs more."
                    )
                ),
            )
        return ()

    def _class_costs(self, training: Training) -> tuple[Floats, Floats]:
        """The matrix, and the factor for each class's rows (Ting, 2002). Boosting would wash such
        weights out, so there the costs act on the vote alone."""
        count = training.data.classes
        costs = np.array(self.costs, np.float64).reshape(len(self.costs), count)
        if not self.costs or self.trials > 1:
            return costs, np.ones(count)
        factors, classes = costs.sum(axis=1), training.data.target.astype(np.int64)
        return costs, factors / np.average(factors[classes], weights=training.weights)

    def _winnowed(self, training: Training) -> Steps[list[str]]:
        """Grow a tree on half the rows. Keep the columns without which it does worse on the other
        half; but if a tree of those alone does clearly worse, keep all that it tests."""
        names, rows = [column.name for column in training.columns], training.table.rows
        if training.table.units is None:
            order = np.random.default_rng(self.seed).permutation(rows)
            order = order[np.argsort(training.data.target[order], kind="stable")]
            growing, judging = order[::2], order[1::2]
        else:
            fold = split(training.table, 50, self.seed)
            growing, judging = fold.train(), fold.test()
        if min(len(growing), len(judging)) < 2:
            return names
        held = training.table.take(judging[spread_sample(len(judging), _JUDGED_AT_MOST)])
        half = np.bincount(growing, minlength=rows)

        def errors(member: Member, among: list[str], blind: str | None = None) -> float:
            unknown = held.y.changed(values=np.full(held.rows, np.nan))
            places = addresses([unknown if n == blind else held[n] for n in among], held.rows)
            guesses = answers(member.tree, None, places, held.rows)
            return float(held.weights @ (guesses.argmax(axis=1) != held.y.values))

        first = yield from WHOLE.part(0, 2).run(
            self.member(training.weighted(training.weights * half))
        )
        base, kept = errors(first, names), []
        for place in np.unique(first.grown.tested).tolist():
            if errors(first, names, names[place]) > base:
                kept.append(names[place])
            yield Step()
        if not kept:
            return names
        fewer = Training.of(training.table, kept).weighted(training.weights * half)
        second = yield from WHOLE.part(1, 2).run(self.member(fewer))
        tested = [names[place] for place in np.unique(first.grown.tested).tolist()]
        return kept if errors(second, kept) <= base + np.sqrt(base) / 2 else tested
