"""A report as one self-contained HTML page. It holds no script, and all text is escaped."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from html import escape

from workbench.render.language import language
from workbench.render.paper import (
    ACCENT,
    INK,
    MUTED,
    PADDING,
    RULE,
    WARNING,
    WIDTH,
    Box,
    Figure,
    Piece,
    Sheet,
    Style,
)

_STYLE = f"""
@page {{ size: A4; margin: 15mm; }}
body {{ font: 14px/1.5 Pretendard, system-ui, 'Malgun Gothic', 'Apple SD Gothic Neo', sans-serif;
  color: #{INK}; max-width: {WIDTH}px; margin: 24px auto; padding: 0 16px;
  overflow-wrap: break-word; word-break: keep-all; print-color-adjust: exact; }}
@media print {{ body {{ margin: 0; padding: 0; font-size: 13px; }} }}
h1, h2, h3, h4, p {{ white-space: pre-wrap; }}
h1, h2, h3, h4 {{ break-after: avoid; break-inside: avoid; line-height: 1.3; }}
h1:not(:first-child) {{ break-before: page; margin-top: 56px; }}
h2 {{ color: #{ACCENT}; margin: 28px 0 8px; font-size: 1.3em; }}
h3 {{ margin: 16px 0 6px; font-size: 1.08em; }} h4, p {{ margin: 8px 0; }}
img {{ display: block; max-width: 100%; height: auto; margin: 6px 0; }}
img, tr, p.notice {{ break-inside: avoid; }}
table {{ border-collapse: collapse; margin: 8px 0; font-size: 0.92em; max-width: 100%; }}
td, th {{ border-bottom: 1px solid #{RULE}; padding: 2px {PADDING}px; text-align: left;
  box-sizing: border-box; }}
.number {{ text-align: right; font-variant-numeric: tabular-nums; }}
td.number {{ white-space: nowrap; }}
p.notice {{ background-color: #{WARNING}; padding: 6px 8px; }}
p.caption {{ color: #{MUTED}; font-size: 0.9em; break-before: avoid; margin-top: 2px; }}
pre {{ white-space: pre-wrap; font-size: 0.82em; }}
"""
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_TAGS: dict[Style, str] = {
    "title": "h1",
    "heading": "h2",
    "subheading": "h3",
    "label": "h4",
    "code": "pre",
}


def as_html(title: str, pieces: Sequence[Piece]) -> str:
    return (
        f'<!DOCTYPE html>\n<html lang="{language()}"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head>\n<body>\n"
        + "\n".join(map(_html, pieces))
        + "\n</body></html>\n"
    )


def _html(piece: Piece) -> str:
    if isinstance(piece, Figure):
        address = "data:image/png;base64," + base64.b64encode(piece.png).decode()
        return f'<img src="{address}" width="{piece.width}" alt="{escape(piece.description)}">'
    if isinstance(piece, Sheet):
        columns = "".join(f'<col style="width:{width}px">' for width in piece.widths)
        head = f"<thead>{_row(piece.header, 'th')}</thead>" if piece.header else ""
        body = "\n".join(_row(row, "td") for row in piece.rows)
        return f"<table><colgroup>{columns}</colgroup>{head}<tbody>\n{body}\n</tbody></table>"
    tag = _TAGS.get(piece.style, "p")
    return f'<{tag} class="{piece.style}">{escape(piece.text)}</{tag}>'


def _row(boxes: Sequence[Box], tag: str) -> str:
    return "<tr>" + "".join(_cell(box, tag) for box in boxes) + "</tr>"


def _cell(box: Box, tag: str) -> str:
    style = f"background-color:#{box.fill};" if box.fill else ""
    style += f"color:#{box.colour};" * (box.colour != INK) + "font-weight:600;" * box.bold
    attributes = ' class="number"' * box.number + f' style="{style}"' * bool(style)
    return f"<{tag}{attributes}>{escape(box.text)}</{tag}>"
