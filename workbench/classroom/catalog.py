"""Every kind of exercise, in the order of a course."""

from __future__ import annotations

from algorithms.core.text import N_, Problem
from workbench.classroom.exercise import Kind
from workbench.classroom.kinds import (
    grouping,
    neurons,
    patterns,
    predicting,
    preparing,
    scoring,
    sequences,
    splits,
)

TOPICS: dict[str, tuple[Kind, ...]] = {
    N_("Preparing data"): preparing.KINDS,
    N_("Trees and rules"): splits.KINDS,
    N_("Other learners"): predicting.KINDS,
    N_("Judging a model"): scoring.KINDS,
    N_("Neurons and networks"): neurons.KINDS,
    N_("Clusters and components"): grouping.KINDS,
    N_("Baskets, ratings and sequences"): (*patterns.KINDS, *sequences.KINDS),
}
KINDS = {each.id: each for kinds in TOPICS.values() for each in kinds}


def kind(name: str) -> Kind:
    if name not in KINDS:
        raise Problem(
            "There is no exercise {name}. Exercises: {all}.", name=name[:60], all=", ".join(KINDS)
        )
    return KINDS[name]
