"""JSON that arrives as text."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NoReturn


@dataclass(frozen=True)
class NotJson:
    cause: str


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


_decode = json.JSONDecoder(parse_constant=_refuse_constant).decode


@lru_cache(maxsize=4)
def parse(text: str) -> Any:
    """Cached so that a record's checks parse its output once. They share the result, and must not change it."""
    try:
        return _decode(text)
    except ValueError as error:
        return NotJson(str(error))
    except RecursionError:
        return NotJson("it is nested too deeply")


def decoded(value: Any) -> Any:
    """The JSON that a text holds, or else the value as it is."""
    if isinstance(value, str) and not isinstance(document := parse(value), NotJson):
        return document
    return value


def opened(value: Any) -> Any:
    """Like `decoded`, but only for objects and lists: "4" stays text."""
    document = decoded(value)
    return document if isinstance(document, (dict, list)) else value
