"""Asking for a file's name."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from workbench.files.options import READ_SUFFIXES
from workbench.gui.base import preferences
from workbench.render.language import tr


def ask_to_open(
    parent: QWidget, title: str, suffixes: Sequence[str] = READ_SUFFIXES
) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, _folder(), _readable(suffixes))
    return _noted(Path(name)) if name else None


def ask_to_open_several(parent: QWidget, title: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, _folder(), _readable(READ_SUFFIXES))
    return [_noted(Path(name)) for name in names]


def _readable(suffixes: Sequence[str]) -> str:
    patterns = " ".join(f"*{suffix}" for suffix in suffixes)
    return f"{tr('Files that Namu reads')} ({patterns});;{tr('All files')} (*)"


def ask_for_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, _folder())
    return _noted(Path(name)) if name else None


def ask_to_save(parent: QWidget, title: str, stem: str, suffixes: Sequence[str]) -> Path | None:
    """The path always ends in one of the suffixes."""
    filters = {f"{suffix[1:].upper()} (*{suffix})": suffix for suffix in suffixes}
    safe_stem = "".join(letter if letter.isalnum() or letter in " -_" else "_" for letter in stem)
    start = Path(_folder()) / safe_stem
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(start), ";;".join(filters))
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() not in suffixes:
        path = Path(name + filters.get(chosen, suffixes[0]))
        # The file dialog asked about the name without its suffix, so not about this file.
        if path.exists() and not _replace(parent, path):
            return None
    return _noted(path)


def plain_box(parent: QWidget, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle("Namu")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def choose(parent: QWidget, question: str, *answers: str) -> int | None:
    """The place of the chosen answer, or None for Cancel. The first should be the safe one."""
    box, role = plain_box(parent, question), QMessageBox.ButtonRole
    buttons: list[object] = [
        box.addButton(answer, role.DestructiveRole if place else role.AcceptRole)
        for place, answer in enumerate(answers)
    ]
    box.addButton(tr("Cancel"), role.RejectRole)
    box.exec()
    box.deleteLater()
    return buttons.index(box.clickedButton()) if box.clickedButton() in buttons else None


def _replace(parent: QWidget, path: Path) -> bool:
    return choose(parent, tr("{name} exists. Replace it?", name=path.name), tr("Replace")) == 0


def _folder() -> str:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    folder: str = preferences.recall("folder", documents)
    return folder if Path(folder).is_dir() else documents


def _noted(path: Path) -> Path:
    preferences.remember("folder", str(path.parent))
    return path
