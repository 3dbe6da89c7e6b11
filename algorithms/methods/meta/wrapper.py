"""What all learners around other learners share: they need whatever those need."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from algorithms.contract.methods import Learner, Objection
from algorithms.contract.models import Model
from algorithms.core.record import Ints
from algorithms.core.table import Table
from algorithms.core.text import Text

MOST_MODELS = 1000


class Wrapper(Learner):
    """One that `reshuffles` gives rows new counts or weights, which would tear a sequence."""

    reshuffles: ClassVar[bool] = False

    def readers(self) -> tuple[Learner, ...]:
        """The inner learners that read the table itself."""
        return tuple(each for each in self.inner().values() if isinstance(each, Learner))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        found = super().objections(table)
        for reader in self.readers():
            found = found or reader.objections(table)
        for _, inner in self.walk():
            if isinstance(inner, Learner) and inner.grown_by_hand:
                reason = Text(
                    "{base} is grown by hand on these rows, so {method} cannot fit it again.",
                    method=Text(self.title),
                    base=Text(inner.title),
                )
                return (Objection(reason),)
        if not found and self.reshuffles and self.fold_groups(table.take(slice(1))) is not None:
            reason = Text(
                "{method} treats each row by itself, but {base} reads whole sequences.",
                method=Text(self.title),
                base=Text(self.readers()[0].title),
            )
            return (Objection(reason),)
        return found

    def also_reads(self, table: Table) -> tuple[str, ...]:
        return tuple(dict.fromkeys(n for each in self.readers() for n in each.also_reads(table)))

    def own_target(self, table: Table) -> str | None:
        return next(filter(None, (reader.own_target(table) for reader in self.readers())), None)

    def fold_groups(self, table: Table) -> Ints | None:
        groups = (reader.fold_groups(table) for reader in self.readers())
        return next((each for each in groups if each is not None), None)


def numbered(learners: Sequence[Learner]) -> tuple[Text, ...]:
    return tuple(
        Text("{number}. {method}", number=number, method=Text(learner.title))
        for number, learner in enumerate(learners, 1)
    )


def common_notices(models: Sequence[Model]) -> tuple[Text, ...]:
    """What every one of these models says. The rest is chance, and the ensemble evens it out."""
    return tuple(n for n in models[0].notices if all(n in model.notices for model in models))


def named_notices(names: Sequence[Text], models: Sequence[Model]) -> tuple[Text, ...]:
    """Each model's notices, after its name. A remark stays a remark."""
    return tuple(
        type(notice)("{method}: {setting}", method=name, setting=notice)
        for name, model in zip(names, models, strict=True)
        for notice in model.notices
    )
