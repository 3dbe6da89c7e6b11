import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import r_regression
from sklearn.impute import SimpleImputer
from sklearn.metrics import mutual_info_score
from sklearn.preprocessing import KBinsDiscretizer, MinMaxScaler, StandardScaler

from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from algorithms.filters.columns.discretize import Discretize
from algorithms.filters.columns.impute import Impute
from algorithms.filters.columns.merge_rare import MergeRare
from algorithms.filters.columns.one_hot import OneHot
from algorithms.filters.columns.scale import Normalize, Standardize
from algorithms.filters.selection.ranking import rank
from algorithms.filters.selection.select_best import SelectBest
from tests.algorithms.filters.filtering import filtered, fitted, shown
from tests.support import make_table, matrix_table, reference, reference_table

WEKA = reference("attributes.json")["data"]


def gappy(seed, rows=60):
    random = np.random.default_rng(seed)
    x = random.normal(5, 3, (rows, 3))
    x[random.random(x.shape) < 0.15] = np.nan
    return x


@pytest.mark.parametrize(
    ("step", "peer"),
    [
        (Impute(), SimpleImputer()),
        (Impute(method="median"), SimpleImputer(strategy="median")),
        (Standardize(), StandardScaler()),
        (Normalize(), MinMaxScaler()),
        (Normalize(low=-1, high=3), MinMaxScaler((-1, 3))),
    ],
)
def test_new_rows_take_the_training_rows_statistics(step, peer):
    train, test = gappy(1), gappy(2)
    result = fitted(step, matrix_table(train)).apply(matrix_table(test))
    np.testing.assert_allclose(result.matrix(result.names), peer.fit(train).transform(test))


def test_a_weight_counts_as_that_many_rows():
    weighted = make_table(
        weights=np.array([3.0, 1, 1, 0]), a=[1, 5, None, 99], b=["p", "q", None, "q"]
    )
    assert shown(filtered(Impute(), weighted)["a"])[2] == "2"
    assert shown(filtered(Impute(), weighted)["b"])[2] == "p"
    facts = fitted(Standardize(deviation="sample"), weighted).facts()["scaling"]["a"]
    assert facts["deviation"] == pytest.approx(np.std([1, 1, 1, 5], ddof=1))


@pytest.mark.parametrize("step", [Impute, Standardize, Normalize, Discretize])
def test_the_target_is_left_alone(step):
    table = make_table("y", a=[1, 2, 4], y=[10, None, 30])
    assert filtered(step(), table).y is table.y


def test_naming_the_target_gives_a_notice():
    model = fitted(Standardize(columns=("y",)), make_table("y", a=[1, 2], y=[1, 3]))
    assert "y is the target" in str(model.notices[0])


@pytest.mark.parametrize("name", WEKA)
def test_mdl_cuts_match_weka(name):
    found = fitted(Discretize(method="mdl"), reference_table(name)).facts()["cut_points"]
    assert found.keys() == WEKA[name]["mdl_cut_points"].keys()
    for column, cuts in WEKA[name]["mdl_cut_points"].items():
        assert found[column] == pytest.approx(cuts, abs=1e-6)


@pytest.mark.parametrize("measure", ["info-gain", "gain-ratio"])
@pytest.mark.parametrize("name", WEKA)
def test_rankings_match_weka(name, measure):
    ranking = finish(rank(reference_table(name), measure))
    expected = WEKA[name][measure.replace("-", "_")]
    assert list(ranking.names) == [entry["attribute"] for entry in expected]
    assert ranking.scores == pytest.approx([entry["score"] for entry in expected], abs=1e-7)


def test_other_scores_match_scipy_and_scikit_learn():
    from scipy.stats.contingency import association, chi2_contingency, crosstab

    random = np.random.default_rng(0)
    a, y = random.choice(list("pqrs"), 200).tolist(), random.choice(list("uvw"), 200).tolist()
    table, counts = make_table("y", a=a, y=y), crosstab(a, y).count
    scores = {m: finish(rank(table, m)).scores[0] for m in ("chi2", "correlation", "info-gain")}
    assert scores["chi2"] == pytest.approx(chi2_contingency(counts).statistic)
    assert scores["correlation"] == pytest.approx(association(counts))
    assert scores["info-gain"] == pytest.approx(mutual_info_score(a, y) / np.log(2))

    x = random.normal(size=(200, 4))
    for target in (x[:, 2] - x[:, 0] / 2, (x[:, 1] > 0).astype(int)):
        ranking = finish(rank(matrix_table(x, target), "correlation"))
        assert ranking.scores == pytest.approx(np.sort(np.abs(r_regression(x, target)))[::-1])


def test_select_best_keeps_the_target_and_the_order():
    x = np.random.default_rng(0).normal(size=(300, 6))
    table = matrix_table(x, (x[:, 4] + 0.6 * x[:, 1] > 0).astype(int))
    assert filtered(SelectBest(count=2), table).names == ("x2", "x5", "y")


def test_equal_width_matches_scikit_learn():
    x = np.random.default_rng(3).normal(size=(100, 2))
    result = filtered(Discretize(bins=4), matrix_table(x))
    peer = KBinsDiscretizer(4, encode="ordinal", strategy="uniform").fit_transform(x)
    np.testing.assert_array_equal(result.matrix(result.names), peer)
    assert result["x1"].ordered


def test_equal_frequency_gives_a_common_value_one_interval():
    column = filtered(
        Discretize(method="frequency", bins=4), make_table(a=[0] * 70 + [*range(1, 31)])
    )
    assert np.bincount(column["a"].codes).tolist() == [70, 10, 10, 10]


def test_typed_cuts_give_the_twenties():
    ages = make_table(age=[19, 20, 29.5, 30, None])
    assert shown(filtered(Discretize(cuts=(30, 20)), ages)["age"]) == [
        *("< 20", "[20, 30)", "[20, 30)", "≥ 30", "?")
    ]
    named = Discretize(cuts=(20, 30), names=("10대", "20대", "30대"))
    assert shown(filtered(named, ages)["age"])[:4] == ["10대", "20대", "20대", "30대"]


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=30),
    st.sampled_from(["width", "frequency", "mdl"]),
)
def test_intervals_keep_the_order_and_have_distinct_labels(values, method):
    table = make_table("y", a=sorted(values), y=["p" if v < 0 else "q" for v in sorted(values)])
    column = filtered(Discretize(method=method), table)["a"]
    assert (np.diff(column.values) >= 0).all()
    assert len(set(column.labels)) == len(column.labels) <= 5


def test_mdl_needs_classes():
    with pytest.raises(Problem, match="nominal target"):
        fitted(Discretize(method="mdl"), make_table(a=[1, 2]))


def test_one_hot_finds_labels_by_name():
    train = make_table("y", c=["p", "q", None], y=["u", "v", "u"])
    model = fitted(OneHot(), train)
    assert model.apply(train).names == ("c=p", "c=q", "y")
    assert shown(model.apply(train)["c=p"]) == ["1", "0", "?"]
    assert shown(model.apply(make_table(c=["new", "q", "p"]))["c=p"]) == ["0", "0", "1"]
    assert model.sources("c=q") == ("c",)
    assert filtered(OneHot(drop_first=True), train).names == ("c=q", "y")


def test_rare_and_unseen_labels_are_merged():
    model = fitted(MergeRare(min_rows=2), make_table(c=["p", "p", "q", "r"]))
    assert shown(model.apply(make_table(c=["r", "p", "new", None]))["c"]) == [
        *("other", "p", "other", "?")
    ]
