"""Which rows a rule covers.

A rule is an array with a line of FIELDS for each of its conditions. A list holds its rules' lines
one after another in `tests`, rule n from `starts[n]` to `starts[n + 1]`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algorithms.compute.kernels import kernel, lean_kernel
from algorithms.compute.machine.cells import cell
from algorithms.core.record import Floats, Ints

# A row that lacks the column's value meets the condition to the degree SHARE.
COLUMN, RELATION, VALUE, SHARE, FIELDS = range(5)
EQUAL, AT_MOST, ABOVE, AT_LEAST = range(4)

EPSILON = 1e-6


class Rules(NamedTuple):
    tests: Floats
    starts: Ints

    @staticmethod
    def of(rules: Sequence[Floats]) -> Rules:
        tests = np.concatenate([np.empty((0, FIELDS)), *rules])
        return Rules(tests, np.cumsum([0, *map(len, rules)]))


@lean_kernel
def _meets(tests: Floats, test: int, addresses: Ints, row: int) -> float:
    value, key = cell(addresses[int(tests[test, COLUMN])], row), tests[test, VALUE]
    relation = tests[test, RELATION]
    if np.isnan(value):
        return float(tests[test, SHARE])
    if relation == EQUAL or value == key:
        return 1.0 if value == key and relation != ABOVE else 0.0
    return 1.0 if (value < key) == (relation == AT_MOST) else 0.0


@lean_kernel
def _degree(rules: Rules, rule: int, addresses: Ints, row: int) -> float:
    degree = 1.0
    for test in range(rules.starts[rule], rules.starts[rule + 1]):
        degree *= _meets(rules.tests, test, addresses, row)
        if not degree:
            break
    return degree


@kernel
def conditions_met(rule: Floats, addresses: Ints, rows: Ints) -> Ints:
    """For each of the rows, how many of a rule's first conditions it meets, at least in part."""
    met = np.zeros(len(rows), np.int64)
    for slot in range(len(rows)):
        while met[slot] < len(rule) and _meets(rule, met[slot], addresses, rows[slot]):
            met[slot] += 1
    return met


@kernel
def first_covering(rules: Rules, addresses: Ints, rows: Ints) -> Ints:
    """For each of the rows, the first rule that covers it, or the number of rules."""
    first = np.zeros(len(rows), np.int64)
    for slot in range(len(rows)):
        while first[slot] + 1 < len(rules.starts):
            if _degree(rules, first[slot], addresses, rows[slot]):
                break
            first[slot] += 1
    return first


@kernel
def uncovered(rules: Rules, addresses: Ints, weights: Floats) -> Floats:
    """What the rules leave of each row's weight."""
    left = weights.copy()
    for row in range(len(left)):
        for rule in range(len(rules.starts) - 1):
            if not left[row]:
                break
            rest = 1 - _degree(rules, rule, addresses, row)
            left[row] = left[row] * rest if rest > EPSILON else 0.0
    return left


@kernel
def add_answers(rules: Rules, proportions: Floats, addresses: Ints, out: Floats) -> None:
    """Each rule in turn gives its `proportions` (rules × classes) to the part of a row that it
    covers and that is still unanswered. `out` is rows × classes."""
    for row in range(len(out)):
        left = 1.0
        for rule in range(len(proportions)):
            degree = _degree(rules, rule, addresses, row)
            if degree > EPSILON:
                for label in range(out.shape[1]):
                    out[row, label] += left * degree * proportions[rule, label]
                left *= 1 - degree
                if left <= EPSILON:
                    break
