"""Runs the catalog on small tables as a user would, so that its kernels reach the cache."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice

import numpy as np

from algorithms import catalog
from algorithms.contract.methods import Algorithm, Filter
from algorithms.contract.models import Predictor
from algorithms.contract.steps import Step, finish
from algorithms.contract.views import SCORES, Pick, Toggle, View
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem
from algorithms.evaluation.importance.contributions import why_row
from algorithms.evaluation.protocols import Protocol
from algorithms.methods import meta
from algorithms.methods.reduce.pca.method import Pca
from algorithms.methods.trees.forest.histograms import EXACT_ROWS
from algorithms.methods.trees.forest.method import RandomForest
from algorithms.report.blocks import Report, flattened
from algorithms.report.hierarchy import Hierarchy
from algorithms.tables.reshape import Operand
from workbench.files.opening import dataset_of
from workbench.files.reading import reading, reading_pasted
from workbench.files.samples import samples
from workbench.files.text.decoding import BLOCK_BYTES
from workbench.session.dataset import Prepared, preparing
from workbench.session.outputs import applying
from workbench.session.runs import Request, Run, running
from workbench.session.settings import settings_of

# Between them: numbers, labels, missing values, two classes and more, and a numeric target.
_FIRST_CHOICE = ("iris", "penguins", "weather.nominal", "cpu", "weather.numeric")
_ROWS = 60
_STEPS_WATCHED = 8
_SPECIES = Operand.of(
    "species",
    Table.of(
        [Column("class", np.zeros(1), "nominal", ("Iris-setosa",)), Column("age", np.ones(1))]
    ),
)
# These filters do nothing until they are told what to do.
_TYPED: dict[str, dict[str, object]] = {
    "compute": {"name": "area", "expression": "petallength * petalwidth"},
    "select-rows": {"condition": "petallength > 2"},
    "recode": {"column": "class", "old": ("Iris-setosa",), "new": ("setosa",)},
    "group": {"by": ("class",), "summaries": "count(), mean(petallength), median(petalwidth)"},
    "pivot": {"rows": ("island",), "columns": "species", "summary": "mean(body_mass_g)"},
    "join": {"operands": (_SPECIES,), "on": ("class",)},
    "append": {"operands": (_SPECIES,)},
}
# Settings that reach kernels which no switch does.
_RARE = {"hmm": {"start": ((1, 0),), "transitions": ((0.9, 0.1), (0, 1))}}
# Rows and columns that reach kernels which no small table does.
_LARGE = {"dbscan": ((8000, 12), (30_000, 2))}
# Only text of more than one block reaches the reader's kernel.
_LONG_TEXT = "0.123456789\t" * 9 + "1\n"


def rehearse(thorough: bool = False) -> list[str]:
    """Each tab's first method comes first. A `thorough` rehearsal also tries every other value
    of each switch and choice, and all views. Returns what went wrong, and goes on regardless."""
    faults = []
    # The methods around other learners have no kernels of their own, and take the longest.
    methods = [m for m in catalog.methods() if not m.__module__.startswith(meta.__name__)]
    for method in sorted(methods, key=lambda m: catalog.methods(m.role).index(m)):
        trials = [(algorithm, thorough) for algorithm in _defaults(method)]
        trials += [(algorithm, False) for algorithm in _variants(method) if thorough]
        for algorithm, every_view in trials:
            for prepared in islice(_fitting_samples(algorithm), 4 if every_view else 2):
                try:
                    with suppress(Problem):
                        _perform(algorithm, prepared, every_view)
                except Exception as error:
                    faults.append(f"{algorithm!r} on {prepared.dataset.name}: {error!r}")
        for shape in _LARGE.get(method.kind, ()):
            noise = np.random.default_rng(1).normal(size=shape)
            finish(method().fit(Table.of([Column(str(n), x) for n, x in enumerate(noise.T)])))
    line = np.arange(EXACT_ROWS + 1.0)  # only so many rows reach the forest's histograms
    finish(RandomForest(trees=1).fit(Table.of([Column("x", line), Column("y", line)], "y")))
    towns = Column("town", line % 200, "nominal", tuple(map(str, range(200))))
    finish(Pca().fit(Table.of([Column("x", line), towns])))  # read from codes
    finish(reading_pasted(_LONG_TEXT * (BLOCK_BYTES // len(_LONG_TEXT) + 100)))
    return faults


def example(method: type[Algorithm]) -> tuple[Algorithm, Prepared] | None:
    """A method's plainest settings, and the first bundled sample that they work on."""
    for algorithm in _defaults(method):
        for prepared in _fitting_samples(algorithm, whole=True):
            with suppress(Problem):
                if isinstance(algorithm, Filter):
                    finish(algorithm.fit(prepared.table))
                else:
                    finish(running(Request(prepared, algorithm, Protocol(folds=2))))
                return algorithm, prepared
    return None


def _fitting_samples(algorithm: Algorithm, whole: bool = False) -> Iterator[Prepared]:
    """The bundled samples that an algorithm accepts; if none, those that it offers to mend."""
    mendable, any_fits = [], False
    for name in dict.fromkeys([*_FIRST_CHOICE, *(sample.name for sample in samples())]):
        prepared = _sample(name, whole)
        objections = algorithm.objections(prepared.table_for(algorithm))
        if not objections:
            any_fits = True
            yield prepared
        elif objections[0].mend is not None:
            mendable.append(prepared.dataset.changed(steps=(objections[0].mend,)))
    for dataset in () if any_fits else sorted(mendable, key=lambda each: each.source.rows)[:1]:
        yield finish(preparing(dataset))


@cache
def _sample(name: str, whole: bool) -> Prepared:
    dataset = dataset_of(finish(reading(f"sample:{name}")), None).changed(name=name)
    if name in _FIRST_CHOICE and not whole:
        some = slice(0, None, dataset.source.rows // _ROWS + 1)
        dataset = dataset.changed(source=dataset.source.take(some))
    return finish(preparing(dataset))


def _defaults(method: type[Algorithm]) -> Iterator[Algorithm]:
    with suppress(Problem):
        yield method.checked(_TYPED.get(method.kind, {}))


def _variants(method: type[Algorithm]) -> Iterator[Algorithm]:
    if method.kind in _RARE:
        yield method.checked(_RARE[method.kind])
    for name, setting in settings_of(method).items():
        for value in (False, True) if setting.shape == "bool" else setting.choices:
            if value != setting.default:
                with suppress(Problem):
                    yield method.checked({name: value})


def _perform(algorithm: Algorithm, prepared: Prepared, every_view: bool) -> None:
    if isinstance(algorithm, Filter):
        finish(preparing(prepared.dataset.changed(steps=(algorithm,))))
        return
    run = finish(running(Request(prepared, algorithm, Protocol(folds=2))))
    looks: list[Callable[[], object]] = [partial(_predict, run), partial(_watch, run.replay())]
    for view in run.views():
        refits = view.on_demand and view.group == SCORES  # slow, and needs no other kernel
        if not refits and (every_view or not view.on_demand):
            looks.append(partial(_look, view))
    for look in looks:
        with suppress(Problem):
            look()


def _predict(run: Run) -> None:
    rows = finish(applying(run, run.dataset.source)).prepared
    if isinstance(run.fitted.model, Predictor):
        run.fitted.model.explain_row(rows.take(slice(1)), run.fitted.table)
        finish(why_row(run.fitted, rows.take(slice(1))))


def _watch(steps: Iterator[Step], inner: bool = False) -> None:
    for step in islice((step for step in steps if step.explain), _STEPS_WATCHED):
        _click(step.explain() if step.explain else ())
        if step.inside is not None and not inner:
            inner = True
            _watch(step.inside(), inner)


def _look(view: View) -> None:
    _click(finish(view.building()))
    if view.explain is not None:
        view.explain()
    for option in view.options:
        if isinstance(option, Toggle):
            _click(finish(view.building({option.key: not option.default})))
        elif isinstance(option, Pick) and option.choices:
            _click(finish(view.building({option.key: len(option.choices) - 1})))


def _click(report: Report) -> None:
    for block in flattened(report):
        if isinstance(block, Hierarchy):
            if block.on_node is not None:
                block.on_node(0)
                block.on_node(int(block.attached.nonzero()[0][-1]))
            if block.path is not None:
                block.path(1)
