"""A small table and settings that suit each method."""

from functools import cache

from algorithms import catalog
from algorithms.checks.looking import everything_shown
from algorithms.checks.tables import mixed_table
from algorithms.contract.steps import finish
from algorithms.core.table import Table
from algorithms.evaluation.protocols import Protocol
from algorithms.tables.reshape import Operand
from tests.support import column, sample_table
from workbench.render.text import as_text
from workbench.session.dataset import Dataset, preparing
from workbench.session.runs import Request, running

METHODS = [method for method in catalog.methods() if getattr(method, "listed", True)]
MODELLERS = [method for method in METHODS if method.role != "filter"]

_PAINTS = Table.of([column("colour", ["red", "red", "grey"]), column("price", [3, 4, 5])])

# What a method cannot guess, or what keeps its test quick.
SETTINGS = {
    "compute": {"name": "total", "expression": "a + b"},
    "select-rows": {"condition": "a > 0"},
    "recode": {"column": "colour", "old": ("red", "green"), "new": ("warm",)},
    "group": {"by": ("colour",), "summaries": "count(), mean(a), median(b), distinct(c)"},
    "pivot": {"rows": ("colour",), "columns": "y", "summary": "sum(a)"},
    "join": {"operands": (Operand.of("paints", _PAINTS),), "on": ("colour",), "how": "outer"},
    "append": {"operands": (Operand.of("paints", _PAINTS),), "source_column": "from"},
    "convolve": {"column": "a"},
    "random-forest": {"trees": 5},
    "gradient-boosting": {"rate": 0.5, "leaves": 4},
    "best-model": {"effort": "quick"},
    "bagging": {"count": 3},
    "adaboost": {"rounds": 3, "base": "one-r"},
    "stacking": {"members": ("c45", "naive-bayes"), "combiner": "naive-bayes", "folds": 3},
    "cost-sensitive": {"mode": "expected-cost"},
}
SAMPLES = {
    "grid-to-ratings": "film-ratings",
    "user-cf": "film-ratings",
    "item-cf": "film-ratings",
    "matrix-factorization": "film-ratings",
    "hmm-classifier": "sequences",
    "words": "reviews",
    "multinomial-bayes": "reviews",
}


def ids(method):
    return method.kind


def algorithm_for(method):
    return method(**SETTINGS.get(method.kind, {}))


def prepared_for(algorithm, table):
    """The table as a dataset, with any mend that the algorithm asks for."""
    dataset = Dataset(
        name="test", source=table.with_target(None), target=table.target, target_chosen=True
    )
    prepared = finish(preparing(dataset))
    for objection in algorithm.objections(prepared.table_for(algorithm))[:1]:
        if objection.mend is not None:
            return finish(preparing(dataset.changed(steps=(objection.mend,)), prepared))
    return prepared


def request_for(method, table=None):
    if table is None and method.kind in SAMPLES:
        table = sample_table(SAMPLES[method.kind])
    elif table is None:
        table = mixed_table(numeric_target=not getattr(method, "classifies", True))
    algorithm = algorithm_for(method)
    return Request(prepared_for(algorithm, table), algorithm, Protocol(folds=3))


@cache
def run_for(method):
    return finish(running(request_for(method)))


def look_at_everything(run, *, on_demand=True, may_refuse=False):
    """Build every view and click all that can be clicked. Gives the number of blocks seen."""
    views = [view for view in run.views() if on_demand or not view.on_demand]
    reports = list(everything_shown(views, may_refuse=may_refuse))
    for report in reports:
        as_text(report)
    return sum(map(len, reports))
