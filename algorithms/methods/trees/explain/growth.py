"""A tree with its history: the pictures of its stages, and what a click on a node answers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from algorithms.contract.steps import finish
from algorithms.core.record import Ints
from algorithms.core.text import Label, Text
from algorithms.methods.trees.engine.pruning import COLLAPSED, KEPT, RAISED, PruningLog
from algorithms.methods.trees.engine.shape import LEAF, rearranged
from algorithms.methods.trees.engine.training import EPSILON, Training
from algorithms.methods.trees.engine.tree import Tree
from algorithms.methods.trees.explain.decisions import decision
from algorithms.methods.trees.explain.reasons import Reasons
from algorithms.methods.trees.explain.wording import Wording, amount
from algorithms.report.blocks import Block, Heading, Notice, Reply, Report
from algorithms.report.hierarchy import Hierarchy


@dataclass(frozen=True, eq=False)
class Growth:
    """`grown` is the tree before any decision in `log`, and `finished` the tree after them all.
    Splits are explained from `grown`, because pruning can move rows between branches."""

    title: Label
    training: Training
    reasons: Reasons
    grown: Wording
    log: PruningLog
    finished: Wording

    @property
    def final(self) -> Tree:
        return self.finished.tree

    def picture(self, unpruned: bool = False) -> Hierarchy:
        """Unpruned, it keeps as ghosts what pruning removes. Collapsed splits stay undone, so
        that it is the tree that the method gives without pruning."""
        if not unpruned:
            return self.stage(len(self.log))
        count = int(np.count_nonzero(self.log.decisions == COLLAPSED))
        gone = np.ones(self.grown.tree.size, np.bool_)
        places = self._places(len(self.log))
        sources = self.log.sources_after(len(self.log), len(gone))[places]
        gone[places], gone[sources[sources != LEAF]] = False, False
        return replace(self.stage(count), faded=gone[self._places(count)])

    def stage(self, count: int, focus: int | None = None) -> Hierarchy:
        """The tree after so many pruning decisions. `focus` is a node of the grown tree."""
        if count == len(self.log):
            tree, places, words = self.final, self._places(count), self.finished
        else:
            tree, places = finish(self.log.stage(self.grown.tree, self.training, count))
            words = replace(self.grown, tree=tree)
        marked = np.flatnonzero(places == focus)
        return replace(
            words.hierarchy(self.title),
            on_node=partial(self._reply, words, places, count),
            path=partial(self._path, tree, tree.size),
            focus=int(marked[0]) if len(marked) else None,
        )

    def growing(self, splits: int, focus: int | None) -> Hierarchy:
        tree, picture = self.grown.tree, self.grown.hierarchy(self.title, splits)
        return replace(
            picture,
            on_node=partial(self._reply, self.grown, np.arange(tree.size), 0),
            path=partial(self._path, tree, len(picture.weights)),
            focus=focus,
        )

    def why_root(self) -> Report:
        return self._why(self.finished, self._places(len(self.log)), len(self.log), 0)

    def ids_at(self, tree: Tree, node: int) -> Ints:
        return self.training.table.ids[tree.rows_at(self.training, node)[0]]

    def _places(self, count: int) -> Ints:
        grown = self.grown.tree
        return rearranged(grown.shape, self.log.sources_after(count, grown.size))[1]

    def _reply(self, words: Wording, places: Ints, count: int, node: int) -> Reply:
        return Reply(
            explain=self._why(words, places, count, node), rows=self.ids_at(words.tree, node)
        )

    def _path(self, tree: Tree, size: int, row_id: int) -> list[int]:
        rows = np.flatnonzero(self.training.table.ids == row_id)
        reached = tree.reached(self.training.data.addresses, int(rows[0])) if len(rows) else []
        return [node for node, _ in reached if node < size]

    def _why(self, words: Wording, places: Ints, count: int, node: int) -> Report:
        log, grown, place = self.log, self.grown.tree, int(places[node])
        entries = np.flatnonzero(log.nodes == place).tolist()
        blocks: list[Block] = []
        if abs(words.tree.weight[node] - grown.weight[place]) > EPSILON and self._raised:
            blocks.append(
                Notice(
                    Text(
                        "Pruning raised this branch, so it now holds {rows} rows. The working "
                        "below is for the rows that it was grown on.",
                        rows=amount(words.tree.weight[node]),
                    )
                )
            )
        if not words.tree.child_count[node]:
            blocks = [Heading(Text("Why a leaf?")), *words.leaf_answer(node), *blocks]
            if not entries:
                return (*blocks, *self.reasons.why(place))
            blocks += decision(log, entries[-1], self.grown)
            return (*blocks, Heading(Text("The split that was removed")), *self.reasons.why(place))
        source = int(log.sources_after(count, grown.size)[place])
        blocks = [Heading(Text("Why this split?")), *blocks, *self.reasons.why(source)]
        telling = [e for e in entries if log.decisions[e] != KEPT or e == entries[-1]]
        if not entries:  # it may have gone with a branch above
            above = np.isin(log.nodes, grown.line(place)) & (log.sources == LEAF)
            telling = np.flatnonzero(above)[:1].tolist()
        if telling:
            blocks.append(Heading(Text("Pruning")))
        for entry in telling:
            blocks += decision(log, entry, self.grown)
        return tuple(blocks)

    @cached_property
    def _raised(self) -> bool:
        return bool((self.log.decisions == RAISED).any())
