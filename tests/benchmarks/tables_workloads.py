"""Join and group on an order log, beside pandas on the same cells."""

import numpy as np
import pandas as pd

from algorithms.contract.steps import finish
from algorithms.core.frames import from_frame
from algorithms.pipeline.chain import Pipeline
from algorithms.tables.group import Group
from algorithms.tables.join import Join
from algorithms.tables.reshape import Operand
from tests.benchmarks.workload import Workload


def maker(named):
    def make(rows):
        chance, people = np.random.default_rng(1), rows // 10
        keys = chance.permutation(people) + 1000
        keys = np.array([f"C{key}" for key in keys]) if named else keys
        orders = pd.DataFrame(
            {
                "customer": chance.choice(keys, rows),
                "product": chance.integers(0, 50, rows),
                "amount": chance.gamma(2, 30, rows).round(2),
            }
        )
        customers = pd.DataFrame(chance.normal(size=(people, 4))).add_prefix("x")
        customers = customers.assign(customer=keys).iloc[people // 20 :]
        return orders, customers, from_frame(orders), from_frame(customers)

    return make


def prepared(step, table):
    return finish(Pipeline(steps=(step,)).fit(table))[1]


def join(data):
    return prepared(Join(operands=(Operand.of("customers", data[3]),), on=("customer",)), data[2])


def same_join(data, table, frame):
    assert np.array_equal(table["x3"].values, frame["x3"], equal_nan=True)
    return "the same rows"


def group(data):
    summaries = "count(), sum(amount), mean(amount), median(amount), max(amount), distinct(product)"
    return prepared(Group(by=("customer",), summaries=summaries), data[2])


def group_in_pandas(data):
    figures = {name: ("amount", name) for name in ("size", "sum", "mean", "median", "max")}
    return data[0].groupby("customer").agg(**figures, distinct=("product", "nunique"))


def same_groups(data, table, frame):
    ours = table.matrix(table.names[1:])
    assert np.allclose(np.sort(ours, axis=0), np.sort(frame.to_numpy(), axis=0))
    return "the same figures"


def join_in_pandas(data):
    return data[0].merge(data[1], on="customer", how="left")


WORKLOADS = [
    Workload(f"{work}, keys of {keys}", "pandas", 0.7, 1_000_000, maker(keys == "text"), *calls)
    for work, calls in {
        "Join orders to customers": (join, join_in_pandas, same_join),
        "Group orders, six summaries": (group, group_in_pandas, same_groups),
    }.items()
    for keys in ("numbers", "text")
]
