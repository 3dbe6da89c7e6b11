"""The lines that WEKA's Explorer prints for its clusterers."""

import pytest

from algorithms.core.text import Problem
from algorithms.weka.reading import read_line
from algorithms.weka.writing import write_line
from tests.algorithms.walking import fit
from tests.support import reference, reference_table, sample_table

DISTANCE = '-A "weka.core.EuclideanDistance -R first-last"'
DEFAULTS = {
    "SimpleKMeans": "-init 0 -max-candidates 100 -periodic-pruning 10000 -min-density 2.0 "
    f"-t1 -1.25 -t2 -1.0 -N 2 {DISTANCE} -I 500 -num-slots 1 -S 10",
    "EM": "-I 100 -N -1 -X 10 -max -1 -ll-cv 1.0E-6 -ll-iter 1.0E-6 -M 1.0E-6 -K 10 "
    "-num-slots 1 -S 100",
    "HierarchicalClusterer": f"-N 2 -L SINGLE -P {DISTANCE}",
}
EM_CASES = [
    c for c in reference("weka-patterns-functions.json")["cases"] if c.get("algorithm") == "em"
]


def method(line):
    return read_line(line).algorithm


@pytest.mark.parametrize("name", DEFAULTS)
def test_the_printed_defaults_mean_the_bare_name(name):
    bare = method(name)
    assert (
        method(f"weka.clusterers.{name} {DEFAULTS[name]}") == bare == method(write_line(bare).text)
    )


def test_simple_k_means_gives_the_handouts_iris_result():
    facts = fit(method("SimpleKMeans -N 3"), sample_table("iris")).facts()
    assert (facts["sizes"].tolist(), facts["incorrect"]) == ([61, 50, 39], 17)


def test_a_distance_is_read_and_what_cannot_be_honoured_is_refused():
    read = method('HierarchicalClusterer -L AVERAGE -A "weka.core.MinkowskiDistance -P 4 -D"')
    assert (read.linkage, read.distance, read.p, read.scale) == ("average", "minkowski", 4, "none")
    for line in ("HierarchicalClusterer -L WARD", "SimpleKMeans -init 2", "SimpleKMeans -M"):
        with pytest.raises(Problem):
            method(line)


@pytest.mark.parametrize(
    "case", EM_CASES, ids=lambda case: f"{case['data']} {case['weka_options']}"
)
def test_em_is_as_likely_as_wekas_unless_a_variance_rests_on_its_floor(case):
    model = fit(method(f"EM {case['weka_options']}"), reference_table(case["data"]))
    if case["data"] == "diabetes.arff" and case["options"]["k"] == 3:
        assert "collapsed" in str(model.notices[-1])
    else:
        assert model.log_likelihood_per_row > case["log_likelihood"] - 0.01
