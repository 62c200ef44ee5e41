"""What the judges would be sent and would cost, before anything is spent."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice

from django.db.models import Avg

from reviewapp.cases.models import Candidate
from reviewapp.core.families import related
from reviewapp.core.spending import Spend, money
from reviewapp.core.text import counted, listed
from reviewapp.grading import pending
from reviewapp.grading.calls import Call, Planner
from reviewapp.grading.cascade import Cascade
from reviewapp.grading.graders import graded_claims, latest_resolutions, own_judges
from reviewapp.grading.grades import load_sheets
from reviewapp.grading.models import JudgeCall
from reviewapp.projects.models import Project

SAMPLE_SIZE = 100
TYPICAL_REPLY_TOKENS = 100


@dataclass(frozen=True)
class Estimate:
    """`cost` is None unless every judge has a price."""

    candidates: int
    calls: int
    tokens: int
    cost: float | None

    def __str__(self) -> str:
        cost = (
            ". Give each judge a price to see the cost" if self.cost is None else f", at a cost of {money(self.cost)}"
        )
        return (
            f"{counted(self.candidates, 'candidate')} to judge: "
            f"about {counted(self.calls, 'call')} and {counted(self.tokens, 'token')}{cost}."
        )


def estimate(project: Project, *, include_held: bool = True) -> Estimate:
    """Scaled up from an even sample of the candidates that have passed through their checks. Cache hits are free."""
    waiting = (pending.rows if include_held else pending.due)(project, pending.Stage.JUDGES).order_by("candidate")
    total = waiting.count()
    redo = dict(islice(waiting.values_list("candidate", "redo").iterator(), 0, None, max(1, total // SAMPLE_SIZE)))
    planner = Planner(Cascade(graded_claims(project)))
    sheets = load_sheets(project, list(redo))
    records = planner.records(sheets)
    calls = [
        call
        for candidate, sheet in sheets.items()
        for step in planner.cascade.judge_steps(sheet, redo[candidate])
        for call in planner.calls(step, candidate, records)
    ]
    planner.answer_from_cache(calls)
    paid = [call for call in calls if not call.cached]
    reply_tokens = {judge.id: _usual_reply_tokens(judge.id) for judge in planner.cascade.judges}
    spend = sum((call.priced(call.prompt_tokens(), reply_tokens[call.step.grader.id]) for call in paid), Spend())
    scale = total / max(1, len(redo))
    priced = all(judge.price for judge in planner.cascade.judges)
    return Estimate(
        total, round(len(paid) * scale), round(spend.tokens * scale), spend.cost * scale if priced else None
    )


def _usual_reply_tokens(grader_id: int) -> int:
    """Reasoning models write far more than they show, so recent replies say more than any guess."""
    recent = JudgeCall.objects.filter(id__in=JudgeCall.objects.order_by("-id").values("id")[:2000])
    average = recent.filter(grader=grader_id, output_tokens__gt=0).aggregate(tokens=Avg("output_tokens"))["tokens"]
    return round(average or TYPICAL_REPLY_TOKENS)


def prompts(project: Project, candidate_id: int) -> list[Call]:
    """One call for each judge and order, whether or not the candidate has been graded."""
    planner = Planner(Cascade(graded_claims(project)))
    sheets = load_sheets(project, [candidate_id])
    records, sheet = planner.records(sheets), sheets[candidate_id]
    sheet.grades = {subject: {} for subject in sheet.grades}
    steps = planner.cascade.judge_steps(sheet)
    return [call for step in steps for call in planner.calls(step, candidate_id, records) if call.ask.vote == 0]


def family_warnings(project: Project) -> list[str]:
    judges = own_judges(graded_claims(project))
    systems = list(Candidate.objects.current(project).values_list("system", flat=True).distinct()) if judges else []
    answered, claims = latest_resolutions(judges), defaultdict(list)
    for judge in judges:
        model = answered[judge.id].model if judge.id in answered else judge.config["settings"]["model"]
        names = (model, judge.config["settings"]["model"])
        if kin := sorted(system for system in systems if any(related(name, system) for name in names)):
            claims[model, listed(kin[:10])].append(judge.claim.key)
    return [
        f"The judge of {listed(keys)} ({model}) is from the same family as {kin}, and may favour its own kind."
        for (model, kin), keys in claims.items()
    ]
