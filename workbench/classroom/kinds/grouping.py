"""Clusters and components."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from algorithms.compute.encoding import Encoder
from algorithms.compute.space.metric import Distance
from algorithms.contract.steps import finish
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.cluster.dbscan.method import Dbscan
from algorithms.methods.cluster.em.kernels import Estimator, Layout, Mixture, memberships
from algorithms.methods.cluster.hierarchical.kernels import Linkage, agglomerate
from algorithms.methods.cluster.kmeans.method import KMeans
from algorithms.methods.cluster.space import Space
from algorithms.methods.reduce.pca.method import Pca
from algorithms.plots.distances import squared_term
from algorithms.plots.weighted_sum import signed
from algorithms.report.blocks import Cell, Grid
from algorithms.report.formula import Formula, Fraction, Part, Root, Sub, Sup, joined
from workbench.classroom.dice import Dice, apart, require
from workbench.classroom.exercise import Kind, Posed, added, number, some_rows, task
from workbench.classroom.kinds.preparing import centred_pair, products, squared_gaps, squares
from workbench.classroom.tables import Needs, numbers, points, row_numbers

_LINKAGES: dict[Linkage, tuple[str, str]] = {
    "single": (N_("Single linkage"), N_("Single linkage takes the least distance between rows.")),
    "complete": (
        N_("Complete linkage"),
        N_("Complete linkage takes the greatest distance between rows."),
    ),
    "average": (
        N_("Average linkage"),
        N_("Average linkage takes the mean over all pairs of rows."),
    ),
}
_SUMMARIES: dict[Linkage, Callable[[Floats], Any]] = {
    "single": np.min,
    "complete": np.max,
    "average": np.mean,
}
_CORE = 3


def _space(table: Table, distance: Distance = "euclidean") -> Space:
    require(*(column.varies for column in table.columns))
    return finish(Space.fit(table, "none", distance))


def _distance_grid(table: Table, distances: Floats) -> Grid:
    names = row_numbers(table)
    whole = bool((distances % 1 == 0).all())
    return Grid(Text("Distances"), names, distances.astype(np.int64) if whole else distances, names)


def _k_means(table: Table, dice: Dice) -> Posed:
    space, x = _space(table), table.matrix(table.names)
    starts = sorted(dice.sample(range(table.rows), 2))
    require((x[starts[0]] != x[starts[1]]).any())
    method = KMeans(k=2, scale="none", start_rows=tuple(n + 1 for n in starts), max_iterations=1)
    model = finish(method.fit(table))
    require(model.count == 2)
    between = (space.metric.between(space.encoder, space.points, c.copy()) for c in model.trail)
    first, second = (np.square(finish(steps)).round(9) for steps in between)
    require(*(apart(one, other, 0.01) for one, other in (*first, *second)))
    members = model.changed(trail=model.trail[:1]).assign(table) == 0
    later, centres = model.assignments == 0, model.encoder.decode(model.centres)
    dice.prefer(1 < members.sum() < table.rows - 1, (members != later).any())
    place = dice.pick([n for n in range(table.rows) if n not in starts])
    heads = [Text("Centre {number}", number=n) for n in (1, 2)]
    nearer = Text("Each row joins the centre with the smaller squared distance.")

    def grid(cells: Floats) -> Grid:
        least = cells == cells.min(axis=1, keepdims=True)
        return Grid(Text("Squared distances"), heads, cells, row_numbers(table), strong=least)

    moved = [
        task(
            Text("Centre 1 now moves. What is its new {name}?", name=name),
            number(centres[0, n], 2, (x[:, n].mean(), Text("Average only the rows of cluster 1."))),
            Text("A centre moves to the mean of its rows."),
            Formula(
                Fraction(added(map(signed, x[members, n])), int(members.sum())),
                " = ",
                centres[0, n],
            ),
        )
        for n, name in enumerate(table.names)
    ]
    rooted = first[place, 0] ** 0.5, Text("Leave it squared: do not take the square root.")
    tasks = [
        task(
            Text("What is the squared distance from row {row} to centre 1?", row=place + 1),
            number(first[place, 0], 2, rooted),
            Text("Square the gaps, and add them."),
            Formula(
                Sup("d", "2"), " = ", *squared_gaps(x[place], x[starts[0]]), " = ", first[place, 0]
            ),
        ),
        task(
            Text("Which rows join cluster 1?"),
            some_rows(table, np.flatnonzero(members)),
            nearer,
            grid(first),
        ),
        *moved,
        task(
            Text("After both centres have moved, which rows join cluster 1?"),
            some_rows(table, np.flatnonzero(later)),
            nearer,
            Grid(Text("Centres"), table.names, centres, heads),
            grid(second),
        ),
    ]
    statement = Text(
        "Run k-means without scaling the columns. Centre 1 starts on row {one}, and centre 2 on "
        "row {other}.",
        one=starts[0] + 1,
        other=starts[1] + 1,
    )
    return Posed((statement,), tasks, {"rows": [n + 1 for n in starts], "row": place + 1})


def _linkage(table: Table, dice: Dice) -> Posed:
    space, linkage = _space(table, "manhattan"), dice.pick(list(_LINKAGES))
    distances, merges = finish(space.distances(slice(None))), finish(agglomerate(space, linkage))
    clusters, (title, rule) = {row: [row] for row in range(table.rows)}, _LINKAGES[linkage]
    tasks = []
    for turn, (left, right) in enumerate(merges.pairs.tolist()):
        pairs = combinations(clusters.values(), 2)
        gaps = sorted(_SUMMARIES[linkage](distances[np.ix_(*pair)]) for pair in pairs)
        require(len(gaps) == 1 or apart(gaps[0], gaps[1]))
        one, other = clusters.pop(left), clusters.pop(right)
        clusters[table.rows + turn] = sorted(one + other)
        across, height = distances[np.ix_(one, other)].ravel(), float(merges.heights[turn])
        dice.prefer(height)
        named = {"one": [n + 1 for n in one], "other": [n + 1 for n in other]}
        joins = Text("Rows ({one}) merge with rows ({other}).", **named)
        if turn == 0:
            prompt, hint = Text("Which two rows merge first?"), Text("Find the least distance.")
            tasks.append(
                task(prompt, some_rows(table, one + other), hint, joins, Formula("d = ", height))
            )
            continue
        slips = [
            (summary(across), Text("That is for another linkage. {rule}", rule=Text(rule)))
            for summary in _SUMMARIES.values()
        ]
        listed: Part = Fraction(added(across.tolist()), len(across))
        if linkage != "average":
            name = "min(" if linkage == "single" else "max("
            listed = (name, *joined(", ", [*across], len(across)), ")")
        prompt = Text("At what distance does merge {number} happen?", number=turn + 1)
        formula = Formula("d = ", *(listed, " = ") * (len(across) > 1), height)
        tasks.append(task(prompt, number(height, 2, *slips), Text(rule), joins, formula))
    statement = Text(
        "Merge the rows into one cluster, by Manhattan distance. Method: {linkage}.",
        linkage=Text(title),
    )
    return Posed((statement, _distance_grid(table, distances)), tasks, {"linkage": linkage})


def _dbscan(table: Table, dice: Dice) -> Posed:
    distances = finish(_space(table).distances(slice(None)))
    radius = float(f"{1.1 * dice.pick(np.sort(distances)[:, _CORE - 1].tolist()):.2g}")
    require(radius, apart(np.abs(distances - radius).min(), 0, 0.001))
    model = finish(Dbscan(eps=radius, min_points=_CORE, scale="none").fit(table))
    noise, counts = model.assignments < 0, (distances <= radius).sum(axis=1)
    border, place = ~model.core & ~noise, dice.between(0, table.rows - 1)
    dice.prefer(model.core.any(), border.any(), noise.any())
    near = [(np.flatnonzero(row <= radius) + 1).tolist() for row in distances]
    listed: list[list[Cell]] = [[", ".join(map(str, rows)), len(rows)] for rows in near]
    heads = Text("Rows within the radius"), Text("Count")
    cores = Text(
        "A core row has at least {count} rows within the radius, counting itself.", count=_CORE
    )
    borders = Text("A border row is no core, but has a core within the radius.")
    rest = Text("Noise is neither core nor border.")
    linked = Text("Cores within the radius of each other share a cluster. Noise is no cluster.")
    tasks = [
        task(
            Text(
                "How many rows are within the radius of row {row}, counting itself?", row=place + 1
            ),
            number(counts[place], 0, (counts[place] - 1, Text("Count the row itself too."))),
            Text("Read along its line of the distances."),
            Text("They are rows {rows}.", rows=near[place]),
        ),
        task(
            Text("Which rows are core rows?"),
            some_rows(table, np.flatnonzero(model.core)),
            cores,
            Grid("", heads, listed, row_numbers(table), strong=np.column_stack([model.core] * 2)),
        ),
        task(
            Text("Which rows are border rows?"),
            some_rows(table, np.flatnonzero(border)),
            borders,
            borders,
        ),
        task(Text("Which rows are noise?"), some_rows(table, np.flatnonzero(noise)), rest, rest),
        task(Text("How many clusters are there?"), number(model.count, 0), linked, linked),
    ]
    statement = Text(
        "Run DBSCAN with the radius ε = {radius}, by Euclidean distance.", radius=radius
    )
    given = {"radius": radius, "min_points": _CORE, "row": place + 1}
    return Posed((statement, cores, _distance_grid(table, distances)), tasks, given)


def _em(table: Table, dice: Dice) -> Posed:
    column, x = table.columns[0], table.matrix(table.names)
    require(column.varies)
    means = sorted(dice.sample(np.unique(x).tolist(), 2))
    sigma, share = float(f"{np.ptp(x) / 2.9:.1g}"), dice.pick((0.2, 0.3, 0.4, 0.6, 0.7, 0.8))
    require(sigma >= 0.001)
    mixture = Mixture(
        shape="diagonal",
        shares=np.array([share, 1 - share]),
        means=np.array(means)[:, None],
        covariances=np.full((2, 1), sigma**2),
        chances=np.zeros((2, 0)),
    )
    layout = Layout(Encoder.fit(table, "none"))
    logs = mixture.log_joints(layout, x)
    joints, own = np.exp(logs), memberships(logs)[0][0]
    _, after = finish(Estimator(layout, x, table.weights, "diagonal").improved(mixture))
    place = dice.between(0, table.rows - 1)
    dice.prefer(apart(joints[:, place].min(), 0, 0.03), apart(means[0], means[1], sigma))
    value, mean = float(x[place, 0]), float(after.means[0, 0])
    unshared = Text("Multiply each density by its component's share.")
    densities = joints[:, place] / mixture.shares

    def joint(k: int) -> Formula:
        gap = Fraction(squared_term((value, " − ", signed(means[k]))), ("2 × ", Sup(sigma, "2")))
        bell = Fraction(1, (sigma, " × ", Root("2 × π"))), " × exp(−", gap, ")"
        return Formula(
            Sub("p", k + 1), " = ", mixture.shares[k], " × ", *bell, " = ", joints[k, place]
        )

    tasks = [
        task(
            Text("At row {row}, what is component 1's share times its density?", row=place + 1),
            number(joints[0, place], 3, (densities[0], unshared)),
            Text("The normal density is exp(−(x − μ)² / 2σ²) / (σ √(2π))."),
            joint(0),
        ),
        task(
            Text("What is the membership of row {row} in component 1?", row=place + 1),
            number(own[place], 2, (densities[0] / densities.sum(), unshared)),
            Text("Divide component 1's product by the sum of both products."),
            joint(1),
            Formula(
                "γ = ",
                Fraction(joints[0, place], added(joints[:, place].tolist())),
                " = ",
                own[place],
            ),
        ),
        task(
            Text("After the M step, what is the share of component 1?"),
            number(after.shares[0], 2),
            Text("It is the mean of all the rows' memberships."),
            Grid("", ["p₁", "p₂", "γ"], np.vstack([joints, own]).T, row_numbers(table), 4),
            Formula("π = ", Fraction(added(own.tolist()), table.rows), " = ", after.shares[0]),
        ),
        task(
            Text("After the M step, what is the mean of component 1?"),
            number(
                mean, 1, (own @ x[:, 0] / table.rows, Text("Divide by the sum of the memberships."))
            ),
            Text("It is the mean of the values, weighted by their memberships."),
            Formula("μ = ", Fraction(products(own, x[:, 0]), added(own.tolist())), " = ", mean),
        ),
    ]
    given = {"means": means, "sigma": sigma, "shares": [share, round(1 - share, 1)]}
    statement = Text(
        "Work one round of EM with two normal components. Their means are ({means}), their "
        "shares are ({shares}), and both have the standard deviation {sigma}.",
        **given,
    )
    return Posed((statement,), tasks, {**given, "row": place + 1})


def _pca(table: Table, dice: Dice) -> Posed:
    require(*(column.varies for column in table.columns))
    model = finish(Pca(scale="none", components=2).fit(table))
    require(len(model.variances) == 2)
    (a, b), (_, c) = ((model.vectors.T * model.variances) @ model.vectors).round(9).tolist()
    dice.prefer(apart(b, 0, 1), apart(model.variances[1], 0, 0.1))
    x, y = (column.values - column.values.mean() for column in table.columns)
    (first, second), rows = model.variances.tolist(), table.rows
    by_rows = Text("Divide by n − 1 here, not by n.")
    spreads = [
        (Text("What is the variance of {name}?", name=table.names[0]), a, squares(x)),
        (Text("What is the variance of {name}?", name=table.names[1]), c, squares(y)),
        (Text("What is their covariance?"), b, products(x, y)),
    ]
    root = Root((squared_term((a, " − ", c)), " + 4 × ", Sup(signed(b), "2")))
    smaller = Text("That is for the second component. The first has the larger eigenvalue.")
    tasks = [
        *(
            task(
                prompt,
                number(value, 2, (value * (rows - 1) / rows, by_rows)),
                Text("Subtract each column's mean first."),
                Formula(Fraction(terms, rows - 1), " = ", value),
            )
            for prompt, value, terms in spreads
        ),
        task(
            Text("What is the variance along the first component?"),
            number(first, 2, (second, smaller)),
            Text("It is the larger λ that solves (var x − λ)(var y − λ) = cov²."),
            Formula(Sub("λ", 1), " = ", Fraction((a, " + ", c, " + ", root), 2), " = ", first),
        ),
        task(
            Text("What share of the total variance does it hold?"),
            number(model.shares[0], 2, (model.shares[1], smaller)),
            Text("The total is the sum of the two columns' variances."),
            Formula(Fraction(first, (a, " + ", c)), " = ", model.shares[0]),
        ),
    ]
    statement = Text(
        "Find the principal components from the covariance matrix, dividing by n − 1. Do not "
        "scale the columns."
    )
    return Posed((statement,), tasks)


KINDS = (
    Kind(
        "k-means",
        N_("k-means"),
        Needs(numbers=2, more=1),
        lambda dice: Table.of(points(dice, 6, 8)),
        _k_means,
    ),
    Kind(
        "linkage",
        N_("Hierarchical merges"),
        Needs(numbers=1, more=3, rows=(3, 8)),
        lambda dice: Table.of(points(dice, 5, 12)),
        _linkage,
    ),
    Kind(
        "dbscan",
        N_("DBSCAN's kinds of row"),
        Needs(numbers=2, more=1, rows=(4, 12)),
        lambda dice: Table.of(points(dice, 7, 8)),
        _dbscan,
    ),
    Kind(
        "em",
        N_("A round of EM"),
        Needs(numbers=1),
        lambda dice: Table.of([numbers("x", sorted(dice.sample(range(15), 3)))]),
        _em,
    ),
    Kind("pca", N_("Principal components of two columns"), Needs(numbers=2), centred_pair, _pca),
)
