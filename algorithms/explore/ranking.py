"""The input columns ranked by what each tells about the target."""

from __future__ import annotations

from dataclasses import replace

from algorithms.compute.pool import chunks
from algorithms.contract.steps import Steps
from algorithms.contract.views import Option, Pick, Slider, View
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.filters.selection.ranking import (
    MEASURES,
    SHOWN_BARS,
    Measure,
    Ranking,
    rank,
    ranking_chart,
    target_note,
    working,
)
from algorithms.filters.selection.select_best import SelectBest
from algorithms.report.blocks import Notice, Offer, Reply, Report

_MOST_KEPT = 100


def ranking_view(table: Table) -> View:
    count = len(table.inputs)
    if table.target is None or not count:
        notice = Notice(Text("A ranking needs a target and at least one input column."))
        return View("ranking", Text("Ranking"), lambda: (notice,))
    rankings: dict[Measure, Ranking] = {}

    def build(measure: int, kept: float = 1, page: int = 0) -> Steps[Report]:
        chosen, keep = list(MEASURES)[measure], round(kept)
        if chosen not in rankings:
            rankings[chosen] = yield from rank(table, chosen)
        ranking, first = rankings[chosen], page * SHOWN_BARS

        def opened(x: float, y: float) -> Reply:
            shown = ranking.names[first : first + SHOWN_BARS]
            on_a_bar = 0 <= round(y) < len(shown)
            return Reply(working(table, ranking, first + round(y)) if on_a_bar else None)

        step = SelectBest(count=keep, method=chosen)
        return (
            *target_note(table, chosen),
            replace(ranking_chart(ranking, keep, first), on_click=opened),
            Offer(
                Text("Keep the best {count:column|columns}", count=keep), lambda: Reply(step=step)
            ),
        )

    options: list[Option] = [
        Pick(
            "measure",
            Text("Measure"),
            [Text(title) for title in MEASURES.values()],
            0 if table.y.labelled else list(MEASURES).index("correlation"),
        )
    ]
    if count > 1:
        default = min((count + 1) // 2, 10)
        options.append(Slider("kept", Text("Keep"), 1, min(count, _MOST_KEPT), default, whole=True))
    if count > SHOWN_BARS:
        pages = chunks(count, SHOWN_BARS)
        names = [Text("{first} to {last}", first=page.start + 1, last=page.stop) for page in pages]
        options.append(Pick("page", Text("Places"), names))
    return View("ranking", Text("Ranking"), build, options, explain=_about)


def _about() -> Report:
    return (
        Text("Each column is scored alone, on all rows. Click a bar for its arithmetic."),
        Text(
            "ReliefF compares neighbouring rows, so it also finds columns that tell only together."
        ),
        Text(
            "Keeping the best adds a step that ranks again inside every fold, so the test rows "
            "have no say in the choice."
        ),
    )
