"""The finished map. It places only the rows that it was made from."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.encoding import Encoder
from algorithms.contract.methods import Reducer
from algorithms.contract.models import Embedding
from algorithms.contract.steps import Steps
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from algorithms.methods.reduce.tsne.views import TsneViews


class Map(Embedding):
    """`places` has shape (rows, 2), for the rows with these `ids`."""

    kind = "t-sne-map"
    axis = "tSNE"
    places_new_rows: ClassVar[bool] = False
    encoder: Encoder
    settings: Reducer
    ids: Ints
    places: Floats
    perplexity: float
    kl_divergence: float
    iterations: int

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.ids.ndim != 1 or self.places.shape != (len(self.ids), 2) or not len(self.ids):
            raise ValueError("shapes")
        return self

    def coordinates(self, table: Table) -> Floats:
        if np.array_equal(table.ids, self.ids):
            return self.places
        if not np.isin(table.ids, self.ids).all():
            raise Problem("t-SNE cannot place rows that it was not run on.")
        order = np.argsort(self.ids)
        return self.places[order[np.searchsorted(self.ids[order], table.ids)]]

    def used(self, table: Table) -> tuple[str, ...]:
        return self.encoder.schema_table.names

    def views(self, table: Table) -> tuple[View, ...]:
        figures = self.perplexity, self.kl_divergence
        return TsneViews(self, table, self.encoder, *figures, self._redraw).views()

    def _redraw(self, table: Table, perplexity: float) -> Steps[tuple[float, Floats]]:
        other = yield from self.settings.changed(perplexity=perplexity).fit(table)
        return other.facts()["perplexity"], other.coordinates(table)

    def facts(self) -> dict[str, Any]:
        return {
            "kl_divergence": self.kl_divergence,
            "perplexity": self.perplexity,
            "iterations": self.iterations,
        }

    def headline(self) -> Text:
        return Text(
            "Perplexity {perplexity}, KL {kl}", perplexity=self.perplexity, kl=self.kl_divergence
        )
