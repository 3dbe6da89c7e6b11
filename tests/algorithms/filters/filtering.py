"""Shorthand for the filters' tests."""

from algorithms.contract.steps import finish


def fitted(step, table):
    return finish(step.fit(table))


def filtered(step, table):
    return fitted(step, table).apply(table)


def shown(column):
    return [column.show(value) for value in column.values]
