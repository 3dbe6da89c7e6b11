"""The users' and the items' factors, and the ratings that they give."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.text import Text
from algorithms.methods.recommend.model import RatingModel


class Factors(RatingModel):
    """Factors are in the ratings' own units. `history` and `held_out` hold an error an epoch."""

    base_only = True
    users: Floats
    items: Floats
    history: Floats
    held_out: Floats

    @model_validator(mode="after")
    def _factors_fit(self) -> Self:
        sizes = len(self.ratings.users), len(self.ratings.items)
        width = self.users.shape[-1]
        if not width or (self.users.shape, self.items.shape) != tuple((n, width) for n in sizes):
            raise ValueError("factors")
        return self

    def known_scores(self, users: Ints, items: Ints) -> Steps[Floats]:
        scores = self.baseline.of(users, items)
        for part in pool.chunks(len(users), 1 + 2_000_000 // self.users.shape[1]):
            scores[part] += np.einsum("ij,ij->i", self.users[users[part]], self.items[items[part]])
            yield Step(part.stop / len(users))
        return scores

    def size(self) -> int:
        return (len(self.users) + len(self.items)) * (int(self.users.shape[1]) + 1)

    def headline(self) -> Text:
        return Text("{count:epoch|epochs}", count=len(self.history))

    def facts(self) -> dict[str, Any]:
        return {**super().facts(), "epochs": len(self.history), "history": self.history}
