"""The one table of roles. The command's list, the window's tabs and the checks all read it.

A new kind of result needs a line here, and methods that name it as their `role`. Their models say
which columns they add to the rows, if any. Several roles may share a tab.
"""

from __future__ import annotations

from dataclasses import dataclass

from algorithms.contract.models import Clustering, Embedding, Model, Predictor, Transform
from algorithms.core.text import N_


@dataclass(frozen=True)
class Role:
    """`heading` stands above its methods in a list, and they leave a `model` of this kind."""

    heading: str
    tab: str
    model: type[Model]


ROLES = {
    "learner": Role(N_("Learners"), "classify", Predictor),
    "clusterer": Role(N_("Clusterers"), "cluster", Clustering),
    "associator": Role(N_("Association rules"), "cluster", Model),
    "reducer": Role(N_("Reducers"), "reduce", Embedding),
    "filter": Role(N_("Filters"), "preprocess", Transform),
}
