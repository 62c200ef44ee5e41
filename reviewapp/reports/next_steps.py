"""What is waiting for people, and where more labels would help most."""

from typing import Any

from django.db.models import Count, Min

from reviewapp.cases.scope import Scope
from reviewapp.core import plans
from reviewapp.core.decision import RISKS
from reviewapp.projects.models import ClaimVersion
from reviewapp.reports.samples import Sample
from reviewapp.reviews.disputes import open_disputes
from reviewapp.reviews.models import Item, Queue, Seat
from reviewapp.reviews.sampling import can_extend

MORE_LABELS = 50


def backlog(scope: Scope) -> list[dict[str, Any]]:
    """Highest risk first. Reviews are unfilled seats, and their age is their item's."""
    seats = Seat.objects.filter(scope.matches("candidate__"), state__in=Seat.UNFILLED)
    seats = seats.filter(queue__in=scope.project.queues.filter(state__in=Queue.LIVE))
    disputes = open_disputes(scope.project).filter(scope.matches("subject__candidate__")).order_by()
    reviews = list(seats.values_list("candidate__risk").annotate(Count("id"), Min("item")))
    made = dict(Item.objects.filter(id__in=[item for *_, item in reviews]).values_list("id", "created_at"))
    waiting = {
        "reviews": [(risk, count, made[item]) for risk, count, item in reviews if item in made],
        "disputes": list(disputes.values_list("subject__candidate__risk").annotate(Count("id"), Min("opened_at"))),
    }
    found = {kind: {risk: (n, oldest.isoformat()) for risk, n, oldest in rows} for kind, rows in waiting.items()}
    return [
        {"risk": risk or None}
        | {
            name: value
            for kind in found
            for name, value in zip((kind, f"{kind}_since"), found[kind].get(risk, (0, None)), strict=True)
        }
        for risk in (*reversed(RISKS), "")
        if any(risk in rows for rows in found.values())
    ]


def next_labels(samples: dict[ClaimVersion, Sample]) -> dict[str, Any] | None:
    """For the claim whose pass rate they would narrow most. None without a random sample to add to."""
    options = [_option(claim, sample) for claim, sample in samples.items() if claim.passing and sample.sizes]
    return max(options, key=lambda option: (option["before"] or 1) - (option["after"] or 1), default=None)


def _option(claim: ClaimVersion, sample: Sample) -> dict[str, Any]:
    references, strata = sample.rows["reference"], {}
    verdicts = {
        name: verdict for queue in sample.queues for name, verdict in queue.strata.values_list("name", "verdict")
    }
    for name, size in (sample.sizes or {}).items():
        here = references[sample.rows["stratum"] == name]
        passes, answered = int(here.isin(claim.passing).sum()), int(here.isin(claim.labels).sum())
        verdict = verdicts.get(name.split(": ", 1)[-1] if len(sample.queues) > 1 else name)
        strata[name] = plans.Stratum(int(size), verdict, int(here.notna().sum()), passes, answered - passes)
    found, queue = plans.next_labels(strata, MORE_LABELS), sample.queues[-1]
    return {
        "claim": claim.key,
        "queue": queue.name,
        "unstarted": max(0, queue.items.count() - sample.rows["item"].nunique()) if sample.unfinished else 0,
        "extendable": can_extend(queue),
        "allocation": {name: count for name, count in found["allocation"].items() if count},
        "before": found["before"]["pass_rate"],
        "after": found["after"]["pass_rate"],
    }
