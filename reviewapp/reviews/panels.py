"""Who has labelled each candidate, and who is still expected to."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from reviewapp.grading.grades import Sheet
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reviews.models import Label, Queue, Seat

Key = tuple[int, int]  # Subject and claim version.


class Asking(NamedTuple):
    """One queue's item."""

    queue: Queue
    questions: set[Key]
    seats: list[Seat]

    @property
    def labels_due(self) -> int:
        expected = [Seat.State.DONE] if self.queue.state == Queue.State.CLOSED else Seat.WANTED
        return sum(seat.state in expected and not seat.extra for seat in self.seats)


@dataclass
class Panel:
    # Member → value, earliest label first.
    labels: defaultdict[Key, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    items: list[Asking] = field(default_factory=list)

    def labels_due(self, key: Key) -> int:
        """How many labels the least demanding queue wants."""
        return min(filter(None, (item.labels_due for item in self.items if key in item.questions)), default=0)


def load_panels(project: Project, claims: dict[int, ClaimVersion], sheets: dict[int, Sheet]) -> dict[int, Panel]:
    """Panels for the candidates that have labels."""
    candidate_of = {subject: candidate for candidate, sheet in sheets.items() for subject in sheet.grades}
    panels: defaultdict[int, Panel] = defaultdict(Panel)
    labels = Label.objects.filter(subject__in=list(candidate_of)).counted(project).order_by("id")
    for subject, claim, member, value in labels.values_list("subject", "claim", "member", "value"):
        panels[candidate_of[subject]].labels[subject, claim][member] = value

    items = defaultdict(list)
    for seat in Seat.objects.filter(candidate__in=list(panels)).order_by("id"):
        items[seat.item_id].append(seat)
    queues = _queues({seats[0].queue_id for seats in items.values()}, claims)
    for seats in items.values():
        queue, sheet = queues[seats[0].queue_id], sheets[seats[0].candidate_id]
        questions = {
            (subject, claim.id)
            for claim in queue.asked
            for subject in sheet.subjects_of(claim)
            if sheet.rivals.get(subject) == seats[0].rival_id
        }
        panels[seats[0].candidate_id].items.append(Asking(queue, questions, seats))
    return panels


def _queues(ids: set[int], claims: dict[int, ClaimVersion]) -> dict[int, Queue]:
    queues: dict[int, Queue] = {}
    for link in Queue.claims.through.objects.filter(queue__in=ids).select_related("queue"):
        if link.queue_id not in queues:
            queues[link.queue_id], link.queue.asked = link.queue, []
        queues[link.queue_id].asked.append(claims[link.claimversion_id])
    return queues


def qualifications(project: Project, claims: dict[int, ClaimVersion], panels: dict[int, Panel]) -> dict[int, set[str]]:
    """By member, where any claim or queue needs one."""
    needed = any(claim.requires for claim in claims.values())
    needed = needed or any(item.queue.requires for panel in panels.values() for item in panel.items)
    return {member: set(held) for member, held in project.members.values_list("id", "qualifications")} if needed else {}
