"""What a draw would buy, before it is made."""

from collections.abc import Iterator
from typing import Any

from reviewapp.core import plans
from reviewapp.core.decision import ACCEPT
from reviewapp.core.stats import audits
from reviewapp.core.text import counted
from reviewapp.reports.findings import percent, points
from reviewapp.reviews.draws import Plan, Purpose
from reviewapp.reviews.sampling import Blueprint

MAX_ROWS = 15
_NO_ESTIMATE = "Its labels enter no estimate for the traffic."


def strata_rows(planned: Blueprint) -> list[dict[str, Any]]:
    """Those that give the most items first."""
    drawn, strata = planned.allocation, planned.strata
    names = sorted(strata, key=lambda name: (-drawn.get(name, 0), strata[name].size, name))[:MAX_ROWS]
    return [{"name": name, "size": strata[name].size, "drawn": drawn.get(name, 0)} for name in names]


def what_it_buys(plan: Plan, planned: Blueprint) -> str:
    if plan.purpose == Purpose.AUDIT:
        return _audit_promise(plan.limit, planned.allocation[ACCEPT], planned.strata[ACCEPT].size)
    if plan.purpose == Purpose.DISCOVERY:
        reached = sum(map(bool, planned.allocation.values()))
        return f"It reaches {reached:,} of {counted(len(planned.strata), 'slice')}. {_NO_ESTIMATE}"
    if plan.purpose != Purpose.CALIBRATION:
        return _NO_ESTIMATE
    expected = plans.preview(planned.strata, planned.allocation)
    if expected["pass_rate"] is None:
        return f"It needs at least {counted(len(planned.strata), 'item')}, one from each stratum, to estimate anything."
    what = "win rates" if planned.claims[0].pairwise else "the pass rate"
    sentence = f"Expect {what} to within about ±{points(expected['pass_rate'])}"
    if expected["false_accept"] is not None:
        sentence += f", and false accepts to within ±{points(expected['false_accept'])}"
    informed = any(part.passes or part.fails for part in planned.strata.values())
    return f"{sentence}, going by {'the labels so far' if informed else 'a typical judge'}."


def _audit_promise(limit: float | None, size: int, accepted: int) -> str:
    plan = audits.audit_plan(limit, size, accepted) if limit else None
    if size == accepted:
        allowed = f" It meets the limit with up to {counted(plan.escapes_allowed, 'escape')}." if plan else ""
        return f"That is every accepted item, so the result is exact.{allowed}"
    if plan is None:
        return f"With no escapes, it would show that at most {percent(audits.escape_bound(0, size))} are bad."
    allowed = f"up to {counted(plan.escapes_allowed, 'escape')}" if plan.escapes_allowed else "no escapes"
    chance = f"{plan.chance_at_half_limit:.0%}"
    return f"It meets the limit with {allowed}. A system at half the limit manages that {chance} of the time."


def preview_lines(plan: Plan, planned: Blueprint) -> Iterator[str]:
    yield f"It would draw {sum(planned.allocation.values()):,} of {len(planned.frame):,}:"
    yield from (f"  {row['name']:<40} {row['drawn']:>7,} of {row['size']:,}" for row in strata_rows(planned))
    yield what_it_buys(plan, planned)
