"""Filling the demo through the same services that users' work goes through."""

from importlib.resources import files
from typing import Any

from django.db import transaction

from reviewapp.accounts.tokens import issue_token
from reviewapp.accounts.users import ensure_user, find_user
from reviewapp.cases.models import Candidate
from reviewapp.core.project_file import parse_project_file
from reviewapp.demo.reviewers import simulated_answers, simulated_ruling, simulated_time
from reviewapp.demo.traffic import Sample, generate
from reviewapp.exchange.files import numbered_rows
from reviewapp.exchange.mapping import Mapping
from reviewapp.exchange.staging import Source
from reviewapp.grading import runs
from reviewapp.grading.endpoints import save_endpoint
from reviewapp.projects.members import member_named, set_role
from reviewapp.projects.models import Member, Project, Role
from reviewapp.reviews import disputes, labels, rulings
from reviewapp.reviews.draws import Plan
from reviewapp.reviews.leases import next_lease
from reviewapp.reviews.models import Item, Queue, Seat
from reviewapp.reviews.questions import asked_in, read_answers
from reviewapp.reviews.sampling import draw_queue
from reviewapp.workflows.applying import apply_project
from reviewapp.workflows.grading import run_checks
from reviewapp.workflows.importing import run_import
from reviewapp.workflows.judging import judge_project

QUEUE_SIZE = 160
# The first two leave items with one label, so that a visitor's labels complete pairs and can open disputes.
TURNS = {"simulated-1": 110, "simulated-2": 95, "simulated-3": 75}
DISPUTES_LEFT_OPEN = 6
NOT_YET_JUDGED = 40
AUDITOR, AUDIT_LIMIT, AUDIT_SIZE = "simulated-auditor", 0.1, 40
AUDITED = {"october": ("2026-10-01", "2026-10-31"), "november": ("2026-11-01", "2026-11-30")}


def connect_judge(url: str) -> None:
    """The simulator gets a new port at each start."""
    save_endpoint("simulator", api="openai", url=url, concurrency=2)


def sign_in_paths() -> dict[str, str]:
    return {role: f"/accounts/enter/{issue_token(find_user(role))}/" for role in Role.values}


def fill() -> None:
    spec = parse_project_file(files("reviewapp.demo").joinpath("project.yaml").read_bytes(), "project.yaml")
    project = apply_project(spec).project
    samples = generate()
    # Some traffic is held back, for the visitor to send to the judges with the estimate in front of them.
    _import(project, [sample.record for sample in samples[:NOT_YET_JUDGED]])
    runs.hold_judging(project)
    _import(project, [sample.record for sample in samples[NOT_YET_JUDGED:]])
    run_checks(project)
    judge_project(project)

    by_name = {(sample.record["id"], sample.record["system"]): sample for sample in samples}
    candidates = Candidate.objects.current(project).values_list("id", "case__source_id", "system")
    by_candidate = {candidate: by_name[case, system] for candidate, case, system in candidates}
    with transaction.atomic():
        for role in Role.values:
            set_role(project, ensure_user(role), role)
        queue = draw_queue(project, Plan("first-sample", Queue.Purpose.CALIBRATION, size=QUEUE_SIZE, seed=1))
        _label(queue, by_candidate)
        _audit(project, by_candidate)
        _rule(project, member_named(project, "simulated-lead"), by_candidate)
        draw_queue(project, Plan("practice", Queue.Purpose.TRAINING, size=5, seed=1))


def _import(project: Project, records: list[dict[str, Any]]) -> None:
    run_import(project.slug, [Source("demo", lambda: numbered_rows(records))], Mapping())


def _label(queue: Queue, samples: dict[int, Sample]) -> None:
    claims = list(queue.claims.all())
    reviewers: list[Member] = [member_named(queue.project, name) for name in TURNS]
    for turn in range(max(TURNS.values())):
        for reviewer in reviewers:
            if turn < TURNS[reviewer.name] and (lease := next_lease(queue, reviewer)):
                given = simulated_answers(samples[lease.candidate_id], reviewer.name, [c.key for c in claims])
                lease.started_at -= simulated_time(samples[lease.candidate_id], reviewer.name)
                labels.submit(lease, read_answers(asked_in(lease), given))


def _audit(project: Project, samples: dict[int, Sample]) -> None:
    """Two finished rounds. Their labels come in as a file, which is quicker than one by one."""
    records = {}
    for name, (since, until) in AUDITED.items():
        scope = {"since": since, "until": until}
        queue = draw_queue(
            project, Plan(name, Queue.Purpose.AUDIT, AUDIT_SIZE, 1, seed=1, scope=scope, limit=AUDIT_LIMIT)
        )
        for candidate in queue.seats.filter(state=Seat.State.FREE).values_list("candidate", flat=True):
            answers = simulated_answers(samples[candidate], AUDITOR, [claim.key for claim in queue.asked])
            records[candidate] = samples[candidate].record | {
                "label": {key: {AUDITOR: a} for key, a in answers.items()}
            }
    _import(project, list(records.values()))


def _rule(project: Project, lead: Member, samples: dict[int, Sample]) -> None:
    """A few are left for the visitor, but none that would keep an audit from its verdict."""
    still_open = disputes.open_disputes(project)
    audited = Item.objects.filter(queue__purpose=Queue.Purpose.AUDIT).values("candidate")
    left = list(still_open.exclude(subject__candidate__in=audited).values_list("id", flat=True))[:DISPUTES_LEFT_OPEN]
    for dispute in still_open.exclude(id__in=left):
        proposal = rulings.Proposal(*simulated_ruling(samples[dispute.subject.candidate_id], dispute.claim.key))
        rulings.rule(lead, dispute.subject.sides, {(dispute.subject_id, dispute.claim_id): proposal})
