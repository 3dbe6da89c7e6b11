"""Colours for arrays of points and cells."""

from __future__ import annotations

from functools import cache

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from algorithms.core.record import Floats, Ints
from workbench.gui.base.theme import Theme

Pixels = NDArray[np.uint32]
Span = tuple[float, float]
RAMP_LEVELS = 32


@cache
def ramp() -> list[QColor]:
    table = pg.colormap.get("viridis").getLookupTable(0.0, 0.92, RAMP_LEVELS)
    return [QColor(*map(int, colour[:3])) for colour in table]


def finite_span(values: Floats) -> tuple[float, float] | None:
    if not values.size:
        return None
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if np.isinf(low) or np.isinf(high):
        return finite_span(values[np.isfinite(values)])
    return None if np.isnan(low) else (float(low), float(high))


def ramp_levels(values: Floats, span: Span) -> Ints:
    """Places on the ramp, or -1 where a value is missing."""
    low, high = span
    shares = np.clip((values / 2 - low / 2) / ((high / 2 - low / 2) or 1.0), 0.0, 1.0)
    levels: Ints = np.fmax(shares * (RAMP_LEVELS - 1) + 0.5, -1.0).astype(np.int64)
    return levels


def group_pixels(groups: Ints, theme: Theme) -> Pixels:
    colours = [theme.colour(group) for group in range(len(theme.groups))]
    return _looked_up(np.where(groups < 0, -1, groups % len(colours)), colours, theme)


def ramp_pixels(values: Floats, span: Span, theme: Theme) -> Pixels:
    return _looked_up(ramp_levels(values, span), ramp(), theme)


def faded(pixels: Pixels, opacity: Floats | float) -> Pixels:
    alpha = (np.clip(np.nan_to_num(opacity), 0.0, 1.0) * 255).astype(np.uint32)
    result: Pixels = (pixels & np.uint32(0xFFFFFF)) | (alpha << np.uint32(24))
    return result


def as_rgba(pixels: Pixels) -> NDArray[np.uint8]:
    """Qt's packed colours as the rows, columns and channels that an ImageItem takes."""
    channels = np.ascontiguousarray(pixels, "<u4").view(np.uint8).reshape(*pixels.shape, 4)
    return channels[..., [2, 1, 0, 3]]


def _looked_up(places: Ints, colours: list[QColor], theme: Theme) -> Pixels:
    return np.array([colour.rgba() for colour in (*colours, theme.colour(-1))], np.uint32)[places]
