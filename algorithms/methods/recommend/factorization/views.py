"""The pictures of matrix factorisation."""

from __future__ import annotations

import numpy as np

from algorithms.contract.views import View
from algorithms.core.record import Floats
from algorithms.core.text import Text
from algorithms.methods.recommend.factorization.factors import Factors
from algorithms.methods.recommend.model import factor, signed
from algorithms.methods.recommend.views import RatingViews
from algorithms.report.blocks import Grid, Report
from algorithms.report.chart import Axis, Chart, Guide, Labels, Layer, Line, Points
from algorithms.report.formula import Formula, Part, joined

FACTORS_SHOWN = 6
_MAPPED = 60


class FactorViews(RatingViews):
    model: Factors

    def all(self) -> tuple[View, ...]:
        about_map = Text(
            "The factors are turned so that the two strongest directions are the axes. Items that "
            "lie together are liked by the same users, and a user likes the items on their side."
        )
        about_curve = Text(
            "The training error keeps falling. The error on held-out ratings shows where learning "
            "turns into memorising."
        )
        return (
            self.ratings_view(),
            View("factors", Text("Factors"), self._map, explain=lambda: (about_map,)),
            View("learning", Text("Learning"), self._curves, explain=lambda: (about_curve,)),
            self.top_view(),
        )

    def working(self, user: int, item: int) -> Report:
        model = self.model
        mine, its = model.users[user], model.items[item]
        order = np.argsort(-np.abs(mine * its), kind="stable")
        terms: list[Part] = [(factor(mine[f]), " × ", factor(its[f])) for f in order]
        biases = (*signed(model.baseline.users[user]), *signed(model.baseline.items[item]))
        base = float(model.baseline.of(np.array([user]), np.array([item]))[0])
        match, names = float(mine @ its), model.names(user, item, self.table)
        shown = order[:FACTORS_SHOWN]
        return (
            Text(
                "What {user} thinks of {item} is the mean, plus the bias of each, plus the sum of "
                "their factors' products.",
                **names,
            ),
            Formula(
                *(model.baseline.mean, *biases, " + ", *joined(" + ", terms, 4)),
                *(" = ", base, *signed(match), " = ", base + match),
            ),
            *model.cut_to_scale(base + match),
            Grid(
                Text("The factors that count most"),
                [Text("User"), Text("Item"), Text("Product")],
                np.column_stack([mine, its, mine * its])[shown],
                [str(f + 1) for f in shown],
            ),
        )

    def _map(self) -> Report:
        model, ratings = self.model, self.model.ratings
        axes = np.linalg.eigh(model.items.T @ model.items)[1][:, ::-1][:, :2]
        axes = np.pad(axes, ((0, 0), (0, 2 - axes.shape[1])))
        items, users = ratings.items.busiest(_MAPPED), ratings.users.busiest(_MAPPED)
        x, y = (model.items[items] @ axes).T.copy()
        across, up = (model.users[users] @ axes).T.copy()
        lift = 0.045 * np.ptp(np.append(y, up))
        layers: list[Layer] = [
            Points(across, up, groups=1, name=Text("Users"), style="hollow"),
            Points(x, y, name=Text("Items")),
            Labels(x, y + lift, ratings.items.names(self.table, items)),
        ]
        caption = None
        if len(users) + len(items) < len(model.users) + len(model.items):
            caption = Text(
                "Shown are the {users:user|users} and {items:item|items} with most ratings.",
                users=len(users),
                items=len(items),
            )
        else:
            layers.append(Labels(across, up + lift, ratings.users.names(self.table, users)))
        first, second = (Axis(Text("Direction {number}", number=n)) for n in (1, 2))
        return (Chart(Text("Users and items by their factors"), first, second, layers, caption),)

    def _curves(self) -> Report:
        return (error_chart(self.model.history, self.model.held_out),)


def error_chart(history: Floats, held_out: Floats) -> Chart:
    curves = (history, Text("Training")), (held_out, Text("Held out, in the trial"))
    layers: list[Layer] = [
        Line(
            np.arange(1, len(errors) + 1, dtype=float),
            errors,
            group,
            name,
            markers=len(errors) <= 30,
        )
        for group, (errors, name) in enumerate(curves)
        if len(errors)
    ]
    if len(held_out):
        layers.append(Guide("x", float(held_out.argmin() + 1), Text("chosen")))
    return Chart(
        Text("Error after each epoch"), Axis(Text("Epoch"), whole=True), Axis("RMSE"), layers
    )
