"""Making queues: drawn at random from a frame, or filled with chosen candidates."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, QuerySet

from reviewapp.cases.candidates import lock_candidates
from reviewapp.cases.models import Candidate, Subject
from reviewapp.core import sampling
from reviewapp.core.decision import ACCEPT, HUMAN_REVIEW
from reviewapp.core.errors import BadInput, Conflict
from reviewapp.core.sampling import MAX_OVERLAP
from reviewapp.core.text import listed, shown, slug
from reviewapp.grading.graders import for_people, graded_claims
from reviewapp.projects import history
from reviewapp.projects.models import ClaimVersion, Member, Project
from reviewapp.projects.rubric import current_claims
from reviewapp.reviews.escalation import MAIN
from reviewapp.reviews.models import Item, Label, Queue, Ruling, Stratum
from reviewapp.reviews.queues import Terms
from reviewapp.reviews.seats import Place, add_items, both_current, shown_as_examples
from reviewapp.reviews.settling import settle
from reviewapp.storage import bulk

Purpose = Queue.Purpose
Sides = tuple[int, int | None]  # A candidate, and its rival if the queue asks about pairs.

DEFAULT_OVERLAP = 2
DEFAULT_PASS_MARK = 0.8
MAX_PRACTICE_ITEMS = 500
MAX_PICKED = 10_000
DRAWN_FOR = (Purpose.CALIBRATION, Purpose.AUDIT, Purpose.ESCALATION, Purpose.TRAINING, Purpose.TEST)
# The automatic decision that a candidate needs to be in the frame.
_DECISION: dict[str, str] = {Purpose.AUDIT: ACCEPT, Purpose.ESCALATION: HUMAN_REVIEW}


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


def draw_queue(project: Project, plan: Plan, terms: Terms | None = None, actor: Member | None = None) -> Queue:
    if plan.purpose not in DRAWN_FOR:
        raise BadInput(f"the purpose {shown(plan.purpose)} is not one of {listed(DRAWN_FOR)}")
    plan.check()
    claims = _claims_to_ask(project, plan.claims)
    frame = _frame(project, plan.purpose, claims)
    size = min(plan.size or MAX_PRACTICE_ITEMS, MAX_PRACTICE_ITEMS) if plan.purpose in Queue.PRACTICE else plan.size
    queue = start_queue(project, plan, claims, terms or Terms(owner=actor))
    drawn = sampling.draw(frame, size, queue.seed)
    stratum = Stratum.objects.create(queue=queue, name=_DECISION.get(plan.purpose, "all"), size=len(frame))
    return fill_queue(queue, _places(queue, drawn), actor, stratum=stratum.id, probability=len(drawn) / len(frame))


def pick_queue(project: Project, plan: Plan, candidate_ids: Sequence[int], actor: Member) -> Queue:
    plan.check()
    if len(candidate_ids) > MAX_PICKED:
        raise BadInput(f"a hand-picked queue may have {MAX_PICKED:,} candidates; narrow the search, or draw a sample")
    claims = _claims_to_ask(project, plan.claims)
    chosen = _sides(_subjects(project, claims).filter(candidate__in=candidate_ids))
    if not chosen:
        raise BadInput("choose at least one candidate that these claims apply to")
    queue = start_queue(project, plan, claims, Terms(owner=actor))
    return fill_queue(queue, _places(queue, sampling.draw(chosen, None, queue.seed)), actor)


def _claims_to_ask(project: Project, keys: list[str]) -> list[ClaimVersion]:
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


def _subjects(project: Project, claims: list[ClaimVersion]) -> QuerySet[Subject]:
    """Those that the claims apply to. A candidate whose lists are all empty has none."""
    subjects = Subject.objects.filter(both_current(project), retired=False, batch__lte=project.published_batch)
    return subjects.filter(each__in={claim.each for claim in claims}, rival__isnull=not claims[0].pairwise)


def _sides(subjects: QuerySet[Subject]) -> list[Sides]:
    return list(dict.fromkeys(subjects.order_by("candidate", "id").values_list("candidate", "rival")))


def _frame(project: Project, purpose: str, claims: list[ClaimVersion]) -> list[Sides]:
    if not Candidate.objects.current(project).exists():
        raise BadInput("this project has no candidates to draw from; import some first")
    subjects = _subjects(project, claims)
    if purpose in Queue.PRACTICE:
        return _ruled(project, purpose, claims, subjects)
    decision = _DECISION.get(purpose)
    if frame := _sides(subjects.filter(candidate__decision__automatic=decision) if decision else subjects):
        return frame
    if decision:
        raise BadInput(
            f"an {purpose} queue draws candidates whose automatic decision is {decision}, and there are none"
        )
    lacking = "has a rival" if claims[0].pairwise else "has any element"
    raise BadInput(f"no candidate {lacking} for {listed(claim.key for claim in claims)} to ask about")


def _ruled(project: Project, purpose: str, claims: list[ClaimVersion], subjects: QuerySet[Subject]) -> list[Sides]:
    """Training and examples give their answers away, so a test shares no item with them."""
    rulings = Ruling.objects.filter(subject=OuterRef("pk"), claim__in=claims, batch__lte=project.published_batch)
    other_kind = Item.objects.filter(queue__in=project.queues.filter(purpose__in={*Queue.PRACTICE} - {purpose}))
    taken = shown_as_examples(project.id) | set(other_kind.values_list("candidate", flat=True))
    if frame := [sides for sides in _sides(subjects.filter(Exists(rulings))) if taken.isdisjoint(sides)]:
        return frame
    raise BadInput(
        f"a {purpose} queue draws items that have a ruling, and none is left. "
        "Examples are not drawn, and training and tests share no item"
    )


def _places(queue: Queue, ranked: list[Sides]) -> list[Place]:
    def seats(rank: int) -> int:
        return 0 if queue.practice else queue.overlap if sampling.overlaps(rank, queue.overlap_share) else 1

    return [Place(rank, *sides, rank // sampling.BLOCK_SIZE, seats(rank)) for rank, sides in enumerate(ranked)]


def start_queue(project: Project, plan: Plan, claims: list[ClaimVersion], terms: Terms) -> Queue:
    """Nobody sees it until `fill_queue` has finished."""
    if plan.grants and plan.grants in terms.requires:
        raise BadInput("a test cannot require the qualification that it grants")
    # A draw that was interrupted never opened, so nobody has worked in it.
    project.queues.filter(name=plan.name, state=Queue.State.DRAWING).delete()
    try:
        with transaction.atomic():
            queue = project.queues.create(
                **{name: getattr(plan, name) for name in ("name", "purpose", "overlap", "overlap_share", "grants")},
                pass_mark=plan.pass_mark,
                seed=secrets.randbits(62) if plan.seed is None else plan.seed,
                frame_batch=project.published_batch,
                **terms.columns(),
            )
            queue.claims.set(claims)
    except IntegrityError:
        raise Conflict(f"this project already has a queue named {plan.name}") from None
    return queue


def fill_queue(queue: Queue, places: list[Place], actor: Member | None, **drawn: Any) -> Queue:
    for chunk in bulk.chunks(places):
        candidates = [place.candidate for place in chunk]
        with transaction.atomic():
            lock_candidates(candidates)
            add_items(queue, chunk, **drawn)
            labels = Label.objects.filter(subject__candidate__in=candidates)
            if labelled := set(labels.values_list("subject__candidate", flat=True)):
                settle(queue.project_id, labelled)
    with transaction.atomic():
        queue.state = Queue.State.OPEN
        queue.save(update_fields=["state"])
        history.record(queue.project_id, actor, "queue.drawn", queue=queue.id)
    return queue
