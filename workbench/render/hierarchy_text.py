"""A tree as an indented outline, or in Graphviz's DOT language."""

from __future__ import annotations

from collections.abc import Iterator

from algorithms.core.text import format_number
from algorithms.report.hierarchy import Hierarchy
from workbench.render.language import say

_INDENTED_AT_MOST = 60


def as_outline(hierarchy: Hierarchy) -> str:
    """One line a node: the branch into it, its label and its rows."""
    lines = []
    for node in _depth_first(hierarchy):
        depth = int(hierarchy.depths[node])
        # Indenting every level would make the text of a long chain grow with its square.
        indent = "|   " * min(max(depth - 1, 0), _INDENTED_AT_MOST)
        if depth - 1 > _INDENTED_AT_MOST:
            indent += f"[{depth}] "
        branch = say(hierarchy.edge(node)) if node else ""
        words = f"{branch}: " * bool(branch) + say(hierarchy.label(node))
        lines.append(
            f"{indent}{'+-- ' * bool(node)}{' '.join(words.split())} ({_rows(hierarchy, node)})"
        )
    return "\n".join(lines)


def as_dot(hierarchy: Hierarchy) -> str:
    lines = [
        "digraph tree {",
        f"  graph [label={_quoted(say(hierarchy.title))}, labelloc=t, ordering=out];",
        "  node [shape=box, style=rounded];",
    ]
    for node in _depth_first(hierarchy):
        label = _quoted(f"{say(hierarchy.label(node))}\n{_rows(hierarchy, node)}")
        if hierarchy.faded is not None and hierarchy.faded[node]:
            style = ', style="rounded,dashed"'
        else:
            style = "" if hierarchy.child_count[node] else ', style="rounded,filled"'
        lines.append(f"  n{node} [label={label}{style}];")
        if node:
            branch = _quoted(say(hierarchy.edge(node)))
            lines.append(f"  n{hierarchy.parents[node]} -> n{node} [label={branch}];")
    return "\n".join([*lines, "}", ""])


def _depth_first(hierarchy: Hierarchy) -> Iterator[int]:
    waiting = [0]
    while waiting:
        node = waiting.pop()
        yield node
        waiting.extend(reversed(hierarchy.children(node)))


def _rows(hierarchy: Hierarchy, node: int) -> str:
    return format_number(round(float(hierarchy.weights[node]), 2))


def _quoted(words: str) -> str:
    # Graphviz reads HTML entities even in a plain label.
    escaped = words.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return '"' + "\\n".join(escaped.splitlines()) + '"'
