"""A fitted factorisation, with its views."""

from __future__ import annotations

from algorithms.contract.steps import Steps
from algorithms.contract.views import View
from algorithms.core.table import Table
from algorithms.methods.recommend.factorization.factors import Factors
from algorithms.methods.recommend.factorization.views import FactorViews
from algorithms.methods.recommend.model import RatingModel
from algorithms.methods.recommend.ratings import Ratings
from algorithms.methods.recommend.recommender import Recommender
from algorithms.report.blocks import Report


class RatingFactors(Factors):
    kind = "rating-factors"
    method: Recommender

    def working(self, user: int, item: int, table: Table) -> Report:
        return FactorViews(self, table).working(user, item)

    def relearned(self, ratings: Ratings, table: Table) -> Steps[RatingModel]:
        return self.method.learn(ratings, table)

    def views(self, table: Table) -> tuple[View, ...]:
        return FactorViews(self, table).all()
