"""Long parts, folded. The browser's own find opens a <details>, and a preview drawn by CSS is not found twice."""

import re
from html import escape

PREVIEW_LENGTH = 200

_MARKS = re.compile(r'\*\*|^#+ |["{}]|^\[(?=[{\[])\[?', re.MULTILINE)


def fold(heading: str, text: str, body: str, attributes: str = "") -> str:
    opening = text[: 4 * PREVIEW_LENGTH].replace('":', ": ").replace(',"', ', "')
    preview = " ".join(_MARKS.sub("", opening).split())[:PREVIEW_LENGTH]
    summary = f'<summary>{heading}<span class="preview" data-preview="{escape(preview)}"></span></summary>'
    return f"<details{attributes}>{summary}{body}</details>"


def label(text: str) -> str:
    """The page's own words, which are never found or quoted."""
    return f'<span class="label">{escape(text)}</span>'
