"""Showing disputes to a lead, and storing rulings."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from reviewapp.cases.candidates import contents, lock_candidates
from reviewapp.cases.models import Subject, is_current
from reviewapp.core.answers import read_note, read_value
from reviewapp.core.blinding import blinded_item
from reviewapp.core.errors import BadInput, Conflict, NotFound
from reviewapp.core.sampling import personal_order
from reviewapp.core.text import listed, shown
from reviewapp.projects import history
from reviewapp.projects.access import Action, require
from reviewapp.projects.models import Member, Project
from reviewapp.reviews import reveals
from reviewapp.reviews.models import Dispute, Label, Ruling
from reviewapp.reviews.settling import settle
from reviewapp.storage import bulk
from reviewapp.storage.corrections import Imported, import_verdicts

PAGE_SIZE = 50


def open_disputes(project: Project) -> QuerySet[Dispute]:
    """On current revisions, oldest first."""
    disputes = Dispute.objects.filter(is_current(project, "subject__candidate__"), project=project, open=True)
    return disputes.select_related("claim", "subject").order_by("id")


def dispute_page(project: Project, after: str = "") -> tuple[list[Dispute], str | None]:
    """The open disputes that follow the one with the public id `after`, and the cursor for the page after that."""
    disputes = open_disputes(project)
    if after:
        last = Dispute.objects.filter(project=project, public_id=after).first() if after.isalnum() else None
        if last is None:
            raise BadInput("the cursor is not one that this list gave out")
        disputes = disputes.filter(id__gt=last.id)
    page = list(disputes[: PAGE_SIZE + 1])
    return page[:PAGE_SIZE], page[PAGE_SIZE - 1].public_id if len(page) > PAGE_SIZE else None


def next_dispute(lead: Member, after: Dispute) -> Dispute | None:
    """The next one that the lead can open without giving up a blind seat, going round to the oldest."""
    disputes = open_disputes(lead.project)
    nearby = [*disputes.filter(id__gt=after.id)[:PAGE_SIZE], *disputes.filter(id__lt=after.id)[:PAGE_SIZE]]
    withheld = reveals.still_to_label(lead, {dispute.subject.candidate_id for dispute in nearby})
    return next((dispute for dispute in nearby if dispute.subject.candidate_id not in withheld), None)


def access_dispute(user: Any, public_id: str) -> tuple[Member, Dispute]:
    dispute = Dispute.objects.select_related("claim", "subject").filter(public_id=public_id).first()
    members = Member.objects.select_related("project").filter(user=user.pk)
    lead = members.filter(project=dispute.project_id).first() if dispute else None
    if dispute is None or lead is None:
        raise NotFound("there is no such dispute")
    require(lead, Action.RULE)
    return lead, dispute


@dataclass(frozen=True)
class Brief:
    """A dispute as its lead may see it: never with a grade, the system's name or a reviewer's name.

    `item` is None while the lead could still label the candidate blind.
    """

    dispute: Dispute
    item: dict[str, Any] | None
    labels: list[dict[str, str]]


def briefs(lead: Member, disputes: list[Dispute], *, with_labels: bool) -> list[Brief]:
    candidates = {dispute.subject.candidate_id for dispute in disputes}
    visible = candidates - reveals.still_to_label(lead, candidates)
    rivals = {dispute.subject.rival_id for dispute in disputes if dispute.subject.rival_id}
    items = {candidate: blinded_item(content) for candidate, content in contents(visible | rivals).items()}

    def item(subject: Subject) -> dict[str, Any] | None:
        rival = {"rival": items[subject.rival_id]["output"]} if subject.rival_id else {}
        return items[subject.candidate_id] | rival if subject.candidate_id in visible else None

    labels = defaultdict(list)
    if with_labels:
        reveals.reveal(lead, visible)
        for label in Label.objects.filter(subject__candidate__in=visible).counted(lead.project):
            labels[label.subject_id, label.claim_id].append(label)
    return [
        Brief(
            dispute,
            item(dispute.subject),
            _anonymous(dispute, labels[dispute.subject_id, dispute.claim_id]),
        )
        for dispute in disputes
    ]


def _anonymous(dispute: Dispute, labels: list[Label]) -> list[dict[str, str]]:
    """Shuffled for each dispute, so that "Reviewer 1" is no one in particular."""
    shuffled = sorted(labels, key=lambda label: personal_order(dispute.id, label.member_id, label.id))
    return [
        {"reviewer": f"Reviewer {number}", "value": label.value, "reason": label.reason, "note": label.note}
        for number, label in enumerate(shuffled, 1)
    ]


def ruling_on(dispute: Dispute, project: Project) -> Ruling | None:
    return _rulings(dispute).in_force(project.published_batch).first()


def _rulings(dispute: Dispute) -> Any:
    return Ruling.objects.filter(subject=dispute.subject_id, claim=dispute.claim_id)


def rule(lead: Member, dispute: Dispute, given: Mapping[str, Any]) -> bool:
    """`given` has a value, a rationale and perhaps a cause. Returns False for a repeat of the stored ruling."""
    fields = _read_ruling(dispute, given.get("value"), given.get("rationale"), given.get("cause"))
    candidate = dispute.subject.candidate_id
    with transaction.atomic():
        lock_candidates([candidate])
        if not Dispute.objects.filter(pk=dispute.pk, open=True).exists():
            if _rulings(dispute).filter(lead=lead, **fields).exists():
                return False
            raise Conflict("this dispute has already been settled, so your ruling was not stored")
        if _rulings(dispute).exists():
            raise Conflict("an import is bringing a ruling on this dispute; try again when it has finished")
        reveals.reveal(lead, [candidate])
        ruling = Ruling.objects.create(subject=dispute.subject, claim=dispute.claim, lead=lead, **fields)
        history.record(lead.project_id, lead, "ruling.added", ruling=ruling.id, candidate=candidate)
        settle(lead.project_id, [candidate])
    return True


def _read_ruling(dispute: Dispute, value: object, rationale: object, cause: object) -> dict[str, str]:
    fields, problems = {"cause": str(cause or "")}, {}
    try:
        fields["value"] = read_value(value, dispute.claim.scale)
    except BadInput as error:
        problems["value"] = str(error)
    try:
        fields["rationale"] = read_note(rationale, "rationale")
        if not fields["rationale"]:
            raise BadInput("a ruling needs a rationale")
    except BadInput as error:
        problems["rationale"] = str(error)
    if fields["cause"] not in ("", *Ruling.Cause.values):
        problems["cause"] = f"{shown(cause)} is not one of {listed(Ruling.Cause.values)}"
    if problems:
        raise BadInput("; ".join(f"{name}: {problem}" for name, problem in problems.items()), problems)
    return fields


def import_rulings(rows: Sequence[tuple[Any, ...]], *, batch: int, known: Collection[int]) -> Imported:
    return import_verdicts(Ruling.objects.all(), "subject claim", "value rationale", rows, batch=batch, known=known)


def discard_batch(project: Project, batch: int) -> None:
    bulk.discard(Ruling.objects.filter(claim__project=project, batch=batch))
