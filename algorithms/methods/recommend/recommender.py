"""What every recommender shares: its two columns and its folds."""

from __future__ import annotations

import numpy as np
import pandas as pd

from algorithms.contract.methods import Learner, Objection
from algorithms.contract.steps import Steps, stages
from algorithms.core.record import Ints, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.recommend.columns import (
    guess_user_and_item,
    likelier_rating,
    looks_like_grid,
)
from algorithms.methods.recommend.grid import mend_for
from algorithms.methods.recommend.model import RatingModel
from algorithms.methods.recommend.ratings import Ratings

READING, LEARNING = stages({N_("Reading the ratings"): 1, N_("Learning from the ratings"): 19})


class Recommender(Learner):
    classifies = False
    regresses = True

    user: str = setting(
        "", N_("User column"), editor="column", help=N_("Who rated. Left empty, it is guessed.")
    )
    item: str = setting(
        "",
        N_("Item column"),
        editor="column",
        help=N_("What was rated. Left empty, it is guessed."),
    )

    def learn(self, ratings: Ratings, table: Table) -> Steps[RatingModel]:
        """`table` only lends its names to the replay."""
        raise NotImplementedError

    def fit(self, table: Table) -> Steps[RatingModel]:
        self.check(table)
        user, item = self.also_reads(table)
        ratings, notices = yield from READING.run(Ratings.read(table, user, item))
        if not (self.user and self.item) and (user, item) != ("user", "item"):
            guess = Text("User column: {user}. Item column: {item}.", user=user, item=item)
            notices.insert(0, guess)
        if likelier := likelier_rating(table):
            notices.append(
                Text(
                    "The target {target} is taken as the rating. If {name} is meant, make it the "
                    "target.",
                    target=table.target,
                    name=likelier,
                )
            )
        model = yield from LEARNING.run(self.learn(ratings, table))
        return model.changed(notices=(*notices, *model.notices))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if not (self.user and self.item) and table.rows and looks_like_grid(table):
            reason = Text(
                "This looks like a grid of users by items. {method} needs one row for each rating.",
                method=Text(self.title),
            )
            return (Objection(reason, mend_for(table)),)
        if found := super().objections(table):
            return found
        pair = guess_user_and_item(table, self.user, self.item)
        if unknown := [name for name in (self.user, self.item) if name and name not in table]:
            reason = Text(
                "There is no column {name}. Columns: {all}.", name=unknown, all=table.names
            )
        elif pair is None:
            reason = Text("Choose the user column and the item column; the target is the rating.")
        elif len({*pair, table.target}) < 3:
            reason = Text("The user, the item and the rating must be three different columns.")
        else:
            return ()
        return (Objection(reason),)

    def also_reads(self, table: Table) -> tuple[str, ...]:
        pair = guess_user_and_item(table, self.user, self.item) or ()
        return tuple(name for name in pair if name in table)

    def own_target(self, table: Table) -> str | None:
        return likelier_rating(table)

    def fold_groups(self, table: Table) -> Ints | None:
        """A repeated rating must not be tested on its own twin."""
        self.check(table)
        users, items = (pd.factorize(table[name].values)[0] for name in self.also_reads(table))
        nameless = (users < 0) | (items < 0)
        keys = np.where(nameless, -1 - np.arange(table.rows), users * table.rows + items)
        groups, pairs = pd.factorize(keys)
        return groups.astype(np.int64) if len(pairs) < table.rows else None
