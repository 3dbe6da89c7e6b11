"""Finds the manual's page for a tab or a method. The pages are those under docs/."""

from __future__ import annotations

import re
from pathlib import Path

import resources
from workbench.render.language import language

# A wheel or an executable carries a copy of docs/ among its resources.
_BUNDLED = resources.FOLDER / "manual"
FOLDER = _BUNDLED if _BUNDLED.is_dir() else resources.FOLDER.parent / "docs"

TAB_PAGES = {
    "preprocess": "preprocess",
    "classify": "classify",
    "cluster": "cluster",
    "reduce": "reduce",
    "tree": "tree-view",
}
_FIRST_PAGES = ("tutorial", "window", "data-files", *TAB_PAGES.values())
_REFERENCE_PAGES = (
    *("weka-lines", "samples", "limits", "command", "notebook", "project-files", "install"),
    *("hand-calculations", "exercises", "performance", "architecture", "adding-a-method"),
)
"""These mention many methods and teach none."""


def page(name: str) -> Path:
    """In the language in use, where the page has been translated."""
    translated = FOLDER / f"{name}.{language()}.md"
    return translated if translated.exists() else FOLDER / f"{name}.md"


def page_names() -> list[str]:
    """In reading order."""
    names = sorted(path.stem for path in FOLDER.glob("*.md") if "." not in path.stem)
    others = [name for name in names if name not in (*_FIRST_PAGES, *_REFERENCE_PAGES)]
    return [name for name in (*_FIRST_PAGES, *others, *_REFERENCE_PAGES) if name in names]


def title_of(path: Path) -> str:
    return path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ").replace("`", "")


def entry_for(kind: str, title: str) -> tuple[str, str] | None:
    """The page that says most about a method, by its id and English title, and the words at which
    its entry starts: a heading if it has one, else its id."""
    found = []
    for name in (name for name in page_names() if name not in _REFERENCE_PAGES):
        text = (FOLDER / f"{name}.md").read_text(encoding="utf-8")
        if not (mentions := text.count(f"`{kind}`")):
            continue
        named = rf"^#+ (.*`{re.escape(kind)}`.*|{re.escape(title.partition(' (')[0])}(?: \(.*)?)$"
        heading = re.search(named, text, re.MULTILINE | re.IGNORECASE)
        listed = re.search(rf"^\|[^|\n]*`{re.escape(kind)}`", text, re.MULTILINE)
        start = heading[1].replace("`", "") if heading else kind
        found.append((bool(heading), bool(listed), mentions, name, start))
    return max(found)[3:] if found else None
