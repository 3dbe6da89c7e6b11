"""Fitting, testing and reading trees, for the tests of every tree method."""

import numpy as np
import pytest

from algorithms.contract.steps import finish
from algorithms.core.text import Text
from algorithms.evaluation.protocols import Protocol
from algorithms.evaluation.validate import evaluate
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.fitted import fit_behind
from algorithms.report.blocks import Grid, Heading, Notice, flattened
from algorithms.report.formula import Formula
from algorithms.report.hierarchy import Hierarchy
from algorithms.report.printing import on_one_line
from tests.algorithms.walking import blocks, fit, view
from tests.support import make_table, reference, reference_table, sample_table


def sample(name):
    table = sample_table(name)
    return table.with_target(table.names[-1])


def held_out(method, table, protocol="cv:10", seed=1):
    pipeline = Pipeline(target=table.target)
    fitted = finish(fit_behind(method, pipeline, table))
    return finish(evaluate(fitted, pipeline, table, Protocol.parse(protocol), seed)).scores


def correct(model, table):
    return int((model.predict(table).argmax(axis=1) == table.y.values).sum())


def weka_cases(kind):
    cases = reference("weka-rules-ensembles.json")["cases"]
    chosen = [case for case in cases if case["algorithm"] == kind]
    return pytest.mark.parametrize(
        "case", chosen, ids=lambda c: f"{c['data']} {c.get('target', '')} {c['weka_options']}"
    )


def matching_weka(method, case):
    """The model's facts, once its scores in training and cross-validation are seen to be WEKA's."""
    table = reference_table(case["data"])
    table = table.with_target(case.get("target", table.target))
    model, scores, wanted = fit(method, table), held_out(method, table), case["cv10"]
    if "training_correct" in case:
        assert correct(model, table) == case["training_correct"]
        assert scores.confusion.tolist() == wanted["confusion"]
    else:
        rmse = np.sqrt(np.nanmean((model.predict(table)[:, 0] - table.y.values) ** 2))
        assert rmse == pytest.approx(case["training_rmse"], rel=1e-6)
    assert (scores.mae, scores.rmse) == pytest.approx((wanted["mae"], wanted["rmse"]), rel=1e-6)
    return model.facts()


def picture(model, table, **options):
    return blocks(view(model, table, "tree", **options), Hierarchy)[0]


def grid(report, title):
    return next(block for block in blocks(report, Grid) if str(block.title).startswith(title))


def words(report):
    """The sentences and formulas of a report, a line for each."""
    lines = []
    for block in flattened(report):
        if isinstance(block, Heading | Notice):
            lines.append(str(block.text))
        elif isinstance(block, Text | Formula):
            lines.append(on_one_line(block.parts) if isinstance(block, Formula) else str(block))
    return "\n".join(lines)


def mixed_table(rows, seed, gaps=0.0, classes=3):
    """Numbers with ties, labels, and a class that depends on both."""
    random = np.random.default_rng(seed)
    x, z = random.normal(size=rows), random.integers(0, 12, rows).astype(float)
    colour, shape = random.integers(0, 5, rows), random.integers(0, 2, rows)
    signal = x + 0.2 * z + np.isin(colour, (1, 3)) + random.normal(0, 0.5, rows)
    y = np.digitize(signal, np.quantile(signal, np.arange(1, classes) / max(classes, 1)))

    def holed(cells):
        return [None if random.random() < gaps else cell for cell in cells]

    return make_table(
        "y",
        x=holed(x),
        z=holed(z),
        colour=holed([f"c{code}" for code in colour]),
        shape=holed([f"s{code}" for code in shape]),
        y=[f"y{code}" for code in y] if classes else signal,
    )
