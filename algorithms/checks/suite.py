"""The checks. Each takes a method fitted on a table, and raises if a rule is broken."""

from __future__ import annotations

import copy
import itertools
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from algorithms.checks.equations import check_equations
from algorithms.checks.looking import everything_shown, expect, same
from algorithms.checks.tables import MAY_BE_REFUSED, NEVER_STOP_A_RUN, made_awkward, mixed_table
from algorithms.compute import pool
from algorithms.contract.methods import Algorithm, Filter, Learner
from algorithms.contract.models import Model, Predictor, Transform
from algorithms.contract.roles import ROLES
from algorithms.contract.steps import Step, finish
from algorithms.core.record import Record, setting_names
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text
from algorithms.report.blocks import Grid, Report, flattened
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula
from algorithms.report.hierarchy import Hierarchy
from algorithms.weka.reading import read_line, schemes_of
from algorithms.weka.writing import write_line

_MOST_PLAIN_SETTINGS = 5


@dataclass(frozen=True, eq=False)
class Trial:
    algorithm: Algorithm
    table: Table
    model: Model

    @staticmethod
    def of(algorithm: Algorithm, table: Table) -> Trial:
        algorithm.check(table)
        return Trial(algorithm, table, finish(algorithm.fit(table)))

    def told_steps(self) -> list[Step]:
        return [step for step in self.algorithm.fit(self.table) if step.explain is not None]


def describes_itself(trial: Trial) -> None:
    method = type(trial.algorithm)
    expect(method.title and method.about.endswith("."), "Give a title, and sentences in `about`.")
    if not isinstance(trial.algorithm, Filter):
        expect(method.source, "Cite where the method comes from in `source`.")
        expect(
            method.suits.endswith("."), "Say in `suits` which data and questions it is good for."
        )
    fields = [method.model_fields[name] for name in setting_names(method)]
    extras: list[Any] = [field.json_schema_extra for field in fields if field.title]
    plain = [extra for extra in extras if not extra["advanced"] and extra["editor"] != "hidden"]
    unknown = dict(method.textbook).keys() - method.model_fields.keys()
    expect(not unknown, f"`textbook` names what is no setting: {sorted(unknown)}")
    expect(len(plain) <= _MOST_PLAIN_SETTINGS, "Mark all but five of its settings as advanced.")


def leaves_a_model_that_can_be_saved(trial: Trial) -> None:
    wanted = ROLES[trial.algorithm.role].model
    expect(isinstance(trial.model, wanted), f"`fit` must return a {wanted.__name__}.")
    _expect_storable(trial.model, type(trial.model).__name__)
    _expect_storable(trial.algorithm, type(trial.algorithm).__name__)
    rebuilt = type(trial.model)(**trial.model.field_values())
    expect(
        same(_answers(rebuilt, trial), _answers(trial.model, trial)), "Keep all state in fields."
    )


def repeats_itself_and_changes_no_input(trial: Trial) -> None:
    """Inside the pool all work is done on one thread, so the number of cores is tested too."""
    before = copy.deepcopy(trial.table)
    for again in pool.each(lambda _: finish(trial.algorithm.fit(trial.table)), range(2)):
        expect(same(again, trial.model), "Take all randomness from a `seed_setting()`.")
    expect(same(before, trial.table), "`fit` must not change its table.")


def can_be_stopped(trial: Trial) -> None:
    for pulled in (1, 2, 5):
        steps = trial.algorithm.fit(trial.table)
        taken = list(itertools.islice(steps, pulled))
        expect(taken and all(isinstance(s, Step) for s in taken), "`fit` must yield `Step`s.")
        steps.close()


def takes_a_members_seed(trial: Trial) -> None:
    seeded = trial.algorithm.seeded(2**48 - 1)
    if isinstance(seeded, Learner) and seeded is not trial.algorithm:
        finish(seeded.fit(trial.table))


def shows_its_views(trial: Trial) -> None:
    views = trial.model.views(trial.table)
    expect(views or isinstance(trial.model, Transform), "Give the model at least one view.")
    for report in everything_shown(views):
        check_equations(report)


def shows_its_working(trial: Trial) -> None:
    if isinstance(trial.algorithm, Filter):
        return
    steps = trial.told_steps()
    expect(steps, "Yield at least one step with an `explain`.")
    for step in [*steps[:6], *steps[-3:]]:
        blocks = list(flattened(_told(step)))
        kinds = {"sentence": Text, "formula": Formula, "picture": Chart | Grid | Hierarchy}
        for name, kind in kinds.items():
            found = any(isinstance(block, kind) for block in blocks)
            expect(found, f"This step needs a {name}: {_sentences(_told(step))}")
        for question in step.ask() if step.ask else ():
            answer: Any = question.answer
            expect(answer.accepts(answer.value), f"This has no right answer: {question.prompt}")


def its_equations_hold(trial: Trial) -> None:
    trials = [trial]
    if changes := trial.algorithm.textbook_changes():
        trials.append(Trial.of(trial.algorithm.changed(**changes), trial.table))
    for report in itertools.chain.from_iterable(map(worked_reports, trials)):
        check_equations(report)


def worked_reports(trial: Trial) -> Iterator[Report]:
    """The replay's first and last steps, some steps inside them, and one row's prediction.
    The equations in views are checked as they are shown."""
    steps = trial.told_steps()
    yield from map(_told, steps[:6] + steps[6:][-3:])
    for inside in [step.inside for step in steps if step.inside][:2]:
        parts = [part for part in itertools.islice(inside(), 40) if part.explain]
        yield from map(_told, parts[:3] + parts[3:][-2:])
    if isinstance(trial.model, Predictor):
        yield trial.model.explain_row(trial.table.take(slice(2, 3)), trial.table)


def opening_a_step_changes_nothing(trial: Trial) -> None:
    if isinstance(trial.algorithm, Filter):
        return
    steps, opened = trial.algorithm.fit(trial.table), 0
    while True:
        try:
            step = next(steps)
        except StopIteration as end:
            return expect(same(end.value, trial.model), "`inside` must work on copies.")
        if step.inside and opened < 3:
            opened, before = opened + 1, _sentences(_told(step))
            parts = [part for part in itertools.islice(step.inside(), 200) if part.explain]
            expect(all(map(_told, parts[:2] + parts[-1:])), "An inner step explains nothing.")
            expect(_sentences(_told(step)) == before, "Never change what a step holds.")


def predicts_from_the_inputs_alone(trial: Trial) -> None:
    algorithm, table, model = trial.algorithm, trial.table, trial.model
    if not isinstance(algorithm, Learner) or not isinstance(model, Predictor):
        return
    predicted = finish(model.predicting(table))
    shape = table.rows, max(len(table.y.labels), 1)
    expect(predicted.shape == shape, "Predict a column for each class, or one for a number.")
    expect(np.isfinite(predicted).all(), "Every prediction must be finite.")
    expect(not table.classes or _close(predicted.sum(axis=1), 1), "Probabilities must add up to 1.")
    blind = table.put(table.y.changed(values=np.full(table.rows, np.nan)))
    expect(_close(finish(model.predicting(blind)), predicted), "Never read the target to predict.")
    if algorithm.fold_groups(table) is None:
        some = np.array([7, 2]) % table.rows
        alone = model.predict(table.take(some))
        expect(_close(alone, predicted[some]), "A prediction must not depend on the other rows.")
    expect(model.explain_row(table.take(slice(2, 3)), table), "`explain_row` explains nothing.")


def its_weka_lines_read_back(trial: Trial) -> None:
    for scheme in schemes_of(type(trial.algorithm)):
        if not any(getattr(option, "required", False) for option in scheme.options):
            bare = read_line(scheme.name).algorithm
            line = write_line(bare, numeric_target=scheme.target == "number")
            expect(not line.lost, f"{line.text} does not read back: {line.notice()}")


def survives_awkward_tables(trial: Trial) -> None:
    for name, change in (NEVER_STOP_A_RUN | MAY_BE_REFUSED).items():
        try:
            with warnings.catch_warnings(action="error", category=RuntimeWarning):
                awkward = Trial.of(trial.algorithm, made_awkward(trial.table, change))
                answers = _answers(awkward.model, awkward)
                if isinstance(awkward.model, Predictor):
                    expect(np.isfinite(answers).all(), "A prediction is not finite.")
                views = [view for view in awkward.model.views(awkward.table) if not view.on_demand]
                list(everything_shown(views, may_refuse=name in MAY_BE_REFUSED))
                steps = awkward.told_steps()
                list(map(_told, steps[:2] + steps[-1:]))
        except Problem as problem:
            expect(name in MAY_BE_REFUSED, f"The table with {name} is refused: {problem}")
        except Exception as error:
            raise AssertionError(f"The awkward table '{name}' gives {error!r}") from error


CHECKS: tuple[Callable[[Trial], None], ...] = (
    describes_itself,
    leaves_a_model_that_can_be_saved,
    repeats_itself_and_changes_no_input,
    can_be_stopped,
    takes_a_members_seed,
    shows_its_views,
    shows_its_working,
    its_equations_hold,
    opening_a_step_changes_nothing,
    predicts_from_the_inputs_alone,
    its_weka_lines_read_back,
    survives_awkward_tables,
)


def check(method: type[Algorithm] | Algorithm, table: Table | None = None) -> None:
    """Run every check on one method, and raise an `AssertionError` that lists all that fail.

    Give an instance for other settings than the defaults. Without a `table` it gets a small one
    of numbers and labels, and a learner gets one for each kind of target that it predicts.
    """
    algorithm = method() if isinstance(method, type) else method
    numeric = [False]
    if isinstance(algorithm, Learner):
        numeric = [False] * algorithm.predicts_classes + [True] * algorithm.predicts_numbers
    failures: dict[str, Exception] = {}
    for each in [table] if table is not None else map(mixed_table, numeric):
        trial = Trial.of(algorithm, each)
        for rule in CHECKS:
            try:
                rule(trial)
            except Exception as error:
                failures.setdefault(rule.__name__, error)
    if failures:
        lines = [f"\n  {name}: {type(e).__name__}: {e}" for name, e in failures.items()]
        summary = f"{algorithm.kind} fails {len(failures)} of {len(CHECKS)} checks:"
        raise AssertionError(summary + "".join(lines)) from next(iter(failures.values()))


def _told(step: Step) -> Report:
    return step.explain() if step.explain else ()


def _sentences(report: Report) -> str:
    return " ".join(str(block) for block in flattened(report) if isinstance(block, Text))


def _close(found: Any, wanted: Any) -> bool:
    return bool(np.allclose(found, wanted, rtol=1e-7, atol=0))


def _answers(model: Model, trial: Trial) -> Any:
    if isinstance(model, Predictor):
        return finish(model.predicting(trial.table))
    if isinstance(model, Transform):
        return model.apply(trial.table)
    return finish(model.added_columns(trial.table, own=True))


def _expect_storable(value: Any, path: str) -> None:
    if isinstance(value, Record):
        expect("kind" in vars(type(value)), f"{path} needs a `kind` of its own.")
        value = value.field_values()
    if isinstance(value, tuple | list):
        value = {str(place): item for place, item in enumerate(value)}
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        for name, item in value.items():
            _expect_storable(item, f"{path}.{name}")
        return
    numbers = isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf"
    plain = isinstance(value, bool | int | float | str | Text | Table | Column | None)
    expect(numbers or plain, f"A project file cannot hold {path}, a {type(value).__name__}.")
