"""User-based and item-based collaborative filtering (Resnick et al. 1994; Sarwar et al. 2001).

Baselines and shrinkage follow Koren (2010). Only neighbours of positive similarity count. One
departure: similarities that sum to less than `min_weight` are divided by that instead, so that a
single faint neighbour cannot decide a prediction.
"""

from __future__ import annotations

import numpy as np

from algorithms.contract.steps import Steps
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.methods.recommend.neighbors.model import Neighborhoods
from algorithms.methods.recommend.neighbors.settings import NeighborSettings, min_weight_setting
from algorithms.methods.recommend.neighbors.views import NeighborViews
from algorithms.methods.recommend.ratings import Baseline, Ratings

MAX_PAIRS = 100_000_000_000


class NeighborMethod(NeighborSettings):
    def learn(self, ratings: Ratings, table: Table) -> Steps[Neighborhoods]:
        _, links = self.sides(ratings.users, ratings.items)
        if (pairs := float(np.sum(links.counts.astype(float) ** 2))) > MAX_PAIRS:
            raise Problem(
                "{method} would compare {pairs} pairs of ratings, past the limit of {limit}. "
                "Sample the rows, or use matrix factorisation.",
                method=Text(self.title),
                pairs=pairs,
                limit=MAX_PAIRS,
            )
        baseline = yield from Baseline.fit(ratings)
        model = Neighborhoods(method=self, ratings=ratings, baseline=baseline)
        yield from NeighborViews(model, table).replay()
        return model


class UserCf(NeighborMethod):
    kind = "user-cf"
    title = N_("User-based filtering")
    about = N_(
        "Predicts a rating from the users with the most similar taste who have rated that item."
    )
    suits = N_("Tables of ratings with few users, or when the reason should name like minds.")
    source = "Resnick et al. (1994), GroupLens; Koren (2010), Factor in the neighbors"
    order = 60
    compares_users = True

    min_weight: float = min_weight_setting(0.05)


class ItemCf(NeighborMethod):
    kind = "item-cf"
    title = N_("Item-based filtering")
    about = N_("Predicts a rating from the same user's ratings of the most similar items.")
    suits = N_("Tables of ratings with many more users than items, as in a shop.")
    source = "Sarwar et al. (2001), Item-based collaborative filtering; Koren (2010)"
    order = 61
    compares_users = False
