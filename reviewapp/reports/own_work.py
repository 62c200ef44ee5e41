"""What a reviewer may read back: their own labels, and the rulings on them."""

from dataclasses import replace
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q

from reviewapp.projects.models import Member
from reviewapp.reviews.models import Flag, Label, Ruling
from reviewapp.reviews.questions import Question, question_about
from reviewapp.reviews.references import last_words, rulings_in_force
from reviewapp.reviews.reveals import still_to_label
from reviewapp.storage.paging import Page, page_of


def turns(member: Member, page: int) -> Page:
    """The leases that they labelled or flagged, newest first."""
    flagged = Exists(Flag.objects.filter(lease=OuterRef("pk")))
    leases = member.leases.filter(~Q(answers_digest="") | flagged).order_by("-id")
    return page_of(leases.select_related("queue").prefetch_related("flags"), page)


class Ruled(NamedTuple):
    label: Label
    ruling: Ruling

    @property
    def question(self) -> Question:
        return question_about(self.label.claim, self.label.subject)

    @property
    def swapped(self) -> bool:
        return bool(self.label.lease and self.label.lease.sides_swapped)


def rulings_on_labels(member: Member, page: int) -> Page:
    """Newest label first. Those on an item that they may still label are left out."""
    project = member.project
    rulings = Ruling.objects.filter(claim__project=project, batch__lte=project.published_batch)
    ruled = Exists(rulings.filter(subject=OuterRef("subject"), claim=OuterRef("claim")))
    labels = Label.objects.filter(ruled, member=member, subject__in=rulings.values("subject")).counted(project)
    found = page_of(labels.select_related("subject", "claim", "lease").order_by("-id"), page)
    ahead = still_to_label(member, {side for label in found.rows for side in label.subject.sides})
    last = last_words(rulings_in_force(project, [label.subject_id for label in found.rows]))
    readable = [label for label in found.rows if ahead.isdisjoint(label.subject.sides)]
    return replace(found, rows=[Ruled(label, last[label.subject_id, label.claim_id]) for label in readable])
