"""Who is like whom, and the ratings that the neighbours' deviations give."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algorithms.compute import pool
from algorithms.contract.steps import Step, Steps, finish
from algorithms.core.record import Floats, Ints
from algorithms.methods.recommend.model import RatingModel
from algorithms.methods.recommend.neighbors import kernels
from algorithms.methods.recommend.neighbors.kernels import Lists, Rule
from algorithms.methods.recommend.neighbors.settings import NeighborSettings
from algorithms.methods.recommend.ratings import Side, grouped

_WORK = 6_000_000  # list entries for one kernel call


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


class Similarities(RatingModel):
    base_only = True
    method: NeighborSettings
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
        yield Step()
        by_link, order = Lists.of(links, subjects, compared)
        yield Step()
        by_subject, _ = Lists.of(subjects, links, compared)
        yield Step()
        walks = np.bincount(subjects.of, links.counts[links.of], len(subjects)).astype(np.float64)
        self._built = Index(by_subject, by_link, deviations[order], order, walks)
        return self._built
