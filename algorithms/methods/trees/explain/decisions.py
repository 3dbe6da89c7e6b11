"""Why a branch was pruned, raised or kept."""

from __future__ import annotations

from algorithms.core.text import Text
from algorithms.methods.trees.engine.pessimistic import LENIENCE
from algorithms.methods.trees.engine.pruning import (
    COLLAPSED,
    HELD_OUT,
    MODELLED,
    RAISED,
    REPLACED,
    TRIMMED,
    WEAKEST,
    PruningLog,
)
from algorithms.methods.trees.engine.shape import LEAF
from algorithms.methods.trees.explain.wording import Wording, amount
from algorithms.report.blocks import Grid, Report
from algorithms.report.formula import Formula, Fraction, Sub


def decision(log: PruningLog, entry: int, grown: Wording) -> Report:
    """A sentence, the formula, and for C4.5 the grid of the choices it weighed."""
    node, kind = int(log.nodes[entry]), log.decisions[entry]
    source = int(log.sources_after(entry, grown.tree.size)[node])
    name = grown.column(source).name
    as_leaf, standing, third, fourth, fifth = log.figures[entry].tolist()
    if kind == COLLAPSED:
        return (
            Text(
                "The split on {name} is undone: it leaves as many training errors as a leaf.",
                name=name,
            ),
            Formula(Text("errors of its leaves"), " = ", standing, " ≥ ", as_leaf),
        )
    if kind == HELD_OUT:
        return _held_out(name, log.sources[entry] == LEAF, as_leaf, standing, third)
    if kind == MODELLED:
        return _modelled(name, log.sources[entry] == LEAF, *log.figures[entry].tolist())
    if kind == WEAKEST:
        saved = Fraction((as_leaf, " − ", standing), (third, " × ", fifth))
        return (
            Text(
                "The branch that splits on {name} is the weakest link, and is cut: "
                "each of its splits removes only {share:.2%} of the root's error.",
                name=name,
                share=fourth,
            ),
            Formula(Text("complexity"), " = ", saved, " = ", fourth),
        )
    if kind == TRIMMED:
        return (
            Text(
                "The branch that splits on {name} is cut by global pruning: all such cuts add "
                "{added} training errors, within one standard error of {allowed}.",
                name=name,
                added=amount(fourth),
                allowed=amount(fifth),
            ),
            Formula(
                Text("errors saved by each split"),
                " = ",
                Fraction((as_leaf, " − ", standing), third),
                " = ",
                (as_leaf - standing) / third,
            ),
        )
    named = {"name": name, "leaf": as_leaf, "kept": standing, "raised": third}
    if kind == REPLACED:
        sentence = Text(
            "The split on {name} is pruned: a leaf is expected to make {leaf:.2f} errors on new "
            "rows, and the subtree {kept:.2f}.",
            **named,
        )
    elif kind == RAISED:
        sentence = Text(
            "The split on {name} gives way to the subtree of its largest branch, which is "
            "expected to make {raised:.2f} errors against {kept:.2f}.",
            **named,
        )
    else:
        sentence = Text(
            "The split on {name} stays: the subtree is expected to make {kept:.2f} errors on new "
            "rows, and a leaf {leaf:.2f}.",
            **named,
        )
    weight, errors = fourth, fifth
    limit = (Sub("U", "CF"), "(", errors, ", ", weight, ")")
    rate = as_leaf / fourth if fourth else 0.0
    choices = [Text("As a leaf"), Text("As it stands"), Text("Largest branch raised")]
    figures = [[as_leaf], [standing], [third]][: 3 if third >= 0 else 2]
    caption = Text(
        "U is the upper confidence limit of the error rate. The simpler tree wins unless it is "
        "worse by more than {margin}.",
        margin=LENIENCE,
    )
    return (
        sentence,
        Formula(
            Text("as a leaf"),
            " = ",
            weight,
            " × ",
            limit,
            " = ",
            weight,
            " × ",
            rate,
            " = ",
            as_leaf,
        ),
        Grid(
            Text("Pessimistic errors"),
            [Text("Errors")],
            figures,
            choices[: len(figures)],
            2,
            caption=caption,
        ),
    )


def _held_out(name: str, cut: bool, as_leaf: float, standing: float, rows: float) -> Report:
    if not rows:
        sentence = Text(
            "The split on {name} is pruned: no held-out row comes this way to speak for it.",
            name=name,
        )
    elif cut:
        sentence = Text(
            "The split on {name} is pruned: on the {rows} held-out rows that come this way, a leaf "
            "does at least as well as the subtree.",
            name=name,
            rows=amount(rows),
        )
    else:
        sentence = Text(
            "The split on {name} stays: on the {rows} held-out rows that come this way, the "
            "subtree does better than a leaf.",
            name=name,
            rows=amount(rows),
        )
    return (
        sentence,
        Formula(Text("held-out error as a leaf"), " = ", as_leaf),
        Formula(Text("held-out error of the subtree"), " = ", standing),
    )


def _modelled(
    name: str, cut: bool, own: float, below: float, few: float, many: float, rows: float
) -> Report:
    def adjusted(title: Text, rmse: float, parameters: float) -> Formula:
        if rows <= parameters:
            return Formula(title, " = ", rmse, " × 10 = ", rmse * 10)
        factor = Fraction((rows, " + 2 × ", parameters), (rows, " − ", parameters))
        result = rmse * (rows + 2 * parameters) / (rows - parameters)
        return Formula(title, " = ", rmse, " × ", factor, " = ", result)

    if cut:
        sentence = Text(
            "The split on {name} is pruned: one equation does as well as the subtree, once each "
            "RMSE is raised for the number of parameters behind it.",
            name=name,
        )
    else:
        sentence = Text(
            "The split on {name} stays: the subtree does better than one equation, even when each "
            "RMSE is raised for the number of parameters behind it.",
            name=name,
        )
    return (
        sentence,
        adjusted(Text("error of one equation"), own, few),
        adjusted(Text("error of the subtree"), below, many),
    )
