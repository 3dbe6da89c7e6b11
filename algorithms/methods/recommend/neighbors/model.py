"""Fitted neighbourhoods, with their views."""

from __future__ import annotations

from algorithms.contract.steps import Steps
from algorithms.contract.views import View
from algorithms.core.table import Table
from algorithms.methods.recommend.model import RatingModel
from algorithms.methods.recommend.neighbors.similarities import Similarities
from algorithms.methods.recommend.neighbors.views import NeighborViews
from algorithms.methods.recommend.ratings import Ratings
from algorithms.report.blocks import Report


class Neighborhoods(Similarities):
    kind = "rating-neighborhoods"

    def working(self, user: int, item: int, table: Table) -> Report:
        return NeighborViews(self, table).working(user, item)

    def relearned(self, ratings: Ratings, table: Table) -> Steps[RatingModel]:
        return self.method.learn(ratings, table)

    def views(self, table: Table) -> tuple[View, ...]:
        return NeighborViews(self, table).all()
