"""What every recommender shares: its two columns, its folds and its fallback for strangers."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from algorithms.contract.methods import Learner, Objection
from algorithms.contract.models import Predictor
from algorithms.contract.steps import Steps, finish, within
from algorithms.core.record import Floats, Ints, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.recommend.columns import (
    guess_user_and_item,
    likelier_rating,
    looks_like_grid,
)
from algorithms.methods.recommend.grid import mend_for
from algorithms.methods.recommend.ratings import Baseline, Ratings
from algorithms.report.blocks import Notice, Report
from algorithms.report.formula import Formula, Part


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
        ratings, notices = yield from within(Ratings.read(table, user, item), 0.0, 0.05)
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
        model = yield from within(self.learn(ratings, table), 0.05, 1.0)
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

    def fold_groups(self, table: Table) -> Ints | None:
        """A repeated rating must not be tested on its own twin."""
        self.check(table)
        users, items = (pd.factorize(table[name].values)[0] for name in self.also_reads(table))
        nameless = (users < 0) | (items < 0)
        keys = np.where(nameless, -1 - np.arange(table.rows), users * table.rows + items)
        groups, pairs = pd.factorize(keys)
        return groups.astype(np.int64) if len(pairs) < table.rows else None


class RatingModel(Predictor):
    """Users and items are given by their places in `ratings`, with -1 for a new one."""

    ratings: Ratings
    baseline: Baseline

    @model_validator(mode="after")
    def _baseline_fits(self) -> Self:
        if not self.baseline.suits(self.ratings):
            raise ValueError("baseline")
        return self

    def known_scores(self, users: Ints, items: Ints) -> Steps[Floats]:
        raise NotImplementedError

    def working(self, user: int, item: int, table: Table) -> Report:
        """How a known user's rating of a known item is worked out."""
        raise NotImplementedError

    def relearned(self, ratings: Ratings, table: Table) -> Steps[RatingModel]:
        """The same method on other ratings."""
        raise NotImplementedError

    def scores(self, users: Ints, items: Ints) -> Steps[Floats]:
        """Predictions before they are cut to the scale, which still rank the best apart."""
        scores = self.baseline.of(users, items)
        known = (users >= 0) & (items >= 0)
        scores[known] = yield from self.known_scores(users[known], items[known])
        return scores

    def on_scale(self, scores: Floats) -> Floats:
        return np.clip(scores, self.ratings.values.min(), self.ratings.values.max())

    def predict(self, table: Table) -> Floats:
        return finish(self.predicting(table))

    def predicting(self, table: Table) -> Steps[Floats]:
        scores = yield from self.scores(*self._places(table))
        return self.on_scale(scores)[:, None]

    def explain_row(self, row: Table, table: Table) -> Report:
        user, item = (int(places[0]) for places in self._places(row))
        if min(user, item) >= 0:
            return self.working(user, item, table)
        sides = (self.ratings.users, user), (self.ratings.items, item)
        columns = [row[side.column] for side, place in sides if place < 0]
        notice = Text(
            "There is no rating for {names}, so the prediction falls back to the baseline.",
            names=[f"{column.name} {column.show(column.values[0])}" for column in columns],
        )
        return Notice(notice), *self.baseline_working(user, item)

    def baseline_working(self, user: int, item: int) -> Report:
        baseline = self.baseline
        biases = baseline.users[user] * (user >= 0), baseline.items[item] * (item >= 0)
        total = baseline.mean + sum(biases)
        return (
            Text("The baseline is the mean rating, plus the user's bias, plus the item's bias."),
            Formula(baseline.mean, *signed(biases[0]), *signed(biases[1]), " = ", total),
            *self.cut_to_scale(total),
        )

    def cut_to_scale(self, score: float) -> tuple[Text, ...]:
        cut = float(self.on_scale(np.array(score)))
        if cut == score:
            return ()
        return (Text("That lies beyond the scale, so the prediction is {cut}.", cut=cut),)

    def notices_for(self, table: Table) -> tuple[Text, ...]:
        count = np.count_nonzero(np.minimum(*self._places(table)) < 0)
        notice = Text(
            "The baseline is predicted where the user or the item is new: {count:row|rows}.",
            count=count,
        )
        return (notice,) if count else ()

    def used(self, table: Table) -> tuple[str, ...]:
        return self.ratings.users.column, self.ratings.items.column

    def facts(self) -> dict[str, Any]:
        ratings = self.ratings
        return {
            "user": ratings.users.column,
            "item": ratings.items.column,
            "users": len(ratings.users),
            "items": len(ratings.items),
            "ratings": len(ratings),
            "mean": self.baseline.mean,
        }

    def names(self, user: int, item: int, table: Table) -> dict[str, str]:
        """The values `user` and `item` of a sentence."""
        return {
            "user": self.ratings.users.names(table, np.array([user]))[0],
            "item": self.ratings.items.names(table, np.array([item]))[0],
        }

    def _places(self, table: Table) -> tuple[Ints, Ints]:
        return self.ratings.users.places(table), self.ratings.items.places(table)


def signed(value: float) -> tuple[Part, Part]:
    """The next term of a sum."""
    return " − " if value < 0 else " + ", abs(float(value))


def factor(value: float) -> Part:
    """A number to multiply by, in brackets if it is negative."""
    return ("(", float(value), ")") if value < 0 else float(value)
