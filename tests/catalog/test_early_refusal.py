import numpy as np
import pytest

from algorithms.core.table import Column, Table
from algorithms.core.text import Problem
from algorithms.methods.linear.logistic.method import Logistic
from tests.catalog.cases import request_for
from workbench.session.runs import running


@pytest.mark.parametrize(("rows", "classes"), [(100_000, 5000), (6000, 6000)])
def test_too_large_a_test_is_refused_before_fitting(rows, classes):
    target = Column("y", np.arange(rows) % classes, "nominal", tuple(map(str, range(classes))))
    request = request_for(Logistic, Table.of([Column("x", np.arange(rows)), target], "y"))
    with pytest.raises(Problem, match="limit"):
        next(running(request))
