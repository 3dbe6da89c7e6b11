import math

import numpy as np
import pytest
from scipy import stats

from algorithms.methods.trees.chaid.merging import log_multiplier
from algorithms.methods.trees.chaid.method import CHAID
from algorithms.methods.trees.chaid.significance import log_chi2_tail, log_f_tail
from tests.algorithms.methods.trees.growing import grid, held_out, picture, sample, words
from tests.algorithms.walking import fit
from tests.support import make_table


def rates(shares, each=200):
    """A label for each share, and a class that is "yes" in that share of its rows."""
    labels = [label for label in shares for _ in range(each)]
    answers = [row < round(share * each) for share in shares.values() for row in range(each)]
    return make_table("y", x=labels, y=["yes" if answer else "no" for answer in answers])


def branches(method, table):
    return [line.split(":")[0] for line in fit(method, table).facts()["tree"].splitlines()]


def test_tails_agree_with_scipy():
    for first in (1.0, 2.0, 7.0, 300.0):
        for statistic in (1e-4, 0.5, 3.0, 40.0, 900.0):
            assert log_chi2_tail(statistic, first) == pytest.approx(
                stats.chi2.logsf(statistic, first), abs=1e-9
            )
            for second in (1.0, 12.5, 200.0):
                wanted = stats.f.logsf(statistic, first, second)
                assert log_f_tail(statistic, first, second) == pytest.approx(wanted, abs=1e-8)


def test_bonferroni_factors_are_those_of_kass():
    factors = [
        log_multiplier(5, 3, *kind, exhaustive=False)
        for kind in ((True, False), (False, False), (True, True))
    ]
    assert np.exp(factors) == pytest.approx([6, 25, 12])


def test_titanic_splits_on_sex():
    table = sample("titanic")
    model = fit(CHAID(), table)
    facts = model.facts()
    assert (facts["root"], facts["root_branches"]) == ("Sex", 2)
    assert facts["root_statistic"] == pytest.approx(456.874, abs=1e-3)
    unmerged = picture(fit(CHAID(alpha_merge=1), table), table).on_node(0).explain
    ranking = grid(unmerged, "Candidates")
    assert dict(zip(ranking.rows, (round(row[0], 2) for row in ranking.cells), strict=True)) == {
        "Sex": 456.87,
        "Class": 190.4,
        "Age": 20.96,
    }
    assert "= 456.874" in words(unmerged)


def test_only_neighbours_merge_when_the_labels_are_ordered():
    table = rates({"a": 0.2, "b": 0.8, "c": 0.21, "d": 0.2})
    assert branches(CHAID(), table) == ["x in {a, c, d}", "x = b"]
    ordered = table.put(table["x"].changed(ordered=True))
    assert branches(CHAID(), ordered) == ["x = a", "x = b", "x in {c, d}"]


def test_missing_values_float_to_the_group_they_are_like():
    table = rates({1.0: 0.2, 2.0: 0.5, 3.0: 0.8, None: 0.21})
    assert branches(CHAID(), table) == ["(x <= 1 | x = ?)", "1 < x <= 2", "x > 2"]
    assert branches(CHAID(), rates({1.0: 0.2, 2.0: 0.2, None: 0.9})) == ["x != ?", "x = ?"]


def test_exhaustive_merging_keeps_the_most_significant_stage():
    table = rates({"a": 0.1, "b": 0.17, "c": 0.9}, 300)
    plain, exhaustive = (
        fit(CHAID(exhaustive=flag, alpha_merge=1), table) for flag in (False, True)
    )
    groupings = {3: [[30, 270], [51, 249], [270, 30]], 2: [[81, 519], [270, 30]]}
    tests = {n: stats.chi2_contingency(counts, correction=False) for n, counts in groupings.items()}
    best = min(tests, key=lambda n: tests[n].pvalue)
    assert (plain.facts()["root_branches"], exhaustive.facts()["root_branches"]) == (3, best)
    assert exhaustive.root_statistic == pytest.approx(tests[best].statistic)


def test_a_number_is_tested_by_analysis_of_variance():
    groups = [np.random.default_rng(mean).normal(mean, 2, 150) for mean in (0, 2, 5)]
    table = make_table("y", x=list("a" * 150 + "b" * 150 + "c" * 150), y=np.concatenate(groups))
    model, wanted = fit(CHAID(), table), stats.f_oneway(*groups)
    assert model.root_statistic == pytest.approx(wanted.statistic)
    assert model.root_log_p == pytest.approx(math.log(wanted.pvalue))


def test_p_values_that_underflow_still_rank():
    y = np.arange(40_000) % 2
    good, better = (np.where(np.arange(len(y)) % period < 2, 1 - y, y) for period in (20, 22))
    table = make_table("y", good=good, better=better, y=[f"c{code}" for code in y])
    model = fit(CHAID(), table)
    assert model.facts()["root"] == "better" and model.root_log_p < -5000


def test_small_tables_still_grow_a_tree():
    assert fit(CHAID(), sample("contact-lenses")).size() > 1
    assert held_out(CHAID(), sample("iris")).accuracy > 0.88
