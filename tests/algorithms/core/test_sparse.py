"""A sparse block must give every reader what the same columns would give if they were dense."""

import copy
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csc_array

from algorithms import catalog
from algorithms.checks.looking import same
from algorithms.compute.encoding import Encoder
from algorithms.compute.linear.design import Design
from algorithms.contract.steps import finish
from algorithms.core.sparse import SparseBlock
from algorithms.core.table import Column, Table
from algorithms.filters.columns.one_hot import OneHot
from algorithms.pipeline.chain import Pipeline
from tests.support import column, make_table
from workbench.files.project.archive import open_project, save_project
from workbench.session.dataset import Dataset
from workbench.session.project import Project


def twins(rows=120, width=300, gaps=True):
    random = np.random.default_rng(4)
    y = np.arange(rows) % 3
    rates = 0.03 + 0.8 * (np.arange(width) % 40 == y[:, None])
    x = random.poisson(rates).astype(float)
    x[:, 7], x[:, 8] = 0.0, 1.0 + y
    if gaps:
        x[random.integers(0, rows, 30), random.integers(0, width, 30)] = np.nan
        x[:, 9] = np.nan
    names = [f"w{place}" for place in range(width)]
    others = [
        Column("size", random.normal(y)),
        column("shop", [f"s{n}" for n in random.integers(0, 45, rows)]),
        Column("y", y, "nominal", ("a", "b", "c")),
    ]
    weights = random.integers(1, 4, rows).astype(float)
    sparse = Column.sparse(names, SparseBlock.of(csc_array(x)))
    dense = list(map(Column, names, x.T))
    return [Table.of([*own[:5], *others, *own[5:]], "y", weights) for own in (sparse, dense)]


@pytest.mark.parametrize(
    "rows", [slice(3, 50, 2), np.array([5, 5, -1, 0]), np.arange(120) % 4 == 1, slice(0)]
)
def test_taken_rows_stay_sparse_and_read_alike(rows):
    sparse, dense = (table.take(rows) for table in twins())
    assert sparse["w0"].block is sparse["w299"].block is not None
    for ours, theirs in zip(sparse.columns, dense.columns, strict=True):
        assert same((ours.values, ours.span), (theirs.values, theirs.span))
        assert (ours.missing, ours.rows) == (theirs.missing, theirs.rows)
    assert same(sparse.matrix(sparse.names), dense.matrix(dense.names))
    assert "values" not in vars(sparse["w0"])


def test_a_changed_column_is_sparse_until_it_gets_values():
    own = twins()[0]["w0"]
    assert own.changed(name="other", aside=True).block is own.block
    assert own.changed(values=own.values + 1).block is None
    assert same(replace(own, description="x").values, copy.deepcopy(own).values)


def test_the_design_matrix_holds_the_block_in_its_sparse_part():
    sparse, dense = twins()
    encoder = Encoder.fit(sparse, "standard")
    assert np.allclose(encoder.encode(sparse), Encoder.fit(dense, "standard").encode(dense))
    design = Design.whole(encoder.uncentred())
    x = design.matrix(sparse)
    assert x.dense.shape[1] == 1
    assert np.allclose([x.row(row) for row in range(x.rows)], design.encoder.encode(sparse))


@pytest.mark.parametrize(
    ("kind", "settings", "leeway"),
    [("naive-bayes", {}, 1e-9), ("logistic", {"ridge": 30.0}, 2e-3), ("c45", {}, 0)],
)
def test_learners_predict_as_from_dense_columns(kind, settings, leeway):
    sparse, dense = twins()
    ours, theirs = (finish(catalog.method(kind)(**settings).fit(t)) for t in (sparse, dense))
    for table in (sparse, dense):
        np.testing.assert_allclose(ours.predict(table), theirs.predict(dense), 0, leeway)


def test_a_project_keeps_the_block_sparse(tmp_path):
    table = twins()[0]
    finish(save_project(Project(dataset=Dataset(name="t", source=table)), tmp_path / "t.namu"))
    reopened = finish(open_project(tmp_path / "t.namu")).dataset.source
    assert reopened["w0"].block is reopened["w299"].block is not None
    assert same(reopened.matrix(table.names), table.matrix(table.names))


@pytest.mark.parametrize(
    ("starts", "places"), [([0, 2], [1, 0]), ([0, 2], [0, 3]), ([0, 3], [0, 1]), ([1, 2], [0, 1])]
)
def test_cells_out_of_place_are_refused(starts, places):
    with pytest.raises(ValueError, match="cells"):
        SparseBlock(
            rows=3, starts=np.array(starts), places=np.array(places, np.int32), values=np.ones(2)
        )


def test_many_indicators_are_one_block_in_a_new_file_too():
    table = make_table(shop=[None, *(f"s{n % 300}" for n in range(400))])
    chain, made = finish(Pipeline(steps=(OneHot(),)).fit(table))
    cells = made.matrix(made.names)
    assert np.isnan(cells[0]).all() and np.array_equal(cells[1:], np.eye(300)[np.arange(400) % 300])
    again = chain.new_rows(make_table(shop=["s7", "s1"]), made.names)[0]
    assert again["shop=s7"].block is not None and again["shop=s7"].values.tolist() == [1, 0]
