"""A tree as it is shown: which branches are folded, and how much room its words take."""

from __future__ import annotations

import heapq
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtGui import QFont, QFontMetricsF, QGuiApplication

from algorithms.core.record import Floats, Ints
from algorithms.core.text import format_number
from algorithms.report.hierarchy import Hierarchy
from workbench.gui.tree.layout import Layout, lay_out, shown_nodes
from workbench.render.language import say, tr

LINE = 16.0
PAD = 7.0
BAR_ROW = 28.0
KNOB = 16.0
SWATCH = 7.0
_LEAST_WIDTH = 44.0
_WIDEST_WORDS = 150.0
_MEASURED_AT_MOST = 300
_UNMEASURED_BOX = (132.0, LINE + BAR_ROW)
_UNMEASURED_LABEL = (124.0, LINE)
_OPENING_TRIES = 48


class Font:
    """A font whose widths hold at any zoom."""

    def __init__(self, pixels: int, bold: bool = False) -> None:
        self.font = QFont(QGuiApplication.font())
        self.font.setPixelSize(pixels)
        self.font.setBold(bold)
        self.font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self.width = QFontMetricsF(self.font).horizontalAdvance

    def wrap(self, words: str, room: float, most_lines: int) -> list[str]:
        """Lines that fit the room, the last one cut short if words are left over."""
        rest = "\n".join(" ".join(line.split()) for line in words[:400].strip().splitlines())
        lines: list[str] = []
        while rest and len(lines) < most_lines - 1:
            line = rest.partition("\n")[0]
            if self.width(line) > room:
                line = self._start_of(line, room)
                gap = max(line.rfind(mark) for mark in " _-/,")
                line = line[: gap + 1] if gap > len(line) // 3 else line
            lines.append(line.rstrip())
            rest = rest[len(line) :].lstrip()
        rest = rest.replace("\n", " ")
        if self.width(rest) > room:
            rest = self._start_of(rest, room - self.width("…")).rstrip() + "…"
        return [*lines, rest] if rest else lines

    def _start_of(self, words: str, room: float) -> str:
        length = int(len(words) * room / self.width(words)) + 2
        while length > 1 and self.width(words[:length]) > room:
            length -= 1
        return words[:length]


@dataclass(frozen=True)
class NodeText:
    """A node's lines, and the sizes of its box and of its branch's label."""

    title: list[str]
    branch: list[str]
    share: str
    rows: str
    box: tuple[float, float]
    label: tuple[float, float]


class Drawing:
    """Small drawings give every box the size of its words. Large ones give all boxes one size, so
    that only the words in view are ever made."""

    def __init__(self, tree: Hierarchy, sideways: bool = False) -> None:
        self.tree = tree
        self.sideways = sideways
        self.folded = tree.child_count > 0
        self.title_font, self.branch_font, self.small_font = Font(13, True), Font(12), Font(11)
        self._words: dict[tuple[int, bool], NodeText] = {}
        self._tag_width: dict[int, float] = {}
        self.layout = self._laid_out(np.zeros(1, np.int64))

    def arrange(self) -> None:
        self.layout = self._laid_out(shown_nodes(self.tree, self.folded))

    def fold_below(self, depth: int) -> None:
        self.folded = (self.tree.child_count > 0) & (self.tree.depths >= depth)

    def hold(self, held: dict[int, bool]) -> None:
        """Give these nodes these folds."""
        for node, folded in held.items():
            self.folded[node] = folded and self.tree.child_count[node] > 0
        self.arrange()

    def open(
        self, width: float, height: float, held: dict[int, bool], sideways: bool | None
    ) -> None:
        """Unfold as much as fits. Left to choose, grow downwards as textbooks do, unless that
        overflows or sideways shows far more."""
        self.sideways = bool(sideways)
        self._unfold_to_fit(width, height, held)
        if sideways is not None:
            return

        def merit() -> float:
            overflow = max(self.layout.size[0] / width, self.layout.size[1] / height, 1)
            return len(self.layout.nodes) / overflow**3

        upright, upright_merit = (self.folded, self.layout), merit()
        self.sideways = True
        self._unfold_to_fit(width, height, held)
        if merit() < 1.4 * upright_merit:
            self.sideways, (self.folded, self.layout) = False, upright

    def _unfold_to_fit(self, width: float, height: float, held: dict[int, bool]) -> None:
        """Level by level, the heaviest nodes first. `held` nodes keep their folds, fit or not."""
        tree = self.tree
        self.fold_below(1)
        self.hold(held)

        def turn(node: int) -> tuple[int, float, int]:
            return int(tree.depths[node]), -float(tree.weights[node]), node

        nodes = self.layout.nodes
        waiting = sorted(turn(int(node)) for node in nodes[self.folded[nodes]])
        for _ in range(_OPENING_TRIES):
            if not waiting or self.layout.size[0] > width or self.layout.size[1] > height:
                return
            node = heapq.heappop(waiting)[2]
            children = tree.children(node)
            if node in held or len(children) > _OPENING_TRIES:
                continue
            self.folded[node] = False
            tried = self._laid_out(np.union1d(self.layout.nodes, children))
            if tried.size[0] > width or tried.size[1] > height:
                self.folded[node] = True
                continue
            self.layout = tried
            for child in children:
                if self.folded[child]:
                    heapq.heappush(waiting, turn(child))

    def words(self, node: int) -> NodeText:
        return self._worded(node, len(self.layout.nodes) <= _MEASURED_AT_MOST)

    def tag(self, node: int) -> str:
        hidden = int(self.tree.sizes[node]) - 1
        return tr("+{count:node|nodes}", count=hidden)

    def groups(self, nodes: Ints) -> Ints:
        """The class that most of each node's rows have, or -1."""
        shares = self.tree.shares
        if shares is None or not shares.shape[1]:
            return np.full(len(nodes), -1)
        most: Ints = np.where(self.tree.weights[nodes] > 0, shares[nodes].argmax(axis=1), -1)
        return most

    @cached_property
    def value_range(self) -> tuple[float, float]:
        values = self.tree.values
        known = np.zeros(0) if values is None else values[np.isfinite(values)]
        return (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)

    def _worded(self, node: int, measured: bool) -> NodeText:
        if (node, measured) not in self._words:
            title = say(self.tree.label(node))
            branch = say(self.tree.edge(node)) if node else ""
            weight = float(self.tree.weights[node])
            rows = format_number(round(weight, 0 if weight >= 100 else 1) or weight, 2)
            share = self._share(node)
            if self.tree.shares is None:  # the bar shows a mean, so the share stands by the rows
                share, rows = self._mean(node), f"{rows} ({share})" if share else rows
            box, label = _UNMEASURED_BOX, _UNMEASURED_LABEL
            lines = 2 if measured else 1
            titles = self.title_font.wrap(
                title, _WIDEST_WORDS if measured else box[0] - 2 * PAD, lines
            )
            branches = self.branch_font.wrap(branch, label[0] - PAD, lines)
            if measured:
                foot = self.small_font.width(share + rows) + PAD + SWATCH + 3
                widest = max([_LEAST_WIDTH, foot, *map(self.title_font.width, titles)])
                box = widest + 2 * PAD, max(len(titles), 1) * LINE + BAR_ROW
            widest = max(map(self.branch_font.width, branches), default=-PAD)
            label = widest + PAD, len(branches) * LINE
            self._words[node, measured] = NodeText(titles, branches, share, rows, box, label)
        return self._words[node, measured]

    def _mean(self, node: int) -> str:
        """A leaf has its answer for a title, so only the others need this."""
        values = self.tree.values
        if values is None or not self.tree.child_count[node] or not abs(values[node]) < 1e9:
            return ""
        return format_number(float(f"{values[node]:.3g}"))

    def _share(self, node: int) -> str:
        """The largest class's share of the node; for a number, the node's share of all rows."""
        tree = self.tree
        if tree.shares is None:
            part, whole = float(tree.weights[node]), float(tree.weights[0])
        else:
            part, whole = float(tree.shares[node].max(initial=0)), float(tree.shares[node].sum())
        if not part > 0 or not whole > 0:
            return ""
        # Rounding must not make a mixed node look pure, nor a small one empty.
        share = part / whole
        return "<1%" if share < 0.005 else ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"

    def _laid_out(self, nodes: Ints) -> Layout:
        if len(nodes) <= _MEASURED_AT_MOST:
            words = [self._worded(node, True) for node in nodes.tolist()]
            boxes, labels = np.array([w.box for w in words]), np.array([w.label for w in words])
        else:
            boxes = np.tile(_UNMEASURED_BOX, (len(nodes), 1))
            labels = np.tile(_UNMEASURED_LABEL, (len(nodes), 1))
            labels[0] = 0
        return lay_out(self.tree, nodes, boxes, labels, self._tag_sizes(nodes), self.sideways)

    def _tag_sizes(self, nodes: Ints) -> Floats:
        sizes = np.zeros((len(nodes), 2))
        sizes[self.tree.child_count[nodes] > 0] = KNOB
        folded = np.flatnonzero(self.folded[nodes])
        counts, first, which = np.unique(self.tree.sizes[nodes[folded]], True, True)
        for count, node in zip(counts.tolist(), nodes[folded[first]].tolist(), strict=True):
            if count not in self._tag_width:
                self._tag_width[count] = self.small_font.width(self.tag(node)) + 2 * PAD
        widths = np.array([self._tag_width[count] for count in counts.tolist()])
        sizes[folded, 0], sizes[folded, 1] = widths[which], KNOB + 2
        return sizes
