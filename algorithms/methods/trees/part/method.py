"""PART (Frank and Witten, *Generating accurate rule sets without global optimization*, 1998).

It learns rules, but stands among the trees because each rule comes from the C4.5 grower.
"""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from algorithms.contract import weka
from algorithms.contract.methods import Learner
from algorithms.contract.steps import Step, Steps, aside, stages
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import N_
from algorithms.methods.trees.c45 import confidence_setting, min_leaf_setting, quinlan_policy
from algorithms.methods.trees.engine.grow import lowered
from algorithms.methods.trees.engine.nodes import sampled_node, sorted_node
from algorithms.methods.trees.engine.policy import Policy
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.method import at_end, column_notices
from algorithms.methods.trees.part.model import PartRules
from algorithms.methods.trees.part.partial_tree import PartialTree
from algorithms.methods.trees.part.replay import Replay
from algorithms.rule_lists.kernels import COLUMN, EQUAL, RELATION, VALUE, Rules, uncovered

SORTING, COVERING = stages({N_("Sorting the columns"): 1, N_("Making rules"): 30})


class Part(Learner):
    kind = "part"
    title = N_("PART")
    about = N_(
        "Grows just enough of a C4.5 tree to find a leaf that pruning would keep, makes the path "
        "to it a rule, removes the rows that the rule covers, and starts again on the rest."
    )
    suits = N_("A list of rules to be read from the top, about as accurate as a C4.5 tree.")
    source = "Frank and Witten, Generating accurate rule sets without global optimization (1998)"
    order = 24
    family: ClassVar[str] = "rules"
    schemes = (
        weka.Scheme(
            "weka.classifiers.rules.PART",
            weka.Value("C", "confidence"),
            weka.Value("M", "min_leaf"),
            weka.Fixed("Q"),
        ),
    )

    confidence: float = confidence_setting()
    min_leaf: int = min_leaf_setting()

    def fit(self, table: Table) -> Steps[PartRules]:
        training = Training.of(table)
        policy = quinlan_policy(training, self.min_leaf, None)._replace(counts_rows=True)
        rules, leaves = yield from self._cover(training, policy)
        tests, starts = Rules.of(rules)
        for column in np.unique(tests[tests[:, RELATION] != EQUAL, COLUMN]).astype(np.int64):
            cuts = tests[:, COLUMN] == column
            tests[cuts, VALUE] = lowered(training.columns[column], tests[cuts, VALUE])
            yield Step()
        model = PartRules(
            schema_table=training.schema(),
            tests=tests,
            starts=starts,
            counts=np.array([counts for counts, _ in leaves]),
            answers=np.array([answer for _, answer in leaves]),
            notices=column_notices(training),
        )
        yield from at_end(Replay(model, training, policy, self.confidence).steps())
        return model

    def _cover(
        self, training: Training, policy: Policy
    ) -> Steps[tuple[list[Floats], list[tuple[Floats, int]]]]:
        """Separate and conquer. Gives the rules, and each one's class weights and class."""
        data, weights = training.data, training.weights
        node = yield from SORTING.quietly(sorted_node(training, training.rows, weights, policy.gap))
        rules, leaves = [], []
        while True:
            tree = yield from aside(PartialTree.grown(data, policy, self.confidence, node))
            rule, leaf = tree.rule(), tree.path()[-1]
            rules.append(rule)
            leaves.append((leaf.counts, leaf.answer))
            if not len(rule):
                return rules, leaves
            weights = uncovered(Rules.of([rule]), data.addresses, weights)
            node = yield from aside(sampled_node(node, weights))
            yield COVERING.part(len(weights) - len(node.rows), len(weights)).step()
