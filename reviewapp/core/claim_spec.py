"""One claim in a project file. Its examples are run against its check as it is read."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from reviewapp.core.answers import read_value
from reviewapp.core.checks import Check, Finding
from reviewapp.core.checks.paths import judged_path
from reviewapp.core.errors import BadInput
from reviewapp.core.evidence import read_evidence
from reviewapp.core.judge_spec import JudgeSpec
from reviewapp.core.scale import ERROR, FAIL, NON_LABELS, PAIR_LABELS, PASS, Scale, spelling
from reviewapp.core.settings_types import Amount, Name, Prose, Section, Share, Slug
from reviewapp.core.text import listed

MAX_LABELS = 101


def run_check(check: Check, record: dict[str, Any]) -> Finding:
    try:
        return check.run(record)
    except Exception as error:  # An installed function may raise anything, and one odd output must not stall a project.
        return Finding(ERROR, f"The check did not finish: {type(error).__name__}: {str(error)[:300]}")


class Example(Section):
    """A small record with its right label. A check must get it right; a judge is shown it."""

    model_config = Section.model_config | {"str_strip_whitespace": False}

    label: Name
    why: Prose = ""
    boundary: bool = False
    output: JsonValue = ""
    rival: JsonValue = None
    element: JsonValue = None
    input: JsonValue = None
    evidence: JsonValue = None
    reference: JsonValue = None
    trace: list[dict[str, JsonValue]] | None = None
    state: JsonValue = None
    tags: dict[str, JsonValue] | None = None
    meta: dict[str, JsonValue] | None = None
    latency: Amount | None = None
    cost: Amount | None = None

    @field_validator("evidence")
    @classmethod
    def _passages(cls, given: Any) -> Any:
        try:
            return read_evidence(given)
        except BadInput as error:
            raise ValueError(str(error)) from error

    def record(self) -> dict[str, Any]:
        return self.model_dump(exclude={"label", "why", "boundary", "rival"}, exclude_none=True)


class ClaimSpec(Section):
    key: Slug
    kind: Literal["binary", "nominal", "ordinal", "pairwise"] = "binary"
    question: Prose = ""
    guidance: Prose = ""
    each: Annotated[Prose, Field(max_length=300)] = ""
    labels: Annotated[list[Name], Field(max_length=MAX_LABELS)] = []
    passing: list[Name] = []
    reasons: Annotated[list[Name], Field(max_length=MAX_LABELS)] = []
    hard: bool = False
    consensus: Literal["unanimous", "majority", "median"] | None = None
    decided_by: Name | None = None
    threshold: Share = 0.5
    requires: Slug | None = None
    examples: Annotated[list[Example], Field(max_length=100)] = []
    check: Check | None = None
    judge: JudgeSpec | None = None

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.kind == "binary":
            if self.labels not in ([], [PASS, FAIL]) or self.passing not in ([], [PASS]):
                raise ValueError(
                    "a binary claim has the labels PASS and FAIL; for others, set kind: nominal or ordinal"
                )
            self.labels, self.passing = [PASS, FAIL], [PASS]
        if self.kind == "pairwise":
            if self.labels not in ([], list(PAIR_LABELS)) or self.passing:
                raise ValueError("a pairwise claim has the labels A, B and TIE, and none of them passes")
            self.labels = list(PAIR_LABELS)
        self._check_labels()
        if self.each:
            judged_path(self.each)
            if self.kind == "pairwise":
                raise ValueError("each is for claims about one output, not pairs")
        self.consensus = self.consensus or ("median" if self.kind == "ordinal" else "unanimous")
        if self.consensus == "median" and self.kind != "ordinal":
            raise ValueError("consensus: median needs kind: ordinal")
        if (self.hard or self.requires) and not self.passing:
            raise ValueError("hard and requires are for claims with passing labels")
        if sum(decider is not None for decider in (self.check, self.judge, self.decided_by)) > 1:
            raise ValueError("give only one of check, judge and decided_by")
        if self.check and self.kind != "binary":
            raise ValueError("a check answers PASS or FAIL, so its claim must be binary")
        if self.judge:
            self._check_judge(self.judge)
        for number, example in enumerate(self.examples, 1):
            self._check_example(number, example)
        return self

    @property
    def scale(self) -> Scale:
        return Scale(tuple(self.labels), passing=frozenset(self.passing))

    def _label(self, given: object, where: str) -> str:
        try:
            return read_value(given, self.scale)
        except BadInput as error:
            raise ValueError(f"{where}: {error}") from error

    def _check_judge(self, judge: JudgeSpec) -> None:
        if not self.question:
            raise ValueError("a judge needs the claim's question")
        if judge.score and self.kind != "binary":
            raise ValueError("judge.score is for binary claims")
        if judge.fail_if and not set(self.labels) > set(self.passing) > set():
            raise ValueError("judge.fail_if is for claims with passing and failing labels")
        judge.meanings = {self._label(label, "judge.meanings"): text for label, text in judge.meanings.items()}

    def _check_example(self, number: int, example: Example) -> None:
        example.label = self._label(example.label, f"example {number}")
        if ("rival" in example.model_fields_set) != (self.kind == "pairwise"):
            raise ValueError(f"example {number}: examples of pairwise claims, and only those, have a rival output")
        if ("element" in example.model_fields_set) != bool(self.each):
            raise ValueError(f"example {number}: examples of claims with each, and only those, have an element")
        if self.check is None:
            return
        finding = run_check(self.check, example.record())
        if finding.outcome != example.label:
            raise ValueError(
                f"example {number} should be {example.label}, but the check says {finding.outcome}: {finding.evidence}"
            )

    def _check_labels(self) -> None:
        spellings = {spelling(label) for label in self.labels}
        if len(spellings) < max(2, len(self.labels)):
            raise ValueError("needs two or more labels, all different")
        if spellings & {spelling(name) for name in NON_LABELS}:
            raise ValueError(f"{listed(NON_LABELS)} have their own meanings and cannot be labels")
        if strays := [label for label in self.passing if label not in self.labels]:
            raise ValueError(f"passing names {listed(strays)}, but the labels are {listed(self.labels)}")
        if len({spelling(reason) for reason in self.reasons}) < len(self.reasons):
            raise ValueError("a reason is listed twice")
