"""A fitted naive Bayes model, with its views."""

from __future__ import annotations

from functools import partial
from typing import Any

from algorithms.contract.views import Pick, View
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.bayes import views
from algorithms.methods.bayes.estimates import Estimates
from algorithms.report.blocks import Report


class BayesModel(Estimates):
    kind = "bayes-model"

    def facts(self) -> dict[str, Any]:
        return {"prior": self.prior, "text": views.listing(self)}

    def views(self, table: Table) -> tuple[View, ...]:
        names = [column.name for column in self.schema_table.inputs]
        build = partial(views.describe_column, self, table)
        pick = Pick("place", Text("Column"), names)
        return (View("model", Text("Model"), build, (pick,), explain=views.explain_model),)

    def explain_row(self, row: Table, table: Table) -> Report:
        return views.explain_product(self, row)
