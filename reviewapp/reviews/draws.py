"""Making a queue and giving it its items, however they were chosen."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from reviewapp.cases.candidates import lock_candidates
from reviewapp.cases.models import Subject
from reviewapp.cases.scope import Scope
from reviewapp.core import sampling
from reviewapp.core.errors import BadInput, Conflict
from reviewapp.core.sampling import MAX_OVERLAP
from reviewapp.core.text import listed, slug
from reviewapp.grading.graders import for_people, graded_claims
from reviewapp.projects import history
from reviewapp.projects.models import ClaimVersion, Member, Project
from reviewapp.projects.rubric import current_claims
from reviewapp.reviews.escalation import MAIN
from reviewapp.reviews.models import Label, Queue
from reviewapp.reviews.queues import Terms
from reviewapp.reviews.seats import Place, add_items
from reviewapp.reviews.settling import settle
from reviewapp.storage import bulk

Purpose = Queue.Purpose
Sides = tuple[int, int | None]  # A candidate, and its rival if the queue asks about pairs.

DEFAULT_OVERLAP = 2
DEFAULT_PASS_MARK = 0.8
MAX_PICKED = 10_000
BY_DECISION, UNDIVIDED = "decision", "none"
MIN_LIMIT, MAX_LIMIT = 0.0001, 0.5


@dataclass(frozen=True)
class Plan:
    """What cannot change once a queue has its items."""

    name: str
    purpose: str
    size: int | None = None
    overlap: int = DEFAULT_OVERLAP
    overlap_share: float = 1
    claims: list[str] = field(default_factory=list)
    seed: int | None = None
    grants: str = ""
    pass_mark: float = DEFAULT_PASS_MARK
    scope: dict[str, str] = field(default_factory=dict)
    uncovered: bool = False  # Only what no earlier draw for this purpose could have drawn.
    strata: str = BY_DECISION  # Or UNDIVIDED, or a claim's key.
    by_tag: str = ""
    limit: float | None = None
    schedule: int | None = None

    def check(self) -> None:
        slug(self.name, "the queue name")
        if self.name == MAIN or self.name.startswith(f"{MAIN}-"):
            raise BadInput(f"the names {MAIN} and {MAIN}-... belong to the standing queues; choose another")
        if self.size is not None and self.size < 1:
            raise BadInput("the size must be 1 or more")
        if not 1 <= self.overlap <= MAX_OVERLAP:
            raise BadInput(f"the overlap must be 1 to {MAX_OVERLAP}")
        if not (0 < self.overlap_share <= 1 and 0 < self.pass_mark <= 1):
            raise BadInput("the overlap share and the pass mark must be above 0, and at most 1")
        if self.seed is not None and not 0 <= self.seed < 2**63:
            raise BadInput(f"the seed must be 0 to {2**63 - 1}")
        if bool(self.grants) != (self.purpose == Purpose.TEST):
            raise BadInput("a test, and only a test, names the qualification that it grants")
        if self.grants:
            slug(self.grants, "the qualification")
        if self.limit is not None and not (self.purpose == Purpose.AUDIT and MIN_LIMIT <= self.limit <= MAX_LIMIT):
            raise BadInput(f"only an audit has a limit, and it is a share from {MIN_LIMIT} to {MAX_LIMIT}: 0.02 for 2%")
        if self.strata != BY_DECISION and self.purpose != Purpose.CALIBRATION:
            raise BadInput("only a calibration sample has a choice of strata")
        if self.by_tag and self.purpose not in (Purpose.CALIBRATION, Purpose.DISCOVERY):
            raise BadInput("only calibration and discovery samples are divided by a tag")


def pick_queue(project: Project, plan: Plan, candidate_ids: Sequence[int], actor: Member) -> Queue:
    plan.check()
    if len(candidate_ids) > MAX_PICKED:
        raise BadInput(f"a hand-picked queue may have {MAX_PICKED:,} candidates; narrow the search, or draw a sample")
    claims = claims_to_ask(project, plan.claims)
    subjects = subjects_for(Scope(project), claims).filter(candidate__in=candidate_ids)
    chosen = sorted(set(subjects.values_list("candidate", "rival")))
    if not chosen:
        raise BadInput("choose at least one candidate that these claims apply to")
    queue = start_queue(project, plan, claims, Terms(owner=actor))
    ranked = enumerate(sampling.draw(chosen, None, queue.seed))
    return fill_queue(queue, [place(queue, rank, *sides) for rank, sides in ranked], actor)


def claims_to_ask(project: Project, keys: list[str]) -> list[ClaimVersion]:
    claims = current_claims(project)
    if not claims:
        raise BadInput("this project has no claims to ask; add them with `reviewapp apply`")
    if strays := sorted(set(keys) - {claim.key for claim in claims}):
        raise BadInput(f"there is no claim {listed(strays)} (claims: {listed(claim.key for claim in claims)})")
    chosen = [claim for claim in claims if claim.key in keys] if keys else for_people(graded_claims(project, claims))
    single = [claim for claim in chosen if not claim.pairwise]
    if keys and single and len(single) < len(chosen):
        raise BadInput("a queue shows either pairs or single outputs, so pairwise claims need a queue of their own")
    return single or chosen


def subjects_for(scope: Scope, claims: list[ClaimVersion]) -> QuerySet[Subject]:
    """Those that the claims apply to. A candidate whose lists are all empty has none."""
    in_scope = scope.subjects(pairs=claims[0].pairwise, through="")
    return Subject.objects.filter(in_scope, each__in={claim.each for claim in claims})


def place(queue: Queue, rank: int, candidate: int, rival: int | None) -> Place:
    seats = 0 if queue.practice else queue.overlap if sampling.overlaps(rank, queue.overlap_share) else 1
    return Place(rank, candidate, rival, rank // sampling.BLOCK_SIZE, seats)


def free_name(project: Project, stem: str) -> str:
    taken = set(project.queues.values_list("name", flat=True))
    return next(name for n in range(1, len(taken) + 2) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)


def start_queue(project: Project, plan: Plan, claims: list[ClaimVersion], terms: Terms, **more: Any) -> Queue:
    """Nobody sees it until `fill_queue` has finished."""
    if plan.grants and plan.grants in terms.requires:
        raise BadInput("a test cannot require the qualification that it grants")
    # A draw that was interrupted never opened, so nobody has worked in it.
    project.queues.filter(name=plan.name, state=Queue.State.DRAWING).delete()
    try:
        with transaction.atomic():
            queue = project.queues.create(
                **{
                    name: getattr(plan, name)
                    for name in ("name", "purpose", "overlap", "overlap_share", "grants", "scope")
                },
                escape_limit=plan.limit,
                schedule_id=plan.schedule,
                pass_mark=plan.pass_mark,
                seed=secrets.randbits(62) if plan.seed is None else plan.seed,
                frame_batch=project.published_batch,
                **terms.columns(),
                **more,
            )
            queue.claims.set(claims)
    except IntegrityError:
        raise Conflict(f"this project already has a queue named {plan.name}") from None
    return queue


def seat_places(queue: Queue, places: list[Place]) -> None:
    for chunk in bulk.chunks(places):
        candidates = [place.candidate for place in chunk]
        with transaction.atomic():
            lock_candidates(candidates)
            add_items(queue, chunk)
            labels = Label.objects.filter(subject__candidate__in=candidates)
            if labelled := set(labels.values_list("subject__candidate", flat=True)):
                settle(queue.project_id, labelled)


def fill_queue(queue: Queue, places: list[Place], actor: Member | None, state: str = Queue.State.OPEN) -> Queue:
    seat_places(queue, places)
    with transaction.atomic():
        queue.state = state
        queue.save(update_fields=["state"])
        history.record(queue.project_id, actor, "queue.drawn", queue=queue.id)
    return queue
