"""Orange's headers, which declare each column's type and role on two more lines or in its name."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from workbench.files.layout.rows import Row

Type = Literal["", "numeric", "nominal", "text", "date"]
Role = Literal["", "target", "aside", "weight"]

_TYPES: dict[str, Type] = {
    **dict.fromkeys(("c", "continuous", "numeric"), "numeric"),
    **dict.fromkeys(("d", "discrete", "categorical"), "nominal"),
    **dict.fromkeys(("s", "string", "text"), "text"),
    **dict.fromkeys(("t", "time"), "date"),
}
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("c", "class"), "target"),
    **dict.fromkeys(("m", "meta", "i", "ignore"), "aside"),
    **dict.fromkeys(("w", "weight"), "weight"),
}
_FLAGGED_NAME = re.compile(r"([cmi]?)([CDST]?)#(.+)")
_SPACE = re.compile(r"(?<!\\) ")


class Declaration(NamedTuple):
    """`labels` are in the declared order, if the file lists them."""

    type: Type = ""
    role: Role = ""
    labels: tuple[str, ...] = ()


def declared_lines(rows: list[Row]) -> tuple[list[Declaration], int] | None:
    """The declarations under the names in `rows[0]`, and how many rows they take."""
    if len(rows) < 3 or not any(cell in _TYPES for cell in rows[1].cells):
        return None
    names, types, roles = rows[:3]
    if not all(cell in _TYPES or " " in cell for cell in types.filled):
        return None
    flags = [[word for word in cell.split() if "=" not in word] for cell in roles.cells]
    if not all(word in _ROLES for words in flags for word in words):
        if roles.line == types.end:
            return None
        flags = []  # the line of roles is empty, and this one holds data
    # Letters such as c and d may also be data, which then comes again below.
    worded = any(len(word) > 1 for words in [*flags, types.filled] for word in words)
    if not worded and any(set(row.filled) <= _TYPES.keys() for row in rows[3:]):
        return None
    declarations = []
    for place in range(len(names.cells)):
        role = _ROLES[flags[place][0]] if flags[place:] and flags[place] else ""
        listed = () if " " not in types[place] else _SPACE.split(types[place])
        labels = tuple(label.replace("\\ ", " ") for label in listed if label)
        declarations.append(
            Declaration("nominal" if labels else _TYPES.get(types[place], ""), role, labels)
        )
    return declarations, 2 if flags else 1


def flagged_names(names: tuple[str, ...]) -> tuple[tuple[str, ...], list[Declaration]] | None:
    """Names such as `C#width` and `cD#species`, without their flags."""
    flagged = [_FLAGGED_NAME.fullmatch(name) for name in names]
    if 2 * sum(bool(parts and parts[2]) for parts in flagged) <= len(names):
        return None
    plain = tuple(parts[3] if parts else name for parts, name in zip(flagged, names, strict=True))
    return plain, [
        Declaration(_TYPES.get(p[2].lower(), ""), _ROLES.get(p[1], "")) if p else Declaration()
        for p in flagged
    ]
