"""Each candidate's automatic and final decision."""

from collections import defaultdict
from functools import cache
from typing import Any

from reviewapp.cases.models import Candidate
from reviewapp.core.decision import Ruled, Standing, decide
from reviewapp.core.judge import BOUNDARY, SPLIT_VOTE
from reviewapp.grading.graders import GradedClaim
from reviewapp.grading.grades import Held, Sheet
from reviewapp.projects.models import Project
from reviewapp.reviews.models import Decision, NewSlice
from reviewapp.reviews.panels import Key
from reviewapp.reviews.references import Said
from reviewapp.storage import bulk

_COLUMNS = "automatic automatic_causes automatic_score final final_causes final_score"


def refresh(
    project: Project, claims: list[GradedClaim], sheets: dict[int, Sheet], said: dict[Key, Said]
) -> tuple[dict[int, Ruled], set[int]]:
    """Returns the final decisions, and the candidates whose decision has changed."""
    rule = _Rule(project, claims)
    alarms = _alarms(project, list(sheets))
    wanted = {
        candidate: rule.decide(sheet, said, alarms.get(candidate, []))
        for candidate, sheet in sheets.items()
        if rule.can_decide(sheet)
    }
    rows: dict[int, tuple[Any, ...]] = {candidate: (*auto, *final) for candidate, (auto, final) in wanted.items()}
    outdated = []
    for candidate, *stored in Decision.objects.filter(candidate__in=list(sheets)).values_list(
        "candidate", *_COLUMNS.split()
    ):
        if rows.get(candidate) == tuple(stored):
            del rows[candidate]
        else:
            outdated.append(candidate)
    if outdated:
        Decision.objects.filter(candidate__in=outdated).delete()
    bulk.insert(Decision, f"candidate {_COLUMNS}", [(candidate, *row) for candidate, row in rows.items()])
    return {candidate: final for candidate, (_, final) in wanted.items()}, {*rows, *outdated}


def _alarms(project: Project, candidates: list[int]) -> dict[int, list[str]]:
    rules, alarms = project.policy.escalation, defaultdict(list)
    if rules.risk:
        for candidate in Candidate.objects.filter(id__in=candidates, risk__in=rules.risk).values_list("id", flat=True):
            alarms[candidate].append("risk")
    if rules.new_slices:
        firsts = NewSlice.objects.filter(candidate__in=candidates, tag__in=[tag.casefold() for tag in rules.new_slices])
        for candidate in set(firsts.values_list("candidate", flat=True)):
            alarms[candidate].append("new_slice")
    return alarms


class _Rule:
    def __init__(self, project: Project, claims: list[GradedClaim]) -> None:
        self._policy = project.policy
        self._claims = [graded for graded in claims if graded.claim.passing]
        self._own_graders = [graded.own_grader for graded in self._claims if graded.own_grader]
        self._standing = cache(self._standing_of)

    def can_decide(self, sheet: Sheet) -> bool:
        """Not while grading is under way. And with no claim that decides anything, accepting would mean nothing."""
        applies = any(sheet.subjects_of(graded.claim) for graded in self._claims)
        return applies and all(map(sheet.is_graded_by, self._own_graders))

    def decide(self, sheet: Sheet, said: dict[Key, Said], alarms: list[str]) -> tuple[Ruled, Ruled]:
        accept_at = self._policy.score.accept if self._policy.score else 1
        asked = [
            (index, graded, s) for index, graded in enumerate(self._claims) for s in sheet.subjects_of(graded.claim)
        ]
        by_graders = [self._by_graders(index, graded, sheet.grades[subject]) for index, graded, subject in asked]
        automatic = decide(by_graders, alarms, accept_at)
        answers = [(graded, said.get((subject, graded.claim.id))) for _, graded, subject in asked] if said else []
        if not any(answer for _, answer in answers):
            return automatic, automatic
        with_people = [_with_people(*answer, standing) for answer, standing in zip(answers, by_graders, strict=True)]
        reviewed = all(answer or graded.checked for graded, answer in answers)
        return automatic, decide(with_people, [] if reviewed else alarms, accept_at)

    def _by_graders(self, index: int, graded: GradedClaim, held: dict[int, Held]) -> Standing:
        grade = held.get(graded.decider.id) if graded.decider else None
        if grade is None:
            return self._standing(index, None, "no_grader")
        passes = graded.claim.scale.passes(grade.outcome)
        if grade.flag in (BOUNDARY, SPLIT_VOTE):
            return self._standing(index, None, grade.flag)
        if passes is None:
            return self._standing(index, None, grade.outcome.lower())
        if self._policy.escalation.disagreement and not graded.checked:
            others = {graded.claim.scale.passes(held[other.id].outcome) for other in graded.graders if other.id in held}
            if (not passes) in others:
                return self._standing(index, None, "disagreement")
        return self._standing(index, passes, "")

    def _standing_of(self, index: int, passes: bool | None, doubt: str) -> Standing:
        claim = self._claims[index].claim
        weight = self._policy.score.weights.get(claim.key, 0) if self._policy.score else 0
        return Standing(claim.key, passes, doubt, claim.hard, weight, awaits_qualified=bool(claim.requires))


def _with_people(graded: GradedClaim, answer: Said | None, standing: Standing) -> Standing:
    """People override a grader, but never a failed hard check."""
    if answer is None or (graded.checked and standing.hard and standing.passes is False):
        return standing
    return standing._replace(
        passes=graded.claim.scale.passes(answer.value),
        doubt="people_unsure",
        awaits_qualified=standing.awaits_qualified and not answer.qualified,
    )
