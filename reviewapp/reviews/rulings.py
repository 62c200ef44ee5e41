"""Storing rulings: on a dispute, in place of an earlier ruling, or as a second look."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from django.db import transaction

from reviewapp.cases.candidates import lock_candidates
from reviewapp.core.answers import read_note, read_value
from reviewapp.core.errors import BadInput, Conflict, Forbidden
from reviewapp.core.text import listed, shown
from reviewapp.projects import history
from reviewapp.projects.models import ClaimVersion, Member, Project
from reviewapp.reviews import disputes, reveals, seats
from reviewapp.reviews.models import Dispute, Label, Reveal, Ruling, Seat
from reviewapp.reviews.panels import Key
from reviewapp.reviews.references import last_words, rulings_in_force
from reviewapp.reviews.settling import settle
from reviewapp.storage import bulk
from reviewapp.storage.corrections import Imported, import_verdicts

NOT_BLIND = "It was made after seeing verdicts, so it decides the item but scores no grader."


class Proposal(NamedTuple):
    value: str
    rationale: str
    cause: str


def read_proposal(claim: ClaimVersion, given: Mapping[str, Any]) -> Proposal:
    fields, problems = {"cause": str(given.get("cause") or "")}, {}
    try:
        fields["value"] = read_value(given.get("value"), claim.scale)
    except BadInput as error:
        problems["value"] = str(error)
    try:
        fields["rationale"] = read_note(given.get("rationale"), "rationale")
        if not fields["rationale"]:
            raise BadInput("a ruling needs a rationale")
    except BadInput as error:
        problems["rationale"] = str(error)
    if fields["cause"] not in ("", *Ruling.Cause.values):
        problems["cause"] = f"{shown(given['cause'])} is not one of {listed(Ruling.Cause.values)}"
    if problems:
        raise BadInput("; ".join(f"{name}: {problem}" for name, problem in problems.items()), problems)
    return Proposal(**fields)


@transaction.atomic
def rule(
    lead: Member, sides: list[int], proposals: dict[Key, Proposal], *, supersede: bool = False, swapped: bool = False
) -> list[Ruling]:
    """All of them or none, on one candidate or pair. A repeat of the ruling in force stores nothing.

    Without `supersede`, each must be on an open dispute.
    """
    lock_candidates(sides)
    subjects = {subject for subject, _ in proposals}
    standing = last_words(rulings_in_force(lead.project, subjects))
    news = {key: new for key, new in proposals.items() if not _repeats(standing.get(key), lead, new)}
    if not news:
        return []
    on_item = Dispute.objects.filter(subject__in=subjects)
    disputed = set(on_item.filter(open=True).values_list("subject", "claim"))
    if not (supersede or news.keys() <= disputed):
        raise Conflict("this dispute has already been settled, so your ruling was not stored")
    disputes.refuse_if_held(lead, on_item)
    for why in disputes.better_left_to_others(lead, dict.fromkeys(news, sides[0]), disputed).values():
        raise Forbidden(why)

    blind = {key: would_be_blind(lead, sides, key[1], key in disputed, standing.get(key)) for key in news}
    stored = [_store(lead, key, new, blind=blind[key], swapped=swapped) for key, new in news.items()]
    reveals.reveal(lead, sides)
    history.record(lead.project_id, lead, "ruling.added", rulings=[ruling.id for ruling in stored], candidate=sides[0])
    settle(lead.project_id, sides[:1])
    if not Dispute.objects.filter(subject__candidate=sides[0], open=True).exists():
        seats.drop(Seat.objects.filter(seats.unheld(), candidate=sides[0], extra=True))
    return stored


def _repeats(ruling: Ruling | None, lead: Member, new: Proposal) -> bool:
    return ruling is not None and (ruling.lead_id, ruling.value, ruling.rationale, ruling.cause) == (lead.id, *new)


def would_be_blind(lead: Member, sides: list[int], claim: int, disputed: bool, standing: Ruling | None) -> bool:
    """A list shows no decision while a dispute is open, and one that it showed earlier tells little of the claim."""
    giveaways = [Reveal.Saw.VERDICTS] if disputed else [Reveal.Saw.VERDICTS, Reveal.Saw.DECISION]
    return (standing is None or standing.blind) and not reveals.has_seen(lead.id, sides[:1], claim, giveaways)


def _store(lead: Member, key: Key, new: Proposal, *, blind: bool, swapped: bool) -> Ruling:
    subject, claim = key
    last = Ruling.objects.filter(subject=subject, claim=claim, blind=blind).order_by("-id").first()
    if last and last.batch > lead.project.published_batch:
        raise Conflict("an import is bringing a ruling on this item; try again when it has finished")
    labels = list(Label.objects.filter(subject=subject, claim=claim).counted(lead.project).order_by("id"))
    return Ruling.objects.create(
        subject_id=subject,
        claim_id=claim,
        lead=lead,
        blind=blind,
        sides_swapped=swapped,
        own_label=any(label.member_id == lead.id for label in labels),
        reason=next((label.reason for label in labels if label.value == new.value and label.reason), ""),
        replaces=last.id if last else 0,
        **new._asdict(),
    )


def import_rulings(rows: Sequence[tuple[Any, ...]], *, batch: int, known: Collection[int]) -> Imported:
    chains = Ruling.objects.filter(blind=True)
    return import_verdicts(chains, "subject claim", "value rationale", rows, batch=batch, known=known)


def discard_batch(project: Project, batch: int) -> None:
    bulk.discard(Ruling.objects.filter(claim__project=project, batch=batch))
