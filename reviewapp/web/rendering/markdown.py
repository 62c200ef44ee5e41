"""Markdown as sanitised HTML, with none of its words dropped."""

import re
import unicodedata
from collections.abc import Sequence
from html import escape
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token

from reviewapp.web.rendering.code import TOKEN_CLASSES, highlighted

MAX_NESTING = 20

_MAY_BE_MARKED = re.compile(r"[\n\r`<]|\*\*|~~|\]\(|^(?:[\s#>*+_-]|\d+[.)])")
_LINE_START = re.compile(r"\n([ \t]*)")
_LETTER = re.compile(r"[^\W\d_]")
_ALIGNMENTS = {"text-align:left": "left", "text-align:center": "center", "text-align:right": "right"}
_DIRECTED = {"p", "ul", "ol", "blockquote", "h3", "h4", "h5", "h6", "th", "td"}
_SANITISER = nh3.Cleaner(
    tags=_DIRECTED
    | {"div", "span", "br", "hr", "a", "strong", "s", "code", "pre", "li", "table", "thead", "tbody", "tr"},
    attributes={"*": {"dir"}, "a": {"href"}, "li": {"value"}, "div": {"tabindex"}},
    allowed_classes={
        "span": {"address", "language", *TOKEN_CLASSES},
        "div": {"scroll"},
        "th": set(_ALIGNMENTS.values()),
        "td": set(_ALIGNMENTS.values()),
    },
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    set_tag_attribute_values={"a": {"target": "_blank"}},
)


def markdown_html(text: str) -> str | None:
    """None if the text is nested so deeply that the parser would drop some of it."""
    if not _MAY_BE_MARKED.search(text):
        return f'<p dir="auto">{escape(text, quote=False)}</p>'
    lines = re.split(r"\r\n?|\n", text)
    # Short rows are padded with cells, so a wide head over many lines would multiply the text.
    padding_is_bounded = max(line.count("|") for line in lines) * len(lines) <= 2 * len(text)
    tokens = (_PARSER if padding_is_bounded else _PARSER_WITHOUT_TABLES).parse(text)
    if _drops_cells(tokens, lines):
        tokens = _PARSER_WITHOUT_TABLES.parse(text)
    if any(token.level >= MAX_NESTING - 1 for token in tokens):
        return None
    _annotate(tokens)
    return _SANITISER.clean(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def _drops_cells(tokens: list[Token], lines: list[str]) -> bool:
    """A table ignores the cells of a row that is longer than its head."""
    columns = 0
    for token in tokens:
        if token.type == "table_open":
            columns = 0
        elif token.type == "th_open":
            columns += 1
        elif token.type == "tr_open" and columns and token.map:
            row = lines[token.map[0]].lstrip("> \t").removeprefix("|")
            if any(cell.strip() for cell in escapedSplit(row)[columns:]):
                return True
    return False


def _annotate(tokens: list[Token]) -> None:
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"  # Below the page's own headings.
        if token.children:
            _keep_marks(token.children)
            _show_addresses(token.children)
        if token.type == "list_item_open" and token.info:
            token.attrs["value"] = token.info  # The number as written, even out of sequence.
        if alignment := token.attrs.pop("style", None):
            token.attrs["class"] = _ALIGNMENTS[str(alignment)]
        # A list or quotation finds its direction only in paragraphs that have none of their own.
        if token.nesting == 1 and token.tag in _DIRECTED and not (token.tag == "p" and token.level):
            token.attrs["dir"] = "auto"


def _keep_marks(inline: list[Token]) -> None:
    """Only **bold** that starts a word is formatting. In 2*3*4, a**2 + b**2 and __init__, the marks are the text."""
    literal, before = [], ""
    for token in inline:
        if token.tag in ("em", "strong"):
            if token.nesting == 1:
                literal.append(token.markup != "**" or before[-1:].isalnum() or before.endswith(")"))
            if literal[-1] if token.nesting == 1 else literal.pop():
                token.type, token.content = "text", token.markup
        elif token.content or token.type != "text":
            before = token.content


def _show_addresses(inline: list[Token]) -> None:
    """Where a link leads is part of the answer, and may be invented."""
    address = ""
    for token in inline:
        if token.type == "link_open":
            target = _PARSER.normalizeLinkText(str(token.attrs["href"]))
            address = "" if token.markup == "autolink" else f"{target} {token.attrs.get('title', '')}".strip()
        elif token.type == "text" and token.content == address:
            address = ""
        elif token.type == "link_close":
            token.content = address


def _text(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """Lines keep their breaks and indentation, since code often comes without a fence."""
    text = escape(tokens[at].content, quote=False)
    return _LINE_START.sub(lambda start: "<br>\n" + "&nbsp;" * len(start[1].expandtabs(4)), text)


def _link_close(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    address = tokens[at].content
    return f'</a> <span class="address" dir="ltr">({escape(address)})</span>' if address else "</a>"


def _fence(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    language = tokens[at].info.strip()
    label = f'<span class="language">{escape(language)}\n</span>' if language else ""
    return f'<pre dir="ltr">{label}<code>{highlighted(tokens[at].content, language)}</code></pre>'


def _table_open(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    # Each cell has its own direction, so dir=auto would find no text to order the columns by.
    while tokens[at].type != "thead_close" and not _LETTER.search(tokens[at].content):
        at += 1
    letter = _LETTER.search(tokens[at].content)
    direction = "rtl" if letter and unicodedata.bidirectional(letter[0]) in ("R", "AL") else "ltr"
    return f'<div class="scroll" tabindex="0" dir="{direction}"><table>'


def _parser(*without: str) -> MarkdownIt:
    # HTML stays text. The rules switched off would hide words, backslashes or indentation from the reviewer.
    parser = MarkdownIt("js-default", {"maxNesting": MAX_NESTING})
    return parser.disable(["image", "reference", "entity", "escape", "newline", *without])


_PARSER, _PARSER_WITHOUT_TABLES = _parser(), _parser("table")
_PARSER.add_render_rule("text", _text)
_PARSER.add_render_rule("link_close", _link_close)
_PARSER.add_render_rule("fence", _fence)
_PARSER.add_render_rule("table_open", _table_open)
_PARSER.add_render_rule("table_close", lambda *_: "</table></div>")
