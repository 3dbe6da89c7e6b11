import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from algorithms.methods.trees.stump.method import Stump
from tests.algorithms.methods.trees.growing import grid, matching_weka, picture, sample, weka_cases
from tests.algorithms.walking import fit
from tests.support import make_table, matrix_table


@weka_cases("stump")
def test_matches_weka(case):
    lines = matching_weka(Stump(), case)["rules"].splitlines()
    for line, wanted in zip(lines, case["rules"].splitlines(), strict=True):
        (test, answer), (their_test, their_answer) = line.split(" : "), wanted.split(" : ")
        assert test == their_test
        assert answer == their_answer or float(answer) == pytest.approx(float(their_answer))


@pytest.mark.parametrize("seed", range(4))
def test_weighted_rows_give_scikit_learns_split(seed):
    random = np.random.default_rng(seed)
    x, weights = random.normal(size=(80, 4)).round(2), random.uniform(0.2, 2, 80)
    y = (x[:, seed] + random.normal(size=80) > 0).astype(int)
    table = matrix_table(x, y)
    table = type(table)(table.columns, weights, table.ids, "y")
    peer = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(x, y, weights)
    np.testing.assert_allclose(
        fit(Stump(), table).predict(table), peer.predict_proba(x), atol=1e-12
    )


def test_a_gap_can_be_the_telling_thing():
    table = make_table("y", card=["gold", None] * 6, x=[1, 1, 2, 2] * 3, y=["stays", "goes"] * 6)
    assert fit(Stump(), table).facts()["tree"].splitlines() == [
        "card = gold : stays",
        "card != gold : goes",
        "card is missing : goes",
    ]


def test_a_target_far_from_zero_keeps_its_variance():
    y = 1e12 + np.repeat([0.0, 1.0], 10)
    table = make_table("y", noise=np.arange(20) % 3, x=np.arange(20), y=y)
    assert fit(Stump(), table).predict(table)[:, 0].tolist() == y.tolist()


def test_the_candidates_count_the_missing_branch():
    table = sample("vote")
    report = picture(fit(Stump(), table), table).on_node(0).explain
    candidates = grid(report, "Candidates")
    assert candidates.rows[0] == "physician-fee-freeze = n"
    assert candidates.cells[0] == [pytest.approx(0.740, abs=5e-4)]
    assert [sum(line[:2]) for line in grid(report, "Branches").cells] == [247, 177, 11]


def test_a_cut_of_a_survey_item_names_the_answers_on_either_side():
    table = make_table("y", q=[1, 2, 3] * 4, y=["no", "no", "yes"] * 4)
    table = table.put(table["q"].changed(value_labels=((1, "never"), (2, "rarely"), (3, "often"))))
    assert picture(fit(Stump(), table), table).edge(1) == "≤ 2.5 (rarely | often)"
