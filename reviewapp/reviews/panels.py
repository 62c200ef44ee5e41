"""Who has labelled each candidate, and who is still expected to."""

from collections import defaultdict
from dataclasses import dataclass, field

from reviewapp.projects.models import Project
from reviewapp.reviews.models import Label, Queue, Seat


@dataclass
class Panel:
    # (subject, claim) → member → value, earliest label first.
    labels: defaultdict[tuple[int, int], dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    # Each queue item's claims and seats.
    items: list[tuple[set[int], list[Seat]]] = field(default_factory=list)

    def labels_due(self, claim_id: int) -> int:
        """How many labels the least demanding queue wants for this claim."""
        return min((len(seats) for claims, seats in self.items if claim_id in claims), default=0)


def load_panels(project: Project, candidate_of: dict[int, int]) -> dict[int, Panel]:
    """Panels for the candidates that have labels. `candidate_of` maps subjects to candidates."""
    panels: defaultdict[int, Panel] = defaultdict(Panel)
    labels = Label.objects.filter(subject__in=list(candidate_of)).counted(project).order_by("id")
    for subject, claim, member, value in labels.values_list("subject", "claim", "member", "value"):
        panels[candidate_of[subject]].labels[subject, claim][member] = value

    items = defaultdict(list)
    for seat in Seat.objects.filter(candidate__in=list(panels)).order_by("id"):
        items[seat.item_id].append(seat)
    asked = defaultdict(set)
    queue_claims = Queue.claims.through.objects.filter(queue__in={seats[0].queue_id for seats in items.values()})
    for queue, claim in queue_claims.values_list("queue", "claimversion"):
        asked[queue].add(claim)
    for seats in items.values():
        panels[seats[0].candidate_id].items.append((asked[seats[0].queue_id], seats))
    return panels
