"""Save a tiny project of every method, with its answers, for the tests to reopen.

    python scripts/make_saved_projects.py          adds those that are missing
    python scripts/make_saved_projects.py --all    writes them all anew

Projects that a released Namu wrote must keep opening, so use --all only on an unreleased format.
"""

import json
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from algorithms import catalog
from algorithms.contract.steps import finish
from algorithms.core.frames import from_frame
from algorithms.core.table import Column
from algorithms.evaluation.protocols import Protocol
from algorithms.notebook import method
from tests.catalog.cases import METHODS, mixed_table, prepared_for, request_for
from tests.workbench.files.saved_projects import SAVED, answers_of
from tests.workbench.shop import customers, orders
from workbench.files.project.archive import VERSION, save_project
from workbench.session.dataset import Dataset, preparing
from workbench.session.naming import with_names
from workbench.session.project import Project
from workbench.session.report import Composition, Passage, Pin
from workbench.session.rerun import rerunning
from workbench.session.runs import Request, running
from workbench.session.tables import with_table

ROWS_AT_MOST = 400

# Settings under which a method makes another kind of model. True asks for a numeric target.
VARIANTS = {
    "c50-rules": ("c50", {"rules": True}, False),
    "c50-boosted": ("c50", {"trials": 3}, False),
    "cart-regression": ("cart", {}, True),
    "knn-regression": ("knn", {}, True),
    "random-forest-regression": ("random-forest", {"trees": 3}, True),
}


def edited():
    """Every step that clicks make, before a learner that is tested on a second file."""
    ids = np.arange(1, 61)
    steps = (
        method("add-columns", ids=ids, columns=(Column("e", ids % 4.0),)),
        method("change-kind", column="e", to="nominal"),
        method("rename", column="a", name="길이"),
        method("edit-cell", row=2, column="b", value="0.5"),
        method("order-labels", column="colour", labels=("blue", "green", "red"), ordered=True),
        method("keep-rows", ids=ids[:3], keep=False),
        method("set-aside", columns=("e",)),
        method("drop-columns", columns=("d",)),
        method("factor-scores", factors=1),
    )
    request = request_for(catalog.method("c45"))
    prepared = finish(preparing(request.prepared.dataset.changed(steps=steps)))
    test = mixed_table().take(slice(20)).with_target(None)
    return replace(request, prepared=prepared, protocol=Protocol(method="file"), test=test)


def requests():
    for listed in METHODS:
        request = request_for(listed)
        source, target = request.prepared.dataset.source, request.prepared.dataset.target
        if source.rows > ROWS_AT_MOST:
            request = request_for(listed, source.take(slice(ROWS_AT_MOST)).with_target(target))
        yield listed.kind, request
    for name, (kind, settings, numeric) in VARIANTS.items():
        algorithm = method(kind, **settings)
        prepared = prepared_for(algorithm, mixed_table(numeric))
        yield name, Request(prepared, algorithm, Protocol(folds=3))
    yield "edited", edited()
    table = mixed_table()
    numbered = table.put(Column("y", table.y.values))
    yield "numbered-classes", request_for(catalog.method("naive-bayes"), numbered)


def several_tables():
    """A log that is grouped, joined, clustered and reported on, then refreshed a month later."""

    def read(name, frame, number=1):
        return Dataset(number=number, name=name, source=from_frame(frame))

    def extended(dataset, *steps):
        return dataset.changed(number=dataset.number + 2, steps=(*dataset.steps, *steps))

    log, people = read("log", orders(1, 15)), read("people", customers()[["id", "age"]], 2)
    totals = extended(
        log,
        method("compute", name="before", expression="lag(amount, 1, customer)"),
        method("group", by=("customer",), summaries="count(), mean(amount), max(before)"),
    )
    joined = extended(totals, finish(with_table(method("join"), totals, people)))
    request = Request(finish(preparing(joined)), method("k-means"), left_out=("age",))
    run = finish(running(request)).changed(number=1, names={"1": "first", "2": "second"})
    named = with_names(request.prepared, run, run.names)
    pins = Pin(view=run.views()[0].key, runs=(run,)), Pin(view="distributions", dataset=named)
    report = Composition(title="Segments", items=(Passage(comment="Three kinds."), *pins))
    project = Project(dataset=named, others=(log, people, totals), runs=(run,), reports=(report,))
    return finish(rerunning(project, log, read("next log", orders(2, 18)))).applied_to(project)


def project_of(request):
    run = finish(running(request)).changed(number=1)
    return Project(dataset=run.dataset, runs=(run,))


def main():
    folder = SAVED / f"v{VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    makers = {name: partial(project_of, request) for name, request in requests()}
    for name, make in (makers | {"several-tables": several_tables}).items():
        path = folder / f"{name}.namu"
        if "--all" in sys.argv or not path.exists():
            project = make()
            finish(save_project(project, path))
            answers = json.dumps(
                answers_of(project.runs[-1]), ensure_ascii=False, separators=(",", ":")
            )
            path.with_suffix(".json").write_bytes(answers.encode() + b"\n")
            print(path.name)


if __name__ == "__main__":
    main()
