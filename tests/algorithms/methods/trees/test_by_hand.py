import numpy as np

from algorithms.contract.steps import finish
from algorithms.evaluation.protocols import Protocol
from algorithms.methods.trees.manual import ManualTree
from algorithms.report.blocks import Heading, Offer
from tests.algorithms.methods.trees.growing import grid, picture, sample
from tests.algorithms.walking import blocks, fit
from tests.catalog.cases import prepared_for
from tests.support import matrix_table
from workbench.session.runs import Request, running


def run_of(method, table, seed=1):
    return finish(running(Request(prepared_for(method, table), method, Protocol(), seed)))


def greedily_grown(table, splits):
    """Take the best candidate of each leaf in turn, as a student would."""
    method = ManualTree()
    for node in range(splits):
        fitted = run_of(method, table).fitted
        report = picture(fitted.model, fitted.table).on_node(node).explain
        if "Candidates" in [str(getattr(block, "title", "")) for block in report]:
            method = method.changed(**grid(report, "Candidates").on_cell(0, 0).settings)
    return method


def test_the_best_splits_of_noise_score_as_chance():
    seen, held = [], []
    for seed in range(4):
        random = np.random.default_rng(seed)
        table = matrix_table(random.normal(size=(100, 50)), random.integers(0, 2, 100))
        run = run_of(greedily_grown(table, 7), table)
        shown = run.fitted.table
        assert (
            not np.intersect1d(shown.ids, run.evaluation.ids).size and not run.fitted.model.notices
        )
        seen.append(np.mean(run.fitted.model.predict(shown).argmax(axis=1) == shown.y.values))
        held.append(run.evaluation.scores.accuracy)
    assert np.mean(seen) > 0.8 and np.mean(held) < 0.6


def test_splits_that_were_chosen_on_other_rows_are_called_so():
    table = sample("iris")
    (notice,) = run_of(greedily_grown(table, 1), table, seed=2).fitted.model.notices
    assert "too good" in str(notice)


def test_split_here_takes_the_candidate_that_was_clicked():
    table = sample("iris")
    model = fit(ManualTree(splits='{"": ["petalwidth", 0.8]}'), table)
    candidates = grid(picture(model, table).on_node(0).explain, "Candidates")
    report = candidates.on_cell(3, 0).explain
    assert candidates.rows[3] in [heading.text for heading in blocks(report, Heading)]
    assert grid(report, "Candidates").shade[:, 0].argmax() == 3
    (split,) = [offer for offer in blocks(report, Offer) if str(offer.title) == "Split here"]
    root = fit(ManualTree(**split.on_press().settings), table).facts()["root"]
    assert root == "sepalwidth" and candidates.rows[3].startswith(root)
