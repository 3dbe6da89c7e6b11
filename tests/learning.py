"""Running learners as the command does, and holding them to WEKA's figures."""

import numpy as np
import pytest

from algorithms.contract.steps import finish
from algorithms.core.text import Text
from algorithms.evaluation.protocols import Protocol
from algorithms.evaluation.validate import evaluate
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.fitted import fit_behind
from algorithms.report.blocks import flattened
from algorithms.report.formula import Formula
from tests.support import matrix_table, reference, reference_table


def assess(learner, table, test="cv:10", steps=(), seed=1):
    """The fitted learner and its evaluation. `test` is the command's argument, or a table."""
    pipeline = Pipeline(steps=steps, target=table.target)
    fitted = finish(fit_behind(learner, pipeline, table))
    protocol, rows = (Protocol.parse(test), None) if isinstance(test, str) else (FILE, test)
    return fitted, finish(evaluate(fitted, pipeline, table, protocol, seed, rows))


FILE = Protocol(method="file")


def blobs(rows=90, classes=3, columns=4, gap=2.0, seed=0):
    random = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    centres = gap * random.normal(size=(classes, columns))
    return matrix_table(centres[y] + random.normal(size=(rows, columns)), y)


def blocks(report, kind):
    return [block for block in flattened(report) if isinstance(block, kind)]


def said(texts):
    return " ".join(str(text) for text in texts)


def replay(steps):
    """The explained steps, each checked for its sentence, formula and picture."""
    explained = [step for step in steps if step.explain]
    for step in explained:
        report = step.explain()
        assert blocks(report, Text) and blocks(report, Formula)
        assert any(not isinstance(block, Text | Formula) for block in report)
    return explained


def weka_cases(kind):
    cases = reference("weka.json")["cases"]
    chosen = [case for case in cases if case["algorithm"] == kind]
    return pytest.mark.parametrize("case", chosen, ids=lambda c: f"{c['data']}{c['weka_options']}")


def weka_tests(learner, case):
    """Our facts beside WEKA's, for each way of testing that the case has."""
    table = reference_table(case["data"])
    yield assess(learner, table)[1].facts(), case["cv10"]
    yield assess(learner, table, "split:66")[1].facts(), case["split66"]
    if "training_correct" in case:
        yield assess(learner, table, "training")[1].facts(), {"correct": case["training_correct"]}
    if "test" in case:
        expected = dict(case["test"])
        yield assess(learner, table, reference_table(expected.pop("data")))[1].facts(), expected


def assert_matches_weka(learner, case):
    for facts, expected in weka_tests(learner, case):
        for key, value in expected.items():
            np.testing.assert_allclose(facts[key], np.array(value, float), 0, 1e-6, err_msg=key)
