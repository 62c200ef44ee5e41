"""Checking a record's own fields, and working out which candidate it is."""

import hashlib
import json
import math
import re
from typing import Any

from reviewapp.cases.intake import Incoming
from reviewapp.core.blinding import is_conversation, message_text
from reviewapp.core.decision import RISKS
from reviewapp.core.errors import BadInput
from reviewapp.core.evidence import read_evidence
from reviewapp.core.text import listed, read_name, shown
from reviewapp.core.times import read_time
from reviewapp.exchange.files import MAX_ROW_CHARACTERS

MAX_NESTING = 64
_SHARED_WITH_RIVAL = ("id", "input", "evidence", "reference", "run", "tags", "risk", "time")
_RIVALS_OWN = {"system", "run", "output", "evidence", "trace", "state", "meta", "latency", "cost"}

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))
_CANONICAL = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), sort_keys=True)


def read_candidate(record: dict[str, Any]) -> Incoming:
    _check_nesting(record)
    content = _content(record)
    details = {name: read(record[name]) for name, read in _DETAILS.items() if record.get(name) not in (None, "")}
    source_id = _id(record.get("id"))
    try:
        text = _ENCODER.encode(content)
        # The order of keys is kept for display, but must not make a new revision.
        plain = all(isinstance(value, str) for name, value in content.items() if name != "evidence")
        digest = _hash(text if plain else _CANONICAL.encode(content))
        size = len(text) + (len(_ENCODER.encode(details)) if details else 0)
    except UnicodeEncodeError:
        raise BadInput("the text holds half of a surrogate pair, such as an emoji that was cut in two") from None
    except ValueError:
        raise BadInput("a number is too large to store") from None
    if size > MAX_ROW_CHARACTERS:
        raise BadInput(f"the record is longer than the limit of {MAX_ROW_CHARACTERS:,} characters")
    if source_id is not None:
        case_key = _hash(f"id:{source_id}")
    else:
        case_key = _hash("input:" + _CANONICAL.encode(content["input"])) if "input" in content else digest
    system, run = read_name(record.get("system"), "system"), read_name(record.get("run"), "run")
    return Incoming(case_key, source_id, system, run, digest, text, details)


def read_rival(record: dict[str, Any]) -> Incoming | None:
    """The second candidate of a pair. It has the record's case, and its own system and output."""
    rival = record.get("rival")
    if rival is None:
        return None
    if not isinstance(rival, dict) or rival.keys() - _RIVALS_OWN or not rival.keys() & {"output", "trace"}:
        raise BadInput(f"rival must be an object with an output, and may have {listed(sorted(_RIVALS_OWN))}")
    shared = {name: record[name] for name in _SHARED_WITH_RIVAL if name in record}
    return read_candidate(shared | rival | {"system": rival.get("system") or "rival"})


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _check_nesting(record: dict[str, Any]) -> None:
    level: list[Any] = [record]
    for _ in range(MAX_NESTING):
        level = [
            child
            for node in level
            for child in (node.values() if isinstance(node, dict) else node)
            if isinstance(child, (dict, list))
        ]
        if not level:
            return
    raise BadInput(f"the record is nested more than {MAX_NESTING} levels deep")


def _id(value: Any) -> str | int | None:
    text = read_name(value, "id", limit=1000)
    return value if type(value) is int else text or None


def _content(record: dict[str, Any]) -> dict[str, Any]:
    trace = record.get("trace")
    if trace not in (None, []) and not is_conversation(trace):
        raise BadInput(f"trace must be a list of messages, each with a role, not {shown(trace)}")
    output = record.get("output")
    if trace and output in (None, ""):
        replies = [message_text(turn) for turn in trace if turn.get("role") == "assistant"]
        output = next((reply for reply in reversed(replies) if reply), "")
    elif "output" not in record:
        raise BadInput("the record has no output (name the field that holds it with --map output=PATH)")
    optional = {
        "input": record.get("input"),
        "evidence": None if record.get("evidence") in (None, "") else read_evidence(record["evidence"]),
        "trace": trace,
        "state": record.get("state"),
        "reference": record.get("reference"),
    }
    # An empty list is kept: to a check, "nothing was retrieved" differs from "we were not told".
    return {"output": output} | {name: value for name, value in optional.items() if value not in (None, "")}


def _object(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadInput(
            f"{name} must be an object of names and values (map a column to {name}.NAME), not {shown(value)}"
        )
    return {key: entry for key, entry in value.items() if entry is not None}


def _risk(value: Any) -> str:
    risk = str(value).strip().casefold()
    if risk not in RISKS:
        raise BadInput(f"risk {shown(value)} is not one of {listed(RISKS)}")
    return risk


def read_number(value: Any, what: str) -> float:
    text = str(value).strip()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise BadInput(f"{what} {shown(value)} could be a decimal or thousands; write it with a point or no separator")
    if grouped := re.fullmatch(r"(\d{1,3}(?:([,.\s'])\d{3})+)(?!\2)[.,](\d+)", text):
        text = grouped[1].replace(grouped[2], "") + "." + grouped[3]
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise BadInput(f"{what} must be a number, 0 or more, not {shown(value)}")
    return number


_DETAILS: dict[str, Any] = {
    "tags": lambda value: {name.strip().casefold(): tag for name, tag in _object("tags", value).items()},
    "risk": _risk,
    "time": lambda value: read_time(value).isoformat(),
    "meta": lambda value: _object("meta", value),
    "latency": lambda value: read_number(value, "latency"),
    "cost": lambda value: read_number(value, "cost"),
}
