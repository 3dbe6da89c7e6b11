"""Association rules, and a rating predicted from like minds."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from algorithms.contract.steps import finish
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.methods.patterns.layouts import present_value
from algorithms.methods.patterns.method import Apriori
from algorithms.methods.recommend.neighbors.method import UserCf
from algorithms.methods.recommend.neighbors.model import Neighborhoods
from algorithms.report.blocks import Cell, Grid
from algorithms.report.formula import Formula, Fraction, Root
from algorithms.report.question import Subset
from workbench.classroom.dice import Dice, apart, require
from workbench.classroom.exercise import Kind, Posed, Task, added, number, some_rows, task
from workbench.classroom.kinds.preparing import products, squares
from workbench.classroom.tables import Needs, labels, numbers, row_numbers

_LIKE_MINDS = 2


class _Baskets(Needs):
    """Items may be yes and no, 1 and 0, or as a file of baskets is read."""

    def cut(self, table: Table) -> Table:
        usable = (column for column in table.columns if column.kind != "text" and not column.aside)
        marks = ((column, present_value(column)) for column in usable)
        items = [
            c.changed(values=c.values == mark, kind="numeric", labels=())
            for c, mark in marks
            if mark is not None
        ]
        if len(items) < self.numbers:
            raise Problem("This exercise needs three columns of yes and no, or of 1 and 0.")
        return super().cut(Table.of(items, None, table.weights))


def _apriori(table: Table, dice: Dice) -> Posed:
    held, names, rows = table.matrix(table.names) > 0, table.names, table.rows
    least = max(round(rows * dice.pick((0.3, 0.45))), 2)
    require(*(column.varies for column in table.columns))
    method = Apriori(min_support=least / rows, min_metric=0.0, rules=1000, layout="presence")
    model = finish(method.fit(table))
    rules = model.rules
    frequent = {frozenset(rules.items[n] for n in each if n >= 0) for each in model.sets}
    simple = sorted(
        (rules.sides(n), n) for n in range(model.found) if sum(map(len, rules.sides(n))) == 2
    )
    require(simple)
    ((left,), (right,)), rule = dice.pick(simple)
    both, first, second = rules.count[rule], rules.left_count[rule], rules.right_count[rule]
    pairs = sum(len(each) == 2 for each in frequent)
    dice.prefer(1 < pairs < 6, first != second, both < first)

    def level(size: int, prompt: Text, hint: Text) -> Task:
        sets = list(combinations(range(len(names)), size))
        options = ["{" + ", ".join(names[n] for n in each) + "}" for each in sets]
        kept = np.array([frozenset(names[n] for n in each) in frequent for each in sets])
        counts: list[list[Cell]] = [[int(held[:, each].all(axis=1).sum())] for each in sets]
        grid = Grid("", [Text("Count")], counts, options, strong=kept[:, None])
        return task(prompt, Subset(options, frozenset(np.flatnonzero(kept).tolist())), hint, grid)

    counting = Text("Count the baskets that hold every item of the set.")
    pruning = Text(
        "A set can be frequent only if all of its subsets are. Count those that are left."
    )
    by_left, arrow = Text("Divide by the baskets that hold the left side."), f"{left} → {right}"
    confidence, lift = rules.confidence[rule], rules.lift[rule]
    tasks = [
        level(1, Text("Which single items are frequent?"), counting),
        level(2, Text("Which pairs are frequent?"), counting),
        level(3, Text("Which sets of three are frequent?"), pruning),
        task(
            Text("What is the support of {rule}, as a share of 1?", rule=arrow),
            number(
                rules.support[rule], 3, (both, Text("Divide the count by the number of baskets."))
            ),
            counting,
            Formula(Fraction(both, rows), " = ", rules.support[rule]),
        ),
        task(
            Text("What is the confidence of {rule}?", rule=arrow),
            number(confidence, 3, (both / rows, by_left), (both / second, by_left)),
            Text("Of the baskets that hold the left side, what share holds the right side too?"),
            Formula(Fraction(both, first), " = ", confidence),
        ),
        task(
            Text("What is the lift of {rule}?", rule=arrow),
            number(lift, 2),
            Text("Divide the confidence by the support of the right side."),
            Formula(Fraction(both, first), " × ", Fraction(rows, second), " = ", lift),
        ),
    ]
    statement = Text(
        "Each row is a basket, and 1 marks an item in it. A set of items is frequent if at least "
        "{count} baskets hold it.",
        count=least,
    )
    return Posed((statement,), tasks, {"least": least, "rule": [left, right]})


def _shopping(dice: Dice) -> Table:
    return Table.of(numbers(name, [n > 3 for n in dice.several(6, 0, 9)]) for name in "ABCD")


def _rating(table: Table, dice: Dice) -> Posed:
    grid, item = table.matrix(table.names), len(table.names) - 1
    users, items = np.indices(grid.shape).reshape(2, -1).tolist()
    listed = Table.of(
        [
            labels("user", users, row_numbers(table)),
            labels("item", items, table.names),
            numbers("rating", grid.ravel().tolist()),
        ],
        "rating",
    )
    hidden = np.arange(listed.rows) == item
    require(listed.take(~hidden).y.varies)
    method = UserCf(k=_LIKE_MINDS, similarity="cosine", centring="none", shrinkage=0, min_weight=0)
    model = finish(method.changed(user="user", item="item").fit(listed.take(~hidden)))
    assert isinstance(model, Neighborhoods)
    alike, near = model.similarities(0, np.arange(1, table.rows)), model.neighbors(0, item)
    ranked = np.sort(alike)[::-1]
    require(len(near.places) == _LIKE_MINDS, apart(ranked[1], ranked[2], 0.002))
    predicted = float(model.predict(listed.take(hidden))[0, 0])
    dice.prefer(apart(predicted, near.ratings.mean(), 0.04), apart(ranked[1], ranked[2], 0.02))
    own, name = grid[0, :item], table.names[item]
    tasks = [
        task(
            Text("What is the similarity of user 1 and user {user}?", user=user + 1),
            number(alike[user - 1], 3),
            Text("Divide the dot product by the two norms, over the items that both have rated."),
            Formula(
                "cos θ = ",
                Fraction(products(own, theirs), (Root(squares(own)), " × ", Root(squares(theirs)))),
                " = ",
                alike[user - 1],
            ),
        )
        for user, theirs in enumerate(grid[1:, :item], 1)
    ]
    unweighted = Text("That is an unweighted mean. Weight each rating by the similarity.")
    mean = Fraction(products(near.weights, near.ratings), added(near.weights.tolist()))
    tasks += [
        task(
            Text("Which two users are the neighbours of user 1?"),
            some_rows(table, near.places),
            Text("Take the two highest similarities."),
            Text("Their similarities, {values}, are the highest.", values=near.weights),
        ),
        task(
            Text("What rating of {name} is predicted for user 1?", name=name),
            number(predicted, 2, (near.ratings.mean(), unweighted)),
            Text("Add similarity × rating, and divide by the sum of the similarities."),
            Formula(mean, " = ", predicted),
        ),
    ]
    statement = Text(
        "Each row is a user's ratings. Predict the missing one from the two most similar users, "
        "by cosine similarity and without centring."
    )
    unseen = table[name].changed(values=np.append(np.nan, grid[1:, item]))
    return Posed((statement,), tasks, table=table.put(unseen))


KINDS = (
    Kind(
        "apriori", N_("Frequent sets and rules"), _Baskets(numbers=3, more=2), _shopping, _apriori
    ),
    Kind(
        "rating",
        N_("A predicted rating"),
        Needs(numbers=3, more=3, rows=(4, 8)),
        lambda dice: Table.of(numbers(name, dice.several(4, 1, 5)) for name in "ABCD"),
        _rating,
    ),
)
