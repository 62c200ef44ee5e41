"""The project file: its shape, and messages that say where it is wrong."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator
from ruamel.yaml import YAML, YAMLError

from reviewapp.core.checks import Check
from reviewapp.core.errors import BadInput
from reviewapp.core.patterns import compile_pattern
from reviewapp.core.scale import FAIL, NON_LABELS, PASS, spelling
from reviewapp.core.text import MAX_NAME, listed, slug

MAX_FILE_BYTES = 1_000_000
MAX_VALUES = 100_000
MAX_CLAIMS = 200
MAX_LABELS = 101

Slug = Annotated[str, AfterValidator(lambda text: slug(text, "the name"))]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME, pattern=r"^[^\x00-\x1f]*$")]
Prose = Annotated[str, Field(max_length=20_000, pattern=r"^[^\x00]*$")]
Share = Annotated[float, Field(ge=0, le=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, given: Any) -> Any:
        """`question:` with nothing after it is null in YAML. Only `temperature: null` means something else."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None or key == "temperature"}


class JudgeSpec(_Section):
    endpoint: Slug
    model: Name
    temperature: Annotated[float, Field(ge=0, le=2)] | None = 0.0
    max_tokens: Annotated[int, Field(ge=1)] = 2000
    structured_output: bool = True
    verdict_pattern: str | None = None

    @field_validator("verdict_pattern")
    @classmethod
    def _one_group(cls, pattern: str | None) -> str | None:
        if pattern is not None and compile_pattern(pattern).groups != 1:
            raise ValueError("needs exactly one (group), around the verdict")
        return pattern


class ClaimSpec(_Section):
    key: Slug
    kind: Literal["binary", "nominal", "ordinal"] = "binary"
    question: Prose = ""
    guidance: Prose = ""
    labels: Annotated[list[Name], Field(max_length=MAX_LABELS)] = []
    passing: list[Name] = []
    reasons: Annotated[list[Name], Field(max_length=MAX_LABELS)] = []
    hard: bool = False
    consensus: Literal["unanimous", "majority", "median"] | None = None
    decided_by: Name | None = None
    threshold: Share = 0.5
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
        self._check_labels()
        self.consensus = self.consensus or ("median" if self.kind == "ordinal" else "unanimous")
        if self.consensus == "median" and self.kind != "ordinal":
            raise ValueError("consensus: median needs kind: ordinal")
        if self.hard and not self.passing:
            raise ValueError("a hard claim needs passing labels")
        if sum(decider is not None for decider in (self.check, self.judge, self.decided_by)) > 1:
            raise ValueError("give only one of check, judge and decided_by")
        if self.check and self.kind != "binary":
            raise ValueError("a check answers PASS or FAIL, so its claim must be binary")
        if self.judge and not self.question:
            raise ValueError("a judge needs the claim's question")
        return self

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


class GateSpec(_Section):
    pass_rate: dict[str, Share] = {}
    trusted_judges: bool = False


class ProjectSpec(_Section):
    project: Slug
    name: Name | None = None
    description: Prose = ""
    claims: Annotated[list[ClaimSpec], Field(max_length=MAX_CLAIMS)]
    gate: GateSpec = GateSpec()

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        keys = [claim.key.casefold() for claim in self.claims]
        if repeated := sorted({key for key in keys if keys.count(key) > 1}):
            raise ValueError(f"more than one claim has the key {listed(repeated)}")
        if strays := sorted(self.gate.pass_rate.keys() - {claim.key for claim in self.claims}):
            raise ValueError(f"gate.pass_rate names {listed(strays)}, which is not a claim")
        return self


def parse_project_file(content: bytes, source: str) -> ProjectSpec:
    if len(content) > MAX_FILE_BYTES:
        raise BadInput(f"{source}: a project file may have at most {MAX_FILE_BYTES:,} bytes")
    try:
        document = YAML(typ="safe", pure=True).load(content)
    except (YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}, line {mark.line + 1}" if mark else source
        raise BadInput(f"{place}: not valid YAML: {getattr(error, 'problem', None) or error}") from error
    if not isinstance(document, dict):
        raise BadInput(f"{source}: expected a YAML mapping with project: and claims:")
    if _too_many_values(document):
        raise BadInput(f"{source}: its aliases expand to more than {MAX_VALUES:,} values")
    try:
        return ProjectSpec.model_validate(document)
    except ValidationError as error:
        problems = (f"{source}: {_describe(problem, document)}" for problem in error.errors()[:20])
        raise BadInput("\n".join(problems)) from error


def _too_many_values(document: Any) -> bool:
    values = [document]
    for value in values:
        if isinstance(value, dict | list):
            values.extend(value.values() if isinstance(value, dict) else value)
        if len(values) > MAX_VALUES:
            return True
    return False


def _describe(problem: Any, document: dict[str, Any]) -> str:
    steps = list(problem["loc"])
    places = []
    if steps[:1] == ["claims"] and len(steps) > 1:
        claim = document["claims"][steps[1]]
        places.append(f"claim {claim.get('key', steps[1] + 1) if isinstance(claim, dict) else steps[1] + 1}")
        steps = steps[2:]
    if steps:
        places.append(".".join(map(str, steps)))
    causes = {"extra_forbidden": "not a known setting", "missing": "required"}
    return ": ".join([*places, causes.get(problem["type"], problem["msg"].removeprefix("Value error, "))])
