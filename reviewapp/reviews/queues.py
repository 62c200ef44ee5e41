"""Drawing queues, and how far along they are."""

import secrets
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.db import IntegrityError, transaction
from django.db.models import Count, Exists, OuterRef
from django.utils import timezone

from reviewapp.cases.candidates import lock_candidates
from reviewapp.cases.models import Candidate
from reviewapp.core import sampling
from reviewapp.core.decision import ACCEPT, HUMAN_REVIEW
from reviewapp.core.errors import BadInput, Conflict, Forbidden, NotFound
from reviewapp.core.sampling import MAX_OVERLAP
from reviewapp.core.text import counted, listed, shown, slug
from reviewapp.grading.graders import for_people, graded_claims
from reviewapp.projects import history
from reviewapp.projects.access import Action, roles_that_may
from reviewapp.projects.models import ClaimVersion, Member, Project
from reviewapp.projects.rubric import current_claims
from reviewapp.reviews.escalation import MAIN
from reviewapp.reviews.models import Label, Queue, Seat, Stratum
from reviewapp.reviews.seats import add_items, admits, open_to
from reviewapp.reviews.settling import settle
from reviewapp.storage import bulk

DEFAULT_OVERLAP = 2
# Counting further would make every page that lists a long queue slow.
COUNT_UP_TO = 1000

# The automatic decision that a candidate needs to be in each purpose's frame.
_FRAME: dict[str, str | None] = {
    Queue.Purpose.CALIBRATION: None,
    Queue.Purpose.AUDIT: ACCEPT,
    Queue.Purpose.ESCALATION: HUMAN_REVIEW,
}


def access_queue(member: Member, name: str) -> Queue:
    try:
        queue = Queue.objects.get(project=member.project_id, name=name, open=True)
    except Queue.DoesNotExist:
        raise NotFound("this project has no such queue") from None
    if not admits(queue, member):
        raise Forbidden(f"this queue is for people with the qualification {listed(queue.requires)}")
    return queue


def draw_queue(
    project: Project,
    name: str,
    *,
    purpose: str,
    size: int | None = None,
    overlap: int = DEFAULT_OVERLAP,
    claim_keys: list[str] | None = None,
    seed: int | None = None,
    actor: Member | None = None,
) -> Queue:
    _check_request(name, purpose, size, overlap, seed)
    claims = _claims_to_ask(project, claim_keys)
    frame = _frame(project, purpose)
    seed = secrets.randbits(62) if seed is None else seed
    drawn = sampling.draw(frame, size, seed)

    # A draw that was interrupted never opened, so nobody has worked in it.
    project.queues.filter(name=name, open=False).delete()
    try:
        with transaction.atomic():
            queue = project.queues.create(
                name=name,
                purpose=purpose,
                overlap=overlap,
                seed=seed,
                frame_batch=project.published_batch,
            )
            queue.claims.set(claims)
            stratum = Stratum.objects.create(queue=queue, name=_FRAME[purpose] or "all", size=len(frame))
    except IntegrityError:
        raise Conflict(f"this project already has a queue named {name}") from None
    for chunk in bulk.chunks(enumerate(drawn)):
        _seat_items(queue, stratum, len(drawn) / len(frame), chunk)
    with transaction.atomic():
        queue.open = True
        queue.save(update_fields=["open"])
        history.record(project.id, actor, "queue.drawn", queue=queue.id)
    return queue


def _check_request(name: str, purpose: str, size: int | None, overlap: int, seed: int | None) -> None:
    slug(name, "the queue name")
    if name == MAIN or name.startswith(f"{MAIN}-"):
        raise BadInput(f"the names {MAIN} and {MAIN}-... belong to the standing queues; choose another")
    if purpose not in _FRAME:
        raise BadInput(f"the purpose {shown(purpose)} is not one of {listed(_FRAME)}")
    if size is not None and size < 1:
        raise BadInput("the size must be 1 or more")
    if not 1 <= overlap <= MAX_OVERLAP:
        raise BadInput(f"the overlap must be 1 to {MAX_OVERLAP}")
    if seed is not None and not 0 <= seed < 2**63:
        raise BadInput(f"the seed must be 0 to {2**63 - 1}")


def _claims_to_ask(project: Project, keys: list[str] | None) -> list[ClaimVersion]:
    claims = [claim for claim in current_claims(project) if not claim.pairwise]
    if not claims:
        raise BadInput("this project has no claims about a single output to ask; add them with `reviewapp apply`")
    if keys:
        if strays := sorted(set(keys) - {claim.key for claim in claims}):
            raise BadInput(f"no claim {listed(strays)} can be asked (claims: {listed(claim.key for claim in claims)})")
        return [claim for claim in claims if claim.key in keys]
    return for_people(graded_claims(project, claims))


def _frame(project: Project, purpose: str) -> list[int]:
    candidates = Candidate.objects.current(project).order_by("id")
    decision = _FRAME[purpose]
    frame = list(
        (candidates.filter(decision__automatic=decision) if decision else candidates).values_list("id", flat=True)
    )
    if frame:
        return frame
    if not candidates.exists():
        raise BadInput("this project has no candidates to draw from; import some first")
    raise BadInput(f"an {purpose} queue draws candidates whose automatic decision is {decision}, and there are none")


@transaction.atomic
def _seat_items(queue: Queue, stratum: Stratum, probability: float, ranked: list[tuple[int, int]]) -> None:
    candidates = [candidate for _, candidate in ranked]
    lock_candidates(candidates)
    places = [(rank, candidate, rank // sampling.BLOCK_SIZE) for rank, candidate in ranked]
    add_items(queue, places, stratum=stratum.id, probability=probability)
    labelled = set(Label.objects.filter(subject__candidate__in=candidates).values_list("subject__candidate", flat=True))
    if labelled:
        settle(queue.project_id, labelled)


@dataclass(frozen=True)
class Progress:
    done: int
    total: int


def progress(queues: list[Queue]) -> dict[int, Progress]:
    """Seats filled, by queue id."""
    done, total = Counter[int](), Counter[int]()
    for queue, state, count in (
        Seat.objects.filter(queue__in=queues).values_list("queue", "state").annotate(Count("id"))
    ):
        total[queue] += count * (state != Seat.State.VOID)
        done[queue] += count * (state == Seat.State.DONE)
    return {queue.id: Progress(done[queue.id], total[queue.id]) for queue in queues}


def describe_draw(queue: Queue) -> list[str]:
    frame = sum(stratum.size for stratum in queue.strata.all())
    seats = progress([queue])[queue.id]
    sentences = [
        f"Queue {queue.name} has {seats.total // queue.overlap:,} of {counted(frame, 'candidate')}, "
        f"with {counted(queue.overlap, 'seat')} each."
    ]
    if seats.done:
        sentences.append(f"Earlier labels already fill {counted(seats.done, 'seat')}.")
    people = queue.project.members.filter(role__in=roles_that_may(Action.LABEL)).count()
    if people < queue.overlap and seats.done < seats.total:
        sentences.append(f"Finishing it takes {counted(queue.overlap, 'reviewer')}, and the project has {people}.")
    return sentences


@dataclass(frozen=True)
class Outlook:
    """What one person can still do in a queue, in items. `available` is exact up to COUNT_UP_TO."""

    available: int
    held_by_others: int
    next_free_at: datetime | None


def outlook(queue: Queue, member: Member) -> Outlook:
    theirs, now = open_to(member, queue.seats.all()), timezone.now()
    free = theirs.filter(state=Seat.State.FREE).order_by("block").values_list("item", flat=True)
    takeable = set(free[: (COUNT_UP_TO + 1) * queue.overlap])
    with_free_seat = Exists(Seat.objects.filter(item=OuterRef("item"), state=Seat.State.FREE))
    held = list(theirs.filter(~with_free_seat, state=Seat.State.HELD).values_list("item", "held_until"))
    takeable |= {item for item, until in held if until and until <= now}
    blocked = [(item, until) for item, until in held if until and item not in takeable]
    in_hand = queue.seats.filter(state=Seat.State.HELD, member=member).count()
    next_free_at = min((until for _, until in blocked), default=None)
    return Outlook(len(takeable) + in_hand, len({item for item, _ in blocked}), next_free_at)
