"""The pictures of collinearity diagnostics."""

from __future__ import annotations

import numpy as np

from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.text import Label, Text, format_number
from algorithms.filters.edits.steps import SetAside
from algorithms.methods.reduce.vif.solution import Diagnostics
from algorithms.report.blocks import Beside, Block, Grid, Offer, Reply, Report
from algorithms.report.chart import Axis, Bars, Chart, Guide, Labels, Layer
from algorithms.report.formula import Formula, Fraction, Root, Rounded, precise

BARS = 20
_TROUBLING_INDEX = 30
_PARTNERS = 8


class VifViews:
    def __init__(self, model: Diagnostics) -> None:
        self.model, self.names = model, model.correlations.names

    def all(self) -> tuple[View, ...]:
        return (
            View("vif", Text("VIF"), self._main, explain=lambda: self.working(self._ranked()[0])),
            View("tolerance", Text("Tolerance and VIF"), self._table, explain=_about_tolerance),
            View("condition", Text("Condition indices"), self.dimensions, explain=self.condition),
            View("correlations", Text("Correlations"), lambda: (self.model.correlations.grid(),)),
        )

    def _ranked(self) -> Ints:
        """The highest first. Of exactly dependent columns the last leads, as the likeliest sum."""
        vif = self.model.vif
        return np.lexsort((-np.arange(len(vif)) * np.isinf(vif), -vif))

    def _main(self) -> Report:
        model, ranked = self.model, self._ranked()
        offers: list[Block] = [*self._drop(int(ranked[0]))]
        if model.dropped:
            offers.append(Offer(Text("Bring all back"), lambda: Reply(settings={"dropped": ()})))
            aside = Reply(step=SetAside(columns=model.dropped), settings={"dropped": ()})
            offers.append(Offer(Text("Set them aside in the dataset"), lambda: aside))
        report: Report = (self.bars(ranked[:BARS], np.ones(len(ranked[:BARS]), np.bool_)),)
        if model.dropped:
            report += (Text("Dropped: {names}.", names=model.dropped),)
        return (*report, Beside(offers)) if offers else report

    def _drop(self, column: int) -> tuple[Offer, ...]:
        if len(self.names) <= 2:
            return ()
        name = self.names[column]
        reply = Reply(settings={"dropped": (*self.model.dropped, name)})
        return (Offer(Text("Drop {name} and recompute", name=name), lambda: reply),)

    def bars(self, shown: Ints, known: np.ndarray) -> Chart:
        model = self.model
        vif = model.vif[shown]
        reach = min(max(np.max(vif[np.isfinite(vif)], initial=0.0), 10.5), 100.0)
        lengths = np.minimum(vif, reach) * known
        places = np.arange(len(shown), dtype=float)
        values = [format_number(value, 2) for value in vif[known]]
        layers: list[Layer] = [
            Bars(places, lengths, groups=(vif > model.threshold).astype(np.int64), horizontal=True),
            Guide("x", 5.0),
            Guide("x", 10.0),
            Labels(lengths[known] + 0.06 * reach, places[known], values),
        ]
        if model.threshold not in (5, 10) and model.threshold < reach:
            layers.append(Guide("x", model.threshold, Text("Threshold")))
        caption = Text("The lines mark 5 and 10. Click a bar to see what predicts that column.")
        if (vif > reach).any():
            caption = Text("The lines mark 5 and 10. The longest bars are cut short.")
        title = Text("Variance inflation factors")
        if len(shown) < len(self.names):
            title = Text(
                "Variance inflation factors of {shown} of the {count} columns",
                shown=len(shown),
                count=len(self.names),
            )
        return Chart(
            title,
            Axis(Text("VIF"), limits=(0.0, 1.15 * reach)),
            Axis("", [self.names[column] for column in shown], reverse=True),
            layers,
            caption,
            on_click=lambda x, y: self._reply(shown[min(max(round(y), 0), len(shown) - 1)]),
        )

    def _reply(self, column: int) -> Reply:
        return Reply((*self.working(column), *self._drop(column)))

    def working(self, column: int) -> Report:
        vif, name = float(self.model.vif[column]), self.names[column]
        weights = self._coefficients(column)
        partners = np.argsort(-np.abs(weights), kind="stable")[:_PARTNERS]
        partners = partners[np.abs(weights[partners]) > 1e-6]
        names = [self.names[partner] for partner in partners]
        if np.isinf(vif):
            sentence = Text("{name} is an exact weighted sum of other columns.", name=name)
        else:
            sentence = Text(
                "A regression on all other columns explains {share:.1%} of the variance of {name}.",
                share=1 - 1 / vif,
                name=name,
            )
        r_squared = Rounded(1 - 1 / vif, 4)
        formula = Formula(
            "VIF = ", Fraction(1, "1 − R²"), " = ", Fraction(1, ("1 − ", r_squared)), " = ", vif
        )
        if not names:
            return sentence, formula
        grid = Grid(
            Text("What predicts it"), [Text("Standardised weight")], weights[partners, None], names
        )
        return sentence, formula, grid

    def _coefficients(self, column: int) -> Floats:
        """Of the standardised regression of one column on the others."""
        spectrum = self.model.correlations.spectrum
        if np.isinf(self.model.vif[column]):
            null = spectrum.vectors[:, ~spectrum.real]
            row = null @ null[column]
        else:
            row = spectrum.inverse[column]
        return np.where(np.arange(len(row)) == column, 0.0, -row / row[column])

    def _table(self) -> Report:
        ranked = self._ranked()
        vif = self.model.vif[ranked]
        grid = Grid(
            Text("Tolerance and VIF"),
            ["R²", Text("Tolerance (1 − R²)"), Text("VIF")],
            np.column_stack([1 - 1 / vif, 1 / vif, vif]),
            [self.names[column] for column in ranked],
            strong=np.repeat(vif[:, None] > self.model.threshold, 3, axis=1),
            on_cell=lambda row, column: self._reply(ranked[row]),
        )
        return (grid,)

    def dimensions(self) -> Report:
        model, indices = self.model, self.model.condition_indices
        constant: list[Label] = [Text("Constant")] * (len(indices) - len(self.names))
        shade = np.pad(model.proportions, ((0, 0), (2, 0)))
        strong = (shade > 0.5) & (indices[:, None] > _TROUBLING_INDEX)
        strong[:, 1] = indices > _TROUBLING_INDEX
        grid = Grid(
            Text("Condition indices and variance proportions"),
            [Text("Eigenvalue"), Text("Condition index"), *constant, *self.names],
            np.column_stack([model.eigenvalues, indices, model.proportions.round(2)]),
            [str(number) for number in range(1, len(indices) + 1)],
            shade=shade,
            strong=strong,
        )
        return (grid,)

    def condition(self) -> Report:
        values = self.model.eigenvalues
        ratio = Root(Fraction(values[0], precise(values[-1])))
        scaling = Text("The columns are centred and scaled to length 1.")
        if len(values) > len(self.names):
            scaling = Text("The columns and a constant are scaled to length 1, without centring.")
        return (
            Text(
                "A condition index above 30 marks a near dependence, and the columns with over "
                "half their variance in that row take part in it. The largest index is:"
            ),
            Formula(ratio, " = ", self.model.condition_indices[-1]),
            scaling,
        )


def _about_tolerance() -> Report:
    return (
        Text(
            "Tolerance is the share of a column's variance that the others cannot predict, and VIF "
            "is 1 over it. Click a column to see what predicts it, or to drop it."
        ),
    )
