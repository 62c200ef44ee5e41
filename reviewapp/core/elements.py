"""The elements that an `each:` claim applies to."""

import re
from typing import Any, NamedTuple

from reviewapp.core.blinding import blinded_messages, is_conversation
from reviewapp.core.checks.documents import opened
from reviewapp.core.checks.findings import Settled
from reviewapp.core.checks.paths import judged_path

MAX_ELEMENTS = 200

_CODE_BLOCK = re.compile(r"(^```.*?^```)", re.MULTILINE | re.DOTALL)
_SENTENCE_END = re.compile(r"""[.!?؟][\"'”’)*]*(?: ?\[[\w, ]{1,40}\]){0,9}\s+|[。！？]""")
_NO_END = re.compile(r"(?:^|[\s(.])(?:[A-Za-z]|Mrs?|Ms|Dr|Prof|St|No|Inc|Ltd|Fig|vs|approx)\.\s+$")
_RUN_IN_NUMBER = re.compile(r"[:.!?]\s+\d{1,3}\.\s+$")
_LIST_MARK = re.compile(r"^\s*(?:[-*+•>#]+|\d{1,3}[.)])\s+")


class Element(NamedTuple):
    """`position` counts from 1."""

    position: int
    value: Any


# Stands in where the list is missing or too long, so that the claim is neither passed nor left unanswerable.
NO_LIST = Element(0, None)
NO_LIST_WHY = f"The record has no list of up to {MAX_ELEMENTS} elements where this claim looks for one."


def elements_of(record: dict[str, Any], path: str) -> list[Element]:
    """A list gives its entries, and a text its sentences."""
    try:
        found = opened(judged_path(path).pick(record))
    except Settled:
        return [NO_LIST]
    if isinstance(found, str):
        found = sentences(found)
    if not isinstance(found, list) or len(found) > MAX_ELEMENTS:
        return [NO_LIST]
    return [Element(*entry) for entry in enumerate(found, 1)]


def with_element(record: dict[str, Any], element: Element | None) -> dict[str, Any]:
    return record | {"element": element.value} if element else record


def blinded_element(value: Any) -> Any:
    """A logged message names its model."""
    return blinded_messages([value]) if is_conversation([value]) and "role" in value else value


def sentences(text: str) -> list[str]:
    """A line break ends a sentence too, and a block of code counts as one."""
    found: list[str] = []
    for index, block in enumerate(_CODE_BLOCK.split(text)):
        found += [block] if index % 2 else [part for line in block.splitlines() for part in _split(line)]
    return [sentence.strip() for sentence in found if any(map(str.isalnum, sentence))]


def _split(line: str) -> list[str]:
    line = _LIST_MARK.sub("", line)
    ends = [
        end
        for match in _SENTENCE_END.finditer(line)
        if not line[(end := match.end()) : end + 1].islower()
        and not any(pattern.search(line, max(0, end - 20), end) for pattern in (_NO_END, _RUN_IN_NUMBER))
    ]
    return [_LIST_MARK.sub("", line[start:end]) for start, end in zip([0, *ends], [*ends, len(line)], strict=True)]
