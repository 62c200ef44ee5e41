"""The one renderer for imported text. Whatever a model wrote is shown, and never run or fetched."""

import json
from typing import Any

import nh3
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore

from reviewapp.core.text import storable

# Above this, text is shown as it is: the Markdown parser would keep the reviewer waiting.
MAX_MARKDOWN = 50_000
MAX_DEPTH = 6

# HTML stays text. The rules switched off would hide words or backslashes from the reviewer.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable(["image", "reference", "entity", "escape"])
_SANITISER = nh3.Cleaner(
    tags={*"p br hr a em strong s code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td".split()},  # noqa: SIM905
    attributes={"a": {"href", "title"}, "ol": {"start"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    set_tag_attribute_values={"a": {"target": "_blank"}},
)


def _keep_marks(state: StateCore) -> None:
    """Only **bold** that starts a word is formatting. In 2*3*4, a**2 + b**2 and __init__, the marks are the text."""
    for block in state.tokens:
        literal, before = [], ""
        for token in block.children or []:
            if token.tag in ("em", "strong"):
                if token.nesting == 1:
                    literal.append(token.markup != "**" or before[-1:].isalnum() or before.endswith(")"))
                if literal[-1] if token.nesting == 1 else literal.pop():
                    token.type, token.content = "text", token.markup
            elif token.content or token.type != "text":
                before = token.content


_MARKDOWN.core.ruler.push("keep_marks", _keep_marks)


def render_value(value: Any, depth: int = 0) -> SafeString:
    """Text as Markdown; JSON, even inside a string, as fields."""
    if isinstance(value, str):
        return _render_text(value, depth)
    if depth < MAX_DEPTH and isinstance(value, dict) and value:
        fields = ((key, render_value(entry, depth + 1)) for key, entry in value.items())
        return format_html('<dl class="fields">{}</dl>', format_html_join("", "<dt>{}</dt><dd>{}</dd>", fields))
    if depth < MAX_DEPTH and isinstance(value, list) and value:
        if all(isinstance(entry, str | int | float) and len(str(entry)) <= 40 for entry in value):
            return format_html('<ol class="chips">{}</ol>', format_html_join("", "<li>{}</li>", zip(value)))
        entries = ((render_value(entry, depth + 1),) for entry in value)
        return format_html('<ol class="entries">{}</ol>', format_html_join("", "<li>{}</li>", entries))
    return format_html("<code>{}</code>", json.dumps(value, ensure_ascii=False))


def _render_text(text: str, depth: int) -> SafeString:
    stripped = text.strip()
    if not stripped:
        return mark_safe('<p class="muted">(empty)</p>')
    looks_like_json = stripped.startswith(('{"', "[{", '["', "{\n", "[\n", "{ ", "{'"))
    if looks_like_json and depth == 0:
        try:
            # JSON may escape half of a surrogate pair, which could not be sent.
            return mark_safe(storable(render_value(json.loads(stripped, object_pairs_hook=_distinct_keys), 1)))
        except (ValueError, RecursionError):
            pass
    if looks_like_json or len(text) > MAX_MARKDOWN:
        return format_html("<pre>{}</pre>", text)
    return format_html('<div class="prose" dir="auto">{}</div>', mark_safe(_SANITISER.clean(_MARKDOWN.render(text))))


def _distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a repeated key would hide one of its values")
    return fields
