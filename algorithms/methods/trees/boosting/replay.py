"""The replay: how many rounds, where the scores start, and each tree fitting what is left."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from algorithms.contract.steps import Step, finish
from algorithms.core.text import Text
from algorithms.methods.trees.boosting import losses, views
from algorithms.methods.trees.boosting.ensemble import Stopping
from algorithms.methods.trees.boosting.story import Member, Story
from algorithms.plots.batches import gathered
from algorithms.plots.weighted_sum import signed
from algorithms.report.blocks import Beside, Report
from algorithms.report.formula import Formula, Fraction
from algorithms.report.question import Number, Question, Slip


def replay(story: Story) -> Iterator[Step]:
    def one(number: int) -> Iterator[Step]:
        member = Member(story, number)
        inside = partial(_growth, member) if member.splits else None
        yield Step(None, partial(explain_tree, member), inside, ask=partial(_ask, member))

    if story.model.stopping:
        yield Step(None, partial(explain_stopping, story, story.model.stopping))
    yield Step(None, partial(_explain_start, story))
    yield from gathered(range(story.model.trees.count), one, partial(_explain_trees, story))


def explain_stopping(story: Story, stopping: Stopping) -> Report:
    share = Fraction(stopping.rows, stopping.learned)
    return (
        Text(
            "A trial run learned from {learned} of the {rows} rows, and its loss on the others was "
            "least after {best:round|rounds}. The model itself learns from all the rows, which "
            "bear a few more rounds.",
            learned=stopping.learned,
            rows=stopping.rows,
            best=stopping.best,
        ),
        Formula(Text("Rounds"), " = ", stopping.best, " × ", share, " ≈ ", stopping.rounds),
        views.loss_chart(story, None, stopping),
    )


def _explain_start(story: Story) -> Report:
    model, table, first = story.model, story.table, Member(story, 0)
    total, start = float(table.weights.sum()), float(model.start[0])
    chart = views.residual_chart(first, fitted=False)
    if not model.classes:
        return (
            Text("Before any tree, every prediction is the mean. The rest is the row's residual."),
            Formula(Text("start"), " = ", Fraction(start * total, total), " = ", start),
            chart,
        )
    own = float(table.weights[table.y.values == (model.classes == 2)].sum())
    rest = total - own if model.classes == 2 else total
    working = (" = ln ", Fraction(own, rest)) if own and rest > 1e-9 * total else ()
    return (
        Text(
            "Before any tree, every row gets the classes' shares as its probabilities. Trees add "
            "to a score, which is on the scale of logarithms. This is the start for {label}.",
            label=first.label,
        ),
        Formula(Text("start"), *working, " = ", start),
        chart,
    )


def _example(member: Member) -> tuple[int, int, float, float, float]:
    """The shown row with the largest residual: its id, leaf, truth, expectation and score."""
    story, model, line = member.story, member.model, member.outcome
    scores = model.scores(story.shown_bins, member.round)
    expected = losses.expected(scores, model.classes)[line]
    row = int(np.abs(story.outcomes[line] - expected).argmax())
    leaf = int(member.reached(story.shown_bins[:, :, row : row + 1])[0])
    row_id = int(story.table.ids[story.shown[row]])
    return row_id, leaf, story.outcomes[line, row], expected[row], scores[line, row]


def explain_tree(member: Member) -> Report:
    row, leaf, truth, expected, score = _example(member)
    step = float(member.steps[leaf])
    return (
        Text(
            "{title}: a tree with {leaves:leaf|leaves} is fitted to the residuals, and each row's "
            "score moves by the step of its leaf. Take row {row}, which has a large residual.",
            title=member.title,
            leaves=len(member.splits) + 1,
            row=row,
        ),
        Formula(Text("residual"), " = ", truth, " − ", signed(expected), " = ", truth - expected),
        member.step_formula(leaf),
        Formula(Text("score"), " = ", score, " + ", signed(step), " = ", score + step),
        member.legend(),
        Beside([views.residual_chart(member), member.picture(focus=leaf)]),
    )


def _ask(member: Member) -> list[Question]:
    leaf, model = _example(member)[1], member.model
    _, residual, curvature = member.sums(leaf)
    prompt = Text(
        "A leaf has R = {residual} and H = {curvature}. With λ = {penalty} and a learning rate of "
        "{rate}, what is its step?",
        residual=residual,
        curvature=curvature,
        penalty=model.penalty,
        rate=model.rate,
    )
    step = float(member.steps[leaf])
    unshrunk = Slip(step / model.rate, Text("Multiply by the learning rate."))
    return [Question(prompt, Number(step, 2, [unshrunk]))]


def _growth(member: Member) -> Iterator[Step]:
    def explain(done: int, node: int) -> Report:
        sentence, *working = member.split_working(node)
        return sentence, *working, member.picture(done, node)

    for done, node in enumerate(member.splits, 1):
        yield Step(None, partial(explain, done, node))


def _explain_trees(story: Story, numbers: range) -> Report:
    width = len(story.model.start)
    own = finish(views.training_losses(story, -(-numbers.stop // width)))
    return (
        Text(
            "Trees {first} to {last} are grown in the same way. Open this step to see each.",
            first=numbers.start + 1,
            last=numbers.stop,
        ),
        Formula(views.loss_name(story.model), ": ", own[numbers.start // width], " → ", own[-1]),
        Beside(
            [
                views.residual_chart(Member(story, numbers.stop - 1)),
                views.loss_chart(story, own, None),
            ]
        ),
    )
