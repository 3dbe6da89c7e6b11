"""The views of any recommender: the ratings grid filled in, and a user's top N."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import Step, Steps, aside, stages
from algorithms.contract.views import Entry, Option, Pick, Slider, View
from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import N_, Label, Problem, Text, format_number
from algorithms.methods.recommend.model import RatingModel
from algorithms.methods.recommend.ratings import Ratings, Side, grouped
from algorithms.report.blocks import Cell, Grid, Reply, Report
from algorithms.report.chart import Axis, Bars, Chart
from algorithms.report.formula import Formula, Fraction

_USERS_SHOWN = 30
_ITEMS_SHOWN = 20
_LISTED_AT_MOST = 1000
_USERS_SCORED = 100
_CELLS_SCORED = 300_000
_LONGEST_LIST = 30

RELEARNING, RANKING = stages({N_("Learning from the ratings"): 2, N_("Ranking the items"): 3})


class Corner:
    """The part of the grid that is drawn: all of it, or the users and items with most ratings."""

    def __init__(self, ratings: Ratings, table: Table) -> None:
        self.ratings, self.table = ratings, table
        self.users = ratings.users.busiest(_USERS_SHOWN)
        self.items = ratings.items.busiest(_ITEMS_SHOWN)
        self.given = ratings.grid(self.users, self.items)
        self.empty: Bools = np.isnan(self.given)

    def pairs(self) -> tuple[Ints, Ints]:
        """The user and the item of every cell, row by row."""
        return np.repeat(self.users, len(self.items)), np.tile(self.items, len(self.users))

    def filled(
        self,
        title: Label,
        predictions: Floats,
        on_cell: Callable[[int, int], Reply] | None = None,
    ) -> Grid:
        """Given ratings in bold, and `predictions` in the empty cells."""
        cells = np.where(self.empty, predictions, self.given)
        low, high = self.ratings.values.min(), self.ratings.values.max()
        shade = np.where(self.empty, (2 * cells - low - high) / ((high - low) or 1.0), 0.0)
        return self.grid(title, cells, shade, on_cell)

    def grid(
        self,
        title: Label,
        cells: Floats,
        shade: Floats,
        on_cell: Callable[[int, int], Reply] | None = None,
    ) -> Grid:
        ratings, caption = self.ratings, None
        if self.given.size < len(ratings.users) * len(ratings.items):
            caption = Text(
                "Shown are the {users:user|users} and {items:item|items} with most ratings.",
                users=len(self.users),
                items=len(self.items),
            )
        return Grid(
            title,
            ratings.items.names(self.table, self.items),
            cells,
            ratings.users.names(self.table, self.users),
            digits=2,
            shade=np.nan_to_num(shade),
            strong=~self.empty,
            on_cell=on_cell,
            caption=caption,
        )


class Chooser:
    """The view option that names a user or an item: a list, or a line to type in if too many."""

    def __init__(self, key: str, title: Text, side: Side, table: Table, default: int) -> None:
        self.side, self.column = side, table[side.column]
        self.option: Option = (
            Pick(key, title, side.names(table, np.arange(len(side))), default)
            if len(side) <= _LISTED_AT_MOST
            else Entry(key, title, self.column.show(side.ids[default]))
        )

    def place(self, chosen: int | str) -> int:
        if not isinstance(chosen, str):
            return chosen
        unknown = Problem("No rating has {name} {id}.", name=self.column.name, id=chosen)
        try:
            value = (self.column.labels.index if self.column.labelled else float)(chosen.strip())
        except ValueError:
            raise unknown from None
        if value not in self.side.ids:
            raise unknown
        return int(np.searchsorted(self.side.ids, value))


@dataclass(frozen=True, eq=False)
class Ranking:
    """One user's held-out ratings, with the rank from 0 of each among the `candidates`: all the
    items that the model did not see the user rate."""

    ratings: Floats
    ranks: Ints
    candidates: int

    def counts(self, length: int, liked: float, *, held_only: bool) -> tuple[int, int, int]:
        """Liked items in the top `length`, items in it, and liked items in all."""
        ranks = self.ranks.argsort().argsort() if held_only else self.ranks
        good = self.ratings >= liked
        listed = min(length, len(ranks) if held_only else self.candidates)
        return int(np.count_nonzero(good & (ranks < length))), listed, int(np.count_nonzero(good))


class RatingViews:
    def __init__(self, model: RatingModel, table: Table) -> None:
        self.model, self.table = model, table
        self._blind: RatingModel | None = None
        self._rankings: dict[int, Ranking] = {}

    @cached_property
    def corner(self) -> Corner:
        return Corner(self.model.ratings, self.table)

    @cached_property
    def user(self) -> Chooser:
        return Chooser("user", Text("User"), self.model.ratings.users, self.table, 0)

    def ratings_view(self) -> View:
        about = Text(
            "Bold ratings were given, and coloured ones are predicted. Click one to see how."
        )
        return View("ratings", Text("Ratings"), self._ratings, explain=lambda: (about,))

    def top_view(self) -> View:
        values = self.model.ratings.values
        typical = np.quantile(values[spread_sample(len(values), 5000)], 0.6, method="higher")
        usual = min(max(len(self.model.ratings.items) // 4, 1), 10)
        options = (
            self.user.option,
            Slider("length", Text("N"), 1, _LONGEST_LIST, usual, whole=True),
            Entry("liked", Text("Liked from"), f"{typical:.6g}"),
        )
        slow = len(values) > 20_000
        return View("top", Text("Top N"), self._top, options, slow, _about_top)

    def _ratings(self) -> Steps[Report]:
        corner, ratings = self.corner, self.model.ratings

        def clicked(row: int, column: int) -> Reply:
            user, item = int(corner.users[row]), int(corner.items[column])
            rows = self.table[ratings.users.column].values == ratings.users.ids[user]
            rows &= self.table[ratings.items.column].values == ratings.items.ids[item]
            return Reply(self.model.working(user, item, self.table), self.table.ids[rows])

        scores = yield from self.model.scores(*corner.pairs())
        predictions = self.model.on_scale(scores).reshape(corner.given.shape)
        return (corner.filled(Text("Ratings, with predictions filled in"), predictions, clicked),)

    def _top(self, user: int | str, length: float, liked: str) -> Steps[Report]:
        place, count, model = self.user.place(user), int(length), self.model
        try:
            threshold = float(liked)
        except ValueError:
            raise Problem(
                "{name} must be a number, not {value}.", name=Text("Liked from"), value=liked
            ) from None
        items = _unrated(model, place)
        scores = yield from aside(model.scores(np.full(len(items), place), items))
        quality = yield from self._quality(place, count, threshold)
        name = model.ratings.users.names(self.table, np.array([place]))[0]
        if not len(items):
            return Text("{user} has rated every item.", user=name), *quality
        best = np.argsort(-scores, kind="stable")[:count]

        def clicked(x: float, y: float) -> Reply:
            item = items[best[min(max(round(y), 0), len(best) - 1)]]
            return Reply(model.working(place, int(item), self.table))

        heights = model.on_scale(scores[best])
        names = model.ratings.items.names(self.table, items[best])
        ticks = [f"{n}  {format_number(h, 2)}" for n, h in zip(names, heights, strict=True)]
        chart = Chart(
            Text("The best of the items that {user} has not rated", user=name),
            Axis(Text("Predicted rating")),
            bar_axis(ticks),
            [Bars(np.arange(len(best), dtype=float), heights, horizontal=True)],
            on_click=clicked,
        )
        return chart, *quality

    def _quality(self, user: int, length: int, liked: float) -> Steps[Report]:
        """Hide some ratings, learn again, and see how many liked ones the lists bring back."""
        ratings = self.model.ratings
        hidden = held_out(ratings)
        if not hidden.any():
            return (Text("There are too few ratings to hold any out."),)
        yield Step()
        if self._blind is None:
            learning = self.model.relearned(ratings.only(~hidden), self.table)
            self._blind = yield from RELEARNING.quietly(learning)
        tested = np.flatnonzero(np.bincount(ratings.users.of[hidden]))
        at_most = min(max(_CELLS_SCORED // len(ratings.items), 5), _USERS_SCORED)
        sample = tested[spread_sample(len(tested), at_most)].tolist()
        yield from RANKING.run(self._rank(self._blind, {user, *sample}, hidden))
        cells: list[list[Cell]] = []
        for users in ([user], sample):
            rankings = [self._rankings[one] for one in users]
            cells.append(
                [
                    *_precision_and_recall(rankings, length, liked, held_only=False),
                    *_precision_and_recall(rankings, length, liked, held_only=True),
                ]
            )

        def clicked(row: int, column: int) -> Reply:
            rankings = [self._rankings[one] for one in ([user], sample)[row]]
            return Reply(_worked(rankings, length, liked, held_only=column >= 2))

        grid = Grid(
            Text("Precision and recall at {length}, on held-out ratings", length=length),
            [Text("Precision"), Text("Recall"), Text("Precision*"), Text("Recall*")],
            cells,
            [
                ratings.users.names(self.table, np.array([user]))[0],
                Text("{count} of {all} users", count=len(sample), all=len(ratings.users)),
            ],
            on_cell=clicked,
            caption=Text("* Ranking only the user's held-out items, not all unrated ones."),
        )
        return (grid,)

    def _rank(self, blind: RatingModel, users: set[int], hidden: Bools) -> Steps[None]:
        ratings, fresh = self.model.ratings, sorted(users - self._rankings.keys())
        if not fresh:
            return
        lists = [_unrated(blind, user) for user in fresh]
        sizes = [len(items) for items in lists]
        scores = yield from blind.scores(np.repeat(fresh, sizes), np.concatenate(lists))
        held = np.flatnonzero(hidden)
        owners = ratings.users.of[held]
        for user, items, own in zip(fresh, lists, np.split(scores, np.cumsum(sizes)), strict=False):
            mine = held[owners == user]
            ranks = np.argsort(-own, kind="stable").argsort()
            found = ranks[np.searchsorted(items, ratings.items.of[mine])]
            self._rankings[user] = Ranking(ratings.values[mine], found, len(items))


def held_out(ratings: Ratings) -> Bools:
    """A random fifth of each user's ratings, and one of a user who has only three or four."""
    shuffled = np.random.default_rng(1).permutation(len(ratings))
    order, starts = grouped(ratings.users.of[shuffled], len(ratings.users))
    hidden = np.empty(len(ratings), np.bool_)
    turns = np.arange(len(ratings)) - np.repeat(starts[:-1], np.diff(starts))
    hidden[shuffled[order]] = turns % 5 == 2
    return hidden


def bar_axis(names: list[str]) -> Axis:
    """With room for several bars, so that one or two do not fill the picture."""
    return Axis("", names, (-0.6, max(len(names), 6) - 0.4), reverse=True)


def _unrated(model: RatingModel, user: int) -> Ints:
    ratings = model.ratings
    return np.delete(np.arange(len(ratings.items)), ratings.items.of[ratings.users.of == user])


def _totals(rankings: list[Ranking], length: int, liked: float, held_only: bool) -> list[int]:
    counts = [ranking.counts(length, liked, held_only=held_only) for ranking in rankings]
    return [sum(parts) for parts in zip(*counts, strict=True)]


def _precision_and_recall(
    rankings: list[Ranking], length: int, liked: float, *, held_only: bool
) -> tuple[float | None, float | None]:
    hits, listed, wanted = _totals(rankings, length, liked, held_only)
    return hits / listed if listed else None, hits / wanted if wanted else None


def _worked(rankings: list[Ranking], length: int, liked: float, *, held_only: bool) -> Report:
    hits, listed, wanted = _totals(rankings, length, liked, held_only)
    if not wanted:
        return (
            Text(
                "No held-out rating here reaches {liked}, so there is nothing to find.", liked=liked
            ),
        )
    return (
        Text(
            "Listed: {listed:item|items}. Held out with a rating of {liked} or more: {wanted}. "
            "Both: {hits}.",
            listed=listed,
            liked=liked,
            wanted=wanted,
            hits=hits,
        ),
        Formula(Text("Precision"), " = ", Fraction(hits, listed), " = ", hits / listed),
        Formula(Text("Recall"), " = ", Fraction(hits, wanted), " = ", hits / wanted),
    )


def _about_top() -> Report:
    return (
        Text(
            "To judge the lists, a fifth of the ratings are held out and the method learns again "
            "without them. A listed item is a hit if the user's held-out rating shows that they "
            "liked it. Click a bar or a figure to see its arithmetic."
        ),
        Formula(Text("Precision"), " = ", Fraction(Text("hits"), Text("items listed"))),
        Formula(Text("Recall"), " = ", Fraction(Text("hits"), Text("items liked"))),
    )
