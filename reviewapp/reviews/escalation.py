"""The standing queues, which rules fill and which serve the highest risk first.

Every seat shows all of its queue's claims. So that nobody is asked what code has already answered, the main queue
asks what no check decides, and each check has a small queue of its own for the candidates that it could not answer.
"""

import secrets
from collections import defaultdict

from reviewapp.cases.models import Candidate
from reviewapp.core.decision import CAUSES, Ruled, priority
from reviewapp.core.sampling import BLOCK_SIZE
from reviewapp.grading.graders import GradedClaim, for_people, graded_claims
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reviews.models import Item, Queue, Seat
from reviewapp.reviews.queues import live_queues
from reviewapp.reviews.seats import Place, add_items

# Reviewers see the name, so it does not say why an item is there.
MAIN = "incoming"
_BLOCKS_PER_RISK = 10**15
_INHERITED = ("state", "owner_id", "reviewers", "requires", "due", "gold_share")


def _wanted_queues(claims: list[GradedClaim]) -> dict[str, list[ClaimVersion]]:
    deciding = [graded for graded in claims if graded.claim.passing]
    queues = {f"{MAIN}-{graded.claim.key}": [graded.claim] for graded in deciding if graded.checked}
    main = for_people(deciding)
    return queues | ({MAIN: main} if main else {})


def keep_queues_current(project: Project) -> None:
    """Close standing queues that ask an older rubric, and open their successors. Call with the project locked."""
    wanted, overlap = _wanted_queues(graded_claims(project)), project.policy.escalation.overlap
    inherited = {}
    for queue in live_queues(project).filter(standing=True):
        if (set(queue.asked), queue.overlap) == (set(wanted.get(queue.name, [])), overlap):
            del wanted[queue.name]
        else:
            inherited[queue.name] = {name: getattr(queue, name) for name in _INHERITED}
            project.queues.filter(pk=queue.pk).update(state=Queue.State.CLOSED, name=f"{queue.name}--{queue.pk}")
    for name, claims in wanted.items():
        project.queues.create(
            name=name,
            purpose=Queue.Purpose.ESCALATION,
            standing=True,
            overlap=overlap,
            seed=secrets.randbits(62),
            **inherited.get(name, {"state": Queue.State.OPEN}),
        ).claims.set(claims)


def sync(project: Project, claims: list[GradedClaim], decisions: dict[int, Ruled | None]) -> None:
    """Queue the candidates that a rule sends to people, and withdraw untouched items that no longer need anyone."""
    checked = {graded.claim.key for graded in claims if graded.checked}
    needed = {
        (f"{MAIN}-{key}" if key in checked else MAIN, candidate)
        for candidate, ruled in decisions.items()
        for key, why in (ruled.causes if ruled else [])
        if CAUSES[why].escalates
    }
    current = Candidate.objects.current(project).filter(id__in={candidate for _, candidate in needed})
    risks = dict(current.values_list("id", "risk")) if needed else {}
    needed = {(name, candidate) for name, candidate in needed if candidate in risks}

    seats = Seat.objects.filter(candidate__in=list(decisions), queue__standing=True, queue__state__in=Queue.LIVE)
    items, started, stale = {}, set(), set()
    for name, candidate, item, state, block in seats.values_list("queue__name", "candidate", "item", "state", "block"):
        items[name, candidate] = item
        if state not in (Seat.State.FREE, Seat.State.VOID):
            started.add(item)
        if (name, candidate) not in needed or block != _block(candidate, risks[candidate]):
            stale.add(item)
    if withdrawn := stale - started:
        Item.objects.filter(id__in=withdrawn).delete()

    arrivals = defaultdict(list)
    for name, candidate in sorted(needed - {place for place, item in items.items() if item not in withdrawn}):
        arrivals[name].append(candidate)
    for queue in (
        project.queues.filter(standing=True, state__in=Queue.LIVE, name__in=list(arrivals)) if arrivals else []
    ):
        add_items(queue, [Place(c, c, None, _block(c, risks[c]), queue.overlap) for c in arrivals[queue.name]])


def _block(candidate: int, risk: str) -> int:
    """By risk, then by age."""
    return priority(risk) * _BLOCKS_PER_RISK + candidate // BLOCK_SIZE
