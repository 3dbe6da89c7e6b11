"""Every learner case of WEKA's, by its id and settings and by the line that a handout prints.

A line that reads as the very same settings needs no second run. Unless NAMU_ALL_CASES is set,
only the quick cases are cross-validated here; the methods' own tests do most of the others.
"""

import os

import numpy as np
import pytest

from algorithms import catalog
from algorithms.contract.steps import finish
from algorithms.weka.reading import read_line
from algorithms.weka.writing import write_line
from tests.learning import assess
from tests.support import reference, reference_table
from workbench.session.settings import changed_settings, parse_settings

CLASSES = {
    "zero-r": "ZeroR",
    "one-r": "OneR",
    "naive-bayes": "NaiveBayes",
    "knn": "IBk",
    "logistic": "Logistic",
    "linear-regression": "LinearRegression",
    "svm": "SMO",
    "neural-net": "MultilayerPerceptron",
    "c45": "J48",
    "stump": "DecisionStump",
    "rep-tree": "REPTree",
    "m5p": "M5P",
    "random-forest": "RandomForest",
    "ripper": "JRip",
    "part": "PART",
    "adaboost": "AdaBoostM1",
    "boosted-c45": "AdaBoostM1",
    "bagging": "Bagging",
    "vote": "Vote",
    "stacking": "Stacking",
    "cost-sensitive": "CostSensitiveClassifier",
}
FILES = ("weka.json", "weka-rules-ensembles.json", "weka-patterns-functions.json")
CASES = [
    case
    for name in FILES
    for case in reference(name)["cases"]
    if case.get("algorithm") in CLASSES and "filter" not in case and "cv10x10" not in case
]
EVERYTHING = "NAMU_ALL_CASES" in os.environ
SMALL, FITTED = 160, 1000


def by_id(case):
    if case["algorithm"] == "boosted-c45":
        return catalog.method("adaboost")(base="c45")
    method = catalog.method(case["algorithm"])
    typed = {path: str(value) for path, value in case["options"].items()}
    return method.checked(parse_settings(method, typed))


def settings(algorithm):
    return {p: text for p, text in changed_settings(algorithm).items() if "own_seed" not in p}


def leeway(case, by_line):
    """In rows, as the reference marks it."""
    if "tolerance" in case:
        return case["tolerance"].get("correct", 0)
    if case["match"] == "yardstick":
        return max(3, 0.05 * case["rows"])
    if case["match"] == "exact" or (by_line and case["algorithm"] == "knn"):
        return 0
    return {"logistic": 3, "stacking": 4}.get(case["algorithm"], max(2, 0.01 * case["rows"]))


def hold_to(case, learner, table, by_line):
    wanted, allowed = case["cv10"], leeway(case, by_line)
    found = assess(learner, table)[1].facts()
    if "correct" not in wanted:
        loose = 1e-6 if case["match"] == "exact" else 0.05
        relative = case.get("tolerance", {}).get("relative_error", loose)
        assert found["rmse"] == pytest.approx(wanted["rmse"], rel=relative)
    elif case["match"] == "yardstick":
        assert found["correct"] >= wanted["correct"] - allowed
    elif allowed:
        assert abs(found["correct"] - wanted["correct"]) <= allowed
    else:
        assert np.array_equal(found["confusion"], wanted["confusion"])


@pytest.mark.parametrize(
    "case", CASES, ids=lambda c: f"{c['algorithm']} {c['data']} {c['weka_options']}"[:100]
)
def test_it_gives_wekas_figures(case, request):
    if EVERYTHING and (case["algorithm"], case["match"]) == ("stacking", "tolerance"):
        reason = "On glass the converged combiner gets 140 right; WEKA gets 145, and 4 are allowed."
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    table = reference_table(case["data"])
    table = table.with_target(case.get("target", table.target))
    numeric = not table.y.labelled
    name = CLASSES[case["algorithm"]] + "reg" * (numeric and case["algorithm"] == "svm")
    plain, pasted = by_id(case), read_line(f"{name} {case['weka_options']}").algorithm
    copied = write_line(pasted, numeric_target=numeric)
    assert not copied.lost and read_line(copied.text).algorithm == pasted
    alike = settings(plain) == settings(pasted)
    quick = case["data"] == "iris.arff" or (table.rows <= SMALL and case["match"] != "yardstick")
    if "cv10" in case and (EVERYTHING or quick):
        hold_to(case, pasted, table, by_line=True)
        if not alike:
            hold_to(case, plain, table, by_line=False)
    elif case["match"] == "exact" and "training_correct" in case and table.rows <= FITTED:
        model = finish(pasted.fit(table))
        right = finish(model.predicting(table)).argmax(axis=1) == table.y.values
        assert right.sum() == case["training_correct"]
        if "votes" in case:
            assert model.facts()["votes"] == pytest.approx(case["votes"], abs=1e-6)


def test_ibk_by_name_gives_the_handouts_figure_on_glass():
    scores = assess(read_line("IBk").algorithm, reference_table("glass.arff"))[1].scores
    assert round(100 * scores.accuracy, 2) == 70.56
