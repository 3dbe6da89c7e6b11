"""Reports as one self-contained HTML page. It holds no script, and all text is escaped."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Sequence
from html import escape
from typing import assert_never

from algorithms.core.text import Text
from algorithms.report.blocks import Beside, Block, Grid, Heading, Notice, Offer, Verbatim
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula
from algorithms.report.hierarchy import Hierarchy
from workbench.render.language import language, say
from workbench.render.text import SHOWN_COLUMNS, SHOWN_ROWS, formula_text, grid_cut, grid_rows

Drawn = Chart | Hierarchy | Formula
Draw = Callable[[Drawn], tuple[str, int]]
"""Gives a block's picture as a data address, and the width to show it at."""

_STYLE = """
body { font-family: system-ui, 'Malgun Gothic', 'Apple SD Gothic Neo', Pretendard, sans-serif;
       color: #1c2420; max-width: 860px; margin: 24px auto; padding: 0 16px; }
h2 { color: #1f7a4d; margin-top: 36px; } h3 { margin-top: 24px; }
img { max-width: 100%; } div.wide, pre { overflow-x: auto; }
table { border-collapse: collapse; margin-bottom: 10px; }
td, th { border: 1px solid #d3d9d4; padding: 2px 8px; } th { background-color: #f3f5f3; }
p.notice { background-color: #fff4d6; padding: 6px; } p.caption { color: #5c6862; }
pre { white-space: pre-wrap; font-size: small; }
"""
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def as_html(title: str, sections: Sequence[tuple[str, Sequence[Block]]], draw: Draw) -> str:
    body = [f"<h1>{escape(title)}</h1>"]
    for heading, blocks in sections:
        body += [f"<h2>{escape(heading)}</h2>", *(_block_html(block, draw) for block in blocks)]
    return (
        f'<!DOCTYPE html>\n<html lang="{language()}"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head>\n<body>\n"
        + "\n".join(body)
        + "\n</body></html>\n"
    )


def _block_html(block: Block, draw: Draw) -> str:
    match block:
        case Text():
            return f"<p>{escape(say(block)).replace(chr(10), '<br>')}</p>"
        case Heading():
            return f"<h3>{escape(say(block.text))}</h3>"
        case Notice():
            return f'<p class="notice">{escape(say(block.text))}</p>'
        case Verbatim():
            return f"<pre>{escape(block.text)}</pre>"
        case Grid():
            return _grid_html(block)
        case Chart() | Hierarchy() | Formula():
            address, width = draw(block)
            words = formula_text(block.parts) if isinstance(block, Formula) else say(block.title)
            return f'<p><img src="{address}" width="{width}" alt="{escape(words)}"></p>'
        case Beside():
            return "\n".join(_block_html(inner, draw) for inner in block.blocks)
        case Offer():
            return ""
        case _:
            assert_never(block)


def _grid_html(grid: Grid) -> str:
    header, *rows = grid_rows(grid, SHOWN_ROWS, SHOWN_COLUMNS)
    named = grid.rows is not None
    lines = [f"<p><b>{escape(say(grid.title))}</b></p>" if say(grid.title) else ""]
    lines.append('<div class="wide"><table>')
    if any(header):
        lines.append("<tr>" + "".join(f"<th>{escape(name)}</th>" for name in header) + "</tr>")
    for row, texts in enumerate(rows):
        name = f'<th align="left">{escape(texts[0])}</th>' if named else ""
        cells = (_cell_html(grid, row, column, text) for column, text in enumerate(texts[named:]))
        lines.append(f"<tr>{name}{''.join(cells)}</tr>")
    lines.append("</table></div>")
    notes = [say(note) for note in (grid_cut(grid), grid.caption) if note]
    return "\n".join(lines + [f'<p class="caption">{escape(note)}</p>' for note in notes])


def _cell_html(grid: Grid, row: int, column: int, text: str) -> str:
    style = ""
    if grid.shade is not None and (shade := float(grid.shade[row, column])) == shade:
        hue = (0, 114, 178) if shade > 0 else (213, 94, 0)
        mixed = (round(255 + (part - 255) * 0.6 * min(abs(shade), 1.0)) for part in hue)
        style += "background-color:#" + "".join(f"{part:02x}" for part in mixed) + ";"
    style += "color:#8a948e;" if grid.faded is not None and grid.faded[row, column] else ""
    style += "font-weight:bold;" if grid.strong is not None and grid.strong[row, column] else ""
    side = "right" if isinstance(grid.cells[row][column], numbers.Real) else "left"
    styled = f' style="{style}"' if style else ""
    return f'<td align="{side}"{styled}>{escape(text)}</td>'
