"""Links from an output's citations to the passages that they name."""

import re
from collections.abc import Sequence
from html import escape, unescape
from typing import Any

_TAG = re.compile(r"(<[^>]*>)")
_OPENS_LITERAL = re.compile(r'<(?:code|pre|a)[ >]|<span class="address"')
_BRACKETED = re.compile(r"\[[^\[\]\n]{1,200}\]|【[^【】\n]{1,200}】|\([^()\[\]【\n]{1,200}\)")
_SEPARATOR = re.compile(r"([,;，、،]\s*|(?<=\d)–(?=\d))")
_RANGE = re.compile(r"(\d{1,3})(-)(\d{1,3})")
_LABEL = re.compile(r"^(?:\^|#|(?:doc(?:ument)?|source|passage|evidence|ref(?:erence)?|context|chunk)s?[ _:#-]*)|†.*")
_CITING_KEY = re.compile(r"cit(?:e|ation)|source|evidence|passage|doc|^ref(?:erence)?s?$", re.IGNORECASE)


def passage_anchor(source: str, position: int) -> str:
    return f"{source}-{position}"


class Citations:
    def __init__(self, passages: Sequence[dict[str, Any]], source: str) -> None:
        anchors = [passage_anchor(source, position) for position in range(1, len(passages) + 1)]
        self._by_position = {str(position): anchor for position, anchor in enumerate(anchors, 1)}
        self._by_id: dict[str, str] = {}
        for passage, anchor in zip(passages, anchors, strict=True):
            self._by_id.setdefault(str(passage["id"]).casefold(), anchor)

    def link_value(self, value: str, key: str) -> str | None:
        """A JSON value that is a passage's id. A bare number is one only under a key such as `sources`."""
        anchor = self._resolve(value, numbers=True) if _CITING_KEY.search(key[:100]) else None
        anchor = anchor or (None if value.isdigit() else self._by_id.get(value.casefold()))
        return _link(anchor, value) if anchor else None

    def link_html(self, html: str) -> str:
        """Takes the renderer's own HTML, in which every < and > belongs to a tag."""
        parts, closing = _TAG.split(html), ""
        for at, part in enumerate(parts):
            if at % 2 == 0:
                parts[at] = part if closing else _BRACKETED.sub(self._link_bracket, part)
            elif part == closing:
                closing = ""
            elif not closing and _OPENS_LITERAL.match(part):
                closing = f"</{part[1:-1].partition(' ')[0]}>"
        return "".join(parts)

    def _link_bracket(self, bracket: re.Match[str]) -> str:
        written = unescape(bracket[0])
        # (1) numbers a point far more often than it cites.
        inside, numbers = written[1:-1], written[0] != "("
        if anchor := self._resolve(inside, numbers):
            return _link(anchor, written)
        span = _RANGE.fullmatch(inside)
        names = span.groups() if span else _SEPARATOR.split(inside)
        links = (
            _link(anchor, name) if (anchor := self._resolve(name, numbers)) else escape(name, quote=False)
            for name in names
        )
        return f"{written[0]}{''.join(links)}{written[-1]}"

    def _resolve(self, written: str, numbers: bool) -> str | None:
        name = written.strip().casefold()
        if name.isdigit() and not numbers:
            return None
        bare = _LABEL.sub("", name)
        return self._by_id.get(name) or self._by_id.get(bare) or self._by_position.get(bare)


def _link(anchor: str, text: str) -> str:
    return f'<a class="cite" href="#{anchor}">{escape(text, quote=False)}</a>'
