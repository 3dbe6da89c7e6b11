"""Saves a replay as an animated GIF. Steps are computed in a worker and painted here in turn."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageQt
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from algorithms.contract.steps import Step, Steps
from algorithms.core.text import Problem, Text
from algorithms.report.blocks import Report, words_and_picture
from workbench.files.atomic import replacing
from workbench.gui.base import theme
from workbench.gui.base.exports import exports
from workbench.gui.base.jobs import Lane
from workbench.gui.export import pictures
from workbench.session.replay import Replay

MOST_FRAMES = 80
_PICTURE, _WORDS = QSize(660, 480), QSize(320, 480)


def save_animation(loop: Callable[[], Iterator[Step]], path: Path) -> None:
    _Animation(exports().lane(path)).save(loop, path)


class _Animation:
    def __init__(self, lane: Lane) -> None:
        self.lane = lane
        self._frames: list[Image.Image] = []

    def save(self, loop: Callable[[], Iterator[Step]], path: Path) -> None:
        self.lane.start(partial(_counting, loop), partial(self._next, Replay(loop), path, 0))

    def _next(self, replay: Replay, path: Path, frame: int, count: int) -> None:
        places = np.unique(np.linspace(0, count - 1, MOST_FRAMES).round()).astype(int).tolist()
        if frame < len(places):
            painted = partial(self._paint, partial(self._next, replay, path, frame + 1, count))
            self.lane.start(partial(_explaining, replay, places[frame]), painted)
            return
        saved = Text(
            "Saved {shown} of {count:step|steps} in {name}.",
            shown=frame,
            count=count,
            name=path.name,
        )
        self.lane.start(
            partial(_write, self._frames, path), lambda _: exports().told.emit(saved, ())
        )

    def _paint(self, then: Callable[[], None], report: Report) -> None:
        frame = QImage(
            _PICTURE.width() + _WORDS.width(), _PICTURE.height(), QImage.Format.Format_RGB32
        )
        frame.fill(QColor(theme.current().paper))
        words, picture = words_and_picture(report)
        with QPainter(frame) as painter:
            for blocks, size, left in ((picture, _PICTURE, 0), (words, _WORDS, _PICTURE.width())):
                view = pictures.laid_out(blocks, size.width(), size.height())
                image = pictures.picture_of(view, whole=False).image(1.0)
                smooth = Qt.TransformationMode.SmoothTransformation
                painter.drawImage(
                    left, 0, image.scaled(size, Qt.AspectRatioMode.KeepAspectRatio, smooth)
                )
                view.deleteLater()
        self._frames.append(ImageQt.fromqimage(frame))
        then()


def _counting(loop: Callable[[], Iterator[Step]]) -> Steps[int]:
    count = 0
    for step in loop():
        count += step.explain is not None
        yield Step(step.progress)
    if not count:
        raise Problem("There are no steps to show here.")
    return count


def _explaining(replay: Replay, position: int) -> Steps[Report]:
    found = yield from replay.seeking(position)
    return found[1].explain() if found and found[1].explain else ()


def _write(frames: list[Image.Image], path: Path) -> None:
    pause = 1400 if len(frames) <= 30 else 500
    durations = [pause] * (len(frames) - 1) + [3000]
    with replacing(path) as temporary:
        first, *rest = (frame.convert("RGB") for frame in frames)
        first.save(temporary, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
