import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.contract.steps import finish
from algorithms.filters.rows.dropping import RemoveDuplicates, RemoveOutliers
from algorithms.filters.rows.resample import Balance, Sample
from algorithms.filters.series.convolve import Convolve
from algorithms.pipeline.chain import Pipeline
from tests.algorithms.filters.filtering import filtered, shown
from tests.support import make_table, matrix_table

UNEVEN = make_table("y", a=range(101), y=["p"] * 70 + ["q"] * 20 + ["r"] * 10 + [None])


def sizes(table):
    return np.bincount(table.y.codes + 1, table.weights)[1:].round(6).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_duplicates_match_pandas(seed):
    x = np.random.default_rng(seed).choice([0.0, -0.0, 1.0, np.nan], (80, 4))
    kept = filtered(RemoveDuplicates(), matrix_table(x)).ids - 1
    assert kept.tolist() == pd.DataFrame(x).drop_duplicates().index.tolist()


def test_outliers_follow_tukeys_fences_and_spare_columns_without_spread():
    x = np.random.default_rng(0).standard_t(2, 300)
    table = make_table(a=x, mostly_zero=[1] * 10 + [0] * 290)
    lower, upper = np.percentile(x, [25, 75])
    inside = (x >= lower - 1.5 * (upper - lower)) & (x <= upper + 1.5 * (upper - lower))
    assert filtered(RemoveOutliers(), table).ids.tolist() == table.ids[inside].tolist()
    by_z = filtered(RemoveOutliers(method="z-score", columns=("a",)), table)
    assert by_z.rows == (np.abs(x - x.mean()) <= 3 * x.std()).sum()


def test_a_sample_keeps_proportions_order_and_ids():
    sample = filtered(Sample(rows=50), UNEVEN)
    assert sizes(sample) == [35, 10, 5]
    assert (np.diff(sample.ids) > 0).all()
    assert (sample["a"].values == sample.ids - 1).all()
    assert filtered(Sample(rows=50, seed=2), UNEVEN).ids.tolist() != sample.ids.tolist()


@pytest.mark.parametrize(
    ("method", "each"), [("oversample", 70), ("undersample", 10), ("weights", 33.333333)]
)
def test_balancing(method, each):
    balanced = filtered(Balance(method=method), UNEVEN)
    assert sizes(balanced) == [each] * 3
    assert (balanced["a"].values == balanced.ids - 1).all()
    assert method == "undersample" or set(balanced.ids) == set(UNEVEN.ids)


@given(
    st.lists(st.floats(-100, 100), min_size=6, max_size=20),
    st.lists(st.floats(-5, 5), min_size=1, max_size=6),
)
def test_sliding_agrees_with_numpy(x, kernel):
    for flip, peer in ((True, np.convolve), (False, np.correlate)):
        result = filtered(Convolve(column="x", kernel=kernel, flip=flip), make_table(x=x))
        np.testing.assert_allclose(result["x_filtered"].values, peer(x, kernel, "same"), atol=1e-9)


@pytest.mark.parametrize(("edges", "mode"), [(e, e) for e in ("nearest", "mirror", "wrap")])
def test_edges_agree_with_scipy(edges, mode):
    from scipy.ndimage import convolve1d

    x, kernel = np.random.default_rng(0).normal(size=12), (1, 2, 3, 4, 7)
    result = filtered(Convolve(kernel=kernel, edges=edges), make_table(x=x))["x_filtered"]
    np.testing.assert_allclose(result.values, convolve1d(x, kernel, mode=mode))


def test_sliding_follows_the_dates_and_can_bridge_gaps():
    table = make_table(day=[3, 1, None, 2, 4], x=[None, 10, 99, 20, 40])
    step = Convolve(column="x", kernel=(1, 1, 1), order_by="day", edges="missing")
    assert shown(filtered(step, table)["x_filtered"]) == ["?"] * 5
    bridged = filtered(step.changed(bridge=True), table)["x_filtered"]
    assert shown(bridged) == ["90", "?", "?", "60", "?"]


def test_a_smoothed_target_is_set_aside():
    table = make_table(a=[1, 2, 3], y=[1, 5, 2])
    chain, prepared = finish(Pipeline(steps=(Convolve(column="y"),), target="y").fit(table))
    assert prepared["y_filtered"].aside
    assert "flipped" in str(chain.notices[0])
