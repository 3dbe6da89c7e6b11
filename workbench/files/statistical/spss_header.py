"""Two things that an SPSS file's header says and pyreadstat does not pass on."""

from __future__ import annotations

import struct
from pathlib import Path
from typing import BinaryIO, NamedTuple

_HEADER_BYTES = 176
_VARIABLE, _VALUE_LABELS, _LABELLED_VARIABLES, _DOCUMENT, _EXTENSION = 2, 3, 4, 6, 7
_MACHINE, _ENCODING = 3, 20
_FIRST_CODE_PAGE = 5  # lower codes only say "ASCII", whatever the letters are


class SpssHeader(NamedTuple):
    """`weight` is the place of the weighting variable among the numeric ones."""

    weight: int | None = None
    declares_encoding: bool = False


def read_header(path: Path) -> SpssHeader:
    """A damaged file gives what was found before the damage; pyreadstat then refuses it."""
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES).ljust(_HEADER_BYTES, b"\0")
        order = "<" if header[64] else ">"  # the layout code is 2 or 3
        weight_slot = struct.unpack_from(order + "i", header, 76)[0]
        types, declared = list[int](), False
        try:
            while (record := _numbers(file, order, 1)[0]) in range(_VARIABLE, _EXTENSION + 1):
                declared |= _pass_record(file, order, record, types)
        except struct.error:
            pass
    weighted = 0 < weight_slot <= len(types) and types[weight_slot - 1] == 0
    return SpssHeader(types[:weight_slot].count(0) - 1 if weighted else None, declared)


def _pass_record(file: BinaryIO, order: str, record: int, types: list[int]) -> bool:
    """Read past a record, noting a variable's type. True if it declares the encoding."""
    if record == _VARIABLE:
        width, labelled, missing, *_ = _numbers(file, order, 7)
        types.append(width)
        label = _numbers(file, order, 1)[0] if labelled else 0
        file.seek(abs(label + -label % 4) + 8 * abs(missing), 1)
    elif record == _VALUE_LABELS:
        for _ in range(_numbers(file, order, 1)[0]):
            length = struct.unpack("8xB", file.read(9))[0]
            file.seek(length + -(length + 1) % 8, 1)
    elif record in (_LABELLED_VARIABLES, _DOCUMENT):
        file.seek(abs(_numbers(file, order, 1)[0]) * (80 if record == _DOCUMENT else 4), 1)
    elif record == _EXTENSION:
        subtype, size, count = _numbers(file, order, 3)
        if (subtype, size, count) == (_MACHINE, 4, 8):
            return _numbers(file, order, 8)[7] >= _FIRST_CODE_PAGE
        file.seek(min(abs(size * count), 2**40), 1)
        return subtype == _ENCODING
    return False


def _numbers(file: BinaryIO, order: str, count: int) -> tuple[int, ...]:
    return struct.unpack(f"{order}{count}i", file.read(4 * count))
