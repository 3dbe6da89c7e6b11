"""The tables and pictures of factor analysis."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from algorithms.contract.steps import Steps
from algorithms.contract.views import Pick, Slider, Toggle, View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Label, Text
from algorithms.methods.reduce.factors.extraction import Adequacy, row_squares, upper_tail
from algorithms.methods.reduce.factors.rotation import explained
from algorithms.methods.reduce.factors.solution import Solution, factor_names
from algorithms.plots.scatter import row_points
from algorithms.report.blocks import Beside, Grid, Reply, Report
from algorithms.report.chart import Axis, Chart, Guide, Handle, Labels, Layer, Line, Points
from algorithms.report.formula import Formula, Fraction, Part, Sup, joined

FADED_BELOW = 0.3
_SCREE_AT_LEAST = 30


class FactorAnalysisViews:
    def __init__(self, model: Solution, table: Table) -> None:
        self.model, self.table, self.names = model, table, model.correlations.names

    def all(self) -> tuple[View, ...]:
        matrices = self._matrices()
        reading = (
            Pick("matrix", Text("Matrix"), [title for title, _ in matrices]),
            Slider("least", Text("Fade below"), 0.0, 0.9, FADED_BELOW),
            Toggle("ordered", Text("Sorted"), True),
        )
        factors = factor_names(self.model.count)
        axes = (
            Pick("x", Text("X"), factors),
            Pick("y", Text("Y"), factors, min(len(factors) - 1, 1)),
        )
        about_scores = Text(
            "A score estimates a row's standing on a factor: a weighted sum of its standardised "
            "values, by the regression method. A missing cell counts as the mean."
        )
        return (
            View("loadings", Text("Loadings"), self._loadings, reading, explain=self._tests),
            View("scree", Text("Scree"), self._scree, explain=_about_scree),
            View("variance", Text("Variance"), self._variance, explain=self._share),
            View("communalities", Text("Communalities"), self._communalities, explain=self._tests),
            View(
                "scores", Text("Factor scores"), self._scores, axes, explain=lambda: (about_scores,)
            ),
        )

    def conclusion(self) -> Report:
        return *self._share(), *self._loadings(0, FADED_BELOW, True)

    def _matrices(self) -> list[tuple[Text, Callable[[], Floats]]]:
        model = self.model
        matrices = [
            (Text("Pattern") if model.oblique else Text("Loadings"), lambda: model.loadings)
        ]
        if model.oblique:
            matrices.append((Text("Structure"), lambda: model.structure))
        if not np.array_equal(model.loadings, model.unrotated):
            matrices.append((Text("Before rotation"), lambda: model.unrotated))
        return [*matrices, (Text("Score weights"), lambda: model.score_weights)]

    def _loadings(self, matrix: int, least: float, ordered: bool) -> Report:
        model, matrices = self.model, self._matrices()
        title, values = matrices[matrix]
        order = sorted_rows(model.loadings) if ordered else np.arange(len(self.names))
        grid = loading_grid(
            title,
            self.names,
            values(),
            order,
            least if matrix < len(matrices) - 1 else 0.0,
            model.communalities,
            lambda row, column: Reply(self._communality(int(order[row]))),
        )
        return (grid,)

    def _communality(self, column: int) -> Report:
        model = self.model
        loadings = (model.unrotated if model.oblique else model.loadings)[column]
        sentence = Text(
            "The factors explain {share:.1%} of the variance of {name}. This communality is the "
            "sum of its squared loadings on uncorrelated factors.",
            share=model.communalities[column],
            name=self.names[column],
        )
        return sentence, communality_formula(loadings)

    def _tests(self) -> Report:
        model, adequacy = self.model, self.model.adequacy
        if np.isnan(adequacy.chi2):
            return self._share()
        size = len(self.names)
        report = (
            *kmo_working(adequacy),
            Text(
                "Bartlett's test asks whether the columns are correlated at all. With {freedom} "
                "degrees of freedom: {p}.",
                freedom=adequacy.freedom,
                p=_p_value(adequacy.chi2, adequacy.freedom),
            ),
            Formula(
                *("χ² = −(", model.correlations.count - 1, " − ", Fraction(2 * size + 5, 6), ")"),
                *(" × ", ("(", adequacy.log_determinant, ")"), " = ", adequacy.chi2),
            ),
        )
        chi2, freedom = model.fit_test
        if not (chi2 >= 0 and freedom > 0):
            return report
        enough = Text(
            "Goodness of fit: χ² = {chi2:.2f} with {freedom} degrees of freedom ({p}). A small p "
            "means that the factors leave some correlation unexplained.",
            chi2=chi2,
            freedom=freedom,
            p=_p_value(chi2, freedom),
        )
        return *report, enough

    def _share(self) -> Report:
        model = self.model
        parts: list[Part] = [*explained(model.loadings, model.between)]
        share = float(model.communalities.mean())
        return (
            Text(
                "With {count:factor|factors}, {share:.1%} of the variance of the standardised "
                "columns is explained. Name each factor after the columns that load most on it.",
                count=model.count,
                share=share,
            ),
            Formula(Fraction(joined(" + ", parts, 4), len(self.names)), " = ", share),
        )

    def _scree(self) -> Report:
        model = self.model
        return (scree(model.correlations.spectrum.values, model.chance, model.count, drag=True),)

    def _variance(self) -> Report:
        model, size = self.model, len(self.names)
        stages = (
            (Text("Eigenvalue"), np.maximum(model.correlations.spectrum.values, 0.0).round(12)),
            (Text("Extracted"), row_squares(model.unrotated.T)),
            (Text("Rotated"), explained(model.loadings, model.between)),
        )[: 2 if np.array_equal(model.loadings, model.unrotated) else 3]
        cells = np.full((size, 3 * len(stages)), np.nan)
        headings: list[Label] = []
        for place, (title, values) in enumerate(stages):
            shares = 100 * values / size
            block = np.column_stack([values, shares.round(1), shares.cumsum().round(1)])
            cells[: len(values), 3 * place : 3 * place + 3] = block
            headings += [title, "%", "Σ %"]
        faded = np.broadcast_to(np.arange(size)[:, None] >= model.count, cells.shape)
        grid = Grid(
            Text("Total variance explained"), headings, cells, factor_names(size), faded=faded
        )
        return (grid, factor_correlations(model.between)) if model.oblique else (grid,)

    def _communalities(self) -> Report:
        model, adequacy = self.model, self.model.adequacy
        shared = model.communalities
        columns = Grid(
            Text("Communalities"),
            [Text("Initial"), Text("Extracted"), Text("Uniqueness"), "KMO"],
            np.column_stack([model.initial, shared, (1 - shared).round(9), adequacy.by_column]),
            self.names,
            on_cell=lambda row, column: Reply(self._communality(row)),
        )
        tests = Grid(
            Text("KMO and Bartlett's test"),
            [Text("Value")],
            [
                [adequacy.kmo],
                [adequacy.chi2],
                [adequacy.freedom],
                [upper_tail(adequacy.chi2, adequacy.freedom)],
            ],
            ["KMO", "χ²", Text("Degrees of freedom"), "p"],
        )
        return (Beside((columns, tests)),)

    def _scores(self, x: int, y: int) -> Steps[Report]:
        across, up = (yield from self.model.scores(self.table, [x, y])).T.copy()
        first, second = Axis(f"F{x + 1}"), Axis(f"F{y + 1}")
        if self.model.count == 1:
            up, second = self.table.ids.astype(np.float64), Axis(Text("Row"))
        rows = Chart(Text("Factor scores"), first, second, [row_points(self.table, across, up)])
        if self.model.count == 1:
            return (rows,)
        return (Beside((rows, loading_plot(self.names, self.model.loadings[:, [x, y]], (x, y)))),)


def sorted_rows(loadings: Floats) -> Ints:
    """Columns grouped by the factor that they load most on, the strongest first."""
    sizes = np.abs(loadings)
    return np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1)))


def loading_grid(
    title: Text,
    names: Sequence[str],
    loadings: Floats,
    order: Ints,
    least: float = FADED_BELOW,
    communalities: Floats | None = None,
    on_cell: Callable[[int, int], Reply] | None = None,
) -> Grid:
    shared = row_squares(loadings) if communalities is None else communalities
    faded = np.pad(np.abs(loadings) < least, ((0, 0), (0, 1)))
    shade = np.pad(np.clip(loadings, -1, 1), ((0, 0), (0, 1))) * ~faded
    return Grid(
        title,
        [*factor_names(loadings.shape[1]), "h²" if communalities is None else Text("Communality")],
        np.column_stack([loadings, shared]).round(3)[order],
        [names[row] for row in order],
        shade=shade[order],
        faded=faded[order],
        on_cell=on_cell,
    )


def loading_plot(
    names: Sequence[str], loadings: Floats, pair: tuple[int, int], before: Floats | None = None
) -> Chart:
    x, y = loadings.T.copy()
    layers: list[Layer] = [Guide("x", 0.0), Guide("y", 0.0)]
    if before is not None:
        trails = np.stack([before, loadings, np.full_like(before, np.nan)], axis=1).reshape(-1, 2)
        layers.append(Line(trails[:, 0].copy(), trails[:, 1].copy(), -1, thin=True))
    longest = np.argsort(-np.hypot(x, y), kind="stable")[:60]
    layers += [Points(x, y), Labels(x[longest], y[longest] + 0.07, [names[n] for n in longest])]
    across, up = (Axis(f"F{factor + 1}", limits=(-1.1, 1.1)) for factor in pair)
    return Chart(Text("Columns by their loadings"), across, up, layers, square=True)


def factor_correlations(between: Floats) -> Grid:
    names = factor_names(len(between))
    return Grid(Text("Correlations of the factors"), names, between.round(3), names, shade=between)


def scree(values: Floats, chance: Floats, count: int, *, drag: bool) -> Chart:
    shown = min(max(_SCREE_AT_LEAST, 2 * count), len(values))
    numbers = np.arange(1, shown + 1, dtype=float)

    def keep(x: float, y: float) -> Reply:
        return Reply(settings={"factors": int(np.clip(x, 1, min(shown, 100)))})

    layers: list[Layer] = [
        Guide("y", 1.0),
        Line(numbers, chance[:shown], 1, Text("Random data, 95th percentile"), dashed=True),
        Line(numbers, values[:shown], 0, Text("This data"), markers=True),
        Handle(count + 0.5, None, keep, Text("Keep"))
        if drag
        else Guide("x", count + 0.5, Text("Keep")),
    ]
    return Chart(
        Text("Scree plot with parallel analysis"),
        Axis(Text("Factor"), whole=True, limits=(0.3, shown + 0.9)),
        Axis(Text("Eigenvalue")),
        layers,
        Text("Drag the line to keep more or fewer factors.") if drag else None,
    )


def communality_formula(loadings: Floats) -> Formula:
    squares: list[Part] = [Sup(x, "2") for x in loadings.tolist()]
    return Formula("h² = ", *joined(" + ", squares, 6), " = ", float(loadings @ loadings))


def kmo_working(adequacy: Adequacy) -> Report:
    ratio = Fraction(adequacy.plain, (adequacy.plain, " + ", adequacy.partial))
    return (
        Text(
            "KMO sets the squared correlations against the squared partial correlations. Above "
            "0.8 the columns suit factor analysis well, and below 0.5 they do not."
        ),
        Formula("KMO = ", ratio, " = ", adequacy.kmo),
    )


def _p_value(chi2: float, freedom: int) -> str:
    p = upper_tail(chi2, freedom)
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _about_scree() -> Report:
    return (
        Text(
            "An eigenvalue is the variance that a factor can explain, where each column has 1. "
            "Parallel analysis keeps the factors that beat random data of the same size. Kaiser's "
            "rule keeps all above 1, which is often too many."
        ),
    )
