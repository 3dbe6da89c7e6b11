"""An inner model's pictures, shown as part of the model around it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from algorithms.contract.models import Model
from algorithms.contract.steps import Steps
from algorithms.contract.views import View
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.report.blocks import Beside, Block, Grid, Offer, Reply, Report
from algorithms.report.chart import Chart, Handle
from algorithms.report.hierarchy import Hierarchy


def inner_views(model: Model, table: Table, path: str) -> tuple[View, ...]:
    """All its views. A click that changes a setting changes the one below `path`."""

    def build(view: View, /, **chosen: Any) -> Steps[Report]:
        report = yield from view.building(chosen)
        return tuple(_answering(block, partial(_below, path)) for block in report)

    def explain(own: Callable[[], Report]) -> Report:
        return tuple(_answering(block, partial(_below, path)) for block in own())

    return tuple(
        replace(
            view,
            build=partial(build, view),
            explain=partial(explain, view.explain) if view.explain else None,
        )
        for view in model.views(table)
    )


def main_picture(model: Model, table: Table) -> Steps[Report]:
    """Its first view, in which clicks explain and select but change nothing."""
    for view in model.views(table):
        if not view.on_demand:
            report = yield from view.building()
            return tuple(_answering(b, _looking) for b in report if not isinstance(b, Offer))
    return (Text("This model has no picture of its own."),)


def _below(path: str, reply: Reply) -> Reply:
    if reply.settings is None:
        return reply
    return replace(reply, settings={f"{path}.{n}": value for n, value in reply.settings.items()})


def _looking(reply: Reply) -> Reply:
    return replace(reply, settings=None, options=None)


def _answering(block: Block, adapt: Callable[[Reply], Reply]) -> Block:
    """The block, with `adapt` applied to the reply to each of its clicks and drags."""

    def adapted(callback: Any) -> Any:
        return callback and (lambda *place: adapt(callback(*place)))

    match block:
        case Beside():
            return replace(block, blocks=[_answering(inner, adapt) for inner in block.blocks])
        case Grid():
            return replace(block, on_cell=adapted(block.on_cell))
        case Hierarchy():
            return replace(block, on_node=adapted(block.on_node))
        case Offer():
            return replace(block, on_press=adapted(block.on_press))
        case Chart():
            layers = [
                replace(layer, on_drop=adapted(layer.on_drop))
                if isinstance(layer, Handle)
                else layer
                for layer in block.layers
                if adapt is not _looking or not isinstance(layer, Handle)
            ]
            return replace(block, layers=layers, on_click=adapted(block.on_click))
    return block
