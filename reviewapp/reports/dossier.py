"""One candidate's whole history: each claim's grades, the calls behind them, its labels and its rulings."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q

from reviewapp.cases.candidates import grading_records
from reviewapp.cases.models import Candidate, Subject
from reviewapp.grading.calls import load_judge
from reviewapp.grading.models import Grade, Grader, JudgeCall
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reviews.models import Label, Reference, Ruling


@dataclass
class GradeEntry:
    grade: Grade
    in_force: bool
    calls: list[JudgeCall]
    prompts: list[dict[str, Any]]


@dataclass
class Section:
    """One version of one claim, on the candidate or on one of its pairs or elements."""

    claim: ClaimVersion
    subject: Subject
    grades: list[GradeEntry] = field(default_factory=list)
    labels: list[tuple[Label, bool]] = field(default_factory=list)
    rulings: list[tuple[Ruling, bool]] = field(default_factory=list)
    reference: Reference | None = None


def sections(project: Project, candidate: Candidate, rivals: list[int]) -> list[Section]:
    """Current claims first; within each, the newest verdicts first. Only pairs with `rivals` are included."""
    published = {"batch__lte": project.published_batch}
    claims = {claim.id: claim for claim in project.claims.all()}
    shown = candidate.subjects.filter(Q(rival=None) | Q(rival__in=rivals), **published)
    subjects = {subject.id: subject for subject in shown.select_related("rival")}
    found: dict[tuple[int, int], Section] = {}

    def section(claim: int, subject: int) -> Section:
        return found.setdefault((claim, subject), Section(claims[claim], subjects[subject]))

    def verdicts(model: Any, *related: str) -> list[tuple[Any, bool]]:
        rows = list(
            model.objects.filter(subject__in=list(subjects), **published).select_related(*related).order_by("-id")
        )
        replaced = {row.replaces for row in rows}
        return [(row, row.id not in replaced) for row in rows]

    calls = defaultdict(list)
    for call in JudgeCall.objects.filter(subject__in=list(subjects)).order_by("swapped", "vote", "id"):
        calls[call.subject_id, call.grader_id, call.replaces].append(call)
    records = grading_records([candidate.id, *rivals])
    for grade, stands in verdicts(Grade, "grader__claim", "resolution"):
        its_calls = calls[grade.subject_id, grade.grader_id, grade.replaces]
        subject = subjects[grade.subject_id]
        record = records[candidate.id] | ({"element": subject.element} if subject.each else {})
        prompts = _prompts(grade.grader, record, records.get(subject.rival_id or 0)) if its_calls else []
        entry = GradeEntry(grade, stands and grade.grader.current, its_calls, prompts)
        section(grade.grader.claim_id, grade.subject_id).grades.append(entry)
    for label, stands in verdicts(Label, "member", "lease"):
        section(label.claim_id, label.subject_id).labels.append(
            (label, stands and label.standing == Label.Standing.INDEPENDENT)
        )
    for ruling, stands in verdicts(Ruling, "lead"):
        section(ruling.claim_id, ruling.subject_id).rulings.append((ruling, stands))
    for reference in Reference.objects.filter(subject__in=list(subjects)):
        section(reference.claim_id, reference.subject_id).reference = reference
    return sorted(found.values(), key=lambda s: (not s.claim.current, s.claim.position, s.claim.id, s.subject.id))


def _prompts(grader: Grader, record: dict[str, Any], rival: dict[str, Any] | None) -> list[dict[str, Any]]:
    """Rendered again from the pinned instructions and the revision's content, neither of which ever changes."""
    judge = load_judge(grader)
    return [{"judge": judge, "ask": ask} for ask in judge.asks(record, rival) if ask.vote == 0]
