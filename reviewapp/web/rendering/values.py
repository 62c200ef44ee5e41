"""Any imported value as HTML: text as Markdown, and JSON, even inside a string, as fields and tables."""

import json
from html import escape
from typing import Any

from django.utils.safestring import SafeString, mark_safe

from reviewapp.core.text import storable
from reviewapp.web.rendering.citations import Citations
from reviewapp.web.rendering.markdown import markdown_html

# Past these limits a value is shown in full as it is: formatting it would keep the reviewer waiting.
MAX_FORMATTED = 50_000
MAX_FORMATTED_PER_ITEM = 150_000
MAX_DEPTH = 6

MAX_CHIP, MAX_CELL, MAX_COLUMNS = 40, 120, 8
EMPTY = '<span class="muted label">(empty)</span>'

_JSON_STARTS = ('{"', "[{", '["', "{\n", "[\n", "{\r", "[\r", "{ ", "{'")


class _WrittenFloat(float):
    """Keeps 1.10 from turning into 1.1."""

    def __init__(self, written: str) -> None:
        self.written = written


def decoded(value: Any) -> Any:
    """The object or list that a string holds as JSON, or else the value itself."""
    if isinstance(value, str) and len(value) <= MAX_FORMATTED and value.lstrip().startswith((*_JSON_STARTS, "[[")):
        try:
            return json.loads(value, object_pairs_hook=_distinct_keys, parse_float=_WrittenFloat)
        except (ValueError, RecursionError):
            pass
    return value


def _distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a repeated key would hide one of its values")
    return fields


def as_written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def verbatim(text: str) -> str:
    # A parser drops one newline after <pre>, which must not be the text's own.
    return f'<pre class="verbatim">\n{escape(text, quote=False)}</pre>'


def finished(html: str) -> SafeString:
    # JSON may escape half of a surrogate pair, which could not be sent.
    return mark_safe(storable(html))


def render_value(value: Any) -> SafeString:
    return finished(Renderer().render(value))


class Renderer:
    """Renders the values of one item, which share an allowance of formatting."""

    def __init__(self) -> None:
        self._allowance = MAX_FORMATTED_PER_ITEM

    def render(self, value: Any, citations: Citations | None = None) -> str:
        written = as_written(value)
        if len(written) > min(MAX_FORMATTED, self._allowance):
            return verbatim(written)
        self._allowance -= len(written)
        data = decoded(value)
        try:
            return _text(data, citations) if isinstance(data, str) else _value(data, "", 0, citations)
        except RecursionError:
            return verbatim(written)


def _text(text: str, citations: Citations | None) -> str:
    if not text.strip():
        return EMPTY
    html = None if text.lstrip().startswith(_JSON_STARTS) else markdown_html(text)
    if html is None:
        return verbatim(text)
    return f'<div class="prose">{citations.link_html(html) if citations else html}</div>'


def _value(value: Any, key: str, depth: int, citations: Citations | None) -> str:
    if not value or not isinstance(value, dict | list):
        return _scalar(value, key, citations)
    if depth == MAX_DEPTH:
        return verbatim(as_written(value))
    if isinstance(value, dict):
        fields = (
            f"<dt>{escape(str(name))}</dt><dd>{_value(entry, str(name), depth + 1, citations)}</dd>"
            for name, entry in value.items()
        )
        return f'<dl class="fields">{"".join(fields)}</dl>'
    if _is_table(value):
        return _table(value, citations)
    kind = "chips" if all(_is_short(entry, MAX_CHIP) for entry in value) else "entries"
    entries = "".join(f"<li>{_value(entry, key, depth + 1, citations)}</li>" for entry in value)
    return f'<ol class="{kind}">{entries}</ol>'


def _scalar(value: Any, key: str, citations: Citations | None) -> str:
    if citations and type(value) in (str, int) and (link := citations.link_value(str(value), key)):
        return link
    if not isinstance(value, str):
        return f"<code>{value.written if isinstance(value, _WrittenFloat) else json.dumps(value)}</code>"
    if len(value) > MAX_CHIP or "\n" in value or "**" in value or not value.strip():
        return _text(value, citations)
    html = f"<bdi>{escape(value, quote=False)}</bdi>"
    return citations.link_html(html) if citations else html


def _is_short(value: Any, limit: int) -> bool:
    return len(value) <= limit and "\n" not in value if isinstance(value, str) else not isinstance(value, dict | list)


def _is_table(rows: list[Any]) -> bool:
    return len(rows) > 1 and all(
        isinstance(row, dict)
        and 0 < len(row) <= MAX_COLUMNS
        and row.keys() == rows[0].keys()
        and all(_is_short(cell, MAX_CELL) for cell in row.values())
        for row in rows
    )


def _table(rows: list[dict[str, Any]], citations: Citations | None) -> str:
    head = "".join(f"<th>{escape(str(name))}</th>" for name in rows[0])
    cells = ("".join(f"<td>{_scalar(row[name], str(name), citations)}</td>" for name in rows[0]) for row in rows)
    body = "".join(f"<tr>{row}</tr>" for row in cells)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="scroll records" tabindex="0">{table}</div>'
