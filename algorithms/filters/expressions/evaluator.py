"""Runs an expression over whole columns.

True is 1 and false is 0. A missing value makes the result missing unless the other side of `and` or
`or` settles it, and so does a result that is not finite. In arithmetic a date counts in days.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from algorithms.compute.labels import by_label, relabelled
from algorithms.compute.moments import known, mean_and_deviation, quantiles
from algorithms.contract.methods import Objection
from algorithms.contract.steps import Step, Steps, finish
from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem
from algorithms.filters.edits.conversion import parsed
from algorithms.filters.expressions.dates import DAY, PARTS, STARTS
from algorithms.filters.expressions.earlier import (
    LOOKING_BACK,
    WINDOWS,
    Timeline,
    time_column,
    timeline,
)
from algorithms.filters.expressions.syntax import COMPARISONS, Token, parse
from algorithms.report.formula import Fraction, Part, joined

Value: TypeAlias = Column | Token
"""A token is a number, word or text whose meaning depends on what it meets."""
Span: TypeAlias = tuple[int, int]


def _rounded(x: Floats, digits: Floats | float = 0.0) -> Any:
    """Halves round away from zero, as in a spreadsheet."""
    scale = 10.0 ** np.trunc(digits)
    return np.sign(x) * np.floor(np.abs(x) * scale + 0.5) / scale


def _either(a: Floats, b: Floats) -> Floats:
    return np.where((np.abs(a) > 0) | (np.abs(b) > 0), 1.0, (a + b) * 0)


def _both(a: Floats, b: Floats) -> Floats:
    return np.where((a == 0) | (b == 0), 0.0, np.abs(np.sign(a) * np.sign(b)))


_NUMERIC: dict[tuple[str, int], Callable[..., Any]] = {
    ("+", 1): np.positive,
    ("-", 1): np.negative,
    ("not", 1): lambda x: 1 - np.abs(np.sign(x)),
    ("+", 2): np.add,
    ("-", 2): np.subtract,
    ("*", 2): np.multiply,
    ("/", 2): np.divide,
    ("%", 2): np.mod,
    ("^", 2): lambda a, b: np.power(a, b) + 0 * a + 0 * b,
    ("and", 2): _both,
    ("or", 2): _either,
    ("abs", 1): np.abs,
    ("sqrt", 1): np.sqrt,
    ("exp", 1): np.exp,
    ("log", 1): np.log,
    ("ln", 1): np.log,
    ("log2", 1): np.log2,
    ("log10", 1): np.log10,
    ("sin", 1): np.sin,
    ("cos", 1): np.cos,
    ("tan", 1): np.tan,
    ("floor", 1): np.floor,
    ("ceil", 1): np.ceil,
    ("round", 1): _rounded,
    ("round", 2): _rounded,
    **{(name, 1): part for name, part in PARTS.items()},
}
_SUMMARIES: dict[str, Callable[[Floats, Floats], float]] = {
    "mean": lambda x, weights: mean_and_deviation(x, weights)[0],
    "sd": lambda x, weights: mean_and_deviation(x, weights)[1],
    "median": lambda x, weights: quantiles(x, weights, (0.5,))[0],
    "sum": lambda x, weights: float((x * weights).sum()),
    "min": lambda x, weights: float(x.min()),
    "max": lambda x, weights: float(x.max()),
}
_TESTS = dict(
    zip(
        COMPARISONS,
        (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal),
        strict=True,
    )
)
FUNCTIONS = tuple(
    sorted(
        {name for name, _ in _NUMERIC if name.isalnum() and name not in ("and", "or", "not")}
        | {*_SUMMARIES, *STARTS, *LOOKING_BACK, "if", "missing"}
    )
)


@dataclass(frozen=True, eq=False)
class LookBack:
    """One call of `lag` or its like: it made `result` of `argument`, looking `rows` rows back.
    `spans` locate its arguments in the source, the groups from `first_group` on."""

    call: Token
    spans: Sequence[Span]
    first_group: int
    argument: Column
    rows: int
    timeline: Timeline
    result: Column


@dataclass(frozen=True, eq=False)
class Outcome:
    """`summaries` holds the value of each `mean(x)` and its like, in the order met. `time` is the
    column that ordered the rows for `looks`, if any did."""

    column: Column
    read: tuple[Token, ...]
    summaries: Floats
    looks: tuple[LookBack, ...] = ()
    time: str = ""

    @property
    def sources(self) -> tuple[str, ...]:
        """Every column that the expression names."""
        return tuple(dict.fromkeys(token.text for token in self.read))

    @property
    def groups(self) -> tuple[str, ...]:
        """The sources that say which group a row looks back in."""
        spans = [span for look in self.looks for span in look.spans[look.first_group :]]
        return tuple(dict.fromkeys(token.text for token in self.read if _inside(token, spans)))

    @property
    def values_from(self) -> tuple[str, ...]:
        """The sources whose cells go into the result."""
        spans = [span for look in self.looks for span in look.spans[look.first_group :]]
        return tuple(dict.fromkeys(token.text for token in self.read if not _inside(token, spans)))

    @property
    def earlier(self) -> tuple[str, ...]:
        """Those of `values_from` that are read at strictly earlier times alone."""
        strict = [a for a in self.looks if a.call.text != "diff" and not a.timeline.mostly_ties]
        spans = [look.spans[0] for look in strict]
        spans += [span for look in self.looks for span in look.spans[look.first_group :]]
        now = {token.text for token in self.read if not _inside(token, spans)}
        return tuple(name for name in self.values_from if name not in now)


def _inside(token: Token, spans: Sequence[Span]) -> bool:
    return any(start <= token.start < end for start, end in spans)


def calculate(
    source: str, table: Table, summaries: Floats | None = None, time: str | None = None
) -> Steps[Outcome]:
    """Summaries are those of `table`, unless the training rows' are given. Earlier rows are those
    with less in the column `time`; with "" they are those above, and None picks the column."""
    program = parse(source)
    if not any(map(_looks_back, program)):
        time = ""
    machine = _Machine(table, summaries, time_column(table) if time is None else time)
    stack: list[Value] = []
    spans: list[Span] = []
    for place, token in enumerate(program):
        if token.count:
            values, places = stack[-token.count :], spans[-token.count :]
            with np.errstate(all="ignore"):
                if _looks_back(token):
                    result = machine.looked_back(token, values, places)
                else:
                    result = machine.applied(token, values)
            stack[-token.count :] = [result]
            spans[-token.count :] = [
                (min(token.start, places[0][0]), max(token.end, places[-1][1]))
            ]
            yield Step(place / len(program))
        else:
            stack.append(machine.looked_up(token))
            spans.append((token.start, token.end))
    column, found = machine.column(stack[0]), np.array(machine.found)
    return Outcome(column, tuple(machine.read), found, tuple(machine.looks), machine.time)


def faults(source: str, table: Table) -> tuple[Objection, ...]:
    """What is wrong with an expression, found by running it on no rows."""
    try:
        finish(calculate(source, table.schema()))
    except Problem as problem:
        return (Objection(problem.text),)
    return ()


def summarises(source: str) -> bool:
    """Whether one row's result depends on the other rows."""
    try:
        return any(_is_summary(token) for token in parse(source))
    except Problem:
        return False


def filled_in(source: str, outcome: Outcome, table: Table, row: int) -> list[Part]:
    """The expression with one row's cells, and the summaries, in place of their names."""
    found: dict[int, tuple[int, Part]] = {}
    for token in outcome.read:
        found[token.start] = token.end, _cell(table[token.text], row)
    calls = (token for token in parse(source) if _is_summary(token))
    for token, value in zip(calls, outcome.summaries.tolist(), strict=True):
        found[token.start] = token.end, value
    for look in outcome.looks:
        found[look.call.start] = look.call.end, _looked_back_at(look, row)
    parts: list[Part] = []
    place = 0
    for start, (end, part) in sorted(found.items()):
        if start >= place:
            parts += [source[place:start], part]
            place = end
    return [part for part in (*parts, source[place:]) if part != ""]


def _cell(column: Column, row: int) -> Part:
    value = float(column.values[row])
    if column.kind != "numeric" or np.isnan(value):
        return column.show(value)
    return value if value >= 0 else ("(", value, ")")


def _looked_back_at(look: LookBack, row: int) -> Part:
    name, before = look.call.text, look.timeline.before(row, look.rows)
    if name == "lag" or len(before) < look.rows:
        return _cell(look.result, row)
    if name == "diff":
        return ("(", _cell(look.argument, row), " − ", _cell(look.argument, before[0]), ")")
    shown = before if len(before) <= 9 else np.append(before[:8], before[-1])
    cells = [_cell(look.argument, place) for place in shown]
    if name == "trailing_mean":
        return Fraction(joined(" + ", cells), look.rows)
    if name == "trailing_sum":
        return ("(", *joined(" + ", cells), ")")
    return (name.removeprefix("trailing_") + "(", *joined(", ", cells), ")")


def _looks_back(token: Token) -> bool:
    return token.kind == "call" and token.text in LOOKING_BACK


def _is_summary(token: Token) -> bool:
    return token.kind == "call" and token.text in _SUMMARIES and token.count == 1


class _Machine:
    def __init__(self, table: Table, given: Floats | None, time: str) -> None:
        self.table, self.given, self.time = table, given, time
        self.looks: list[LookBack] = []
        self.read: list[Token] = []
        self.found: list[float] = []

    def looked_up(self, token: Token) -> Value:
        if token.kind == "column" or (token.kind == "word" and token.text in self.table):
            return self.column(token)
        return token

    def column(self, value: Value) -> Column:
        if isinstance(value, Column):
            return value
        if value.kind == "number":
            return self.constant(float(value.text))
        if value.text in self.table:
            self.read.append(value)
            return self.table[value.text]
        if value.kind == "word" and value.text == "pi":
            return self.constant(np.pi)
        raise Problem(
            "There is no column {name}. Put a name with signs in square brackets, "
            "as in [unit-price]. Columns: {all}.",
            name=value.text,
            all=self.table.names,
        )

    def constant(self, value: float) -> Column:
        return Column("", np.full(self.table.rows, value if np.isfinite(value) else np.nan))

    def numbers(self, value: Value) -> Floats:
        column = self.column(value)
        if column.labelled:
            raise Problem(
                "{name} holds labels, not numbers. Compare it with a label, or change its kind.",
                name=column.name,
            )
        return column.values / DAY if column.kind == "date" else column.values

    def applied(self, token: Token, values: Sequence[Value]) -> Column:
        name, count = token.text, token.count
        if (name, count) == ("if", 3):
            return self.chosen(self.numbers(values[0]), values[1], values[2])
        if _is_summary(token):
            return self.constant(self.summary(name, self.numbers(values[0])))
        if name in STARTS and count == 1:
            return Column("", STARTS[name](self.numbers(values[0])) * DAY, "date")
        if name in _TESTS:
            result = self.compared(name, *values)
        elif name == "in":
            result = reduce(_either, (self.compared("=", values[0], v) for v in values[1:]))
        elif (name, count) == ("missing", 1):
            result = np.isnan(self.column(values[0]).values).astype(np.float64)
        elif name in ("min", "max"):
            result = reduce(np.minimum if name == "min" else np.maximum, map(self.numbers, values))
        elif (name, count) in _NUMERIC:
            result = _NUMERIC[name, count](*map(self.numbers, values))
        elif name in FUNCTIONS:
            raise Problem("{name} cannot take {count:value|values}.", name=name, count=count)
        else:
            listed = ", ".join(FUNCTIONS)
            raise Problem("There is no function {name}. Functions: {all}.", name=name, all=listed)
        return Column("", np.where(np.isfinite(result), result + 0.0, np.nan))

    def looked_back(self, call: Token, values: Sequence[Value], spans: Sequence[Span]) -> Column:
        """`lag(x, rows, groups…)`. Only `lag` and `diff` may leave out the rows."""
        name, argument = call.text, self.column(values[0])
        count = values[1] if len(values) > 1 else None
        counted = isinstance(count, Token) and count.kind == "number"
        rows = float(count.text) if isinstance(count, Token) and counted else 1.0
        computed = isinstance(count, Column) and not count.name
        if computed or not 1 <= rows < 1e9 or rows % 1 or (name in WINDOWS and not counted):
            raise Problem(
                "Give {name} a whole number of earlier rows, at least 1, as in {name}(x, 3). "
                "The columns of a group may follow, as in {name}(x, 3, store).",
                name=name,
            )
        groups = [self.column(value) for value in values[1 + counted :]]
        line = timeline(self.table, groups, self.table[self.time] if self.time else None)
        if name == "lag":
            cells = line.lagged(argument.values, int(rows))
            result = Column("", cells, argument.kind, argument.labels, argument.ordered)
        else:
            numbers = self.numbers(argument)
            if name == "diff":
                cells = numbers - line.lagged(numbers, int(rows))
            else:
                cells = line.trailing(numbers, int(rows), WINDOWS[name])
            result = Column("", np.where(np.isfinite(cells), cells, np.nan))
        self.looks.append(LookBack(call, spans, 1 + counted, argument, int(rows), line, result))
        return result

    def summary(self, name: str, values: Floats) -> float:
        if self.given is not None and len(self.found) < len(self.given):
            value = float(self.given[len(self.found)])
        else:
            values, weights = known(Column("", values), self.table.weights)
            value = _SUMMARIES[name](values, weights) if len(values) else np.nan
        self.found.append(value)
        return value

    def compared(self, sign: str, left: Value, right: Value) -> Floats:
        if isinstance(left, Token) and isinstance(right, Token):
            left = self.column(left)
        if isinstance(left, Token):
            b, a = self.comparable(sign, self.column(right), left)
        else:
            a, b = self.comparable(sign, left, right)
        return np.where(np.isnan(a) | np.isnan(b), np.nan, _TESTS[sign](a, b))

    def comparable(self, sign: str, column: Column, other: Value) -> tuple[Floats, Floats]:
        if column.kind == "date" and isinstance(other, Token) and other.text not in self.table:
            moment = parsed([other.text], "year-first")
            if np.isnan(moment[0]):
                raise Problem(
                    'Write a date in quotes, as in "2024-01-31", not {text}.', text=other.text
                )
            return column.values, moment
        if not column.labelled:
            return self.numbers(column), self.numbers(other)
        if sign not in ("=", "!=") and not column.ordered:
            raise Problem("The labels of {name} have no order. Order them first.", name=column.name)
        if isinstance(other, Column) and other.labelled:
            unmatched = -1.0 if sign in ("=", "!=") else np.nan
            return column.values, relabelled(other, column.labels, unmatched).values
        if isinstance(other, Column):
            return by_label(column, parsed(column.labels, "point")), self.numbers(other)
        if other.text not in column.labels:
            named = {"name": column.name, "label": other.text, "all": column.labels}
            raise Problem("{name} has no label {label}. Labels: {all}.", **named)
        return column.values, np.array([float(column.labels.index(other.text))])

    def chosen(self, condition: Floats, *values: Value) -> Column:
        yes, no = (self.branch(value) for value in values)
        if yes.labelled != no.labelled:
            raise Problem("Both results of if must be numbers, or both labels in quotes.")
        if yes.labelled:
            labels = tuple(dict.fromkeys(yes.labels + no.labels))
            yes, no = relabelled(yes, labels), relabelled(no, labels)
        elif yes.kind != no.kind:
            yes, no = Column("", self.numbers(yes)), Column("", self.numbers(no))
        result = np.where(condition != 0, yes.values, no.values)
        return Column("if", np.where(np.isnan(condition), np.nan, result), yes.kind, yes.labels)

    def branch(self, value: Value) -> Column:
        if isinstance(value, Token) and value.kind == "text":
            return Column("", np.zeros(self.table.rows), "nominal", (value.text,))
        return self.column(value)
