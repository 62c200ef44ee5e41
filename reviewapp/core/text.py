"""Rules for the names and free text that people and judges write."""

import re
from collections.abc import Iterable

from reviewapp.core.errors import BadInput

MAX_NAME = 150
MAX_NOTE = 10_000
SLUG_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Replace the characters that a database's text column cannot hold."""
    return _UNSTORABLE.sub("\ufffd", text)


def slug(text: str, what: str) -> str:
    """A name that goes into addresses."""
    if not re.fullmatch(SLUG_PATTERN, text):
        raise BadInput(f"{what} {shown(text)} must be 1 to 64 letters, digits, - or _, starting with a letter or digit")
    return text


def shown(value: object) -> str:
    """A value as a message quotes it: short, and with control characters escaped."""
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def listed(names: Iterable[object]) -> str:
    return ", ".join(map(str, names))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def read_name(value: object, what: str, limit: int = MAX_NAME) -> str:
    if value is None:
        return ""
    if isinstance(value, (dict, list)):
        raise BadInput(f"{what} must be text or a number, not {shown(value)}")
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
    if len(text) > limit or (not text.isprintable() and re.search("[\x00-\x1f\ud800-\udfff]", text)):
        raise BadInput(f"{what} {shown(text)} must be one line of at most {limit} characters")
    return text
