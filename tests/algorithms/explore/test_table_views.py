import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from algorithms import catalog
from algorithms.contract.steps import finish
from algorithms.contract.views import Pick, Toggle
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem
from algorithms.explore.correlation import similarities, worked
from algorithms.explore.summary import statistics, thumbnail, warnings
from algorithms.explore.views import table_views
from algorithms.report.blocks import Grid, Offer, flattened
from algorithms.report.chart import Bars, Chart, Handle, Points
from algorithms.report.formula import Formula
from tests.algorithms.filters.filtering import filtered
from tests.support import make_table, matrix_table, sample_table

pytestmark = pytest.mark.filterwarnings("error")

AWKWARD = {
    "one row": make_table("y", a=[1], b=[2], y=["p"]),
    "constant": make_table("y", a=[0.1] * 6, b=[0] * 6, c=["k"] * 6, y=["p"] * 6),
    "empty": make_table("y", a=[None] * 4, b=[1, 2, None, 4], y=[None] * 4),
    "no labels": Table.of([Column(name, np.full(3, np.nan), "nominal") for name in "ay"], "y"),
    "extreme": make_table(
        "y",
        a=[1.7e308, -1.7e308, 1, 5e-324],
        b=[1e-310, 3e-310, 0, 2e-310],
        c=[np.inf, -np.inf, 1, 2],
        y=list("pqpq"),
    ),
    "huge target": make_table(
        "y", a=[1, 2, 3, 4], c=list("pqpq"), y=[1.7e308, -1.7e308, np.inf, 0]
    ),
    "no weight": make_table("y", np.zeros(3), a=[1, 2, 3], b=[3, 1, 2], y=list("pqp")),
    "many labels": make_table(
        "y", a=range(300), c=[*map(str, range(300))], y=[*map(str, range(300))]
    ),
    "no target": make_table(a=[1, 2, 3], c=list("pqp")),
}


def built(table, key, **options):
    view = next(view for view in table_views(table) if view.key == key)
    return list(flattened(finish(view.building(options))))


def only(kind, blocks):
    return [block for block in blocks if isinstance(block, kind)]


@pytest.mark.parametrize("measure", ["pearson", "spearman"])
def test_correlations_match_pandas_pair_by_pair(measure):
    random = np.random.default_rng(0)
    x = random.normal(size=(60, 5)).round(1) + np.array([0, 1e6, 0, 0, 0])
    x[:, :3][random.random((60, 3)) < 0.25] = np.nan
    x[np.isnan(x[:, 0]), 4] += 1e9
    table, expected = matrix_table(x), pd.DataFrame(x).corr(measure).to_numpy()
    found = finish(similarities(table.columns, table.columns, table.weights, measure))
    np.testing.assert_allclose(found, expected, atol=1e-8)
    assert worked(x[:, 0], x[:, 2], table.weights, measure).value == pytest.approx(expected[0, 2])


def test_cosine_matches_scikit_learn_and_weights_count_as_copies():
    x, copies = np.random.default_rng(1).normal(1, 1, (30, 4)), np.arange(30) % 3
    columns, repeated = matrix_table(x).columns, np.repeat(x, copies, axis=0)
    for measure, expected in (
        ("cosine", cosine_similarity(repeated.T)),
        ("pearson", np.corrcoef(repeated.T)),
        ("spearman", pd.DataFrame(repeated).corr("spearman")),
    ):
        found = finish(similarities(columns, columns, copies.astype(float), measure))
        np.testing.assert_allclose(found, expected)


def test_an_offset_moves_the_cosine_and_not_the_correlation():
    iris = sample_table("iris")
    plain, moved = (
        [f.parts[-1] for f in only(Formula, built(iris, "similarity", offset=n))] for n in (0, -1)
    )
    assert moved[0] == pytest.approx(plain[0])
    assert plain[1] > 0.9 > -0.9 > moved[1]


def test_a_cell_opens_its_pair_and_working():
    (grid,) = only(Grid, built(sample_table("iris"), "similarity"))
    reply = grid.on_cell(3, 2)
    assert reply.options == {"x": 2, "y": 3, "offset": 0}
    assert reply.explain[-1].parts[-1] == pytest.approx(grid.shade[3, 2])


def test_a_bar_selects_the_rows_that_it_counts():
    iris = sample_table("iris")
    charts = only(Chart, built(iris.with_target(iris.names[-1]), "distributions"))
    assert len(charts) == 5
    for chart in charts:
        (bars,) = only(Bars, chart.layers)
        selected = [len(chart.on_click(x, 0).rows) for x in bars.positions]
        assert selected == bars.heights.sum(axis=0).tolist()
        assert sum(selected) == 150


def test_the_signal_marks_a_planted_pattern_and_adds_what_it_draws():
    x = np.random.default_rng(0).normal(0, 0.1, 200)
    x[120:125] += [0, 1, 2, 3, -3]
    table = make_table(x=x)
    for mark in (0, 1):
        blocks = built(table, "signal", weights="0, 1, 2, 3, -3", mark=mark, edges=0)
        chart = only(Chart, blocks)[0]
        assert only(Points, chart.layers)[-1].ids[0] == 123
    added = filtered(only(Offer, blocks)[0].on_press().step, table)["x_filtered"].values
    np.testing.assert_allclose(added, np.correlate(x, [0, 1, 2, 3, -3], "same"))
    np.testing.assert_allclose(added, chart.layers[1].y)

    options = only(Handle, chart.layers)[0].on_drop(50.2, 0).options
    blocks = built(table, "signal", weights="0 1 2 3 -3", **options)
    assert only(Formula, blocks)[0].parts[-1] == pytest.approx(added[49])
    with pytest.raises(Problem, match="as numbers"):
        built(table, "signal", weights="1, two")


def test_an_edge_detector_marks_steps_down_as_well_as_up():
    x = np.repeat([0.0, 5, 1, -2], 50) + np.random.default_rng(0).normal(0, 0.05, 200)
    chart = only(Chart, built(make_table(x=x), "signal", weights="-1 -1 0 1 1"))[0]
    np.testing.assert_allclose(only(Points, chart.layers)[-1].ids, [50.5, 100.5, 150.5], atol=0.5)


def test_statistics_match_pandas():
    values = pd.Series([1, 4, None, 9, 2.5])
    table = make_table(a=values.tolist())
    grid, peer = statistics(table, table["a"]), values.describe()
    expected = [1, 4, *peer[["min", "25%", "50%", "75%", "max", "mean", "std"]]]
    assert [cell for _, cell in grid.cells] == pytest.approx(expected)


@pytest.mark.parametrize("name", AWKWARD)
def test_every_view_of_an_awkward_table_builds(name):
    table = AWKWARD[name]
    for column in table.columns:
        assert np.isfinite(thumbnail(table, column)).all()
        statistics(table, column), warnings(table, column)
    for view in table_views(table):
        choices = [{}, {"offset": 2.0} if len(view.options) and view.key == "similarity" else {}]
        choices += [{o.key: True} for o in only(Toggle, view.options)]
        choices += [{o.key: n} for o in only(Pick, view.options) for n in range(len(o.choices))]
        for chosen in choices:
            try:
                blocks = list(flattened(finish(view.building(chosen))))
            except Problem:
                assert view.key in ("signal", "chart")
                continue
            assert blocks
            for block in blocks:
                click = getattr(block, "on_click", None) or getattr(block, "on_cell", None)
                assert click is None or click(0, 0) is not None


@pytest.mark.parametrize("name", AWKWARD)
def test_every_filter_previews_an_awkward_table(name):
    table = AWKWARD[name]
    for method in catalog.methods("filter"):
        if not method.listed or not method.__module__.startswith(
            ("algorithms.filters", "algorithms.pipeline")
        ):
            continue
        picks = method.model_fields.get("method")
        for choice in picks.json_schema_extra["choices"] if picks else [None]:
            step = method(method=choice) if choice else method()
            if step.objections(table):
                continue
            assert all(s.explain() for s in step.fit(table) if s.explain)
            model = finish(step.fit(table))
            assert finish(model.views(table)[0].building())
            assert model.apply(table).rows
