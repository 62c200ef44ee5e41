"""Validating what a person says about a claim."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reviewapp.core.errors import BadInput
from reviewapp.core.scale import UNKNOWN, A, B, Scale, spelling
from reviewapp.core.text import MAX_NOTE, listed, shown, storable

MAX_QUOTE = 2000
_SIDES = {"output": "rival", "evidence": "rival_evidence", "trace": "rival_trace"}
_OTHER_SIDE = _SIDES | {second: first for first, second in _SIDES.items()}
QUOTE_SOURCES = ("input", "reference", *_OTHER_SIDE)


class Answer(NamedTuple):
    value: str
    reason: str = ""
    note: str = ""
    quote: str = ""
    quoted_from: str = ""

    def turned(self, swapped: bool) -> "Answer":
        """The same answer about a pair, seen from the other side. Turning it twice gives it back."""
        if not swapped:
            return self
        source = _OTHER_SIDE.get(self.quoted_from, self.quoted_from)
        return self._replace(value=turned_value(self.value, swapped), quoted_from=source)


def turned_value(value: str, swapped: bool) -> str:
    return {A: B, B: A}.get(value, value) if swapped else value


def read_value(given: object, scale: Scale) -> str:
    """A person's answer is one of the claim's labels, or UNKNOWN."""
    if given is None or given == "":
        raise BadInput("choose an answer")
    value = scale.read(given)
    if value is None or (value != UNKNOWN and value not in scale.labels):
        raise BadInput(f"{shown(given)} is not one of {listed([*scale.labels, UNKNOWN])}")
    return value


def read_note(given: object, what: str = "note", limit: int = MAX_NOTE) -> str:
    if given is None:
        return ""
    if not isinstance(given, str) or len(given) > limit:
        raise BadInput(f"the {what} must be text of at most {limit:,} characters")
    return storable(given).strip()


def read_answer(given: object, scale: Scale, reasons: Sequence[str], *, imported: bool = False) -> Answer:
    """Labels made elsewhere need no reason code, and may have one on any value."""
    fields = given if isinstance(given, Mapping) else {"value": given}
    if strays := fields.keys() - Answer._fields:
        raise BadInput(f"a label has only {listed(Answer._fields)}, not {listed(map(shown, sorted(strays)))}")
    value = read_value(fields.get("value"), scale)
    reason = read_note(str(fields.get("reason") or ""), "reason")
    if reason and (reasons or not imported):
        codes = {spelling(code): code for code in reasons}
        if spelling(reason) not in codes:
            raise BadInput(f"{shown(reason)} is not a reason code of this claim ({listed(reasons) or 'it has none'})")
        reason = codes[spelling(reason)]
    if not imported:
        if reasons and not reason and scale.passes(value) is False:
            raise BadInput(f"a failing label needs a reason ({listed(reasons)})")
        if reason and not takes_reason(value, scale):
            raise BadInput(f"{value} is not a failing label, so it takes no reason")
    quote, source = read_note(fields.get("quote"), "quote", MAX_QUOTE), fields.get("quoted_from") or ""
    if source not in ("", *QUOTE_SOURCES):
        raise BadInput(f"quoted_from is {shown(source)}, which is not one of {listed(QUOTE_SOURCES)}")
    return Answer(value, reason, read_note(fields.get("note")), quote, source if quote else "")


def takes_reason(value: str, scale: Scale) -> bool:
    return value != UNKNOWN and not scale.passes(value)
