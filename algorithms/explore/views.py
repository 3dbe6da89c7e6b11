"""Every view of a table, in the order that the Preprocess tab shows them."""

from __future__ import annotations

from algorithms.contract.views import View
from algorithms.core.table import Table
from algorithms.explore.charts.view import chart_view
from algorithms.explore.distributions import distributions_view
from algorithms.explore.ranking import ranking_view
from algorithms.explore.signal import signal_view
from algorithms.explore.similarity import similarity_view


def table_views(table: Table) -> tuple[View, ...]:
    makers = (distributions_view, chart_view, similarity_view, ranking_view, signal_view)
    return tuple(make(table) for make in makers)
