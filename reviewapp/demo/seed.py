"""Filling the demo through the same services that users' work goes through."""

from importlib.resources import files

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
from reviewapp.reviews.draws import Plan, draw_queue
from reviewapp.reviews.leases import next_lease
from reviewapp.reviews.models import Queue
from reviewapp.reviews.questions import asked_in, read_answers
from reviewapp.workflows.applying import apply_project
from reviewapp.workflows.grading import run_checks
from reviewapp.workflows.importing import run_import
from reviewapp.workflows.judging import judge_project

QUEUE_SIZE = 160
# The first two leave items with one label, so that a visitor's labels complete pairs and can open disputes.
TURNS = {"simulated-1": 110, "simulated-2": 95, "simulated-3": 75}
DISPUTES_LEFT_OPEN = 6
NOT_YET_JUDGED = 40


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
    _import(project, samples[:NOT_YET_JUDGED])
    runs.hold_judging(project)
    _import(project, samples[NOT_YET_JUDGED:])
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
        _rule(project, member_named(project, "simulated-lead"), by_candidate)
        draw_queue(project, Plan("practice", Queue.Purpose.TRAINING, size=5, seed=1))


def _import(project: Project, samples: list[Sample]) -> None:
    run_import(project.slug, [Source("demo", lambda: numbered_rows([s.record for s in samples]))], Mapping())


def _label(queue: Queue, samples: dict[int, Sample]) -> None:
    claims = list(queue.claims.all())
    reviewers: list[Member] = [member_named(queue.project, name) for name in TURNS]
    for turn in range(max(TURNS.values())):
        for reviewer in reviewers:
            if turn < TURNS[reviewer.name] and (lease := next_lease(queue, reviewer)):
                given = simulated_answers(samples[lease.candidate_id], reviewer.name, [c.key for c in claims])
                lease.started_at -= simulated_time(samples[lease.candidate_id], reviewer.name)
                labels.submit(lease, read_answers(asked_in(lease), given))


def _rule(project: Project, lead: Member, samples: dict[int, Sample]) -> None:
    for dispute in list(disputes.open_disputes(project))[:-DISPUTES_LEFT_OPEN]:
        proposal = rulings.Proposal(*simulated_ruling(samples[dispute.subject.candidate_id], dispute.claim.key))
        rulings.rule(lead, dispute.subject.sides, {(dispute.subject_id, dispute.claim_id): proposal})
