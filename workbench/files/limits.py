"""How much Namu reads. Anything larger is refused before it fills the memory."""

from __future__ import annotations

from algorithms.core.text import Problem

MAX_FILE_BYTES = 2 * 10**9
MAX_LINE_BYTES = 32 * 10**6
MAX_COLUMNS = 50_000
MAX_CELLS = 250_000_000
MAX_LABELS = 100_000
MAX_PROJECT_BYTES = 8 * 10**9
MAX_DOCUMENT_BYTES = 300 * 10**6
MAX_GROWTH, ALWAYS_UNPACKED_BYTES = 200, 100 * 10**6


def check_bytes(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Problem(
            "It holds {size:.1f} GB, and the limit is {limit} GB. Open a sample of its rows.",
            size=size / 1e9,
            limit=MAX_FILE_BYTES / 1e9,
        )


def check_document(size: int) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise Problem(
            "It holds {size:.0f} MB, and JSON or HTML may hold {limit} MB. Save it as CSV.",
            size=size / 1e6,
            limit=MAX_DOCUMENT_BYTES / 1e6,
        )


def most_unpacked(file_bytes: int) -> int:
    """How many bytes a packed file of this size may grow to."""
    return min(max(MAX_GROWTH * file_bytes, ALWAYS_UNPACKED_BYTES), MAX_FILE_BYTES)


def check_unpacked(size: int, file_bytes: int) -> None:
    if size > most_unpacked(file_bytes):
        raise Problem(
            "It unpacks to more than {limit:.0f} MB, the limit for a file of its size. Save it as "
            "CSV, or open a sample of its rows.",
            limit=most_unpacked(file_bytes) / 1e6,
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise Problem(
            "It has {columns} columns, and the limit is {limit}. Open a sample of its columns.",
            columns=columns,
            limit=MAX_COLUMNS,
        )
    if rows * columns > MAX_CELLS:
        raise Problem(
            "It has about {rows} rows of {columns} columns, and the limit is {limit} cells. "
            "Open a sample of its rows.",
            rows=rows,
            columns=columns,
            limit=MAX_CELLS,
        )
