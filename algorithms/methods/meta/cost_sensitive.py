"""Learning when some mistakes cost more than others (Elkan, 2001; Ting, 2002)."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from algorithms.catalog import method_setting
from algorithms.contract import weka
from algorithms.contract.methods import Learner, Objection
from algorithms.contract.models import Predictor
from algorithms.contract.shapley import Shapley
from algorithms.contract.steps import WHOLE, Steps
from algorithms.contract.views import View
from algorithms.core.record import Floats, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.evaluation.baseline import class_bars, learnable_rows
from algorithms.methods.meta.committee import about, scored_rows, target_of
from algorithms.methods.meta.inner_views import inner_views
from algorithms.methods.meta.pictures import row_scatter
from algorithms.methods.meta.wrapper import Wrapper
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.formula import Formula, Fraction, Part, joined
from algorithms.report.question import Choice, Question

Cost = Annotated[float, Field(ge=0, le=1e12, allow_inf_nan=False)]
Matrix = tuple[tuple[Cost, ...], ...]

_LISTED_CLASSES = 4


def _read_matrix(text: str) -> list[list[str]]:
    return [row.replace(",", " ").split() for row in text.strip("[] ").split(";") if row.strip()]


def _write_matrix(costs: Matrix) -> str:
    return "[" + "; ".join(" ".join(map(str, row)) for row in costs) + "]"


class CostSensitive(Wrapper):
    kind = "cost-sensitive"
    title = N_("Cost-sensitive")
    about = N_(
        "Makes a learner avoid the mistakes that cost most, either by weighting the classes "
        "before it learns or by choosing the class of least expected cost afterwards."
    )
    suits = N_("Decisions in which one kind of mistake is dearer, such as a missed illness.")
    source = "Elkan (2001), The foundations of cost-sensitive learning"
    order = 44
    schemes = (
        weka.Scheme(
            "weka.classifiers.meta.CostSensitiveClassifier",
            weka.Value("cost-matrix", "costs", read=_read_matrix, write=_write_matrix),
            weka.Flag("M", mode="expected-cost"),
            weka.Fixed("S"),
            weka.Inner("W", "base", "ZeroR", trailing=True),
            unsettle=lambda values: {name: held for name, held in values.items() if held != ()},
        ),
    )

    costs: Matrix = setting(
        (),
        N_("Costs of mistakes"),
        help=N_("A row for each actual class, and a column for each predicted class."),
        editor="class-matrix",
    )
    mode: Literal["reweight", "expected-cost"] = setting(
        "reweight",
        N_("Use the costs to"),
        help=N_("Expected costs need a base learner whose probabilities can be trusted."),
        choices={
            "reweight": N_("Weight the classes"),
            "expected-cost": N_("Choose the least expected cost"),
        },
    )
    base: Learner = method_setting("c45", N_("Base learner"))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        found = super().objections(table)
        if found or not self.costs:
            return found
        labels = table.y.labels
        if [len(row) for row in self.costs] != [len(labels)] * len(labels):
            reason = Text(
                "The costs need {count} rows of {count} numbers, for these classes: {labels}.",
                count=len(labels),
                labels=labels,
            )
            return (Objection(reason),)
        if self.mode == "reweight" and (stakes(np.array(self.costs)) < 0).any():
            reason = Text(
                "A right answer costs more than a wrong one here, so the classes cannot be "
                "weighted. Choose the least expected cost instead."
            )
            return (Objection(reason),)
        return ()

    def fit(self, table: Table) -> Steps[Costed]:
        learnable_rows(table.with_columns([table.y]))
        costs = np.array(self.costs) if self.costs else 1 - np.eye(len(table.y.labels))
        reweights = self.mode == "reweight"
        taught = reweighted(table, costs) if reweights else table
        if reweights:
            yield WHOLE.part(0, 100).step(partial(_explain_weights, table, costs))
        base = yield from self.base.fit(taught)
        notices = base.notices
        if not self.costs:
            notices += (Text("No costs were given, so every mistake costs the same."),)
        model = Costed(
            target=target_of(table), base=base, costs=costs, reweights=reweights, notices=notices
        )
        if not reweights:
            yield WHOLE.step(partial(model.example, table), ask=partial(model.ask, table))
        return model


def stakes(costs: Floats) -> Floats:
    """For each class, what its mistakes cost in all beyond the right answers."""
    return np.asarray((costs - np.diag(costs)).sum(axis=1))


def class_factors(table: Table, costs: Floats) -> tuple[Floats, Floats]:
    """Each class's weight, and the factor on its rows' weights that keeps the total."""
    known = table.y.codes >= 0
    weights = np.bincount(table.y.codes[known], table.weights[known], len(costs)).astype(float)
    at_stake = stakes(costs) if len(costs) > 1 else np.ones(1)
    if not at_stake @ weights > 0:
        raise Problem("No mistake on these rows costs anything, so there is nothing to learn.")
    return weights, at_stake * weights.sum() / (at_stake @ weights)


def reweighted(table: Table, costs: Floats) -> Table:
    factors = np.append(class_factors(table, costs)[1], 1.0)
    return replace(table, weights=table.weights * factors[table.y.codes])


class Costed(Predictor):
    """`costs` has a row for each actual class, and a column for each predicted one."""

    kind = "cost-sensitive-model"
    target: Table
    base: Predictor
    costs: Floats
    reweights: bool

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.costs.shape != (len(self.target.y.labels),) * 2:
            raise ValueError("costs")
        return self

    def predict(self, table: Table) -> Floats:
        return self._decided(self.base.predict(table))

    def predicting(self, table: Table) -> Steps[Floats]:
        return self._decided((yield from self.base.predicting(table)))

    def testing(self, table: Table) -> Steps[Floats]:
        return self._decided((yield from self.base.testing(table)))

    def used(self, table: Table) -> tuple[str, ...]:
        return self.base.used(table)

    def notices_for(self, rows: Table) -> tuple[Text, ...]:
        return self.base.notices_for(rows)

    def shapley(self, table: Table) -> Shapley | None:
        return self.base.shapley(table) if self.reweights else None

    def size(self) -> int | None:
        return self.base.size()

    def headline(self) -> Text | None:
        return self.base.headline()

    def facts(self) -> dict[str, Any]:
        return {"costs": self.costs, "base": self.base.facts()}

    def explain_row(self, row: Table, table: Table) -> Report:
        if self.reweights:
            opening = Text("The base learner answers. It learned from rows weighted by the costs.")
            return opening, *self.base.explain_row(row, reweighted(table, self.costs))
        y, chances = self.target.y, self.base.predict(row)[0]
        expected = chances @ self.costs
        order = np.argsort(expected, kind="stable")
        sentence = Text(
            "The base learner finds {likeliest} the likeliest class. Predicting {label} has the "
            "least expected cost.",
            likeliest=y.labels[int(chances.argmax())],
            label=y.labels[order[0]],
        )
        parts: list[Part] = []
        for code in np.sort(order[:_LISTED_CLASSES]):
            terms: list[Part] = [
                (p, " × ", c) for p, c in zip(chances, self.costs[:, code], strict=True)
            ]
            name = Text("cost of {label}", label=y.labels[code])
            parts += ["  ", name, " = ", joined(" + ", terms), " = ", expected[code]]
        charts = (
            class_bars(Text("Probability"), y, chances),
            class_bars(Text("Expected cost"), y, expected),
        )
        return sentence, Formula(*parts[1:]), Beside(charts)

    def example(self, table: Table) -> Report:
        row = self._telling_row(table)
        opening = Text("The costs now decide each row. Take row {row}.", row=row.ids[0])
        return opening, *self.explain_row(row, table)

    def ask(self, table: Table) -> tuple[Question, ...]:
        row, labels = self._telling_row(table), self.target.y.labels
        chances = self.base.predict(row)[0]
        expected = chances @ self.costs
        cheapest = np.flatnonzero(expected <= expected.min() + 1e-12).tolist()
        prompt = Text(
            "For the classes {labels}, row {row} has the probabilities {chances}. Which "
            "prediction has the least expected cost?",
            labels=labels,
            row=row.ids[0],
            chances=chances,
        )
        hint = Text("For each prediction, multiply its column of costs by the probabilities.")
        return (Question(prompt, Choice(labels, cheapest[0], cheapest[1:]), hint),)

    def views(self, table: Table) -> tuple[View, ...]:
        explain = about(
            Text(
                "Costs make the model avoid the dear mistakes by making more of the cheap ones. "
                "So its accuracy usually falls: judge it by its total cost."
            )
        )
        own = View("mistake-costs", Text("Costs"), partial(self._picture, table), explain=explain)
        taught = reweighted(table, self.costs) if self.reweights else table
        return own, *inner_views(self.base, taught, "base")

    def _decided(self, chances: Floats) -> Floats:
        if self.reweights:
            return chances
        decided = np.zeros_like(chances)
        decided[np.arange(len(chances)), (chances @ self.costs).argmin(axis=1)] = 1.0
        return decided

    def _telling_row(self, table: Table) -> Table:
        """A row whose answer the costs change, if the first few hundred hold one."""
        rows = table.take(scored_rows(table)[:500])
        chances = self.base.predict(rows)
        changed = chances.argmax(axis=1) != self._decided(chances).argmax(axis=1)
        return rows.take(np.array([changed.argmax()]))

    def _picture(self, table: Table) -> Steps[Report]:
        if self.reweights:
            return _explain_weights(table, self.costs)[2:]
        rows = table.take(scored_rows(table))
        chances = yield from self.base.predicting(rows)
        changed = chances.argmax(axis=1) != self._decided(chances).argmax(axis=1)
        title = Text("Rows whose prediction the costs change")
        chart = row_scatter(title, rows, np.ones(rows.rows), changed, ringed=Text("changed"))
        caption = Text("{count} of {rows} rows.", count=int(changed.sum()), rows=rows.rows)
        return (Beside((replace(chart, caption=caption), _costs_grid(rows.y, self.costs))),)


def _costs_grid(target: Column, costs: Floats) -> Grid:
    shade = 0.6 * costs / (costs.max() or 1)
    caption = Text("A row for each actual class, and a column for each predicted class.")
    heads = [f"→ {label}" for label in target.labels]
    return Grid(
        Text("Costs of mistakes"), heads, costs, target.labels, shade=shade, caption=caption
    )


def _explain_weights(table: Table, costs: Floats) -> Report:
    (weights, factors), at_stake, labels = (
        class_factors(table, costs),
        stakes(costs),
        table.y.labels,
    )
    at_stake = at_stake if len(costs) > 1 else np.ones(1)
    sentence = Text(
        "Each row is weighted by what a mistake on its class costs. The weights are scaled to "
        "keep their total, and the base learner then learns as usual."
    )
    spread = joined(" + ", [(s, " × ", w) for s, w in zip(at_stake, weights, strict=True)])
    parts: list[Part] = []
    for code in np.sort(np.argsort(-factors, kind="stable")[:_LISTED_CLASSES]):
        share = Fraction((at_stake[code], " × ", weights.sum()), spread)
        name = Text("weight of {label}", label=labels[code])
        parts += ["  ", name, " = ", share, " = ", factors[code]]
    rows = table.labelled_rows()
    chart = row_scatter(Text("Rows by their weight"), rows, rows.weights * factors[rows.y.codes])
    return sentence, Formula(*parts[1:]), Beside((chart, _costs_grid(table.y, costs)))
