"""Who has labelled each candidate, and who is still expected to."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reviews.models import Label, Queue, Seat


class Asking(NamedTuple):
    """One queue's item."""

    claims: set[int]
    requires: set[str]
    seats: list[Seat]


@dataclass
class Panel:
    # (subject, claim) → member → value, earliest label first.
    labels: defaultdict[tuple[int, int], dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    items: list[Asking] = field(default_factory=list)

    def labels_due(self, claim_id: int) -> int:
        """How many labels the least demanding queue wants for this claim."""
        return min((len(item.seats) for item in self.items if claim_id in item.claims), default=0)


def load_panels(project: Project, candidate_of: dict[int, int]) -> dict[int, Panel]:
    """Panels for the candidates that have labels. `candidate_of` maps subjects to candidates."""
    panels: defaultdict[int, Panel] = defaultdict(Panel)
    labels = Label.objects.filter(subject__in=list(candidate_of)).counted(project).order_by("id")
    for subject, claim, member, value in labels.values_list("subject", "claim", "member", "value"):
        panels[candidate_of[subject]].labels[subject, claim][member] = value

    items = defaultdict(list)
    for seat in Seat.objects.filter(candidate__in=list(panels)).order_by("id"):
        items[seat.item_id].append(seat)
    asked, requires = defaultdict(set), {}
    queue_claims = Queue.claims.through.objects.filter(queue__in={seats[0].queue_id for seats in items.values()})
    for queue, claim, needs in queue_claims.values_list("queue", "claimversion", "queue__requires"):
        asked[queue].add(claim)
        requires[queue] = set(needs)
    for seats in items.values():
        queue = seats[0].queue_id
        panels[seats[0].candidate_id].items.append(Asking(asked[queue], requires[queue], seats))
    return panels


def qualifications(project: Project, claims: Iterable[ClaimVersion]) -> dict[int, list[str]]:
    """By member, where any claim needs one."""
    return dict(project.members.values_list("id", "qualifications")) if any(claim.requires for claim in claims) else {}
