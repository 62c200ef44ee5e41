"""Which grades a candidate still needs, and in what order: checks, then judges of hard claims, then the rest."""

from functools import cached_property
from typing import Any, NamedTuple

from reviewapp.core.checks import Check, load_check
from reviewapp.core.claim_spec import run_check
from reviewapp.core.elements import NO_LIST, NO_LIST_WHY, Element, with_element
from reviewapp.core.judge import Result
from reviewapp.core.scale import ERROR, SKIPPED, UNKNOWN
from reviewapp.grading.graders import GradedClaim, latest_resolutions, own_judges
from reviewapp.grading.grades import Held, NewGrade, Sheet
from reviewapp.grading.models import Grader, PendingGrading, Resolution

Redo = PendingGrading.Redo


class Step(NamedTuple):
    grader: Grader
    subject: int
    rival: int | None
    element: Element | None
    replaces: int

    def graded(self, result: Result, resolution: int | None = None) -> NewGrade:
        return NewGrade(self.subject, self.grader.id, self.replaces, result, resolution)


def note(sheet: Sheet, grade: NewGrade) -> None:
    """Let later steps see a grade that is not stored yet."""
    sheet.grades[grade.subject][grade.grader] = Held(-1, grade.result.outcome, grade.result.flag, grade.resolution)


class Cascade:
    def __init__(self, claims: list[GradedClaim]) -> None:
        self.checks = [graded.own_grader for graded in claims if graded.own_grader and graded.checked]
        self.judges = sorted(own_judges(claims), key=lambda judge: not judge.claim.hard)
        self._hard = [(graded.claim, graded.decider.id) for graded in claims if graded.claim.hard and graded.decider]
        self._loaded: dict[int, Check] = {}

    @cached_property
    def resolutions(self) -> dict[int, Resolution]:
        return latest_resolutions(self.judges)

    def lacks_grades(self, sheet: Sheet) -> bool:
        return not all(map(sheet.is_graded_by, self.checks)) or bool(self.judge_steps(sheet))

    def failed_hard_claim(self, sheet: Sheet) -> str | None:
        for claim, decider in self._hard:
            for subject in sheet.subjects_of(claim):
                grade = sheet.grades[subject].get(decider)
                if grade and claim.scale.passes(grade.outcome) is False:
                    return claim.key
        return None

    def run_checks(self, sheet: Sheet, record: dict[str, Any], redo: str) -> list[NewGrade]:
        new = []
        for check in self.checks:
            for subject in sheet.subjects_of(check.claim):
                old = sheet.grades[subject].get(check.id)
                if old is None or redo == Redo.CHECKS or (redo == Redo.ERRORS and old.outcome == ERROR):
                    result = self._check(check, record, sheet.element(subject))
                    if old is None or old.outcome != result.outcome:
                        new.append(NewGrade(subject, check.id, old.id if old else 0, result))
                        note(sheet, new[-1])
        return new

    def _check(self, check: Grader, record: dict[str, Any], element: Element | None) -> Result:
        if element == NO_LIST:
            return Result(UNKNOWN, NO_LIST_WHY)
        if check.id not in self._loaded:
            try:
                self._loaded[check.id] = load_check(check.config["settings"])
            except ValueError:
                return Result(ERROR, "The check cannot be loaded. Is its package installed where the worker runs?")
        loaded = self._loaded[check.id]
        if loaded.implementation() != check.config["implementation"]:
            return Result(ERROR, f"The check is now {loaded.implementation()}; apply the project file again.")
        finding = run_check(loaded, with_element(record, element))
        return Result(finding.outcome, finding.evidence)

    def judge_steps(self, sheet: Sheet, redo: str = "") -> list[Step]:
        skipping = bool(self.judges and self.failed_hard_claim(sheet))
        steps = []
        for judge in self.judges:
            for subject in sheet.subjects_of(judge.claim):
                old = sheet.grades[subject].get(judge.id)
                if old is None or (old.id > 0 and self._due_again(judge, old, skipping, redo)):
                    replaces = old.id if old else 0
                    steps.append(Step(judge, subject, sheet.rivals.get(subject), sheet.element(subject), replaces))
        return steps

    def _due_again(self, judge: Grader, old: Held, skipping: bool, redo: str) -> bool:
        if redo == Redo.OUTDATED and old.resolution:
            return old.resolution != self.resolutions[judge.id].id
        return (old.outcome == SKIPPED and not skipping) or (old.outcome == ERROR and redo == Redo.ERRORS)

    def skip_judges(self, sheet: Sheet, redo: str) -> list[NewGrade]:
        """Pairs are judged regardless: skipping those where one side failed would tilt the comparison."""
        failed = self.failed_hard_claim(sheet) if self.judges else None
        if failed is None:
            return []
        result = Result(SKIPPED, f"The hard claim {failed} had already failed.")
        steps = self.judge_steps(sheet, redo)
        skipped = [step.graded(result) for step in steps if step.rival is None and step.grader.claim.key != failed]
        for grade in skipped:
            note(sheet, grade)
        return skipped
