"""Hiding names that would tell a reviewer which system wrote a text.

Every name is hidden in every item, whoever wrote it, so a mask says nothing about the author either.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any

from reviewapp.core.blinding import is_turns

MASK = "[hidden name]"

_VERSION = r"(?:[- ]?\d[\w-]*(?:\.\d[\w-]*)*)?(?:[- ](?:Opus|Sonnet|Haiku|Pro|Flash|Ultra|Turbo|mini)(?: \d[\d.]*\b)?)?"
_MODELS = "ChatGPT|GPT|Claude|Gemini|Gemma|Bard|Llama|Mistral|Mixtral|Qwen|DeepSeek|Grok|Copilot|Vicuna|Falcon|Kimi"
_MODEL = f"(?:{_MODELS}){_VERSION}"
_MAKERS = (
    "OpenAI|Anthropic|Google(?: DeepMind)?|DeepMind|Meta(?: AI)?|Mistral AI|Alibaba(?: Cloud)?|xAI|Microsoft|Cohere"
)
_SELF = r"I am|I['’]m|I was|my name is|call me|you are|you['’]re (?:chatting|talking|speaking) (?:with|to)"
_MADE_BY = (
    r"(?:made|created|developed|trained|built|designed|provided|powered) by"
    r"|based on(?: the)?|(?:model|assistant|AI) from"
)
_FIRST_PERSON = rf"{_SELF}|as an? (?:AI|assistant|(?:large )?language model)"
_SAME_SENTENCE = r"(?:[^.!?\n]|\.\d){0,120}?"
_ANY_SELF = re.compile(rf"\b(?:{_FIRST_PERSON}|as \w)", re.IGNORECASE)
# Names for a part in an experiment, which are ordinary words in a reply.
_ROLES = frozenset(
    "agent assistant baseline base candidate control current default draft final gold human latest local main model "  # noqa: SIM905
    "original previous prod production reference rival staging system test".split()
)
_NOT_THE_SYSTEM = ("user", "human", "tool", "function")


def _alternatives(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(set(names), key=lambda name: (-len(name), name)))) or "(?!)"


def _is_coined(name: str) -> bool:
    return bool(re.search(r"[\d_/:-]|[a-z][A-Z]", name))


@lru_cache(maxsize=32)
def _patterns(systems: tuple[str, ...], listed: tuple[str, ...]) -> tuple[re.Pattern[str], ...]:
    """Introductions, makers, systems' names, and the project's own list. Each has a group `name`."""
    # A name may come with the path of its host, as in vendor/model.
    names = {part for system in systems for part in (system, system.rpartition("/")[2])}
    names = {name for name in names if len(name) >= 4 and re.search(r"[^\W\d]", name) and name.casefold() not in _ROLES}
    words = [spelling for name in names if not _is_coined(name) for spelling in (name.title(), name.upper())]
    own = rf"(?P<name>{_alternatives(names)}|{_MODEL})"
    return tuple(
        re.compile(pattern, re.IGNORECASE)
        for pattern in (
            rf"\b(?:{_SELF}|(?P<as>as)) \**{own}(?!\w)(?(as)(?=\**,))",
            rf"\b(?:{_FIRST_PERSON})\b{_SAME_SENTENCE}\b(?:{_MADE_BY}) (?P<name>{_MAKERS}|{_MODEL})\b",
            rf"(?<!\w)(?P<name>{_alternatives(filter(_is_coined, names))}|(?-i:{_alternatives(words)}))(?!\w)",
            rf"(?<!\w)(?P<name>{_alternatives(listed)})(?!\w)",
        )
    )


def _strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _strings(entry, change) for key, entry in value.items()}
    if isinstance(value, list):
        return [_strings(entry, change) for entry in value]
    return change(value) if isinstance(value, str) else value


class Masker:
    """For one blinded item. `mask` is hidden everywhere in it, and `keep` nowhere."""

    def __init__(self, item: dict[str, Any], systems: Sequence[str], mask: Sequence[str], keep: Sequence[str]) -> None:
        self._item, self._keep, self._has_list = item, {name.casefold() for name in keep}, bool(mask)
        self._introductions, self._makers, self._systems, self._listed = _patterns(tuple(systems), tuple(mask))

    def masked_item(self) -> dict[str, Any]:
        written = ("output", "rival")
        return {
            name: self.masked(value) if name in written else self._in_context(value)
            for name, value in self._item.items()
        }

    def masked(self, written: Any) -> Any:
        """For what a system wrote."""
        return _strings(written, self._in_writing)

    def _in_context(self, value: Any) -> Any:
        if is_turns(value):
            return [self._as_given(t) if t["role"].casefold() in _NOT_THE_SYSTEM else self.masked(t) for t in value]
        return self._as_given(value)

    def _as_given(self, value: Any) -> Any:
        return _strings(value, lambda text: self._hide(self._listed, text)) if self._has_list else value

    def _in_writing(self, text: str) -> str:
        if _ANY_SELF.search(text):
            text = self._hide(self._introductions, self._hide(self._makers, text))
        return self._as_given(self._hide(self._systems, text, unless_topic=True))

    def _hide(self, pattern: re.Pattern[str], text: str, *, unless_topic: bool = False) -> str:
        def hidden(match: re.Match[str]) -> str:
            name = match["name"].casefold()
            if name in self._keep or (unless_topic and name in self._given_text):
                return match[0]
            return text[match.start() : match.start("name")] + MASK + text[match.end("name") : match.end()]

        return pattern.sub(hidden, text)

    @cached_property
    def _given_text(self) -> str:
        """A name that the user or the evidence brings up is the topic, and any system would use it."""
        question = self._item["input"]
        if is_turns(question):
            question = [turn["text"] for turn in question if turn["role"].casefold() in _NOT_THE_SYSTEM]
        return str([question, self._item["evidence"], self._item.get("rival_evidence")]).casefold()
