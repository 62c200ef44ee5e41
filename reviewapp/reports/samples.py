"""Choosing the labelled items that a claim's graders are scored on."""

from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd
from django.db.models import Exists, F, Max, Min, OuterRef, Q

from reviewapp.cases.models import Candidate, Subject
from reviewapp.core.sampling import BLOCK_SIZE
from reviewapp.core.text import counted
from reviewapp.projects.models import ClaimVersion
from reviewapp.reports.scope import Scope
from reviewapp.reviews.models import Item, Label, Queue, Reference, Seat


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
    subjects = Subject.objects.filter(scope.subjects(pairs=pairs, through=""), each=claim.each)
    total = subjects.count() if pairs or claim.each else candidates
    rows = Reference.objects.filter(scope.subjects(pairs=pairs), claim=claim)
    references = pd.DataFrame(
        list(rows.values_list("subject", "subject__candidate", "subject__candidate__case", "source", "value")),
        columns=["subject", "candidate", "case", "source", "reference"],
    )
    if total and len(references) == total:
        noun = "pair" if pairs else "element" if claim.each else "candidate"
        return Sample("all", references, f"all {counted(total, noun)}")

    queues = claim.queues.filter(purpose=Queue.Purpose.CALIBRATION).exclude(state=Queue.State.DRAWING).order_by("-id")
    draws = [(q, references[references["subject"].isin(_reached(q, claim))]) for q in queues if len(references)]
    queue, drawn = max(draws, key=lambda draw: len(draw[1]), default=(None, references))
    if queue is None or drawn.empty:
        picked = references["subject"].isin(
            list(rows.filter(only_hand_picked(claim)).values_list("subject", flat=True))
        )
        description = f"these {counted(sum(~picked), 'labelled item')}, which are not known to be a random sample"
        if picked.any():
            description += f" (leaving out {counted(sum(picked), 'hand-picked item')})"
        return Sample("labelled", references[~picked], description)

    description = f"{counted(len(drawn), 'item')} from the random sample “{queue.name}”"
    if others := len(references) - len(drawn):
        description += f" (leaving out {counted(others, 'other labelled item')})"
    if later := Candidate.objects.filter(scope.matches(), batch__gt=queue.frame_batch).count():
        description += f", which does not cover the {counted(later, 'candidate')} imported since"
    asking = claim.queues.filter(Q(pk=queue.pk) | Q(purpose=Queue.Purpose.FOLLOW_UP), state__in=Queue.LIVE)
    return Sample("random", drawn, description, Seat.objects.filter(queue__in=asking, state__in=Seat.UNFILLED).exists())


def only_hand_picked(claim: ClaimVersion) -> Q:
    """Matches the labels and references that exist only because a lead chose their candidate."""
    if not claim.queues.filter(purpose=Queue.Purpose.PICKED).exists():
        return Q(pk__in=[])
    items = Item.objects.filter(candidate=OuterRef("subject__candidate"), queue__claims=claim)
    drawn = items.exclude(queue__purpose__in=[Queue.Purpose.PICKED, *Queue.PRACTICE])
    imported = Label.objects.filter(subject=OuterRef("subject"), claim=claim, batch__gt=0)
    return Q(Exists(items.filter(queue__purpose=Queue.Purpose.PICKED)), ~Exists(drawn), ~Exists(imported))


def _reached(queue: Queue, claim: ClaimVersion) -> list[int]:
    """The subjects in the blocks that reviewers have got to. Reused labels beyond them are no fair sample."""
    free = queue.seats.filter(state=Seat.State.FREE).aggregate(block=Min("block"))["block"]
    items = queue.items.all()
    if free is not None:
        worked = queue.leases.exclude(answers_digest="").aggregate(block=Max("seat__block"))["block"]
        items = items.filter(rank__lt=BLOCK_SIZE * max(free, 0 if worked is None else worked + 1))
    own = {"candidate__subjects__rival": F("rival")} if claim.pairwise else {}
    return list(items.filter(**own).values_list("candidate__subjects", flat=True))
