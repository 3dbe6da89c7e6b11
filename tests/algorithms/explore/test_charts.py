import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from algorithms.checks.equations import check_equations
from algorithms.contract import choices
from algorithms.contract.steps import finish
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text
from algorithms.explore.charts.groups import groups_of, moments
from algorithms.explore.charts.significance import anova, chi_square, evidence, welch_t
from algorithms.explore.charts.view import chart_view
from algorithms.explore.charts.working import labels_test
from algorithms.report.blocks import Grid, Notice
from algorithms.report.chart import Chart, Labels, Line, Points
from tests.algorithms.explore.test_table_views import AWKWARD, only
from tests.support import make_table

pytestmark = pytest.mark.filterwarnings("error")


def customers(seed=0, rows=300):
    """A weighted table with gaps, and a frame that repeats each row by its weight."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "plan": random.choice(["a", "b", "c"], rows),
            "left": random.choice(["no", "yes"], rows, p=[0.7, 0.3]),
            "spend": random.gamma(2, 30, rows),
            "age": random.normal(40, 9, rows),
            "day": random.integers(0, 700, rows) * 86_400.0 + 1_600_000_000,
        }
    )
    frame.loc[frame.plan == "c", "spend"] *= 3
    frame = frame.mask(random.random(frame.shape) < 0.05)
    copies = random.integers(0, 4, rows)
    cells = {name: [None if pd.isna(v) else v for v in frame[name]] for name in frame}
    table = make_table("left", copies.astype(float), **cells)
    return table.put(table["day"].changed(kind="date")), frame.loc[frame.index.repeat(copies)]


def drawn(table, x, y="None", **named):
    view = chart_view(table)
    return finish(view.building(choices.by_index(view, {"x": x, "y": y, **named}, strict=True)))


def figures(report):
    (grid,) = only(Grid, report)
    return pd.DataFrame(grid.cells, map(str, grid.rows), list(map(str, grid.columns)))


@pytest.mark.parametrize("seed", range(5))
def test_the_tests_match_scipy_with_weights_as_copies(seed):
    table, frame = customers(seed)
    plan, left = groups_of(table["plan"]), groups_of(table["left"])
    ours = chi_square(plan, left, table.weights)
    peer = stats.chi2_contingency(pd.crosstab(frame.plan.values, frame.left.values), False)
    assert (ours.statistic, ours.p, ours.freedom) == pytest.approx(peer[:3])

    weights, known = (
        table.weights * np.isfinite(table["spend"].values),
        frame.dropna(subset="spend"),
    )
    ours = welch_t(moments(left, table["spend"].values, weights))
    peer = stats.ttest_ind(*(known.spend[known.left == n] for n in left.names), equal_var=False)
    expected = (peer.statistic, peer.pvalue, peer.df, *peer.confidence_interval())
    assert (ours.statistic, ours.p, ours.freedom, *ours.interval) == pytest.approx(expected)

    ours = anova(moments(plan, table["spend"].values, weights))
    parts = [part for _, part in known.groupby("plan").spend]
    assert (ours.statistic, ours.p) == pytest.approx(tuple(stats.f_oneway(*parts)), rel=1e-9, abs=0)
    assert ours.welch_p == pytest.approx(
        stats.f_oneway(*parts, equal_var=False).pvalue, rel=1e-9, abs=0
    )


def test_bars_boxes_and_crosstabs_match_pandas():
    table, frame = customers()
    spend, plans = frame.groupby("plan").spend, ["a", "b", "c"]
    means = figures(drawn(table, "plan", "spend"))
    np.testing.assert_allclose(means.loc[plans].iloc[:, :3], spend.agg(["count", "mean", "std"]))
    assert means.loc["(missing)", "Mean"] == pytest.approx(frame.spend[frame.plan.isna()].mean())
    sums = figures(drawn(table, "plan", "spend", show="Bars of sums", order="Highest first"))
    np.testing.assert_allclose(sums.Sum[:3], spend.sum().sort_values(ascending=False))
    np.testing.assert_allclose(figures(drawn(table, "plan")).Rows[plans], spend.size())

    rates = figures(drawn(table, "plan", "left")).loc[plans]
    counts = pd.crosstab(frame.plan.values, frame.left.values)
    np.testing.assert_allclose(rates["%"], 100 * counts.yes / counts.sum(axis=1), atol=0.05)
    wilson = proportion_confint(counts.yes, counts.sum(axis=1), method="wilson")
    np.testing.assert_allclose(rates.iloc[:, 3:].T, 100 * np.array(wilson), atol=0.05)

    filled = frame[["plan", "left"]].fillna("(missing)").reset_index()
    for cells, side in (("% of each row", "index"), ("% of each column", "columns")):
        peer = 100 * pd.crosstab(filled.plan, filled.left, normalize=side)
        ours = figures(drawn(table, "plan", "left", show="Crosstab", cells=cells))
        np.testing.assert_allclose(ours.loc[peer.index, peer.columns], peer, atol=0.051)

    even = Table.of(table.columns)
    boxes = figures(drawn(even, "plan", "spend", show="Box plots")).loc["c"]
    values = table["spend"].values[table["plan"].values == table["plan"].labels.index("c")]
    np.testing.assert_allclose(boxes[1:], np.nanquantile(values, [0, 0.25, 0.5, 0.75, 1]))


@pytest.mark.parametrize(
    ("period", "rule"), [("Each week", "W"), ("Each month", "M"), ("Each quarter", "Q")]
)
def test_lines_match_pandas_period_by_period(period, rule):
    table, frame = customers()
    frame = frame.dropna(subset=["day", "spend"])
    peer = frame.groupby(pd.to_datetime(frame.day, unit="s").dt.to_period(rule)).spend
    (line,) = drawn(table, "day", "spend", period=period)[0].layers
    np.testing.assert_allclose(line.y, peer.mean())
    assert list(pd.to_datetime(line.x, unit="s")) == list(peer.mean().index.start_time)
    (line,) = drawn(table, "day", "spend", show="Line of sums", period=period)[0].layers
    np.testing.assert_allclose(line.y[line.y > 0], peer.sum())


def test_a_scatter_has_a_trend_sizes_and_labels():
    table, frame = customers()
    (chart,) = drawn(table, "age", "spend", trend="One line", size="age", labels="plan")
    both = frame.dropna(subset=["age", "spend"])
    peer, (line,) = stats.linregress(both.age, both.spend), only(Line, chart.layers)
    np.testing.assert_allclose(line.y, peer.intercept + peer.slope * line.x)
    assert f"r = {peer.rvalue:.2f}" in str(chart.caption)
    (points,), (labels,) = only(Points, chart.layers), only(Labels, chart.layers)
    np.testing.assert_array_equal(points.y, table["spend"].values[points.ids - 1])
    assert points.sizes[0] == points.sizes.max() > points.sizes.min()
    assert set(labels.texts) == {"a", "b", "c"}


def test_every_chart_selects_the_rows_that_it_counts():
    table = Table.of(customers()[0].columns)
    for show in ("Bars of means", "Bars of sums", "Box plots"):
        report = drawn(table, "plan", "spend", show=show)
        selected = [len(report[0].on_click(0, place).rows) for place in range(4)]
        assert selected == figures(report).Rows.tolist()
    grid = drawn(table, "plan", "left", show="Crosstab")[0]
    cells = np.array(grid.cells)
    for row, column in np.ndindex(cells.shape):
        assert len(grid.on_cell(row, column).rows) == cells[row, column]
    chart = drawn(table, "plan", "left", show="Stacked bars")[0]
    assert len(chart.on_click(cells[1, 0] + 0.5, 1).rows) == cells[1, 1]
    (chart,) = drawn(table, "day", colour="plan")
    line = chart.layers[1]
    assert len(chart.on_click(line.x[5], line.y[5]).rows) == line.y[5]


@pytest.mark.parametrize("scale", [1e-4, 1, -1e5])
def test_the_working_holds_on_a_calculator(scale):
    table, _ = customers()
    table = table.put(Column("spend", (1000 + table["spend"].values) * scale))
    table = table.put(table["left"].changed(name="again", values=np.roll(table["left"].values, 1)))
    for x, y in (("left", "spend"), ("plan", "spend"), ("again", "left")):
        assert check_equations(drawn(table, x, y))


def test_thousands_of_labels_are_pooled_in_the_picture_and_not_in_the_test():
    random = np.random.default_rng(1)
    town, shop = (random.integers(0, n, 6000).astype(str) for n in (2000, 40))
    table = make_table(town=town.tolist(), shop=shop.tolist())
    report = drawn(table, "town", "shop", show="Stacked bars")
    assert len(report[0].y.ticks) == 20 and report[0].layers[0].heights.sum() == 6000
    assert "too small" in str(only(Notice, report)[0].text)
    ours = chi_square(groups_of(table["town"]), groups_of(table["shop"]), table.weights)
    peer = stats.chi2_contingency(pd.crosstab(town, shop))
    assert (ours.statistic, ours.p, ours.freedom) == pytest.approx(peer[:3])


def test_a_rare_event_does_not_read_as_zero():
    table = make_table(None, np.array([9997.0, 3, 9999, 1]), shop=list("aabb"), fraud=list("nyny"))
    chart = drawn(table, "shop", "fraud", label="y")[0]
    assert only(Labels, chart.layers)[0].texts == ["0.030%", "0.010%"]


def test_a_few_tiny_groups_are_pooled_for_the_verdict():
    counts = {"a": (80, 20), "b": (50, 50), "c": (2, 1), "d": (1, 2), "e": (3, 4)}
    rows = [
        (x, y)
        for x, pair in counts.items()
        for y, n in zip("pq", pair, strict=True)
        for _ in range(n)
    ]
    report = drawn(make_table(x=[x for x, _ in rows], y=[y for _, y in rows]), "x", "y")
    assert stats.chi2_contingency([(80, 20), (50, 50), (6, 7)]).pvalue < 0.001
    assert "with the 3 smallest pooled: p < 0.001" in str(report[1]) and not only(Notice, report)


@pytest.mark.parametrize("seed", range(20))
def test_a_band_holds_the_values_that_its_name_says(seed):
    random = np.random.default_rng(seed)
    values = (
        random.normal(size=200) ** (1 + seed % 3)
        * 10.0 ** (seed - 8)
        * (random.random(200) > seed / 25)
    )
    groups = groups_of(Column("x", values))
    assert len(groups.names) > 2
    for code, name in enumerate(groups.names[1:-1], 1):
        low, high = map(float, name.split(" – <"))
        np.testing.assert_array_equal(groups.codes == code, (low <= values) & (values < high))


def test_options_follow_the_columns_and_keep_their_choices_by_name():
    table, _ = customers()
    view = chart_view(table)
    chosen = choices.by_index(view, {"x": "plan", "y": "spend", "show": "Box plots"})
    assert choices.by_name(view, choices.changed(view, chosen, {"x": 3}))["show"] == Text(
        "Box plots"
    )
    assert "show" not in choices.changed(view, chosen, {"y": 2})
    narrower = chart_view(table.with_columns(table.columns[1:]))
    with pytest.raises(Problem, match="plan"):
        choices.by_index(narrower, choices.by_name(view, chosen), strict=True)


@pytest.mark.parametrize("name", [*AWKWARD, "customers"])
def test_everything_offered_for_an_awkward_table_builds(name):
    table = AWKWARD.get(name) or customers(rows=12)[0]
    table = table.put(table["a" if "a" in table else "age"].changed(name="when", kind="date"))
    view, count = chart_view(table), len(table.columns)
    for x, y in np.ndindex(count, count + 1):
        for show in range(len(view.options_for({"x": x, "y": y})[2].choices)):
            chosen = {"x": x, "y": y, "show": show}
            last = {o.key: len(o.choices) - 1 for o in view.options_for(chosen)[3:]}
            for options in (chosen, chosen | last):
                try:
                    first = finish(view.building(options))[0]
                except Problem as problem:
                    assert name != "customers", problem
                    continue
                click = first.on_click if isinstance(first, Chart) else first.on_cell
                assert click is None or click(0, 0) is not None


def test_survey_weights_find_no_difference_in_noise():
    random, found = np.random.default_rng(0), 0
    for _ in range(60):
        x, y = (groups_of(Column(name, random.integers(0, 2, 200) * 1.0)) for name in "xy")
        weights = random.lognormal(7, 0.5, 200)  # each stands for about a thousand people
        found += chi_square(x, y, evidence(weights)).p < 0.05
        assert "effective sample" in str(labels_test(x, y, weights)[-1])
    assert found <= 7
