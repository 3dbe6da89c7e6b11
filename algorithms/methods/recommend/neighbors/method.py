"""User-based and item-based collaborative filtering (Resnick et al. 1994; Sarwar et al. 2001).

Baselines and shrinkage follow Koren (2010). Only neighbours of positive similarity count. One
departure: similarities that sum to less than `min_weight` are divided by that instead, so that a
single faint neighbour cannot decide a prediction.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal, TypeVar

import numpy as np

from algorithms.compute import pool
from algorithms.contract.steps import Step, Steps, finish, within
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.methods.recommend.neighbors import kernels
from algorithms.methods.recommend.neighbors.kernels import Lists, Rule
from algorithms.methods.recommend.neighbors.views import NeighborViews
from algorithms.methods.recommend.ratings import Baseline, Ratings, Side, grouped
from algorithms.methods.recommend.recommender import RatingModel, Recommender
from algorithms.report.blocks import Report

T = TypeVar("T")

MAX_PAIRS = 100_000_000_000
_WORK = 6_000_000  # list entries for one kernel call


def _min_weight_setting(default: float) -> float:
    return setting(
        default,
        N_("Least total similarity"),
        advanced=True,
        help=N_("Neighbours with less similarity than this in all count only in part."),
        ge=0.0,
    )


class NeighborMethod(Recommender):
    compares_users: ClassVar[bool]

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
    min_weight: float = _min_weight_setting(0.02)

    def learn(self, ratings: Ratings, table: Table) -> Steps[Neighborhoods]:
        _, links = self.sides(ratings.users, ratings.items)
        if (pairs := float(np.sum(links.counts.astype(float) ** 2))) > MAX_PAIRS:
            raise Problem(
                "{method} would compare {pairs} pairs of ratings, past the limit of {limit}. "
                "Sample the rows, or use matrix factorisation.",
                method=Text(self.title),
                pairs=pairs,
                limit=MAX_PAIRS,
            )
        baseline = yield from within(Baseline.fit(ratings), 0.0, 1.0)
        model = Neighborhoods(method=self, ratings=ratings, baseline=baseline)
        yield from NeighborViews(model, table).replay()
        return model

    def sides(self, of_users: T, of_items: T) -> tuple[T, T]:
        """Puts a pair in the order subject, link; or back again."""
        return (of_users, of_items) if self.compares_users else (of_items, of_users)


class UserCf(NeighborMethod):
    kind = "user-cf"
    title = N_("User-based filtering")
    about = N_(
        "Predicts a rating from the users with the most similar taste who have rated that item."
    )
    source = "Resnick et al. (1994), GroupLens; Koren (2010), Factor in the neighbors"
    order = 60
    compares_users = True

    min_weight: float = _min_weight_setting(0.05)


class ItemCf(NeighborMethod):
    kind = "item-cf"
    title = N_("Item-based filtering")
    about = N_("Predicts a rating from the same user's ratings of the most similar items.")
    source = "Sarwar et al. (2001), Item-based collaborative filtering; Koren (2010)"
    order = 61
    compares_users = False


@dataclass(frozen=True, eq=False)
class Index:
    """`subjects` and `links` hold the values that similarity compares. `deviations` and `rating`
    run along `links`, and `walks` counts the entries that gathering for a subject reads."""

    subjects: Lists
    links: Lists
    deviations: Floats
    rating: Ints
    walks: Floats


@dataclass(frozen=True, eq=False)
class Neighbors:
    """The neighbours behind one prediction, best first."""

    places: Ints
    weights: Floats
    ratings: Floats
    deviations: Floats


class Neighborhoods(RatingModel):
    kind = "rating-neighborhoods"
    method: NeighborMethod
    _built: Index | None = None

    def known_scores(self, users: Ints, items: Ints) -> Steps[Floats]:
        index, rule = (yield from self._indexing()), self.rule
        subjects, links = self.method.sides(users, items)
        order, _ = grouped(subjects, len(self.subjects))
        asked, through = subjects[order], links[order]
        fresh = np.diff(asked, prepend=-1) != 0
        work = np.cumsum(fresh * index.walks[asked] + 4 * np.diff(index.links.starts)[through] + 50)
        cuts = np.flatnonzero(np.diff(work // _WORK)) + 1
        shifts = np.zeros(len(asked))

        def weigh(part: slice) -> None:
            pulls, totals = kernels.weigh(
                asked[part], through[part], index.subjects, index.links, index.deviations, rule
            )
            shifts[order[part]] = pulls / np.maximum(totals, max(self.method.min_weight, 1e-300))

        parts = [slice(*ends) for ends in zip([0, *cuts], [*cuts, len(asked)], strict=True)]
        yield from pool.stepping(weigh, parts)
        return self.centres(users, items) + shifts

    @property
    def subjects(self) -> Side:
        return self.method.sides(self.ratings.users, self.ratings.items)[0]

    @property
    def links(self) -> Side:
        return self.method.sides(self.ratings.users, self.ratings.items)[1]

    @property
    def rule(self) -> Rule:
        method = self.method
        recentre = method.similarity == "pearson" and method.centring != "baseline"
        return Rule(recentre, method.min_overlap, float(method.shrinkage), method.k)

    def centres(self, users: Ints, items: Ints) -> Floats:
        """What neighbours' deviations are measured from, and added to."""
        if self.method.centring == "baseline":
            return self.baseline.of(users, items)
        if self.method.centring == "mean":
            return self._means.take(self.method.sides(users, items)[0])
        return np.full(len(users), self.baseline.mean)

    def sums(self, subject: int) -> Floats:
        """The sums behind the similarity of `subject` to every other."""
        sums = np.zeros((len(self.subjects), 6))
        kernels.gather(subject, self._index.subjects, self._index.links, sums)
        return sums

    def similarities(self, subject: int, others: Ints) -> Floats:
        sums = self.sums(subject)
        return np.array([kernels.similarity(sums, int(other), self.rule) for other in others])

    def neighbors(self, subject: int, link: int) -> Neighbors:
        index, rule = self._index, self.rule
        entries, weights = np.empty(rule.neighbours, np.int64), np.empty(rule.neighbours)
        sums = self.sums(subject)
        count = kernels.nearest(subject, link, index.links, sums, rule, entries, weights)
        entries = entries[:count]
        ratings = self.ratings.values[index.rating[entries]]
        return Neighbors(
            index.links.others[entries], weights[:count], ratings, index.deviations[entries]
        )

    def in_common(self, first: int, second: int) -> tuple[Ints, Floats, Floats]:
        """The links that two subjects share, and the values that their similarity compares."""
        lists = self._index.subjects
        one, two = (slice(lists.starts[s], lists.starts[s + 1]) for s in (first, second))
        shared, here, there = np.intersect1d(
            lists.others[one], lists.others[two], return_indices=True
        )
        x, y = lists.values[one][here], lists.values[two][there]
        if self.rule.recentre and len(shared):
            x, y = x - x.mean(), y - y.mean()
        return shared, x, y

    def working(self, user: int, item: int, table: Table) -> Report:
        return NeighborViews(self, table).working(user, item)

    def relearned(self, ratings: Ratings, table: Table) -> Steps[RatingModel]:
        return self.method.learn(ratings, table)

    def views(self, table: Table) -> tuple[View, ...]:
        return NeighborViews(self, table).all()

    @cached_property
    def _means(self) -> Floats:
        return self.ratings.means(self.subjects)

    @property
    def _index(self) -> Index:
        return finish(self._indexing())

    def _indexing(self) -> Steps[Index]:
        """Built on first use, so that a saved model holds the ratings only once."""
        if self._built is not None:
            return self._built
        ratings, subjects, links = self.ratings, self.subjects, self.links
        deviations = ratings.values - self.centres(ratings.users.of, ratings.items.of)
        compared = ratings.values
        if self.method.similarity == "adjusted-cosine":
            compared = ratings.values - ratings.means(links)[links.of]
        elif self.method.similarity == "pearson":
            compared = deviations
        # A rating equal to its centre must not leave a speck of rounding to be correlated.
        compared = np.where(abs(compared) > 4e-15 * abs(ratings.values), compared, 0.0)
        yield Step(0.0)
        by_link, order = Lists.of(links, subjects, compared)
        yield Step(0.0)
        by_subject, _ = Lists.of(subjects, links, compared)
        yield Step(0.0)
        walks = np.bincount(subjects.of, links.counts[links.of], len(subjects)).astype(np.float64)
        self._built = Index(by_subject, by_link, deviations[order], order, walks)
        return self._built
