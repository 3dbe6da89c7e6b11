"""From a file's bytes to blocks of whole lines, small enough that work on one is soon over."""

from __future__ import annotations

import codecs
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from algorithms.contract.steps import Step, Steps
from algorithms.core.text import Problem, Text
from workbench.files import limits
from workbench.files.found import Found

BLOCK_BYTES = 2**21
_EXCERPT_BYTES = 2**16
_LINES_ABOVE_THE_ROWS = 1000
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_CONTROL_BYTES = bytes([*range(9), *range(14, 26), *range(28, 32)])


@dataclass(frozen=True)
class Block:
    """Whole lines in UTF-8, each ending in a line feed. The first is number `line` of its file."""

    line: int
    data: bytes

    @cached_property
    def end(self) -> int:
        """The number of the line after its last."""
        return self.line + self.data.count(b"\n")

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
            lines = block.data.split(b"\n")[first - block.line : last - block.line]
            kept.append(Block(first, b"\n".join(lines) + b"\n"))
    return kept


def read_blocks(path: Path, found: Found) -> Steps[list[Block]]:
    """Decode a file, and note in `found` which encoding that took."""
    encoding, rows = found.options.encoding, found.options.max_rows
    if encoding is None:
        encoding = yield from _detected(path)
        if not encoding.startswith("utf"):
            found.notices.append(
                Text(
                    "The text was read as {encoding}. If letters look wrong, choose another "
                    "encoding in the import options.",
                    encoding=encoding.upper(),
                )
            )
    found.options = replace(found.options, encoding=encoding)
    try:
        with path.open(encoding=encoding, errors="surrogateescape") as file:
            return (yield from blocks_of(file, path.stat().st_size, rows))
    except LookupError:
        raise Problem("There is no encoding called {name}.", name=encoding) from None
    except UnicodeError:
        raise Problem("It is not {name} text. Choose another encoding.", name=encoding) from None


def blocks_of(file: TextIO, size: int, rows: int | None = None) -> Steps[list[Block]]:
    blocks: list[Block] = []
    line, done, declarations, wanted = 1, 0, 0, BLOCK_BYTES
    while text := file.read(wanted):
        rest = file.readline(limits.MAX_LINE_BYTES)
        data = _encoded((text + rest).removeprefix("\ufeff"), line, file.encoding)
        if not blocks and len(data.translate(None, _CONTROL_BYTES)) < 0.95 * len(data):
            raise _not_text()
        block = Block(line, data.replace(b"\0", b"").removesuffix(b"\x1a"))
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
        if rows is not None:
            limits.check_bytes(done)
            declarations += data.count(b"\n@")  # an ARFF header has a line for each column
            if line > 2 * rows + declarations + _LINES_ABOVE_THE_ROWS:
                break
    if all(block.data.isspace() for block in blocks):
        raise Problem("It is empty.")
    return blocks


def _detected(path: Path) -> Steps[str]:
    """Plain ASCII tells nothing, so the library sees the lines from the first other byte on."""
    excerpt = b""
    with path.open("rb") as file:
        while not excerpt and (data := file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES)):
            if not data.isascii() and (first := _NOT_ASCII.search(data)):
                start = data.rfind(b"\n", 0, first.start()) + 1
                stop = data.find(b"\n", start + _EXCERPT_BYTES)
                excerpt = data[start : stop + stop % 2 if stop > 0 else None]  # even, for UTF-16
            if file.tell() > limits.MAX_FILE_BYTES:
                break
            yield Step()
    matches = from_bytes(
        excerpt,
        cp_isolation=["utf_8", "utf_16", "cp949", "cp1252"],
        threshold=100.0,  # a table is not prose: rank whatever decodes, and discard nothing
        preemptive_behaviour=False,
    )
    best = next((m for m in matches if "utf_8" in m.could_be_from_charset), matches.best())
    if best is None:
        raise _not_text()
    return codecs.lookup(best.encoding).name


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
