"""Fitted trees: one, or several that vote."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.machine.cells import addresses
from algorithms.contract.models import Predictor
from algorithms.contract.shapley import Places, Shapley, no_parts
from algorithms.contract.steps import WHOLE, Step, Steps
from algorithms.contract.views import Option, Pick, Toggle, View
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.trees.engine.shapley import add_parts
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.explain import listings
from algorithms.methods.trees.explain.growth import Growth
from algorithms.methods.trees.explain.wording import Wording
from algorithms.methods.trees.explain.working import Measure
from algorithms.methods.trees.method import Member, TreeMethod
from algorithms.report.blocks import Beside, Reply, Report, Verbatim


class TreeModel(Predictor):
    """`schema_table` has the columns that the trees number, then the target."""

    kind = "decision-tree"
    method: TreeMethod
    schema_table: Table
    members: tuple[Member, ...]

    @model_validator(mode="after")
    def _matching(self) -> Self:
        schema = self.schema_table
        if not self.members or not schema.columns or schema.target != schema.columns[-1].name:
            raise ValueError("schema")
        wanted = len(schema.columns) - 1, len(schema.y.labels)
        trees = [tree for member in self.members for tree in (member.grown, member.tree)]
        if any((tree.width, tree.class_count) != wanted for tree in trees):
            raise ValueError("columns")
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return self.schema_table.names[:-1]

    def predict(self, table: Table) -> Floats:
        """The mean of the trees' answers."""
        places = addresses([table[name] for name in self.names], table.rows)
        rows = np.arange(table.rows, dtype=np.int32)
        sums = np.zeros((table.rows, max(len(self.schema_table.y.labels), 1)))
        for member in self.members:
            member.tree.add_predictions(places, rows, sums, 1 / len(self.members))
        return sums

    def shapley(self, table: Table) -> Shapley | None:
        return Shapley("answer", self._parts)

    def _parts(self, rows: Table, code: int, places: Places) -> Steps[Floats]:
        cells = addresses([rows[name] for name in self.names], rows.rows)
        own = np.array([places[name] for name in self.names], np.int64)
        parts = no_parts(rows, places)
        for member, turn in zip(self.members, WHOLE.split(len(self.members)), strict=True):
            yield from turn.quietly(add_parts(member.tree, code, cells, own, parts))
        return parts / len(self.members)

    def training(self, table: Table, member: int = 0) -> Training:
        """The rows and weights that a member was grown on."""
        if table.y.labels != self.schema_table.y.labels:
            raise ValueError("The tree was grown on another table.")
        return Training.of(table, self.names)

    def growth(self, table: Table, member: int = 0) -> Growth:
        """A member with its history, for its pictures and its replay."""
        growth = self.method.growth(self.training(table, member), self.members[member])
        return replace(growth, finished=self.words(member))

    def words(self, member: int = 0) -> Wording:
        return self.method.wording(self.members[member].tree, self.schema_table)

    def size(self) -> int:
        return sum(member.tree.size for member in self.members)

    def headline(self) -> Text:
        if len(self.members) > 1:
            return Text("{count} trees", count=len(self.members))
        return Text("{count:leaf|leaves}", count=self.members[0].tree.leaves)

    def facts(self) -> dict[str, Any]:
        words = self.words()
        return {
            "leaves": words.tree.leaves,
            "size": words.tree.size,
            "depth": len(words.tree.line(words.tree.size - 1)) - 1,
            "root": words.column(0).name if words.tree.size > 1 else None,
            "tree": words.text(),
        }

    def explain_row(self, row: Table, table: Table) -> Report:
        return listings.row_path(self.words(), row)

    def views(self, table: Table) -> tuple[View, ...]:
        which: list[Option] = []
        if len(self.members) > 1:
            numbers = [str(number + 1) for number in range(len(self.members))]
            which.append(Pick("member", Text("Tree"), numbers))
        pruned = any(len(member.log) for member in self.members)
        toggles = [Toggle("unpruned", Text("Unpruned"))] if pruned else []
        return (
            View(
                "tree",
                Text("Tree"),
                partial(self._picture, table),
                [*toggles, *which],
                explain=lambda: self.growth(table).why_root(),
            ),
            View(
                "rules",
                Text("Rules"),
                partial(self.rules_report, table),
                which,
                explain=listings.about_rules,
            ),
            View(
                "tree-text",
                Text("Tree as text"),
                self.text_report,
                which,
                explain=lambda: (self.words().legend(),),
            ),
            self.importance_view(table),
        )

    def importance_view(self, table: Table) -> View:
        return View(
            "importance",
            Text("Importance"),
            partial(self.importance_report, table),
            explain=listings.about_importance,
        )

    def importance_report(self, table: Table) -> Steps[Report]:
        training = self.training(table)
        measure = Measure.of(self.method.policy(training), training)
        figures = np.zeros((len(self.names), 2))
        for place, member in enumerate(self.members):
            tree = member.tree
            figures += np.column_stack([listings.importance(tree, measure), listings.usage(tree)])
            yield Step((place + 1) / len(self.members))
        caption = Text(
            "Importance is a column's share of the fall in {measure}. Usage is the share of "
            "training rows whose path tests it.",
            measure=measure.name,
        )
        heads, title = [Text("Importance"), Text("Usage")], Text("What each column contributes")
        figures /= len(self.members)
        return (Beside(listings.ranked_columns(title, self.names, heads, figures, caption)),)

    def rules_report(self, table: Table, member: int = 0) -> Report:
        return (listings.rules_grid(self.words(member), partial(self.on_leaf, table, member)),)

    def on_leaf(self, table: Table, member: int, leaf: int) -> Reply:
        """What a click on that leaf in the picture answers."""
        click = self.growth(table, member).picture().on_node
        assert click is not None
        reply: Reply = click(leaf)
        return reply

    def text_report(self, member: int = 0) -> Report:
        words = self.words(member)
        return (
            Verbatim(words.text()),
            Text(
                "Leaves: {leaves}. Size of the tree: {size}.",
                leaves=words.tree.leaves,
                size=words.tree.size,
            ),
        )

    def _picture(self, table: Table, unpruned: bool = False, member: int = 0) -> Report:
        return (self.growth(table, member).picture(unpruned),)
