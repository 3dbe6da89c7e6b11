"""The worked examples of textbooks, with the figures that a student gets by hand."""

from fractions import Fraction

import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB

from algorithms import catalog
from algorithms.checks.equations import check_equations
from algorithms.checks.suite import Trial, worked_reports
from algorithms.core.text import Problem
from algorithms.report.blocks import Grid
from algorithms.report.chart import Handle, Labels, Line, Points
from algorithms.weka.reading import read_line
from tests.algorithms.walking import blocks, fit, layers, replay, view
from tests.support import make_table, sample_table
from workbench.render.text import as_text

AND = make_table("y", a=[0, 0, 1, 1], b=[0, 1, 0, 1], y=["no", "no", "no", "yes"])


def method(kind, **settings):
    (found,) = (each for each in catalog.methods() if each.kind == kind)
    return found(**settings)


def by_the_book(kind, **settings):
    plain = method(kind)
    return plain.changed(**plain.textbook_changes() | settings)


def titled(report, title):
    return next(grid for grid in blocks(report, Grid) if str(grid.title).startswith(title))


def candidate(learner, table, name):
    ranking = titled(fit(learner, table).views(table)[0].explain(), "Candidates")
    row = next(place for place, each in enumerate(ranking.rows) if each.startswith(name))
    return ranking.on_cell(row, 0).explain


def test_temperature_shows_eleven_cut_points_the_plain_gain_and_then_the_charge():
    report = candidate(method("c45"), sample_table("weather.numeric"), "temperature")
    cuts = titled(report, "Sorted values")
    middles = [64.5, 66.5, 68.5, 69.5, 70.5, 71.5, 73.5, 77.5, 80.5, 82, 84]
    assert [float(row[1]) for row in cuts.cells[:-1]] == middles
    tried, others = layers(report, Line | Points)
    assert (tried.x.tolist(), others.x.tolist()) == (middles[1:-1], [64.5, 84])
    assert layers(report, Handle)[0].x == 70.5
    assert (cuts.rows[6], cuts.cells[6][0]) == ("72", "no, yes")
    assert cuts.cells[5][2] == pytest.approx(0.00134, abs=1e-5)
    assert np.flatnonzero(cuts.faded[:, 1]).tolist() == [0, 10]
    text = as_text(cuts.on_cell(5, 1).explain)
    assert "gain = 0.94029 − 0.93895 = 0.00134" in text
    assert "charge = (log₂ 9)/14 = 0.226" in text and "net gain = 0.00134 − 0.226 = −0.225" in text


@pytest.mark.parametrize("kind", ["c45", "c50", "cart", "stump", "rep-tree", "m5p"])
def test_the_listed_gains_are_those_that_the_tree_ranks_by(kind):
    random = np.random.default_rng(2)
    x = np.arange(28.0)
    y = (x > 9) + (x > 19) + random.normal(0, 0.05, 28)
    table = make_table("y", x=x, y=y if kind == "m5p" else [f"c{round(v)}" for v in y])
    report = candidate(method(kind), table, "x")
    cuts = titled(report, "Sorted values")
    (row,) = np.flatnonzero(cuts.strong[:, 2])
    assert cuts.cells[row][2] == pytest.approx(titled(report, "Candidates").cells[0][0])
    assert check_equations(report) >= 2


def test_without_the_charge_a_number_can_win():
    table = make_table("y", x=list(range(8)), y=list("abaabbab"))
    assert fit(method("c45", prune=False), table).facts()["size"] == 1
    assert fit(read_line("J48 -U -J").algorithm, table).facts()["root"] == "x"
    report = candidate(by_the_book("c45"), sample_table("weather.numeric"), "temperature")
    assert "charge" not in as_text(report) and not titled(report, "Sorted values").faded.any()


def test_unsmoothed_bayes_gives_the_textbooks_new_day():
    table = sample_table("weather.nominal")
    day = table.take(slice(1, 2))  # sunny, hot, high, windy
    cool = table["temperature"].labels.index("cool")
    day = day.put(day["temperature"].changed(values=np.array([float(cool)])))
    model = fit(by_the_book("naive-bayes"), table)
    yes, no = 9 / 14 * 2 / 9 * (3 / 9) ** 3, 5 / 14 * 3 / 5 * 1 / 5 * 4 / 5 * 3 / 5
    assert model.predict(day)[0] == pytest.approx(np.array([yes, no]) / (yes + no))
    assert model.predict(table.take(slice(2, 3)))[0].tolist() == [1, 0]  # overcast
    assert "P(sunny | yes) = 2/9" in as_text(replay(by_the_book("naive-bayes"), table)[1].explain())


@pytest.mark.parametrize("smoothing", [1e-9, 0.5, 3.0])
def test_any_smoothing_agrees_with_scikit_learn(smoothing):
    table = sample_table("contact-lenses")
    model = fit(method("naive-bayes", smoothing=smoothing), table)
    x = np.column_stack([column.codes for column in table.inputs])
    peer = CategoricalNB(alpha=smoothing, class_prior=model.prior).fit(x, table.y.codes)
    assert model.predict(table) == pytest.approx(peer.predict_proba(x))


def test_a_row_that_rules_out_every_class_still_gets_an_answer():
    table = make_table("y", a=list("ppqp"), b=list("uuvv"), c=list("sstt"), y=list("xxzz"))
    model = fit(by_the_book("naive-bayes"), table.take(slice(0, 3)))
    row = table.take(slice(3, 4))
    assert model.predict(row)[0].tolist() == [0, 1]
    assert "every class's product is 0" in as_text(model.explain_row(row, table))


@pytest.mark.parametrize("rate", ["0.1", "0.3", "0.5"])
@pytest.mark.parametrize("start", ["0", "0.1", "-0.3"])
def test_a_perceptron_agrees_with_exact_fractions_even_on_its_line(rate, start):
    rows, aims = np.array([(1, 0, 0), (1, 0, 1), (1, 1, 0), (1, 1, 1)], object), (-1, -1, -1, 1)
    weights = np.array([Fraction(start)] * 3)
    for x, aim in list(zip(rows, aims, strict=True)) * 12:
        weights = weights + Fraction(rate) * (aim - (1 if weights @ x >= 0 else -1)) * x
    model = fit(by_the_book("perceptron", rate=float(rate), start=(float(start),), epochs=12), AND)
    assert model.weights[0] == pytest.approx(weights.astype(float))
    assert model.predict(AND).argmax(axis=1).tolist() == [0, 0, 0, 1]


def test_typed_weights_stand_in_the_diagram():
    start = replay(by_the_book("adaline-sgd", start=(-1, 0.5, 2)), AND)[0].explain()
    assert ["w₀ = −1", "w₁ = 0.5", "w₂ = 2"] in [one.texts for one in layers(start, Labels)]
    model = fit(by_the_book("perceptron"), AND)
    assert layers(view(model, AND, "neuron"), Labels)
    (entry,) = next(one for one in model.views(AND) if one.key == "neuron").options
    assert entry.on_enter("−1, 0.5 2").settings == {"start": (-1, 0.5, 2)}
    with pytest.raises(Problem, match="Type the bias"):
        entry.on_enter("1, inf")
    for wrong, message in (((1, 2), "or 3: the bias"), ((1e300,), "must lie within")):
        with pytest.raises(Problem, match=message):
            fit(method("perceptron", start=wrong), AND)


def test_the_distance_matrix_shrinks_to_the_last_two_clusters():
    table = make_table(x=[1, 2, 4, 8, 13])
    steps = replay(by_the_book("hierarchical", linkage="single"), table)
    matrices = [titled(step.explain(), "Distances between") for step in steps[:-1]]
    assert [len(matrix.cells) for matrix in matrices] == [5, 4, 3, 2]
    assert list(matrices[-1].rows) == ["1, 2, 3, 4", "5"] and matrices[-1].cells[0][1] == 5


def test_the_textbooks_settings_reach_a_method_inside_another():
    changes = method("bagging", base="naive-bayes").textbook_changes()
    assert changes == {"base.smoothing": 0} and not by_the_book("k-means").textbook_changes()


@pytest.mark.parametrize("kind", ["c45", "naive-bayes", "perceptron", "adaline-gd", "k-means"])
def test_the_textbooks_runs_print_equations_that_hold(kind):
    trial = Trial.of(by_the_book(kind), sample_table("weather.numeric"))
    assert sum(map(check_equations, worked_reports(trial))) >= 5
