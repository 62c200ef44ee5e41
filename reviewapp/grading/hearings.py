"""One candidate's way through the judges."""

from typing import Any, NamedTuple

from reviewapp.core.elements import NO_LIST, NO_LIST_WHY
from reviewapp.core.judge import Result
from reviewapp.core.scale import ERROR, UNKNOWN
from reviewapp.core.text import listed
from reviewapp.grading.calls import Call, Planner
from reviewapp.grading.cascade import Step, note
from reviewapp.grading.grades import NewGrade, Sheet
from reviewapp.grading.models import Grader
from reviewapp.grading.pending import Row


class Verdict(NamedTuple):
    """`model` is the one that answered, if any did."""

    grade: NewGrade
    judge: Grader | None = None
    model: str = ""


class Hearing:
    """Hard claims are judged one at a time, since each may spare the rest. The others are judged together."""

    def __init__(self, planner: Planner, row: Row, sheet: Sheet, records: dict[int, dict[str, Any]]) -> None:
        self.row = row
        self.verdicts: list[Verdict] = []
        self._planner, self._sheet, self._records = planner, sheet, records
        self._wave: list[tuple[Step, list[Call]]] = []

    def all_answered(self) -> bool:
        return all(call.reading for _, calls in self._wave for call in calls)

    def next_calls(self) -> list[Call]:
        """Call when the last ones are all answered. None means that the hearing is over."""
        cascade = self._planner.cascade
        while True:
            for step, calls in self._wave:
                self.verdicts.append(self._verdict(step, calls))
                note(self._sheet, self.verdicts[-1].grade)
            self.verdicts += map(Verdict, cascade.skip_judges(self._sheet, self.row.redo))
            steps = cascade.judge_steps(self._sheet, self.row.redo)
            if steps and steps[0].grader.claim.hard:
                steps = [step for step in steps if step.grader == steps[0].grader]
            self._wave = [(step, self._planner.calls(step, self.row.candidate, self._records)) for step in steps]
            calls = [call for _, its_calls in self._wave for call in its_calls]
            if calls or not steps:
                return calls

    def _verdict(self, step: Step, calls: list[Call]) -> Verdict:
        if step.element == NO_LIST:
            return Verdict(step.graded(Result(UNKNOWN, NO_LIST_WHY)))
        models = sorted({call.model for call in calls if call.reply and not call.reply.fault})
        if len(models) > 1:
            return Verdict(step.graded(Result(ERROR, f"Different models answered its calls: {listed(models)}.")))
        result = self._planner.judges[step.grader.id].result([call.reading for call in calls if call.reading])
        return Verdict(step.graded(result), step.grader, models[0] if models else "")
