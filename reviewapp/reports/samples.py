"""Choosing the labelled items that a claim's graders are scored on."""

from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd
from django.db.models import Max, Min

from reviewapp.cases.models import Candidate, Subject
from reviewapp.core.sampling import BLOCK_SIZE
from reviewapp.core.text import counted
from reviewapp.projects.models import ClaimVersion
from reviewapp.reports.scope import Scope
from reviewapp.reviews.models import Queue, Reference, Seat


@dataclass(frozen=True)
class Sample:
    """`references` has the columns subject, candidate, case, source and reference."""

    kind: Literal["all", "random", "labelled"]
    references: pd.DataFrame
    description: str
    unfinished: bool = False

    @property
    def describes_traffic(self) -> bool:
        return self.kind != "labelled"

    @property
    def settled(self) -> pd.DataFrame:
        return self.references[self.references["reference"].notna()]

    def summary(self) -> dict[str, Any]:
        sources = self.references["source"].value_counts()
        return {
            "kind": self.kind,
            "description": self.description,
            "provisional": self.unfinished or len(self.settled) < len(self.references),
            "references": {source: int(sources.get(source, 0)) for source in Reference.Source.values},
        }


def choose_sample(scope: Scope, claim: ClaimVersion, candidates: int) -> Sample:
    """Every candidate if all are labelled, else one random draw, else whatever is labelled, marked as such.

    Audit and escalation queues draw from one decision only, so their labels would distort any error rate.
    """
    pairs = claim.pairwise
    total = Subject.objects.filter(scope.subjects(pairs=True, through="")).count() if pairs else candidates
    rows = Reference.objects.filter(scope.subjects(pairs=pairs), claim=claim)
    references = pd.DataFrame(
        list(rows.values_list("subject", "subject__candidate", "subject__candidate__case", "source", "value")),
        columns=["subject", "candidate", "case", "source", "reference"],
    )
    if total and len(references) == total:
        return Sample("all", references, f"all {counted(total, 'pair' if pairs else 'candidate')}")

    queues = (
        claim.queues.filter(purpose=Queue.Purpose.CALIBRATION, open=True).order_by("-id") if len(references) else []
    )
    draws = [(queue, references[references["candidate"].isin(_reached(queue))]) for queue in queues]
    queue, drawn = max(draws, key=lambda draw: len(draw[1]), default=(None, references))
    if queue is None or drawn.empty:
        description = f"these {counted(len(references), 'labelled item')}, which are not known to be a random sample"
        return Sample("labelled", references, description)

    description = f"{counted(len(drawn), 'item')} from the random sample “{queue.name}”"
    if others := len(references) - len(drawn):
        description += f" (leaving out {counted(others, 'other labelled item')})"
    if later := Candidate.objects.filter(scope.matches(), batch__gt=queue.frame_batch).count():
        description += f", which does not cover the {counted(later, 'candidate')} imported since"
    return Sample(
        "random", drawn, description, queue.seats.filter(state__in=[Seat.State.FREE, Seat.State.HELD]).exists()
    )


def _reached(queue: Queue) -> list[int]:
    """The candidates in the blocks that reviewers have got to. Reused labels beyond them are no fair sample."""
    free = queue.seats.filter(state=Seat.State.FREE).aggregate(block=Min("block"))["block"]
    items = queue.items.all()
    if free is not None:
        worked = queue.leases.exclude(answers_digest="").aggregate(block=Max("seat__block"))["block"]
        items = items.filter(rank__lt=BLOCK_SIZE * max(free, 0 if worked is None else worked + 1))
    return list(items.values_list("candidate", flat=True))
