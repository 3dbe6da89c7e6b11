import re
from dataclasses import replace

import numpy as np
import pytest

from algorithms.core.table import Units
from algorithms.core.text import Problem
from algorithms.methods.rules.ripper.method import Ripper
from algorithms.methods.trees.part.method import Part
from tests.algorithms.methods.trees.growing import (
    grid,
    matching_weka,
    mixed_table,
    sample,
    weka_cases,
    words,
)
from tests.algorithms.walking import fit, replay, view
from tests.support import make_table, matrix_table

both = pytest.mark.parametrize("method", [Ripper(), Part()], ids=lambda method: method.kind)


@weka_cases("ripper")
def test_ripper_matches_weka(case):
    facts = matching_weka(Ripper(**case["options"]), case)
    assert (facts["rules"], facts["rule_count"]) == (case["rules"], case["rule_count"])


@weka_cases("part")
def test_part_matches_weka(case):
    facts = matching_weka(Part(**case["options"]), case)
    assert (facts["rules"], facts["rule_count"]) == (case["rules"], case["rule_count"])


@both
@pytest.mark.parametrize("gaps", [0.0, 0.15])
def test_the_rules_share_out_every_row_once(method, gaps):
    table = mixed_table(300, 4, gaps)
    table = replace(table, weights=np.random.default_rng(0).uniform(0.5, 2, 300))
    model = fit(method, table)
    assert model.size() > 2
    totals = np.bincount(table.y.codes, table.weights)
    np.testing.assert_allclose(model.counts.sum(axis=0), totals, rtol=1e-5)
    if not gaps:
        listing = grid(view(model, table, "rules"), "Rules")
        taken = [listing.on_cell(number, 0).rows for number in range(model.size())]
        assert sorted(np.concatenate(taken)) == table.ids.tolist()


@both
def test_a_column_of_many_labels_gives_plain_conditions(method):
    towns = np.arange(3000) % 300
    y = np.where(towns % 3 == 1, "rare", "usual").tolist()
    table = make_table("y", town=[f"t{town}" for town in towns], y=y)
    model = fit(method, table)
    assert (model.predict(table).argmax(axis=1) == table.y.codes).all()


@both
def test_every_step_and_its_parts_can_be_told(method):
    steps = replay(method, mixed_table(80, 1, 0.1))
    steps += [part for step in steps if step.inside for part in step.inside()]
    told = "\n".join(words(step.explain()) for step in steps)
    assert "gain =" in told and "removed" in told
    assert all(step.ask() for step in steps if step.ask)


def test_rippers_gain_holds_on_a_calculator():
    told = "\n".join(words(step.explain()) for step in replay(Ripper(), sample("iris")))
    accuracy = r"log₂ \(\((\d+) \+ 1\)/\((\d+) \+ 1\)\)"
    pattern = rf"gain = (\d+) × \({accuracy} − {accuracy}\) = ([\d.]+)"
    found = np.array(re.findall(pattern, told), float)
    assert len(found) > 2
    rise = np.log2((found[:, 1] + 1) / (found[:, 2] + 1) * (found[:, 4] + 1) / (found[:, 3] + 1))
    np.testing.assert_allclose(found[:, 0] * rise, found[:, 5], atol=1e-3)


def test_part_shares_a_row_that_lacks_a_tested_value():
    table = sample("iris")
    blank = table.take(np.array([0]))
    blank = blank.put(*(c.changed(values=np.array([np.nan])) for c in blank.inputs))
    model = fit(Part(), table)
    np.testing.assert_allclose(model.predict(blank), 1 / 3)
    assert "each cover a part" in words(model.explain_row(blank, table))


def test_ripper_does_not_prune_on_a_subjects_other_rows():
    random, subjects = np.random.default_rng(0), np.repeat(np.arange(60), 12)
    table = matrix_table(random.normal(size=(60, 6))[subjects], random.integers(0, 2, 60)[subjects])
    grouped = replace(table, units=Units(of_id=np.append(0, subjects)))
    assert fit(Ripper(), grouped).size() < fit(Ripper(), table).size()


def test_a_damaged_list_is_refused():
    model = fit(Part(), sample("iris"))
    beyond = model.tests.copy()
    beyond[0, 0] = 4
    for change in (
        {"tests": beyond},
        {"starts": model.starts[::-1]},
        {"answers": model.answers + 3},
    ):
        with pytest.raises(Problem):
            model.changed(**change)
