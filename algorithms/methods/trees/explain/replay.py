"""The steps of a tree's growth and pruning. Long runs of them are gathered into steps that open."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.contract.steps import Step
from algorithms.core.text import Text
from algorithms.methods.trees.explain.decisions import decision
from algorithms.methods.trees.explain.growth import Growth
from algorithms.plots.batches import gathered
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.formula import Formula, Fraction, joined


def replay(growth: Growth) -> Iterator[Step]:
    yield from growing(growth)
    yield from pruning(growth)
    yield finished(growth)


def growing(growth: Growth) -> Iterator[Step]:
    """Level by level: the candidates, the winner, the split."""
    inner = growth.grown.tree.inner

    def one(split: int) -> Iterator[Step]:
        node = int(inner[split])
        yield from growth.reasons.steps(node, partial(growth.growing, split, node))
        yield Step(None, partial(_explain_split, growth, split, node))

    return gathered(range(len(inner)), one, partial(_explain_splits, growth))


def pruning(growth: Growth) -> Iterator[Step]:
    def one(entry: int) -> Iterator[Step]:
        yield Step(None, partial(_explain_decision, growth, entry))

    return gathered(range(len(growth.log)), one, partial(_explain_decisions, growth))


def finished(growth: Growth) -> Step:
    return Step(1.0, partial(_explain_end, growth))


def _explain_split(growth: Growth, split: int, node: int) -> Report:
    tree = growth.grown.tree
    children = tree.children(node)
    sizes = tree.weight[children.start : children.stop].tolist()
    return (
        Text(
            "Split on {name}: the rows go down {count} branches, and {done} of those "
            "grow no further.",
            name=growth.grown.column(node).name,
            count=len(children),
            done=np.count_nonzero(tree.child_count[children.start : children.stop] == 0),
        ),
        Formula(Text("rows"), " = ", tree.weight[node], " = ", *joined(" + ", sizes)),
        growth.growing(split + 1, node),
    )


def _explain_splits(growth: Growth, splits: range) -> Report:
    inner, counts = growth.grown.tree.inner, growth.grown.tree.child_count
    before, added = 1 + counts[inner[: splits.start]].sum(), counts[inner[splits]].sum()
    return (
        Text(
            "{count} more nodes are split in the same way. Open this step to see each.",
            count=len(splits),
        ),
        Formula(Text("nodes"), " = ", int(before), " + ", int(added), " = ", int(before + added)),
        growth.growing(splits.stop, int(inner[splits.stop - 1])),
    )


def _explain_decision(growth: Growth, entry: int) -> Report:
    """The branch that goes is drawn once more, as a ghost."""
    log, size = growth.log, growth.grown.tree.size
    picture = growth.stage(entry, int(log.nodes[entry]))
    if picture.focus is not None and log.sources[entry] < 0:
        marked = np.arange(len(picture.weights)) == picture.focus
        picture = replace(picture, faded=(picture.sum_from_root(marked) > 0) & ~marked)
    elif log.sources[entry] != log.sources_after(entry, size)[log.nodes[entry]]:
        picture = growth.stage(entry + 1, int(log.nodes[entry]))
    blocks = decision(log, entry, growth.grown)
    if isinstance(blocks[-1], Grid):
        return (*blocks[:-1], Beside([picture, blocks[-1]]))
    return (*blocks, picture)


def _explain_decisions(growth: Growth, entries: range) -> Report:
    before, picture = len(growth.stage(entries.start).weights), growth.stage(entries.stop)
    after = len(picture.weights)
    return (
        Text(
            "{count} more branches are judged in the same way. Open this step to see each.",
            count=len(entries),
        ),
        Formula(Text("nodes"), " = ", before, " − ", before - after, " = ", after),
        picture,
    )


def _explain_end(growth: Growth) -> Report:
    tree = growth.final
    leaves = tree.child_count == 0
    lost, weight = float(tree.error[leaves].sum()), float(tree.weight[0])
    if tree.class_count:
        share = Fraction(lost, weight)
        formula = Formula(Text("training error"), " = ", share, " = ", lost / weight)
    else:
        left = lost / tree.error[0] if tree.error[0] else 0.0
        formula = Formula(Text("variance left"), " = ", Fraction(lost, tree.error[0]), " = ", left)
    sentence = Text(
        "The tree is finished, with {leaves:leaf|leaves} and {size:node|nodes} in all.",
        leaves=tree.leaves,
        size=tree.size,
    )
    return sentence, formula, growth.picture()
