from algorithms.contract.steps import finish
from algorithms.methods.rules.one_r.method import OneR
from tests.learning import assert_matches_weka, replay, said, weka_cases
from tests.support import make_table, reference_table, sample_table


@weka_cases("one-r")
def test_rule_and_figures_are_wekas(case):
    assert_matches_weka(OneR(), case)
    facts = finish(OneR().fit(reference_table(case["data"]))).facts()
    assert facts == {"attribute": case["attribute"], "rule": case["rule"]}


def test_a_value_on_a_boundary_goes_up_and_a_gap_has_its_own_branch():
    table = make_table("y", x=[1, 2, 4, 5, None], y=list("aabbc"))
    model = finish(OneR(min_bucket=2).fit(table))
    rows = make_table(x=[2.99, 3, None])
    assert model.predict(rows).argmax(axis=1).tolist() == [0, 1, 2]
    assert "3 ≤ x → b" in said(model.explain_row(rows.take(slice(1, 2)), table))


def test_the_replay_scores_each_column_as_the_textbook_does():
    *columns, winner = replay(OneR().fit(sample_table("weather.nominal").with_target("play")))
    assert [step.explain()[0].values["right"] for step in columns] == [10, 9, 10, 9]
    assert "outlook" in str(winner.explain()[0])
