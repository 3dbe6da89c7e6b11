import numpy as np
import pytest
from scipy.cluster.vq import vq
from scipy.spatial.distance import cdist

from algorithms.core.table import Table
from algorithms.methods.cluster.som.method import SelfOrganisingMap
from algorithms.report.blocks import Grid
from algorithms.report.chart import Points
from tests.algorithms.walking import blocks, fit, layers, replay, view
from tests.support import matrix_table, sample_table

SQUARE = np.random.default_rng(0).random((1500, 2))


def drawn_units(step):
    units = next(one for one in layers(step.explain(), Points) if one.style == "centre")
    return np.column_stack([units.x, units.y])


@pytest.mark.parametrize("init", ["principal", "random"])
def test_each_round_follows_the_batch_rule(init):
    weights = np.random.default_rng(1).uniform(0.5, 2, len(SQUARE))
    table = Table.of(matrix_table(SQUARE).columns, weights=weights)
    method = SelfOrganisingMap(width=4, height=3, rounds=6, scale="none", init=init)
    units, places = drawn_units(replay(method, table)[0]), np.indices((3, 4)).reshape(2, -1).T
    for radius in np.geomspace(2, 0.4, 6):
        pulls = np.exp(
            -cdist(places, places[vq(SQUARE, units)[0]], "sqeuclidean") / (2 * radius**2)
        )
        units = (pulls * weights) @ SQUARE / (pulls @ weights)[:, None]
    model = fit(method, table)
    assert np.allclose(model.units.reshape(-1, 2), units)
    assert np.array_equal(model.filled[model.assignments], vq(SQUARE, units)[0])
    assert model.quantisation_error == pytest.approx(np.average(vq(SQUARE, units)[1], 0, weights))


def test_the_grid_unfolds_and_keeps_neighbours_together():
    steps = replay(SelfOrganisingMap(width=5, height=5), matrix_table(SQUARE))
    first, last = drawn_units(steps[0]), drawn_units(steps[-1])
    assert np.ptp(first) < 0.3 and np.ptp(last) > 0.7
    best, second = np.argsort(cdist(SQUARE, last))[:, :2].T
    assert (np.abs(np.subtract(divmod(best, 5), divmod(second, 5))).max(axis=0) == 1).mean() > 0.98


def test_a_unit_selects_its_rows_and_new_rows_are_placed():
    table = sample_table("iris")
    model = fit(SelfOrganisingMap(), table)
    sizes = blocks(view(model, table, "map"), Grid)[1]
    assert sizes.cells.sum() == 150 and len(sizes.on_cell(3, 0).rows) == sizes.cells[3, 0]
    assert np.array_equal(model.assign(table), model.assignments)
    assert all(view(model, table, "map", shown=shown) for shown in range(6))
