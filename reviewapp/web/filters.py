"""Template filters, built in to every template."""

from datetime import datetime, timedelta
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator
from django.utils.timesince import timesince

from reviewapp.core.answers import turned_value
from reviewapp.core.blinding import is_turns
from reviewapp.core.decision import ACCEPT, CAUSES, HUMAN_REVIEW, REJECT
from reviewapp.core.judge_prompt import as_text
from reviewapp.core.scale import FAIL, NON_LABELS, PASS, TIE, UNKNOWN, A, B
from reviewapp.core.spending import money
from reviewapp.projects.models import ClaimVersion
from reviewapp.reports import findings
from reviewapp.reviews.progress import COUNT_UP_TO
from reviewapp.web.rendering import lay_out, render_value

register = template.Library()
register.filter("rendered", render_value)
register.simple_tag(lay_out)
register.filter("percent", findings.percent)
register.filter("coefficient", findings.coefficient)
register.filter("money", money)

DECISION_NAMES = {ACCEPT: "Accepted", HUMAN_REVIEW: "For human review", REJECT: "Rejected"}
_ANSWER_NAMES = {PASS: "Pass", FAIL: "Fail", UNKNOWN: "Insufficient evidence"}
_PAIR_NAMES = {A: "A is better", B: "B is better", TIE: "Tie"}


@register.filter
def answer_name(value: str, claim: ClaimVersion | None = None) -> str:
    return (_ANSWER_NAMES | (_PAIR_NAMES if claim and claim.pairwise else {})).get(value, value)


register.filter("turned", turned_value)


@register.filter
def tone(value: str, claim: ClaimVersion) -> str:
    return "warn" if value in NON_LABELS else {True: "good", False: "bad", None: "plain"}[claim.scale.passes(value)]


@register.filter
def decision_name(decision: str) -> str:
    return DECISION_NAMES[decision]


@register.filter
def decision_tone(decision: str) -> str:
    return {ACCEPT: "good", HUMAN_REVIEW: "warn", REJECT: "bad"}[decision]


@register.filter
def cause_words(why: str) -> str:
    return CAUSES[why].words


@register.filter
def breakable(code: str) -> SafeString:
    """Lets a long label wrap after its underscores."""
    return mark_safe(escape(code).replace("_", "_<wbr>"))


@register.filter
def ago(moment: datetime) -> str:
    return "just now" if timezone.now() - moment < timedelta(minutes=1) else f"{timesince(moment, depth=1)} ago"


@register.filter
def words(code: str) -> str:
    text = code.replace("_", " ")
    return text[:1].upper() + text[1:]


@register.filter
def number(value: int) -> str:
    return f"{value:,}"


@register.filter
def items_left(count: int) -> str:
    return f"{COUNT_UP_TO:,}+" if count > COUNT_UP_TO else number(count)


@register.filter
def spoken(value: Any) -> Any:
    """A logged reply as its text alone."""
    return "\n\n".join(turn["text"] for turn in value) if is_turns(value) else value


@register.filter
def gist(value: Any, length: int = 400) -> str:
    """Of a conversation, the user's last words, with those before if they are no more than "Yes, please"."""
    if is_turns(value):
        said = [turn["text"] for turn in value if turn["role"] == "user"] or [value[-1]["text"]]
        value = " … ".join(said[-2:] if len(said[-1]) < 40 else said[-1:])
    return Truncator(as_text(value)[: 2 * length]).chars(length)


@register.filter
def excerpt(item: dict[str, Any]) -> str:
    return gist(item["input"] or item["output"], 140)


@register.filter
def along(value: float, signed: bool = False) -> str:
    """A position on a chart whose axis runs from 0 to 1, or if `signed` from −0.5 to 0.5."""
    return f"{min(max(value + 0.5 * bool(signed), 0), 1) * 100:.2f}%"


@register.filter
def whole_percent(share: float) -> str:
    return f"{share:.0%}"


@register.filter
def narrowed(address: str, query: str) -> str:
    return address and f"{address}&{query}"


@register.filter
def pairs(mapping: dict[str, Any] | None) -> list[tuple[str, Any]]:
    """For a mapping with users' names as keys, one of which may be "items"."""
    return list(mapping.items()) if mapping else []


@register.filter
def stratum_name(name: str) -> str:
    decision, _, _ = name.partition(" ")
    return DECISION_NAMES.get(decision, decision) + name.removeprefix(decision)
