"""C4.5 (Quinlan, *C4.5: Programs for Machine Learning*, 1993; release 8, 1996), as WEKA's J48.

Departures: a column whose whole range is below 0.001 may be cut between any two values, where J48
needs them 0.00001 apart; and labels absent from a node share one branch if the column has more
than 256. Plain gain, column costs and cuts into several intervals are additions, off by default.
"""

from __future__ import annotations

import math
from typing import Literal

import numpy as np

from algorithms.contract import weka
from algorithms.contract.methods import Objection
from algorithms.contract.steps import Steps
from algorithms.core.record import setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.methods.trees.engine import pessimistic
from algorithms.methods.trees.engine.policy import EACH_LABEL, ONE_LABEL, Policy
from algorithms.methods.trees.engine.pruning import PruningLog
from algorithms.methods.trees.engine.training import EPSILON, Training
from algorithms.methods.trees.engine.tree import Tree
from algorithms.methods.trees.explain.wording import Wording
from algorithms.methods.trees.method import depth_setting
from algorithms.methods.trees.single import SingleTree


def confidence_setting(*, advanced: bool = False) -> float:
    explained = N_("Smaller values prune more. 0.25 is Quinlan's and WEKA's default.")
    return setting(
        0.25, N_("Pruning confidence"), help=explained, advanced=advanced, gt=0.0, le=0.5
    )


def min_leaf_setting() -> int:
    explained = N_("A split needs at least two branches with this many rows.")
    return setting(2, N_("Least rows in a branch"), help=explained, ge=1, le=10**9)


class C45(SingleTree):
    kind = "c45"
    title = N_("C4.5 (J48)")
    about = N_(
        "Grows a tree by gain ratio, finds thresholds in numeric columns, shares rows with "
        "missing values among the branches, then prunes what is unlikely to hold on new rows."
    )
    source = "Quinlan, C4.5: Programs for Machine Learning (1993)"
    suits = N_("A first model of a class, which people can read. It takes any columns, and gaps.")
    order = 0
    textbook = (("threshold_charge", False), ("min_leaf", 1))
    schemes = (
        weka.Scheme(
            "weka.classifiers.trees.J48",
            weka.Flag("U", prune=False),
            weka.Flag("S", subtree_raising=False),
            weka.Value("C", "confidence"),
            weka.Flag("B", binary_splits=True),
            weka.Value("M", "min_leaf"),
            weka.Flag("J", threshold_charge=False),
            weka.Flag("L"),
            weka.Fixed("Q"),
        ),
    )

    prune: bool = setting(True, N_("Prune"))
    confidence: float = confidence_setting()
    min_leaf: int = min_leaf_setting()
    binary_splits: bool = setting(
        False, N_("Binary splits"), help=N_("Test one label against all the others.")
    )
    max_depth: int | None = depth_setting()
    criterion: Literal["gain-ratio", "gain"] = setting(
        "gain-ratio",
        N_("Rank splits by"),
        choices={"gain-ratio": N_("Gain ratio"), "gain": N_("Information gain")},
        help=N_("Plain gain favours columns with many labels."),
        advanced=True,
    )
    subtree_raising: bool = setting(
        True,
        N_("Subtree raising"),
        help=N_("Let pruning replace a split by the subtree of its largest branch."),
        advanced=True,
    )
    threshold_charge: bool = setting(
        True,
        N_("Charge for choosing a threshold"),
        help=N_(
            "A number with many cut points can look good by chance, so C4.5 lowers its gain. "
            "Most textbooks leave this out."
        ),
        advanced=True,
    )
    intervals: int = setting(
        2,
        N_("Most intervals of a number"),
        help=N_("Above 2, one split may cut a numeric column at several thresholds."),
        advanced=True,
        ge=2,
        le=20,
    )
    costs: tuple[str, ...] = setting(
        (),
        N_("Column costs"),
        help=N_("Such as biopsy=20, x-ray=5. A column's score is divided by its cost, or by 1."),
        advanced=True,
    )

    def policy(self, training: Training) -> Policy:
        costs = self._costs()
        return quinlan_policy(training, self.min_leaf, self.max_depth)._replace(
            counts_rows=True,
            charges_cuts=self.threshold_charge,
            by_ratio=self.criterion == "gain-ratio",
            nominal=ONE_LABEL if self.binary_splits else EACH_LABEL,
            intervals=self.intervals,
            costs=np.array([costs.get(column.name, 1.0) for column in training.columns]),
        )

    def pruning(self, grown: Tree, training: Training) -> Steps[PruningLog]:
        log = pessimistic.collapse(grown)
        if not self.prune:
            return log
        return (
            yield from pessimistic.prune(
                grown, log, training, self.confidence, self.subtree_raising
            )
        )

    def wording(self, tree: Tree, schema: Table) -> Wording:
        return Wording(tree, schema, full_cuts=self.binary_splits)

    def objections(self, table: Table) -> tuple[Objection, ...]:
        try:
            unknown = [name for name in self._costs() if name not in table]
        except Problem as problem:
            return (Objection(problem.text),)
        if unknown:
            return (
                Objection(
                    Text("A cost is given for {names}, which the table lacks.", names=unknown)
                ),
            )
        return super().objections(table)

    def _costs(self) -> dict[str, float]:
        costs = {}
        for entry in self.costs:
            name, _, number = entry.rpartition("=" if "=" in entry else ":")
            try:
                cost = float(number)
            except ValueError:
                cost = math.nan
            if not name or not 0 < cost < math.inf:
                raise Problem("Write a cost as name=number, above 0, not {entry}.", entry=entry)
            costs[name.strip()] = cost
        return costs


def quinlan_policy(training: Training, min_leaf: int, max_depth: int | None) -> Policy:
    """Gain ratio with the safeguards that C4.5, C5.0 and PART share."""
    policy = Policy.plain(training.columns, max_depth)
    many_valued = 0.3 * training.table.rows - policy.labels < EPSILON
    return policy._replace(
        by_ratio=True,
        cautious=True,
        charges_cuts=True,
        min_leaf=float(min_leaf),
        min_split=2.0 * min_leaf,
        many_valued=many_valued & ~many_valued.all(),
    )
