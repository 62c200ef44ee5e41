"""The text of a value, its normal forms, and finding things in it."""

import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from reviewapp.core.blinding import is_conversation, message_text
from reviewapp.core.checks.base import OneOrMore, as_list
from reviewapp.core.patterns import compile_pattern
from reviewapp.core.text import storable

Normalize = Annotated[list[Literal["case", "space", "unicode"]], OneOrMore]
EVERY_FORM: Normalize = ["case", "space", "unicode"]

# NFKC leaves typographic quotes, hyphens and invisible characters as they are.
_PLAIN = {
    **dict.fromkeys("‘’ʼ", "'"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("\u2010\u2011\u2212", "-"),
    **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", ""),
}
_TYPOGRAPHIC = re.compile(f"[{''.join(_PLAIN)}]")
# Thai, Lao, Myanmar, Khmer, kana and Han put no space between words.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]")


def text_of(value: Any) -> str:
    """Text as written, a chat message's text, or the values in a structure, one a line."""
    if isinstance(value, str):
        return value
    if is_conversation(messages := as_list(value)) and all("content" in message for message in messages):
        return "\n".join(map(message_text, messages))
    if isinstance(value, (dict, list)):
        return "\n".join(map(text_of, value.values() if isinstance(value, dict) else value))
    return "" if value is None else json.dumps(value)


def normalized(text: str, forms: Sequence[str]) -> str:
    if "unicode" in forms and not text.isascii():
        text = unicodedata.normalize("NFKC", _TYPOGRAPHIC.sub(lambda match: _PLAIN[match[0]], text))
    if "case" in forms:
        text = text.casefold()
    return " ".join(text.split()) if "space" in forms else text


def _in_word(character: str) -> bool:
    return bool(character) and unicodedata.category(character)[0] in "LNM" and not _UNSPACED.match(character)


def _joined(edge: str, beyond: str) -> bool:
    """Whether a word goes on past its edge. The 14 of 14.5 or 14,000 is not a whole word."""
    in_number = edge.isdigit() and beyond[:1] in (".", ",") and beyond[1:].isdigit()
    return in_number or (_in_word(edge) and _in_word(beyond[:1]))


def find(term: str, text: str, whole_words: bool) -> int:
    """Where the term first is, or -1. Written out because RE2's word boundary knows only ASCII."""
    start = text.find(term)
    while whole_words and start >= 0:
        end = start + len(term)
        if not _joined(term[0], text[max(0, start - 2) : start][::-1]) and not _joined(term[-1], text[end : end + 2]):
            break
        start = text.find(term, start + 1)
    return start


def extracted(pattern: str, value: Any) -> list[str]:
    return [match for match in compile_pattern(pattern).findall(storable(text_of(value))) if match]
