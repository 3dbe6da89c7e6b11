"""Association rules, and a rating predicted from like minds."""

from __future__ import annotations

import numpy as np

from algorithms.contract.steps import finish
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.recommend.neighbors.method import UserCf
from algorithms.methods.recommend.neighbors.model import Neighborhoods
from algorithms.report.formula import Formula, Fraction, Root
from workbench.classroom.dice import Dice, apart, require
from workbench.classroom.exercise import Kind, Posed, added, number, some_rows, task
from workbench.classroom.kinds.preparing import products, squares
from workbench.classroom.tables import Needs, labels, numbers, row_numbers

_LIKE_MINDS = 2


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
        "rating",
        N_("A predicted rating"),
        Needs(numbers=3, more=3, rows=(4, 8)),
        lambda dice: Table.of(numbers(name, dice.several(4, 1, 5)) for name in "ABCD"),
        _rating,
    ),
)
