"""One account of a sheet, from top to bottom: titles, a header block, the body, and notes.

It serves text files, workbooks and web tables alike, and says whatever it leaves out. Summary rows
lie within the body and show by their numbers, so `summaries` finds them once the cells are parsed.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from algorithms.core.text import Problem, Remark, Text
from workbench.files.layout.header import HeaderBlock, find_header, is_description
from workbench.files.layout.names import joined_names, unique_names
from workbench.files.layout.orange import Declaration, declared_lines, flagged_names
from workbench.files.layout.rows import Row, lines_of, usual_width
from workbench.files.layout.titles import count_titles, notes_below
from workbench.files.options import ImportOptions


@dataclass
class Account:
    """`head` holds the first rows of the body. `names` has an entry for each column, which may be
    empty or repeated. The `header` lines join into the names, and `captions` describe them."""

    names: tuple[str, ...]
    head: list[Row]
    titles: list[Row]
    header: list[Row] = field(default_factory=list)
    captions: list[Row] = field(default_factory=list)
    notes: list[Row] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)

    @property
    def start(self) -> int:
        """The line on which the body begins."""
        return (self.header + self.captions)[-1].end if self.header else self.head[0].line

    def find_notes(self, tail: list[Row]) -> None:
        """`tail` holds the last rows of the file."""
        self.notes = notes_below(tail, self.head, len(self.names))
        self.head = [row for row in self.head if not self.notes or row.line < self.notes[0].line]

    def declaration(self, place: int) -> Declaration:
        return self.declarations[place] if place < len(self.declarations) else Declaration()

    def description(self, place: int) -> str:
        lines = [] if self.declarations else filter(is_description, self.captions)
        cells = dict.fromkeys(line[place] for line in lines)
        return " ".join(cell for cell in cells if cell not in ("", self.names[place]))

    def notices(self) -> Iterator[Text]:
        if self.titles:
            yield Remark(
                "Titles above the table were skipped (line {lines}): {text}",
                lines=lines_of(self.titles),
                text=self.titles[0].excerpt,
            )
        if len(self.header) > 1:
            yield Remark("The names on lines {lines} were joined.", lines=lines_of(self.header))
        for row in [] if self.declarations else self.captions:
            yield Remark(
                "The row on line {line} holds units or remarks, not data, and was skipped: {text}",
                line=str(row.line),
                text=row.excerpt,
            )
        if self.notes:
            yield Remark(
                "Notes below the table were skipped (line {lines}): {text}",
                lines=lines_of(self.notes),
                text=self.notes[0].excerpt,
            )


def account_of(rows: list[Row], options: ImportOptions, *, sheet: bool, commas: bool) -> Account:
    """`rows` are the first filled rows of a file, reaching well past its header. Where `commas`
    separate them, a row that is too long may only hold a decimal comma."""
    first, sure = _first_line(rows, options)
    if (declared := declared_lines(rows[first:])) and options.header_row != 0:
        block: HeaderBlock | None = HeaderBlock(first, first + 1, first + 1 + declared[1])
    elif options.header_row == 0 or (not sure and _lacks_header(rows[first], options)):
        block = None
    else:
        block = find_header(rows, first, sure=sure, sheet=sheet)

    if block is None:
        head = rows[first:]
        cells = usual_width(len(row.cells) for row in head)
        width = max(row.extent for row in head) if sheet else cells
        return Account(("",) * width, head, rows[:first])
    head, header = rows[block.body :], rows[block.top : block.named]
    if not head:
        raise Problem("It has column names but no rows of data.")
    names, declarations = joined_names(header), declared[0] if declared else []
    names, declarations = flagged_names(names) or (names, declarations)
    if not sheet:
        names = _for_each_column(names, head, trusted=not commas or header[0].all_quoted)
    captions = rows[block.named : block.body]
    return Account(names, head, rows[: block.top], header, captions, declarations=declarations)


def _first_line(rows: list[Row], options: ImportOptions) -> tuple[int, bool]:
    """The place of the table's first full row, and whether it surely holds names."""
    if line := options.header_row:
        first = next((n for n, row in enumerate(rows) if row.line == line), None)
        if first is None:
            raise Problem("There are no column names on line {line}.", line=str(line))
        return first, True
    # A few new rows cannot show their header by contrast, but the training names are known.
    trained = set(options.like.names) if options.like is not None else set()
    for place, row in enumerate(rows if trained and line is None else ()):
        if len(trained.intersection(row.filled)) > max(len(row.filled), len(trained)) / 2:
            return place, True
    return count_titles(rows), False


def _lacks_header(row: Row, options: ImportOptions) -> bool:
    """Whether the training file had none, and this row holds one of its labels."""
    like = options.like
    if like is None or list(like.names) != unique_names([""] * len(like.names)):
        return False
    return any(row[place] in column.labels for place, column in enumerate(like.columns))


def _for_each_column(names: tuple[str, ...], head: list[Row], trusted: bool) -> tuple[str, ...]:
    """A name for each column of the table, be it empty."""
    rows = [row for row in head if 2 * len(row.cells) > len(names) + 1]
    longer = all(len(row.cells) == len(names) + 1 for row in rows)
    if len(rows) > 1 and longer and names[-1] and any(row[len(names)] for row in rows):
        numbered = all(row[0] == str(n) for n, row in enumerate(rows, 1))
        if numbered or (trusted and len({row[0] for row in rows}) == len(rows)):
            return ("", *names)  # R gives its row names no place in the header
    # A stray value under no name is more likely a shifted row than a column.
    width = len(names)
    while not names[width - 1] and 2 * sum(bool(row[width - 1]) for row in head) < len(head):
        width -= 1
    return names[:width]
