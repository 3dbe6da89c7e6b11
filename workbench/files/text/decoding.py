"""From a file's bytes to blocks of whole lines, small enough that work on one is soon over."""

from __future__ import annotations

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TextIO

import numpy as np
from charset_normalizer import from_bytes

from algorithms.contract.steps import Step, Steps
from algorithms.core.text import Problem, Text
from workbench.files import limits
from workbench.files.draft import Draft
from workbench.files.options import TEXT_SUFFIXES

BLOCK_BYTES = 2**21
_SAMPLE_BYTES = 2**16
_ENCODINGS = ["utf_8", "utf_16", "cp949", "cp1252", "cp932", "gb18030", "cp1251"]
_LINES_ABOVE_THE_ROWS = 1000
_SHOWN_LINES, _SHOWN_BYTES = 100, 600
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
# JSON and HTML cannot be cut short.
_WHOLE_DOCUMENT = re.compile(rb'\s*(?:<[a-zA-Z?!]|\[?\s*\{\s*")')
_CONTROL_BYTES = bytes([*range(9), *range(14, 26), *range(28, 32)])


@dataclass(frozen=True)
class Block:
    """Whole lines in UTF-8, each ending in a line feed. The first is number `line` of its file."""

    line: int
    data: bytes

    @cached_property
    def end(self) -> int:
        """The number of the line after its last."""
        return self.line + int(np.count_nonzero(np.frombuffer(self.data, np.uint8) == ord("\n")))

    def lines(self) -> list[str]:
        return self.data.decode().split("\n")[:-1]

    def line_at(self, offset: int) -> int:
        return self.line + self.data.count(b"\n", 0, offset)


def between(blocks: list[Block], start: int, stop: int) -> list[Block]:
    """The lines from number `start` up to, but without, number `stop`."""
    kept = []
    for block in blocks:
        first, last = max(start, block.line), min(stop, block.end)
        if (first, last) == (block.line, block.end):
            kept.append(block)
        elif first < last:
            rest = block.data.split(b"\n", first - block.line)[-1]
            kept.append(Block(first, rest.rsplit(b"\n", block.end - last + 1)[0] + b"\n"))
    return kept


def read_blocks(path: Path, draft: Draft) -> Steps[list[Block]]:
    """Decode a file, and note in `draft` which encoding that took."""
    encoding, rows = draft.options.encoding, draft.options.max_rows
    if encoding is None:
        encoding = encoding_of((yield from _telling_lines(path)))
        if not encoding.startswith("utf"):
            draft.notices.append(encoding_notice(encoding))
    draft.options = replace(draft.options, encoding=encoding)
    plain = path.suffix.lower() in TEXT_SUFFIXES
    try:
        with path.open(encoding=encoding, errors="surrogateescape") as file:
            blocks = yield from blocks_of(file, path.stat().st_size, rows, plain)
    except LookupError:
        raise Problem("There is no encoding called {name}.", name=encoding) from None
    except UnicodeError:
        raise Problem("It is not {name} text. Choose another encoding.", name=encoding) from None
    lines = blocks[0].data.removesuffix(b"\n").split(b"\n", _SHOWN_LINES)[:_SHOWN_LINES]
    draft.first_lines = [line[:_SHOWN_BYTES].decode(errors="ignore") for line in lines]
    return blocks


def blocks_of(
    file: TextIO, size: int, rows: int | None = None, plain: bool = True
) -> Steps[list[Block]]:
    blocks: list[Block] = []
    line, done, declarations, wanted = 1, 0, 0, BLOCK_BYTES
    while text := file.read(wanted):
        rest = file.readline(limits.MAX_LINE_BYTES)
        data = _encoded((text + rest).removeprefix("\ufeff"), line, file.encoding)
        if not blocks and len(data.translate(None, _CONTROL_BYTES)) < 0.95 * len(data):
            raise _not_text()
        block = Block(line, (data.replace(b"\0", b"") if 0 in data else data).removesuffix(b"\x1a"))
        if len(rest) == limits.MAX_LINE_BYTES:
            raise Problem(
                "The text on line {line} is longer than the limit of {limit} MB.",
                line=str(block.end),
                limit=limits.MAX_LINE_BYTES / 1e6,
            )
        if not block.data.endswith(b"\n"):
            block = Block(line, block.data + b"\n")
        blocks.append(block)
        # Each block costs some time for each column, so a wide table takes larger ones.
        wanted = min(max(BLOCK_BYTES, 256 * len(data) // (block.end - line)), 8 * BLOCK_BYTES)
        line, done = block.end, done + len(data)
        yield Step(min(done / max(size, 1), 1.0))
        if not plain and _WHOLE_DOCUMENT.match(blocks[0].data):
            limits.check_document(max(done, size))
        elif rows is not None:
            limits.check_bytes(done)
            declarations += data.count(b"\n@")  # an ARFF header has a line for each column
            if line > 2 * rows + declarations + _LINES_ABOVE_THE_ROWS:
                break
    if all(block.data.isspace() for block in blocks):
        raise Problem("It is empty.")
    return blocks


def encoding_of(data: bytes) -> str:
    """Valid UTF-8 always wins. Anything else is the library's to judge."""
    with suppress(UnicodeError):
        codecs.getincrementaldecoder("utf-8")().decode(data)
        return "utf-8"
    # No threshold: a table is not prose, and the library would discard an untidy one.
    best = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100.0).best()
    if best is None:
        raise _not_text()
    return codecs.lookup(best.encoding).name


def encoding_notice(encoding: str) -> Text:
    return Text(
        "The text was read as {encoding}. If letters look wrong, choose another encoding in the "
        "import options.",
        encoding=encoding.upper(),
    )


def _telling_lines(path: Path) -> Steps[bytes]:
    """The lines from about the first byte outside ASCII, as those before it tell nothing."""
    with path.open("rb") as file:
        while (data := file.read(BLOCK_BYTES)) and file.tell() <= limits.MAX_FILE_BYTES:
            if not data.isascii() and (first := _NOT_ASCII.search(data)):
                file.seek(file.tell() - len(data) + max(first.start() - 256, 0))
                data = file.read(_SAMPLE_BYTES) + file.readline(BLOCK_BYTES)
                return data + file.read(len(data) % 2 * (data[:2] == codecs.BOM_UTF16_LE))
            yield Step()
    return b""


def _encoded(text: str, line: int, encoding: str | None) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise Problem(
            "The text on line {line} is not {encoding}. Choose another encoding.",
            line=str(line + text.count("\n", 0, error.start)),
            encoding=(encoding or "utf-8").upper(),
        ) from None


def _not_text() -> Problem:
    return Problem("It is a binary file, or text in an encoding that you need to choose.")
