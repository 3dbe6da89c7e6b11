"""The settings that the user-based and the item-based method share."""

from __future__ import annotations

from typing import ClassVar, Literal, TypeVar

from algorithms.core.record import setting
from algorithms.core.text import N_
from algorithms.methods.recommend.recommender import Recommender

T = TypeVar("T")


def min_weight_setting(default: float) -> float:
    return setting(
        default,
        N_("Least total similarity"),
        advanced=True,
        help=N_("Neighbours with less similarity than this in all count only in part."),
        ge=0.0,
    )


class NeighborSettings(Recommender):
    compares_users: ClassVar[bool]
    textbook = (
        ("k", 2),
        ("centring", "mean"),
        ("min_overlap", 2),
        ("shrinkage", 0.0),
        ("min_weight", 0.0),
    )

    k: int = setting(40, N_("Neighbours"), ge=1, le=1000)
    similarity: Literal["pearson", "cosine", "adjusted-cosine"] = setting(
        "pearson",
        N_("Similarity"),
        choices={
            "pearson": N_("Pearson"),
            "cosine": N_("Cosine"),
            "adjusted-cosine": N_("Adjusted cosine"),
        },
        help=N_("Measured on the ratings that two users, or two items, have in common."),
    )
    centring: Literal["baseline", "mean", "none"] = setting(
        "baseline",
        N_("Centring"),
        choices={"baseline": N_("Baseline rating"), "mean": N_("Mean"), "none": N_("None")},
        help=N_("What is taken off the neighbours' ratings before they are averaged."),
    )
    min_overlap: int = setting(
        1,
        N_("Least overlap"),
        advanced=True,
        help=N_("With fewer ratings in common than this, the similarity is 0."),
        ge=1,
        le=1_000_000,
    )
    shrinkage: float = setting(
        100.0,
        N_("Shrinkage"),
        advanced=True,
        help=N_("A similarity from n common ratings is multiplied by (n − 1) / (n − 1 + this)."),
        ge=0.0,
        le=1e6,
    )
    min_weight: float = min_weight_setting(0.02)

    def sides(self, of_users: T, of_items: T) -> tuple[T, T]:
        """Puts a pair in the order subject, link; or back again."""
        return (of_users, of_items) if self.compares_users else (of_items, of_users)
