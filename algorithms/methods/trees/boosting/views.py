"""The charts of boosting: what is left to fit, the falling loss, and one row's sum."""

from __future__ import annotations

import numpy as np

from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.trees.boosting import losses
from algorithms.methods.trees.boosting.ensemble import Ensemble, Stopping
from algorithms.methods.trees.boosting.story import SHOWN_ROWS, Member, Story
from algorithms.plots.weighted_sum import signed
from algorithms.report.blocks import Report
from algorithms.report.chart import Axis, Chart, Guide, Layer, Line, Points
from algorithms.report.formula import Formula, Fraction, Part, Sup, joined

_NAMED_LABELS = 30


def residuals(story: Story, rounds: int) -> Floats:
    """Outcomes × shown rows, after so many rounds."""
    scores = story.model.scores(story.shown_bins, rounds)
    return story.outcomes - losses.expected(scores, story.model.classes)


def residual_chart(member: Member, *, fitted: bool = True) -> Chart:
    """What the earlier rounds left, along the column of the tree's root. Every round has the same
    scale, so that the residuals are seen to shrink."""
    story, model = member.story, member.model
    column = story.table.columns[member.feature(0).column]
    x, axis = column.values[story.shown], Axis.of(column)
    if column.labelled:
        x = x + np.random.default_rng(0).uniform(-0.25, 0.25, len(x))
        if len(column.labels) > _NAMED_LABELS:
            axis = Axis(Text("{column}, by the number of its label", column=column.name))
    x = np.where(np.isfinite(x), x, np.nan)
    left, ids = residuals(story, member.round)[member.outcome], story.table.ids[story.shown]
    reach = 1.0 if model.classes else float(np.abs(residuals(story, 0)).max()) or 1.0
    layers: list[Layer] = [Guide("y", 0.0), Points(x, left, ids, name=Text("residual"))]
    if fitted:
        of_leaf = member.means[member.reached(story.shown_bins)]
        layers.append(Points(x, of_leaf, groups=1, name=Text("mean in its leaf"), style="small"))
    return Chart(
        Text("What is left before round {round}", round=member.round + 1),
        axis,
        Axis(Text("Residual"), limits=(-1.08 * reach, 1.08 * reach)),
        layers,
        _sampled(story),
    )


def training_losses(story: Story, rounds: int) -> Steps[Floats]:
    """The mean loss of the shown rows at the start, and after each round."""
    model, weights = story.model, story.table.weights[story.shown]
    scores, width = model.scores(story.shown_bins, 0), len(model.start)
    found = [losses.total_loss(scores, story.outcomes, weights, model.classes)]
    for done in range(rounds):
        model.trees.add(range(done * width, (done + 1) * width), story.shown_bins, scores)
        found.append(losses.total_loss(scores, story.outcomes, weights, model.classes))
        yield Step(done / rounds)
    return np.asarray(np.array(found) / weights.sum())


def loss_name(model: Ensemble) -> Text:
    return Text("Log loss") if model.classes else Text("Mean squared error")


def loss_chart(story: Story, own: Floats | None, stopping: Stopping | None) -> Chart:
    layers: list[Layer] = []
    if own is not None:
        layers.append(Line(np.arange(float(len(own))), own, name=Text("training rows")))
    if stopping is not None:
        held = Text("rows held back in the trial run")
        layers.append(Line(np.arange(float(len(stopping.losses))), stopping.losses, 1, held))
        layers.append(Guide("x", stopping.best, Text("least loss")))
    return Chart(
        Text("The loss after each round"),
        Axis(Text("Rounds"), whole=True),
        Axis(loss_name(story.model)),
        layers,
        None if own is None else _sampled(story),
    )


def row_sum(model: Ensemble, row: Table) -> Report:
    """The start, the steps and the answer for one row, and how the answer came about."""
    bins, width = model.bins(row), len(model.start)
    scores, path = model.scores(bins, 0), np.empty((width, model.rounds + 1))
    path[:, :1] = scores
    for done in range(model.rounds):
        model.trees.add(range(done * width, (done + 1) * width), bins, scores)
        path[:, done + 1] = scores[:, 0]
    answers, target = losses.answers(path, model.classes), model.schema_table.y
    best = int(answers[-1].argmax())
    line = best if model.classes > 2 else 0
    start, score = float(path[line, 0]), float(path[line, -1])
    added = start, " + ", signed(score - start), " = ", score
    rounds = np.arange(model.rounds + 1.0)
    title, x = Text("The prediction after each round"), Axis(Text("Rounds"), whole=True)
    if not model.classes:
        return (
            Text(
                "The prediction is the mean target plus the sum of {count:step|steps}, one from "
                "each tree.",
                count=model.rounds,
            ),
            Formula(Text("prediction"), " = ", *added),
            Chart(title, x, Axis.of(target), [Line(rounds, answers[:, 0])]),
        )
    label = target.labels[1 if model.classes == 2 else best]
    share: Part = Fraction(1, ("1 + ", Sup("e", -score)))
    if model.classes != 2:
        powers: list[Part] = [Sup("e", float(each)) for each in np.sort(path[:, -1])[::-1]]
        share = Fraction(Sup("e", score), joined(" + ", powers))
    likeliest = np.sort(np.argsort(-answers[-1], kind="stable")[:6]).tolist()
    lines = [Line(rounds, answers[:, code], code, target.labels[code]) for code in likeliest]
    return (
        Text(
            "The score of {label} is its start plus the sum of {count:step|steps}, one from each "
            "of its trees. The likeliest class is {best}.",
            label=label,
            count=model.rounds,
            best=target.labels[best],
        ),
        Formula(Text("score"), " = ", *added),
        Formula("P(", label, ") = ", share, " = ", answers[-1, target.labels.index(label)]),
        Chart(title, x, Axis(Text("Probability"), limits=(-0.02, 1.02)), lines),
    )


def _sampled(story: Story) -> Text | None:
    if story.table.rows <= SHOWN_ROWS:
        return None
    return Text("The training rows are a sample of {count}.", count=SHOWN_ROWS)
