"""Runs that depend on other runs, or on names, are repeated on new data."""

import numpy as np

from algorithms.contract.steps import finish
from algorithms.notebook import method
from tests.support import matrix_table
from workbench.session.dataset import Dataset, preparing
from workbench.session.naming import with_names
from workbench.session.outputs import with_answers_as_target
from workbench.session.project import Project
from workbench.session.rerun import rerunning
from workbench.session.runs import Request, running


def survey(seed, strengths):
    """Items x1 to x3 measure one thing and x4 to x6 another. The stronger is the first factor."""
    chance = np.random.default_rng(seed)
    traits = np.repeat(chance.normal(size=(200, 2)) * strengths, 3, axis=1)
    return Dataset(name=f"wave {seed}", source=matrix_table(traits + chance.normal(size=(200, 6))))


def ran(prepared, algorithm, number=1):
    return finish(running(Request(prepared, algorithm))).changed(number=number)


def test_a_factor_keeps_its_name_when_the_factors_change_places():
    first = survey(1, (3, 1))
    prepared = finish(preparing(first))
    run = ran(prepared, method("factor-analysis", factors=2))
    run = run.changed(names={"F1": "early items", "F2": "late items"})
    project = Project(dataset=with_names(prepared, run, run.names), runs=(run,))
    again = finish(rerunning(project, first, survey(2, (1, 3))))
    assert again.runs[0].names == {"F2": "early items", "F1": "late items"}
    assert "early items (F2)" in repr(finish(again.runs[0].views()[0].building()))
    table = again.prepared.table
    assert np.corrcoef(table["early items"].values, table["x1"].values)[0, 1] > 0.6


def test_a_tree_of_clusters_is_grown_on_the_new_clusters():
    first = survey(1, (3, 1))
    clusters = ran(finish(preparing(first)), method("k-means"))
    tree = ran(finish(with_answers_as_target(clusters)), method("c45"), 2)
    project, second = Project(dataset=first, runs=(clusters, tree)), survey(2, (1, 3))
    clusters, tree = finish(rerunning(project, first, second)).runs
    assert np.array_equal(tree.fitted.table.y.codes, clusters.fitted.model.assignments)
    alone = finish(rerunning(project.changed(runs=project.runs[1:]), first, second))
    assert not alone.runs and "cannot be repeated" in str(alone.notices)
