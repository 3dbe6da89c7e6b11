import numpy as np
import pytest

from algorithms import catalog
from algorithms.checks.looking import everything_shown
from algorithms.contract.steps import finish
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem
from algorithms.evaluation.protocols import Protocol
from algorithms.methods.meta.tuning import families, grids
from algorithms.methods.meta.tuning.best import BestModel
from algorithms.methods.meta.tuning.choosing import standings
from algorithms.methods.meta.tuning.trials import Bench
from workbench.files.project.archive import open_project, save_project
from workbench.session.dataset import Dataset, preparing
from workbench.session.outputs import run_output
from workbench.session.project import Project
from workbench.session.runs import UNTESTED, Request, kept_on_stop, running


def table_of(rule, rows=400, classes=False):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 4))
    y = rule(x) + random.normal(0, 0.3, rows)
    target = Column("y", y > 0, "nominal", ("no", "yes")) if classes else Column("y", y)
    return Table.of([*map(Column, "abcd", x.T), target], "y")


def request_for(table, protocol):
    dataset = Dataset(name="t", source=table.with_target(None), target="y", target_chosen=True)
    return Request(finish(preparing(dataset)), BestModel(effort="quick"), protocol)


@pytest.mark.parametrize("kind", grids.USUAL)
def test_each_usual_grid_gives_valid_and_different_candidates(kind):
    candidates = grids.candidates(catalog.method(kind)(), grids.USUAL[kind])
    assert len(set(candidates)) == len(candidates) > 1


@pytest.mark.parametrize("family", families.FAMILIES, ids=lambda family: family.kind)
def test_each_family_gives_valid_candidates_at_every_effort(family):
    for effort in families.BUDGETS:
        first = family.first(effort, 1)
        assert all(each.kind == family.kind and each != first for each in family.further(first, 20))


def test_it_is_at_chance_on_noise_and_says_so():
    table = table_of(lambda x: 0, 600, classes=True)
    run = finish(running(request_for(table, Protocol(folds=3))))
    assert run.evaluation.scores.accuracy == pytest.approx(0.5, abs=0.05)
    assert run.fitted.model.facts()["simplest"]["method"] == "zero-r"
    assert "No model did clearly better" in str(run.notices[0])


def test_a_straight_line_is_named_as_the_simplest():
    model = finish(BestModel(effort="quick").fit(table_of(lambda x: x[:, 0] - 2 * x[:, 1])))
    assert model.facts()["simplest"]["method"] == "linear-regression"


def test_it_tunes_and_blends_where_a_line_fails():
    table = table_of(lambda x: x[:, 0] * x[:, 1] + (x[:, 2] > 0), 700)
    taught, new = table.take(slice(300)), table.take(slice(300, None))
    model = finish(BestModel().fit(taught))
    kinds = [learner.kind for learner in model.standings.tried]
    assert len(kinds) > len(set(kinds)) >= 8
    answers = [member.predict(new) for member in model.members]
    assert model.predict(new) == pytest.approx(np.average(answers, 0, model.shares))
    assert np.mean((model.predict(new)[:, 0] - new.y.values) ** 2) < 0.25 * new.y.values.var()


def test_two_models_with_opposite_errors_are_blended_equally():
    table, learner = table_of(lambda x: x[:, 0]), catalog.method("zero-r")()
    bench = finish(Bench.of(learner, table, 3, 1))
    trials = [bench.scored(learner, bench.truth.y.values[:, None] + bias) for bias in (1, -1, 5)]
    assert standings(bench, trials, blend=True).shares.tolist() == [0.5, 0.5, 0]


def test_stop_keeps_the_best_so_far_without_a_score(tmp_path):
    table = table_of(lambda x: x[:, 0])
    request = request_for(table, Protocol())
    live = (step for step in running(request) if step.live)
    step = [next(live) for _ in range(3)][-1]
    live.close()
    run = kept_on_stop(request, step)
    assert run.evaluation is None and UNTESTED in run.notices
    assert run.fitted.model.facts()["winner"]["method"] == "linear-regression"
    assert np.corrcoef(run.fitted.model.predict(table)[:, 0], table.y.values)[0, 1] > 0.9
    with pytest.raises(Problem, match="no score"):
        finish(run_output(run))
    finish(save_project(Project(dataset=run.dataset, runs=(run,)), tmp_path / "kept.namu"))
    (reopened,) = finish(open_project(tmp_path / "kept.namu")).runs
    assert list(everything_shown(reopened.views()))
