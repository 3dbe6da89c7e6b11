"""Whether a condition picks rows by how one set of columns goes with the others."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from algorithms.filters.expressions.syntax import parse


@dataclass(frozen=True)
class _Part:
    """The sides that a part reads. Where it is true, or where it is false, the rows may pass one
    test on each side, which leaves the sides as independent as they were."""

    sides: frozenset[bool] = frozenset()
    apart_if_true: bool = True
    apart_if_false: bool = True


def ties_together(
    condition: str, keep: bool, one_side: Collection[str], columns: Collection[str]
) -> bool:
    """`y > 0 and x > 0` tests each side alone, but `y > x` and `y > 0 or x > 0` tie them."""
    stack: list[_Part] = []
    for token in parse(condition):
        parts = [stack.pop() for _ in range(token.count)]
        sides = frozenset[bool]().union(*(part.sides for part in parts))
        sign = token.text if token.kind == "sign" else ""
        if token.kind == "column" or (token.kind == "word" and token.text in {*columns, *one_side}):
            stack.append(_Part(frozenset([token.text in one_side])))
        elif len(sides) < 2:
            stack.append(_Part(sides))
        elif sign == "not":
            stack.append(_Part(sides, parts[0].apart_if_false, parts[0].apart_if_true))
        else:
            if_true = sign == "and" and all(part.apart_if_true for part in parts)
            if_false = sign == "or" and all(part.apart_if_false for part in parts)
            stack.append(_Part(sides, if_true, if_false))
    return not (stack[-1].apart_if_true if keep else stack[-1].apart_if_false)
