"""An order log for any month, and its customer list. Customers are of three clear kinds."""

import numpy as np
import pandas as pd

KINDS = {"big": (12, 90), "small": (4, 15), "rare": (1, 200)}


def kind_of(customer):
    return list(KINDS)[customer % 3]


def orders(month, people=60):
    chance = np.random.default_rng(month)
    rows = [
        (1000 + customer, f"2024-{month:02}-{chance.integers(20, 29)}", chance.normal(mean, 3))
        for customer in range(people)
        for count, mean in [KINDS[kind_of(1000 + customer)]]
        for _ in range(count + chance.integers(0, 2) * (count > 1))
    ]
    log = pd.DataFrame(rows, columns=["customer", "date", "amount"]).round(2)
    log["date"] = pd.to_datetime(log["date"])
    return log.sample(frac=1, random_state=month).sort_values("date", kind="stable")


def customers():
    ids = np.arange(1000, 1063)
    return pd.DataFrame({"id": ids, "name": [f"Person {n}" for n in ids], "age": 20 + ids * 7 % 40})


def write_shop(folder):
    """January has fewer customers than February, so that a method starts from other rows."""
    orders(1, 51).to_csv(folder / "orders-jan.csv", index=False)
    orders(2).to_csv(folder / "orders-feb.csv", index=False)
    customers().to_csv(folder / "customers.csv", index=False)
