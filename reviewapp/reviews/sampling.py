"""Random samples: planning one for its purpose, drawing it, and extending it."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import pandas as pd
from django.db import IntegrityError
from django.db.models import Count, Exists, OuterRef, QuerySet

from reviewapp.cases.models import Candidate, Subject
from reviewapp.cases.scope import Scope
from reviewapp.core import plans
from reviewapp.core.decision import ACCEPT, HUMAN_REVIEW, REJECT
from reviewapp.core.errors import BadInput, Conflict
from reviewapp.core.stats import audits
from reviewapp.core.text import listed, shown
from reviewapp.grading.graders import graded_claims, latest_resolutions, own_judges
from reviewapp.projects import history
from reviewapp.projects.models import ClaimVersion, Member, Project
from reviewapp.projects.rubric import find_claim
from reviewapp.reviews import draws, strata
from reviewapp.reviews.draws import BY_DECISION, UNDIVIDED, Plan, Purpose
from reviewapp.reviews.models import Item, Queue, Reference, Ruling
from reviewapp.reviews.queues import Terms, drawn_queues
from reviewapp.reviews.seats import shown_as_examples
from reviewapp.storage.frames import pack_ids

DRAWN_FOR = (Purpose.CALIBRATION, Purpose.AUDIT, Purpose.DISCOVERY, Purpose.ESCALATION, Purpose.TRAINING, Purpose.TEST)
MAX_PRACTICE_ITEMS = 500
# Rejected items in an audit, for each accepted one.
DECOY_SHARE = 0.2
EVERYTHING = "all"


@dataclass(frozen=True)
class Blueprint:
    """What a plan would draw. `allocation` is how many from each stratum."""

    claims: list[ClaimVersion]
    frame: pd.DataFrame
    strata: dict[str, plans.Stratum]
    allocation: dict[str, int]


def blueprint(project: Project, plan: Plan) -> Blueprint:
    if plan.purpose not in DRAWN_FOR:
        raise BadInput(f"the purpose {shown(plan.purpose)} is not one of {listed(DRAWN_FOR)}")
    plan.check()
    claims, scope = draws.claims_to_ask(project, plan.claims), Scope.read(project, plan.scope)
    frame = _frame(scope, plan, claims)
    if plan.purpose == Purpose.AUDIT:
        needed = [claim for claim in draws.claims_to_ask(project, []) if claim.passing and not claim.pairwise]
        if missing := [claim.key for claim in needed if claim not in claims]:
            raise BadInput(f"an audit is about whole outputs, so it must also ask {listed(missing)}")
    verdicts = _divide(frame, scope, plan, claims)
    parts = strata.describe_strata(frame, verdicts, strata.pilot(claims))
    size = plan.size or len(frame)
    if plan.purpose == Purpose.AUDIT:
        allocation = _audit_allocation(plan, parts)
    elif plan.purpose == Purpose.DISCOVERY:
        labelled = Reference.objects.filter(claim__in=claims).values_list("subject__candidate", flat=True)
        known = set(frame["stratum"][frame["candidate"].isin(list(labelled))])
        allocation = plans.allocate_for_discovery(parts, size, parts.keys() - known)
    else:
        size = min(size, MAX_PRACTICE_ITEMS) if plan.purpose in Queue.PRACTICE else size
        allocation = plans.allocate_for_precision(parts, size)
    return Blueprint(claims, frame, parts, allocation)


def _frame(scope: Scope, plan: Plan, claims: list[ClaimVersion]) -> pd.DataFrame:
    project, purpose = scope.project, plan.purpose
    if not Candidate.objects.current(project).exists():
        raise BadInput("this project has no candidates to draw from; import some first")
    if claims[0].pairwise and purpose == Purpose.AUDIT:
        raise BadInput("an audit asks about single outputs, since pairwise claims accept nothing")
    subjects = draws.subjects_for(scope, claims)
    frame = strata.read_units(_ruled(project, purpose, claims, subjects) if purpose in Queue.PRACTICE else subjects)
    if plan.uncovered:
        earlier = drawn_queues(project).filter(purpose=purpose, schedule=plan.schedule)
        for queue in earlier if plan.schedule else earlier.filter(claims__in=claims).distinct():
            frame = frame.drop(strata.as_drawn(queue, frame["item"]).index)
    needs = {Purpose.AUDIT.value: [ACCEPT, REJECT], Purpose.ESCALATION.value: [HUMAN_REVIEW]}.get(purpose)
    if needs and not (frame["stratum"] == needs[0]).any():
        raise BadInput(
            f"an {purpose} queue draws candidates whose automatic decision is {needs[0]}, and there are none"
        )
    if purpose in Queue.PRACTICE and frame.empty:
        raise BadInput(
            f"a {purpose} queue draws items that have a ruling, and none is left. "
            "Examples are not drawn, and training and tests share no item"
        )
    if frame.empty and (scope.limits or plan.uncovered):
        raise BadInput("no candidate is left to draw from within those limits")
    if frame.empty:
        lacking = "has a rival" if claims[0].pairwise else "has any element"
        raise BadInput(f"no candidate {lacking} for {listed(claim.key for claim in claims)} to ask about")
    return (frame[frame["stratum"].isin(needs)] if needs else frame).reset_index(drop=True)


def _ruled(
    project: Project, purpose: str, claims: list[ClaimVersion], subjects: QuerySet[Subject]
) -> QuerySet[Subject]:
    """Training and examples give their answers away, so a test shares no item with them."""
    rulings = Ruling.objects.filter(subject=OuterRef("pk"), claim__in=claims, batch__lte=project.published_batch)
    other_kind = Item.objects.filter(queue__in=project.queues.filter(purpose__in={*Queue.PRACTICE} - {purpose}))
    taken = shown_as_examples(project.id) | set(other_kind.values_list("candidate", flat=True))
    return subjects.filter(Exists(rulings)).exclude(candidate__in=taken).exclude(rival__in=taken)


def _divide(frame: pd.DataFrame, scope: Scope, plan: Plan, claims: list[ClaimVersion]) -> strata.Verdicts:
    """Sets each row's stratum."""
    if plan.purpose == Purpose.DISCOVERY:
        return strata.by_rarest_slice(frame, scope, plan.by_tag)
    if plan.purpose in (Purpose.AUDIT, Purpose.ESCALATION):
        return strata.by_decision(frame)
    if (
        plan.purpose in Queue.PRACTICE
        or plan.strata == UNDIVIDED
        or (claims[0].pairwise and plan.strata == BY_DECISION)
    ):
        frame["stratum"] = EVERYTHING
        verdicts: strata.Verdicts = {EVERYTHING: None}
    elif plan.strata == BY_DECISION:
        verdicts = strata.by_decision(frame)
    elif (claim := find_claim(scope.project, plan.strata)).pairwise == claims[0].pairwise:
        verdicts = strata.by_verdict(frame, scope.project, claim)
    else:
        raise BadInput("pairs are divided by a pairwise claim's verdict, and single outputs by any other's")
    return strata.and_by_tag(frame, scope, plan.by_tag, verdicts) if plan.by_tag else verdicts


def _audit_allocation(plan: Plan, parts: dict[str, plans.Stratum]) -> dict[str, int]:
    accepted = parts[ACCEPT].size
    size = min(plan.size or (audits.recommended_audit(plan.limit).size if plan.limit else accepted), accepted)
    if plan.limit and audits.audit_plan(plan.limit, size, accepted) is None:
        least = audits.smallest_audit(plan.limit).size
        raise BadInput(f"even with no escapes, {size:,} items cannot show that limit is met; it takes {least:,}")
    decoys = {REJECT: min(math.ceil(size * DECOY_SHARE), parts[REJECT].size)} if REJECT in parts else {}
    return {ACCEPT: size} | decoys


def draw_queue(project: Project, plan: Plan, terms: Terms | None = None, actor: Member | None = None) -> Queue:
    planned = blueprint(project, plan)
    queue = draws.start_queue(
        project, plan, planned.claims, terms or Terms(owner=actor), graders=deciding_graders(project)
    )
    ids = {
        name: _save_stratum(queue, str(name), rows["item"], planned.strata[str(name)].verdict)
        for name, rows in planned.frame.groupby("stratum")
    }
    drawn = plans.draw_stratified(planned.frame, planned.allocation, queue.seed)
    return draws.fill_queue(queue, _places(queue, drawn, ids), actor)


def deciding_graders(project: Project) -> list[list[int]]:
    claims = [graded for graded in graded_claims(project) if graded.claim.passing]
    models = latest_resolutions(own_judges(claims))
    return [
        [graded.claim.id, *([decider.id, models[decider.id].id if decider.id in models else 0] if decider else [])]
        for graded in claims
        for decider in [graded.decider]
    ]


def _save_stratum(queue: Queue, name: str, items: Any, verdict: bool | None = None) -> int:
    return queue.strata.create(name=name, size=len(items), members=pack_ids(items), verdict=verdict).id


def _places(queue: Queue, drawn: pd.DataFrame, strata_ids: dict[Any, int]) -> list[draws.Place]:
    columns = (drawn[name].tolist() for name in ("rank", "candidate", "rival", "stratum", "probability"))
    return [
        draws.place(queue, rank, candidate, rival or None)._replace(stratum=strata_ids[name], probability=probability)
        for rank, candidate, rival, name, probability in zip(*columns, strict=True)
    ]


def can_extend(queue: Queue) -> bool:
    """An audit's size is fixed beforehand, or it could be grown until it passed."""
    return queue.purpose == Purpose.CALIBRATION and queue.state in Queue.LIVE


def extension(queue: Queue, count: int) -> Blueprint:
    """More items from the frame and strata of the first draw, where the labels so far say that they help most."""
    if not can_extend(queue):
        raise BadInput("only a calibration sample that is not closed can be extended")
    if count < 1:
        raise BadInput("the size must be 1 or more")
    frame = strata.read_units(draws.subjects_for(Scope(queue.project), queue.asked))
    frame = frame.assign(stratum=strata.as_drawn(queue, frame["item"]).astype("str")).dropna(subset="stratum")
    in_queue = {(candidate, rival or 0) for candidate, rival in queue.items.values_list("candidate", "rival")}
    frame["drawn"] = pd.MultiIndex.from_frame(frame[["candidate", "rival"]]).isin(in_queue)
    verdicts = dict(queue.strata.values_list("name", "verdict"))
    parts = strata.describe_strata(frame, verdicts, strata.pilot(queue.asked), frame["drawn"])
    return Blueprint(queue.asked, frame, parts, plans.allocate_for_precision(parts, count) if parts else {})


def extend_queue(queue: Queue, count: int, actor: Member | None = None) -> int:
    """Returns how many items were added."""
    planned = extension(queue, count)
    frame, first_rank = planned.frame, queue.items.count()
    drawn = plans.draw_stratified(frame, planned.allocation, queue.seed, frame["item"][frame["drawn"]].tolist())
    if drawn.empty:
        raise BadInput("this sample already holds all that it was drawn from; later traffic needs a new one")
    drawn["rank"] = range(first_rank, first_rank + len(drawn))
    try:
        draws.seat_places(queue, _places(queue, drawn, dict(queue.strata.values_list("name", "id"))))
    except IntegrityError:
        raise Conflict("someone else has just extended this sample") from None
    for stratum, size, held in queue.strata.values_list("id", "size").annotate(Count("item")):
        queue.items.filter(stratum=stratum).update(probability=held / size)
    history.record(queue.project_id, actor, "queue.extended", queue=queue.id, items=len(drawn))
    return len(drawn)


def declare_sample(claim: ClaimVersion, labelled: Collection[draws.Sides], among: Collection[int], name: str) -> int:
    """Record that labels made elsewhere are a simple random sample of `among`. Returns its frame's size."""
    project = Project.objects.get(pk=claim.project_id)
    frame = strata.read_units(draws.subjects_for(Scope(project), [claim]))
    frame = frame[frame["candidate"].isin(list(among))]
    if len(labelled) < len(frame):
        plan = Plan(name, Purpose.CALIBRATION, overlap=1, strata=UNDIVIDED)
        queue = draws.start_queue(project, plan, [claim], Terms(), declared=True)
        stratum, share = _save_stratum(queue, EVERYTHING, frame["item"]), len(labelled) / len(frame)
        places = [draws.Place(rank, *sides, 0, 0, stratum, share) for rank, sides in enumerate(sorted(labelled))]
        draws.fill_queue(queue, places, None, Queue.State.CLOSED)
    return len(frame)
