"""The boosted model, as the window and the command see it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from algorithms.contract.shapley import Scale, Shapley
from algorithms.contract.steps import Steps
from algorithms.contract.views import Option, Pick, Slider, View
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.trees.boosting import views
from algorithms.methods.trees.boosting.ensemble import Ensemble
from algorithms.methods.trees.boosting.shapley import boosted_parts
from algorithms.methods.trees.boosting.story import Member, Story
from algorithms.methods.trees.explain import listings
from algorithms.report.blocks import Beside, Block, Report


class BoostedModel(Ensemble):
    kind = "boosted-model"

    def size(self) -> int:
        return len(self.trees.child)

    def headline(self) -> Text:
        return Text("{count:round|rounds}", count=self.rounds)

    def facts(self) -> dict[str, Any]:
        return {
            "rounds": self.rounds,
            "trees": self.trees.count,
            "size": self.size(),
            "rate": self.rate,
            "best_round": self.stopping.best if self.stopping else None,
            "importance": dict(zip(self.names, self.importance().tolist(), strict=True)),
        }

    def explain_row(self, row: Table, table: Table) -> Report:
        return views.row_sum(self, row)

    def shapley(self, table: Table) -> Shapley | None:
        if self.classes == 1:
            return None
        scale: Scale = "score" if self.classes > 2 else "log-odds" if self.classes else "answer"
        return Shapley(scale, partial(boosted_parts, self))

    def views(self, table: Table) -> tuple[View, ...]:
        story = Story(self, table)
        which: list[Option] = []
        if self.rounds > 1:
            which.append(Slider("number", Text("Round"), 1, self.rounds, 1, whole=True))
        if len(self.start) > 1:
            which.append(Pick("outcome", Text("Class"), self.schema_table.y.labels))

        def of_member(draw: Callable[[Member], Block], number: int = 1, outcome: int = 0) -> Report:
            done = min(max(int(number), 1), self.rounds) - 1
            return (draw(Member(story, done * len(self.start) + outcome % len(self.start))),)

        return (
            View(
                "tree",
                Text("Tree"),
                partial(of_member, Member.picture),
                which,
                explain=lambda: Member(story, 0).why(0),
            ),
            View("loss", Text("Loss"), partial(self._losses, story), explain=_about_losses),
            View(
                "left-to-fit",
                Text("Left to fit"),
                partial(of_member, views.residual_chart),
                which,
                explain=_about_residuals,
            ),
            View(
                "importance", Text("Importance"), self._ranking, explain=listings.about_importance
            ),
        )

    def _losses(self, story: Story) -> Steps[Report]:
        own = yield from views.training_losses(story, self.rounds)
        return (views.loss_chart(story, own, self.stopping),)

    def _ranking(self) -> Report:
        title, heads = Text("What each column contributes"), [Text("Importance")]
        caption = Text("Each column's share of the gain of all splits.")
        shares = self.importance()[:, None]
        return (Beside(listings.ranked_columns(title, self.names, heads, shares, caption)),)


def _about_losses() -> Report:
    return (
        Text(
            "The loss of the training rows goes on falling, even once the trees fit only noise. "
            "Rows that are held back show when to stop. They helped to choose the model, so "
            "their loss is no fair score either."
        ),
    )


def _about_residuals() -> Report:
    return (
        Text(
            "A residual is the truth less the prediction so far. Each tree gathers rows with "
            "like residuals in its leaves, and corrects them a little."
        ),
    )
