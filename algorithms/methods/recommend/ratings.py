"""Sparse ratings, and the baseline μ + user's bias + item's bias (Koren 2010)."""

from __future__ import annotations

from typing import ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from algorithms.compute.kernels import kernel
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Bools, Floats, Ints, Record
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text

_ROUNDS = 10
_USER_DAMPING = 15.0
_ITEM_DAMPING = 10.0


class Side(Record):
    """The users, or the items. `ids` are the column's distinct values in ascending order, and `of`
    holds each rating's place among them."""

    kind: ClassVar[str] = "rating-side"
    column: str
    ids: Floats
    of: Ints

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.ids.ndim != 1 or self.of.ndim != 1 or self.of.dtype != np.int64:
            raise ValueError("shapes")
        if not len(self.of) or not 0 <= self.of.min() <= self.of.max() < len(self.ids):
            raise ValueError("places")
        return self

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def counts(self) -> Ints:
        return np.bincount(self.of, minlength=len(self))

    def places(self, table: Table) -> Ints:
        """Each row's place, or -1 for an id that is new or missing."""
        return pd.Index(self.ids).get_indexer(pd.Index(table[self.column].values)).astype(np.int64)

    def names(self, table: Table, places: Ints) -> list[str]:
        return [table[self.column].show(value) for value in self.ids[places]]

    def busiest(self, count: int) -> Ints:
        """Those with most ratings, in their own order."""
        return np.sort(np.argsort(-self.counts, kind="stable")[:count])


class Ratings(Record):
    """One rating for each pair of a user and an item that has any. Weights average 1."""

    kind: ClassVar[str] = "ratings"
    users: Side
    items: Side
    values: Floats
    weights: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (
            not self.users.of.shape
            == self.items.of.shape
            == self.values.shape
            == self.weights.shape
        ):
            raise ValueError("shapes")
        return self

    def __len__(self) -> int:
        return len(self.values)

    @staticmethod
    def read(table: Table, user: str, item: str) -> Steps[tuple[Ratings, list[Text]]]:
        rated = table.with_columns([table[user], table[item], table.y]).labelled_rows()
        named = ~(np.isnan(rated[user].values) | np.isnan(rated[item].values))
        notices = []
        if not named.any():
            raise Problem("No row has a user, an item and a rating.")
        if not named.all():
            count = np.count_nonzero(~named)
            notices.append(
                Text("Left out for lack of a user or an item: {count:row|rows}.", count=count)
            )
        rated = rated.take(named)
        if not max(map(abs, rated.y.span)) < 1e70:
            raise Problem("{name} holds values too large to compute with.", name=rated.y.name)
        yield Step()
        users = _side(rated[user])
        yield Step()
        items = _side(rated[item])
        yield Step()
        cell, pairs = pd.factorize(users.of * len(items) + items.of)
        yield Step()
        values, weights = rated.y.values, rated.weights / rated.weights.max()
        if len(pairs) < rated.rows:
            repeats, weights = np.bincount(cell), np.maximum(weights, 1e-100)
            totals = np.bincount(cell, weights)
            values, weights = np.bincount(cell, weights * values) / totals, totals / repeats
            users, items = (
                users.changed(of=pairs // len(items)),
                items.changed(of=pairs % len(items)),
            )
            notices.append(
                Text(
                    "Where a user rated an item more than once, the mean is used: "
                    "{count:pair|pairs}. Such rows stay together in one fold.",
                    count=np.count_nonzero(repeats > 1),
                )
            )
        weights = np.maximum(weights / weights.mean(), 1e-100)
        return Ratings(users=users, items=items, values=values, weights=weights), notices

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    def means(self, side: Side) -> Floats:
        """The mean rating of each user, or of each item."""
        mean = self.mean
        totals = np.bincount(side.of, self.weights * (self.values - mean), len(side))
        return mean + totals / np.maximum(np.bincount(side.of, self.weights, len(side)), 1e-200)

    def only(self, kept: Bools) -> Ratings:
        """Some of the ratings, with every user and item in its old place."""
        return Ratings(
            users=self.users.changed(of=self.users.of[kept]),
            items=self.items.changed(of=self.items.of[kept]),
            values=self.values[kept],
            weights=self.weights[kept],
        )

    def grid(self, users: Ints, items: Ints) -> Floats:
        """These users by these items, with NaN where there is no rating."""
        rows, columns = np.full(len(self.users), -1), np.full(len(self.items), -1)
        rows[users], columns[items] = np.arange(len(users)), np.arange(len(items))
        rows, columns = rows[self.users.of], columns[self.items.of]
        inside = (rows >= 0) & (columns >= 0)
        cells = np.full((len(users), len(items)), np.nan)
        cells[rows[inside], columns[inside]] = self.values[inside]
        return cells


class Baseline(Record):
    kind: ClassVar[str] = "rating-baseline"
    mean: float
    users: Floats
    items: Floats

    @staticmethod
    def fit(ratings: Ratings) -> Steps[Baseline]:
        """Alternating least squares. A bias is damped as if by some further ratings at the mean."""
        users, items, weights, mean = ratings.users, ratings.items, ratings.weights, ratings.mean
        offsets = ratings.values - mean
        user_weight = np.bincount(users.of, weights, len(users)) + _USER_DAMPING
        item_weight = np.bincount(items.of, weights, len(items)) + _ITEM_DAMPING
        by_user = np.zeros(len(users))
        yield Step()
        for done in range(_ROUNDS):
            left = weights * (offsets - by_user[users.of])
            by_item = np.bincount(items.of, left, len(items)) / item_weight
            left = weights * (offsets - by_item[items.of])
            by_user = np.bincount(users.of, left, len(users)) / user_weight
            yield Step((done + 1) / _ROUNDS)
        return Baseline(mean=mean, users=by_user, items=by_item)

    def suits(self, ratings: Ratings) -> bool:
        return (self.users.shape, self.items.shape) == (
            (len(ratings.users),),
            (len(ratings.items),),
        )

    def of(self, users: Ints, items: Ints) -> Floats:
        """A new user or item, at place -1, has no bias."""
        biases: Floats = np.append(self.users, 0.0)[users] + np.append(self.items, 0.0)[items]
        return self.mean + biases


def _side(column: Column) -> Side:
    places, ids = pd.factorize(column.values, sort=True)
    return Side(column=column.name, ids=ids, of=places.astype(np.int64))


def grouped(places: Ints, count: int) -> tuple[Ints, Ints]:
    """A stable order by place, and where in it each of the `count` places begins."""
    starts = np.append(0, np.cumsum(np.bincount(places, minlength=count)))
    return _deal(np.array(places, np.int64), starts[:-1].copy()), starts


@kernel
def _deal(places: Ints, free: Ints) -> Ints:
    order = np.empty(len(places), np.int64)
    for position, place in enumerate(places):
        order[free[place]] = position
        free[place] += 1
    return order
