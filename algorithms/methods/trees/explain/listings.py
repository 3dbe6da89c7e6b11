"""A tree as lists: its rules, the use it makes of each column, and the path of one row."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from algorithms.compute.machine.cells import addresses
from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Text
from algorithms.methods.trees.engine.pruning import least_above
from algorithms.methods.trees.engine.training import EPSILON
from algorithms.methods.trees.engine.tree import Tree, sums_at
from algorithms.methods.trees.explain.conditions import Condition
from algorithms.methods.trees.explain.wording import Wording, rule_words
from algorithms.methods.trees.explain.working import Measure
from algorithms.report.blocks import Cell, Format, Grid, Reply, Report
from algorithms.report.chart import Axis, Bars, Chart
from algorithms.rule_lists.pictures import if_then

_BARS_AT_MOST = 20
RULE_FORMATS: Mapping[int, Format] = {3: "percent", 4: "percent", 5: 2}


def rules_grid(words: Wording, on_leaf: Callable[[int], Reply]) -> Grid:
    """A rule for each leaf that holds rows, the widest first."""
    tree, found = words.tree, {0: ""}
    paths: list[dict[Column, Condition]] = [{}]
    for node, depth, column, condition in words.branches():
        above = paths[depth]
        merged = above[column].meet(condition) if column in above else condition
        paths[depth + 1 :] = [{**above, column: merged}]
        if not tree.child_count[node]:
            found[node] = rule_words(paths[-1])
    leaves = np.flatnonzero((tree.child_count == 0) & (tree.weight >= EPSILON))
    leaves = leaves[np.argsort(-tree.weight[leaves], kind="stable")]
    weights, heads = tree.weight[leaves], rule_heads()
    if tree.class_count:
        confidence = class_weight(tree, tree.value)[leaves] / weights
        prior = tree.counts(0)[tree.value[leaves].astype(np.int64)] / tree.weight[0]
        figures = [confidence, confidence / np.maximum(prior, 1e-300)]
    else:
        heads[-2:] = [Text("Variance")]
        figures = [tree.error[leaves] / weights]
    numbers = np.column_stack([weights.round(3), weights / tree.weight[0], *figures]).tolist()
    cells: list[list[Cell]] = [
        [found[leaf] or Text("any row"), words.answer(leaf), *row]
        for leaf, row in zip(leaves.tolist(), numbers, strict=True)
    ]

    def clicked(row: int, _: int) -> Reply:
        reply = on_leaf(int(leaves[row]))
        return replace(reply, explain=(if_then(*cells[row][:2]), *(reply.explain or ())))

    return Grid(
        Text("Rules"),
        heads,
        cells,
        on_cell=clicked,
        caption=rules_caption() if tree.class_count else Text("Click a rule to select its rows."),
        formats=RULE_FORMATS if tree.class_count else {3: "percent"},
    )


def rule_heads() -> list[Label]:
    return [
        Text("If"),
        Text("Then"),
        Text("Rows"),
        Text("Coverage"),
        Text("Confidence"),
        Text("Lift"),
    ]


def rules_caption() -> Text:
    return Text(
        "Coverage is the share of rows that a rule applies to, and confidence the share of those "
        "that it gets right. Lift is the confidence over the class's own share. "
        "Click a rule to select its rows."
    )


def about_rules() -> Report:
    return (Text("Each rule comes from a path down the tree. Click one to see its working."),)


def about_importance() -> Report:
    return (
        Text(
            "This shows what the model relies on, not what causes the target. Of two columns that "
            "say the same thing, one may take all the credit."
        ),
    )


def class_weight(tree: Tree, classes: Floats) -> Floats:
    """The weight in each node of the class given for it."""
    owners = tree.owners
    return sums_at(owners, tree.class_weights * (tree.classes == classes[owners]), tree.size)


def importance(tree: Tree, measure: Measure) -> Floats:
    """The fall in weight × impurity over each column's splits, as shares of the whole fall."""
    impurity = tree.error
    if tree.class_count:
        owners = tree.owners
        shares = tree.class_weights / tree.weight[owners]
        terms = -np.log2(shares) if measure.entropy else 1 - shares
        impurity = sums_at(owners, tree.class_weights * terms, tree.size)
    falls = impurity - np.bincount(tree.parents[1:], impurity[1:], tree.size)
    sums = np.bincount(tree.tested, np.maximum(falls[tree.inner], 0.0), tree.width)
    return sums / (sums.sum() or 1.0)


def usage(tree: Tree) -> Floats:
    """The share of the training rows whose path tests each column."""
    shares, inner, tested = np.zeros(tree.width), tree.inner, tree.tested
    leaves = tree.weight * (tree.child_count == 0)
    for column in np.unique(tested):
        untested = np.ones(tree.size)
        untested[inner[tested == column]] = 0.0
        shares[column] = leaves @ (1 - least_above(tree.shape, untested)) / tree.weight[0]
    return shares


def ranked_columns(
    title: Text,
    names: Sequence[str],
    heads: Sequence[Label],
    figures: Floats,
    caption: Text,
    shares: bool = True,
) -> tuple[Chart, Grid]:
    """Bars of the first of `figures` for the leading columns, and a grid of them all."""
    order = np.argsort(-figures[:, 0], kind="stable")
    ranked = [names[column] for column in order]
    top = order[:_BARS_AT_MOST]
    bars = Bars(np.arange(len(top), dtype=np.float64), figures[top, 0], horizontal=True)
    chart = Chart(
        title, Axis(heads[0]), Axis("", ranked[: len(top)], reverse=True), [bars], caption
    )
    formats: dict[int, Format] = dict.fromkeys(range(len(heads) * shares), "percent")
    return chart, Grid(Text("Columns"), heads, figures[order], ranked, formats=formats)


def row_path(words: Wording, row: Table) -> Report:
    """The tests that one row meets, and the leaves that answer for it."""
    tree = words.tree
    columns = [row[column.name] for column in words.schema.columns[: tree.width]]
    reached = tree.reached(addresses(columns, row.rows), 0)
    leaves = [(node, share) for node, share in reached if not tree.child_count[node]]
    path = path_grid(words, row, reached)
    if len(leaves) == 1:
        return (*words.leaf_answer(leaves[0][0]), *path)
    ends: list[list[Cell]] = [[words.answer(node), share] for node, share in leaves]
    return (
        Text(
            "A test on the way has no answer for this row, so it is shared among {count} leaves, "
            "and their answers are averaged.",
            count=len(leaves),
        ),
        Grid(Text("Leaves"), [Text("Answer"), Text("Share")], ends, formats={1: "percent"}),
        *path,
    )


def path_grid(words: Wording, row: Table, reached: Sequence[tuple[int, float]]) -> Report:
    """The row's value and branch at each test, given the nodes that it passes through."""
    names, cells = [], []
    for node, _ in reached[1:]:
        column = row[words.column(words.tree.parent(node)).name]
        names.append(column.name)
        cells.append([column.label_of(column.values[0]), words.edge(node)])
    return (Grid(Text("Path"), [Text("Value"), Text("Branch")], cells, names),) if cells else ()


def row_votes(trees: Sequence[Wording], row: Table, answer: Floats) -> Report:
    """What each of several trees says of one row, and what they say together."""
    schema, cells = trees[0].schema, []
    places = addresses([row[column.name] for column in schema.columns[:-1]], row.rows)
    for words in trees:
        reached = words.tree.reached(places, 0)
        leaf = max(reached, key=lambda end: (not words.tree.child_count[end[0]], end[1]))[0]
        cells.append([words.answer(leaf), words.rule(words.tree.line(leaf)[1:])])
    numbers = [str(number + 1) for number in range(len(trees))]
    each = Grid(Text("Each tree's answer"), [Text("Answer"), Text("Because")], cells, numbers)
    if not schema.y.labelled:
        mean = Text(
            "The mean of the {count} trees' answers is {answer}.",
            count=len(trees),
            answer=answer[0],
        )
        return mean, each
    label = schema.y.labels[int(answer.argmax())]
    return (
        Text(
            "{votes} of the {count} trees say {label}. "
            "Together they give it a probability of {share:.3f}.",
            votes=sum(said == label for said, _ in cells),
            count=len(trees),
            label=label,
            share=answer.max(),
        ),
        each,
    )
