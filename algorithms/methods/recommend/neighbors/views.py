"""The working of neighbour methods: similarities, neighbours and their weighted average."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from algorithms.contract.steps import WHOLE, Step, finish
from algorithms.contract.views import View
from algorithms.core.record import Ints
from algorithms.core.text import Text
from algorithms.methods.recommend.model import factor, signed
from algorithms.methods.recommend.neighbors.similarities import Neighbors, Similarities
from algorithms.methods.recommend.views import Chooser, RatingViews, bar_axis
from algorithms.report.blocks import Beside, Grid, Reply, Report
from algorithms.report.chart import Axis, Bars, Chart, Guide, Labels, Layer, Points
from algorithms.report.formula import Formula, Fraction, Part, Root, joined, precise

_DRAWN = 12
_EXAMPLES = 4


class NeighborViews(RatingViews):
    model: Similarities

    def all(self) -> tuple[View, ...]:
        ratings = self.model.ratings
        rated = ratings.items.of[ratings.users.of == 0]
        unrated = np.setdiff1d(ratings.items.busiest(20), rated)
        item = Chooser("item", Text("Item"), ratings.items, self.table, int([*unrated, 0][0]))

        def one_cell(**chosen: int | str) -> Report:
            return self._cell(self.user.place(chosen["user"]), item.place(chosen["item"]))

        options = (self.user.option, item.option)
        return (
            self.ratings_view(),
            View("neighbors", Text("Neighbours"), one_cell, options, explain=self._about),
            View("similarities", Text("Similarities"), self._heat_map, explain=self._about),
            self.top_view(),
        )

    def replay(self) -> Iterator[Step]:
        yield WHOLE.step(self._given)
        if self.model.method.centring != "none":
            yield WHOLE.step(self._centred)
        yield WHOLE.step(partial(self._closest, 0), partial(self._each_neighbor, 0))
        yield WHOLE.step(self._all_similarities)
        yield WHOLE.step(self._ranked)
        for number in range(min(_EXAMPLES, len(self.model.ratings))):
            yield WHOLE.step(partial(self._predicted, number), partial(self._each_neighbor, number))
        yield WHOLE.step(self._finished)

    def working(self, user: int, item: int) -> Report:
        found = self._neighbors(user, item)
        report = self._average(user, item, found)
        if len(found.places):
            report += (self._neighbor_grid(user, item, found),)
        if self.model.method.centring == "baseline":
            report += self.model.baseline_working(user, item)[:2]
        return report

    def _neighbors(self, user: int, item: int) -> Neighbors:
        return self.model.neighbors(*self.model.method.sides(user, item))

    def _names(self, subjects: Ints) -> list[str]:
        return self.model.subjects.names(self.table, subjects)

    def _average(self, user: int, item: int, found: Neighbors) -> Report:
        model, method = self.model, self.model.method
        named = {**model.names(user, item, self.table), "count": len(found.places)}
        centre = float(model.centres(np.array([user]), np.array([item]))[0])
        if not len(found.places):
            sentence = Text(
                "No neighbour of positive similarity can tell what {user} thinks of {item}, so "
                "the prediction is only the baseline or mean.",
                **named,
            )
            return sentence, Formula(Text("prediction"), " = ", centre), *model.cut_to_scale(centre)
        if method.compares_users:
            sentence = Text(
                "What {user} thinks of {item} is a weighted average over the "
                "{count:most similar user|most similar users} who rated it.",
                **named,
            )
        else:
            sentence = Text(
                "What {user} thinks of {item} is a weighted average over the "
                "{count:most similar item|most similar items} that they rated.",
                **named,
            )
        total = float(found.weights.sum())
        faint = total < method.min_weight
        plain = method.centring == "none" and not faint
        values, letter = (found.ratings, "r") if plain else (found.deviations, "d")
        weights: list[Part] = [precise(weight) for weight in found.weights]
        terms: list[Part] = [(w, " × ", factor(v)) for w, v in zip(weights, values, strict=True)]
        top, bottom = float(found.weights @ values), max(total, method.min_weight)
        start: tuple[Part, ...] = () if plain else (centre, " + ")
        score = top / bottom + (0.0 if plain else centre)
        formula = Formula(
            *(f"Σ s {letter} = ", *joined(" + ", terms, 5), " = ", precise(top), "\n"),
            *("Σ s = ", *joined(" + ", weights, 5), " = ", precise(total), "\n"),
            *(Text("prediction"), " = ", *start),
            *(Fraction(precise(top), precise(bottom)), " = ", score),
        )
        note = Text(
            "The similarities add up to only {total}, so the divisor is raised to {least}.",
            total=total,
            least=method.min_weight,
        )
        return sentence, formula, *([note] * faint), *model.cut_to_scale(score)

    def _neighbor_grid(self, user: int, item: int, found: Neighbors) -> Grid:
        subject = self.model.method.sides(user, item)[0]
        width = 2 if self.model.method.centring == "none" else 3
        return Grid(
            Text("Neighbours"),
            [Text("Similarity s"), Text("Rating r"), Text("Deviation d")][:width],
            np.column_stack([found.weights, found.ratings, found.deviations][:width]),
            self._names(found.places),
            on_cell=lambda row, column: Reply(self._pair(subject, int(found.places[row]))),
        )

    def _neighbor_bars(self, found: Neighbors) -> Chart:
        weights = found.weights[:_DRAWN]
        return Chart(
            Text("The nearest neighbours"),
            Axis(Text("Similarity")),
            bar_axis(self._names(found.places[:_DRAWN])),
            [Bars(np.arange(len(weights), dtype=float), weights, horizontal=True)],
        )

    def _cell(self, user: int, item: int) -> Report:
        found = self._neighbors(user, item)
        report = self._average(user, item, found)
        if not len(found.places):
            return report
        return *report, Beside((self._neighbor_bars(found), self._neighbor_grid(user, item, found)))

    def _about(self) -> Report:
        report: Report = (
            Text("Click a similarity to see its arithmetic."),
            Formula("s = ", *self._rule()),
            self._definition(),
        )
        if self.model.method.shrinkage:
            report += (Text("Shrinkage makes a similarity small when n, their number, is small."),)
        return report

    def _rule(self) -> tuple[Part, ...]:
        cosine, shrinkage = Fraction("Σ x y", Root("Σ x² × Σ y²")), self.model.method.shrinkage
        return (
            (cosine, " × ", Fraction("n − 1", ("n − 1 + ", shrinkage))) if shrinkage else (cosine,)
        )

    def _definition(self) -> Text:
        method = self.model.method
        if method.similarity == "cosine":
            return Text("Here x and y are the ratings that the two have in common.")
        if method.similarity == "adjusted-cosine" and method.compares_users:
            return Text("Here x and y are the common ratings, each less its item's mean.")
        if method.similarity == "adjusted-cosine":
            return Text("Here x and y are the common ratings, each less its user's mean.")
        if method.centring == "baseline":
            return Text("Here x and y are the common ratings, each less its baseline.")
        return Text("Here x and y are the common ratings, less their own means.")

    def _pair(self, first: int, second: int) -> Report:
        """The similarity of two subjects worked out, with their common ratings drawn."""
        model, method = self.model, self.model.method
        shared, x, y = model.in_common(first, second)
        one, two = self._names(np.array([first, second]))
        named = {"first": one, "second": two, "count": len(shared)}
        value = float(model.similarities(first, np.array([second]))[0])
        if len(shared) < method.min_overlap:
            sentence = Text(
                "{first} and {second} have {count:rating|ratings} in common, which is too few, so "
                "their similarity is 0.",
                **named,
            )
            return (sentence,)
        sentence = Text("{first} and {second} have {count:rating|ratings} in common.", **named)
        shrunk: tuple[Part, ...] = ()
        if method.shrinkage:
            less = len(shared) - 1
            shrunk = (" × ", Fraction(less, (less, " + ", method.shrinkage)))
        formula = Formula(
            "s = ",
            *self._rule(),
            " = ",
            Fraction(float(x @ y), Root((float(x @ x), " × ", float(y @ y)))),
            *shrunk,
            " = ",
            value,
        )
        layers: list[Layer] = [Guide("x", 0.0), Guide("y", 0.0), Points(x, y)]
        if len(shared) <= 30:
            lift = 0.045 * max(np.ptp(np.append(y, 0.0)), 1e-9)
            layers.append(Labels(x, y + lift, model.links.names(self.table, shared)))
        chart = Chart(Text("Ratings in common"), Axis(f"x: {one}"), Axis(f"y: {two}"), layers)
        return sentence, formula, self._definition(), chart

    def _heat_map(self) -> Report:
        shown = self.model.subjects.busiest(20)
        cells = np.array([self.model.similarities(int(one), shown) for one in shown])
        np.fill_diagonal(cells, np.nan)
        known, caption = np.nan_to_num(cells), None
        if len(shown) < len(self.model.subjects):
            caption = Text("Shown are the {count} with most ratings.", count=len(shown))
        grid = Grid(
            Text("Similarities"),
            self._names(shown),
            np.round(cells, 3),
            self._names(shown),
            shade=known / (np.abs(known).max() or 1.0),
            on_cell=lambda i, j: Reply(self._pair(int(shown[i]), int(shown[j]))),
            caption=caption,
        )
        return (grid,)

    @cached_property
    def _examples(self) -> list[tuple[int, int]]:
        """Cells of the corner for the replay to predict: empty ones first."""
        order = np.argsort(~self.corner.empty.ravel(), kind="stable")
        users, items = self.corner.pairs()
        return [(int(users[cell]), int(items[cell])) for cell in np.resize(order, _EXAMPLES)]

    def _given(self) -> Report:
        ratings = self.model.ratings
        cells = len(ratings.users), " × ", len(ratings.items)
        share = len(ratings) / (len(ratings.users) * len(ratings.items))
        return (
            Text(
                "Each row is a user and each column an item. The empty cells are to be predicted."
            ),
            Formula(Text("share filled"), " = ", Fraction(len(ratings), cells), " = ", share),
            self.corner.filled(Text("Ratings"), self.corner.given),
        )

    def _centred(self) -> Report:
        corner, model = self.corner, self.model
        centres = model.centres(*corner.pairs()).reshape(corner.given.shape)
        deviations = corner.given - centres
        row, column = np.unravel_index(corner.empty.argmin(), corner.empty.shape)
        user, item = int(corner.users[row]), int(corner.items[column])
        named = model.names(user, item, self.table)
        centre: Part = factor(centres[row, column])
        if model.method.centring == "baseline":
            sentence = Text(
                "Each rating loses its baseline: the overall mean, plus the user's bias, plus the "
                "item's bias. For {user} and {item}:",
                **named,
            )
            biases = (*signed(model.baseline.users[user]), *signed(model.baseline.items[item]))
            centre = ("(", model.baseline.mean, *biases, ")")
        elif model.method.compares_users:
            sentence = Text("Each rating loses its user's mean. For {user} and {item}:", **named)
        else:
            sentence = Text("Each rating loses its item's mean. For {user} and {item}:", **named)
        formula = Formula(corner.given[row, column], " − ", centre, " = ", deviations[row, column])
        shade = deviations / (np.abs(np.nan_to_num(deviations)).max() or 1.0)
        return sentence, formula, corner.grid(Text("Deviations"), np.round(deviations, 2), shade)

    def _closest(self, number: int) -> Report:
        user, item = self._examples[number]
        found = self._neighbors(user, item)
        if not len(found.places):
            return self._predicted(number)
        return self._pair(self.model.method.sides(user, item)[0], int(found.places[0]))

    def _all_similarities(self) -> Report:
        count = len(self.model.subjects)
        pairs = Fraction((count, " × ", count - 1), 2)
        return (
            Text("Every pair is compared in the same way."),
            Formula(Text("pairs"), " = ", pairs, " = ", count * (count - 1) // 2),
            *self._heat_map(),
        )

    def _ranked(self) -> Report:
        user, item = self._examples[0]
        found = self._neighbors(user, item)
        if not len(found.places):
            return self._predicted(0)
        sentence = Text(
            "To predict what {user} thinks of {item}, up to {k:neighbour|neighbours} are taken: "
            "the most similar of those that have a rating to offer.",
            k=self.model.method.k,
            **self.model.names(user, item, self.table),
        )
        terms = joined(" + ", [*found.weights], 5)
        formula = Formula("Σ s = ", *terms, " = ", found.weights.sum())
        pictures = self._neighbor_bars(found), self._neighbor_grid(user, item, found)
        return sentence, formula, Beside(pictures)

    def _each_neighbor(self, number: int) -> Iterator[Step]:
        user, item = self._examples[number]
        subject = self.model.method.sides(user, item)[0]
        for other in self._neighbors(user, item).places:
            yield Step(None, partial(self._pair, subject, int(other)))
        yield Step(None, partial(self._predicted, number))

    def _predicted(self, number: int) -> Report:
        corner, model = self.corner, self.model
        users, items = np.array(self._examples[: number + 1]).T
        so_far = np.full(corner.given.shape, np.nan)
        cells = np.searchsorted(corner.users, users), np.searchsorted(corner.items, items)
        so_far[cells] = model.on_scale(finish(model.scores(users, items)))
        user, item = self._examples[number]
        working = self._average(user, item, self._neighbors(user, item))
        return *working, corner.filled(Text("Ratings, with predictions filled in"), so_far)

    def _finished(self) -> Report:
        ratings = self.model.ratings
        cells = len(ratings.users) * len(ratings.items)
        return (
            Text("Every other empty cell is predicted in the same way."),
            Formula(
                Text("empty cells"), " = ", cells, " − ", len(ratings), " = ", cells - len(ratings)
            ),
            *finish(self._ratings()),
        )
