"""The grades, labels and rulings that a record brings from elsewhere."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import ValidationError

from reviewapp.cases.intake import Incoming
from reviewapp.core.answers import read_answer, read_note, read_value
from reviewapp.core.claim_spec import MAX_LABELS, ClaimSpec
from reviewapp.core.elements import MAX_ELEMENTS, NO_LIST, Element, elements_of
from reviewapp.core.errors import BadInput
from reviewapp.core.judge_reply import read_reply
from reviewapp.core.scale import FAIL, NON_LABELS, PAIR_LABELS, PASS, Scale, spelling
from reviewapp.core.text import counted, listed, read_name, shown, slug, storable
from reviewapp.exchange.records import read_number
from reviewapp.projects.models import ClaimVersion

MAX_SOURCES = 10_000


class Verdict(NamedTuple):
    """`source` is the grader or reviewer, and is empty for a ruling. `values` starts with the verdict itself."""

    kind: str
    claim: str
    source: str
    values: tuple[Any, ...]
    on_pair: bool
    path: str = ""
    element: Element | None = None

    @property
    def name(self) -> str:
        where = f" (element {self.element.position})" if self.element else ""
        return ".".join(filter(None, self[:3])) + where


class VerdictReader:
    """With `learning`, verdicts on claims that the rubric lacks are noted for `inferred_claims`, not refused."""

    def __init__(self, claims: list[ClaimVersion], *, learning: bool) -> None:
        self._claims = {claim.key.casefold(): claim for claim in claims}
        self._learning = learning
        self._unknown: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._unpaired: set[str] = set()
        self.sources: dict[tuple[str, str, str], str] = {}

    def read(self, record: dict[str, Any], candidate: Incoming) -> list[Verdict]:
        verdicts, paired = [], record.get("rival") is not None
        for kind, key, source, given in _entries(record):
            claim = self._claims.get(key.strip().casefold())
            try:
                if claim is None:
                    self._learn(key.strip(), given, paired)
                elif claim.pairwise and not paired:
                    raise BadInput("the claim is pairwise, but the record has no rival")
                else:
                    who = (kind, claim.key, self._source(kind, claim, source))
                    parts = _by_element(given, candidate, claim.each) if claim.each else [(None, given)]
                    verdicts += [
                        Verdict(*who, _READ[kind](part, claim), claim.pairwise, claim.each, element)
                        for element, part in parts
                    ]
            except BadInput as error:
                raise BadInput(f"{'.'.join(filter(None, (kind, key, source)))}: {error}") from error
        return verdicts

    def _source(self, kind: str, claim: ClaimVersion, name: str) -> str:
        """The first spelling met stands for all that differ from it only in case."""
        key = (kind, claim.key, name.strip().casefold())
        if key not in self.sources:
            if kind != "final" and not read_name(name, "the name"):
                raise BadInput("the name is empty")
            if len(self.sources) >= MAX_SOURCES:
                raise BadInput(f"one import may name {MAX_SOURCES:,} graders and reviewers, counted per claim")
            self.sources[key] = name.strip()
        return self.sources[key]

    def _learn(self, key: str, given: Any, paired: bool) -> None:
        if not self._learning:
            keys = listed(claim.key for claim in self._claims.values())
            raise BadInput(f"the project has no claim {shown(key)} (claims: {keys})")
        known = next((name for name in self._unknown if name.casefold() == key.casefold()), None)
        seen = self._unknown[known or slug(key, "the claim")]
        if not paired:
            self._unpaired.add(known or key)
        value = given.get("value") if isinstance(given, dict) else given
        if value is not None and str(value).strip().upper() not in NON_LABELS:
            seen.setdefault(spelling(value), read_name(value, "a label"))
        if len(seen) > MAX_LABELS:
            raise BadInput(f"more than {MAX_LABELS} different labels; is this the right column?")

    def inferred_claims(self) -> list[ClaimSpec]:
        return [_infer(key, sorted(seen.values()), key not in self._unpaired) for key, seen in self._unknown.items()]


def _infer(key: str, labels: list[str], paired: bool) -> ClaimSpec:
    """Pairwise or binary if the labels say so. Otherwise nominal: order and pass line are the lead's to give."""
    if paired and all(Scale(PAIR_LABELS).read(label) for label in labels):
        return ClaimSpec(key=key, kind="pairwise")
    if all(Scale().read(label) for label in labels):
        return ClaimSpec(key=key)
    try:
        return ClaimSpec(key=key, kind="nominal", labels=labels)
    except ValidationError:
        raise BadInput(
            f"the labels of claim {key} ({listed(labels)}) are not enough to tell its scale; "
            "describe the claim in a project file and run `reviewapp apply` first"
        ) from None


def _by_element(given: Any, candidate: Incoming, path: str) -> list[tuple[Element | None, Any]]:
    """A blank leaves that element without a verdict."""
    elements = elements_of(json.loads(candidate.content) | candidate.details, path)
    if elements == [NO_LIST]:
        raise BadInput(f"the claim applies to each of {path}, but the record has no list of up to {MAX_ELEMENTS} there")
    if not isinstance(given, list) or len(given) != len(elements):
        needed = counted(len(elements), "verdict")
        raise BadInput(f"needs a list of {needed}, one for each of {path} in order, not {shown(given)}")
    return [(element, part) for element, part in zip(elements, given, strict=True) if not _is_blank(part)]


def _is_blank(given: Any) -> bool:
    if isinstance(given, dict):
        return all(_is_blank(part) for part in given.values())
    return given is None or (isinstance(given, str) and not given.strip())


def _entries(record: dict[str, Any]) -> Iterator[tuple[str, str, str, Any]]:
    for kind, shape in (("grade", "grade.CLAIM.GRADER"), ("label", "label.CLAIM.REVIEWER"), ("final", "final.CLAIM")):
        for key, entry in _named(record.get(kind), kind, shape).items():
            sources = {"": entry} if kind == "final" else _named(entry, f"{kind}.{key}", shape)
            for source, given in sources.items():
                # An empty reply is still a reply: the judge abstained.
                if not _is_blank(given) or (isinstance(given, dict) and given.get("raw") is not None):
                    yield kind, key, source, given


def _named(value: Any, what: str, shape: str) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if _is_blank(value):
        return {}
    raise BadInput(
        f"{what} holds {shown(value)}, but a verdict belongs under {shape}; say whose it is with --map {shape}=PATH"
    )


def _parts(given: Any, allowed: tuple[str, ...]) -> dict[str, Any]:
    parts = given if isinstance(given, dict) else {"value": given}
    if strays := parts.keys() - allowed:
        raise BadInput(f"may have {listed(allowed)}, but not {listed(map(shown, sorted(strays)))}")
    return parts


def _grade(given: Any, claim: ClaimVersion) -> tuple[Any, ...]:
    parts = _parts(given, ("value", "score", "raw", "reason"))
    score = None if _is_blank(parts.get("score")) else read_number(parts["score"], "the score")
    raw, reason = parts.get("raw"), storable(str(parts.get("reason") or ""))
    if not isinstance(raw, str | None):
        raise BadInput(f"raw must be the judge's reply as text, not {shown(raw)}")
    if not _is_blank(parts.get("value")):
        outcome = claim.scale.read(parts["value"])
        if outcome is None:
            raise BadInput(f"{shown(parts['value'])} is not one of {listed([*claim.labels, *NON_LABELS])}")
    elif raw is not None:
        reading = read_reply(raw, claim.scale)
        outcome, reason = reading.outcome, reason or reading.reason
    elif score is not None:
        if claim.kind != "binary" or score > 1:
            raise BadInput("a score with no value must be from 0 to 1, on a binary claim")
        outcome = PASS if score >= claim.threshold else FAIL
    else:
        raise BadInput("needs a value, a score or a raw reply")
    return outcome, score, reason, storable(raw or "")


def _label(given: Any, claim: ClaimVersion) -> tuple[Any, ...]:
    return tuple(read_answer(given, claim.scale, claim.reason_codes, imported=True))


def _ruling(given: Any, claim: ClaimVersion) -> tuple[Any, ...]:
    parts = _parts(given, ("value", "rationale"))
    return read_value(parts.get("value"), claim.scale), read_note(parts.get("rationale"), "rationale")


_READ = {"grade": _grade, "label": _label, "final": _ruling}
