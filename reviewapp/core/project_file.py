"""The project file: its shape, and messages that say where it is wrong."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator
from ruamel.yaml import YAML, YAMLError

from reviewapp.core.claim_spec import ClaimSpec
from reviewapp.core.decision import Risk
from reviewapp.core.errors import BadInput
from reviewapp.core.sampling import MAX_OVERLAP
from reviewapp.core.settings_types import Amount, Name, Prose, Section, Share, Slug
from reviewapp.core.text import listed

MAX_FILE_BYTES = 1_000_000
MAX_VALUES = 100_000
MAX_CLAIMS = 200


class GateSpec(Section):
    pass_rate: dict[str, Share] = {}
    trusted_judges: bool = False


class Budget(Section):
    """The most that the project's judges may spend in each UTC day or month."""

    cost: Amount | None = None
    tokens: Annotated[int, Field(ge=0)] | None = None
    per: Literal["day", "month"] = "month"


class Score(Section):
    weights: Annotated[dict[str, Annotated[Amount, Field(gt=0)]], Field(min_length=1)]
    accept: Share


class Escalation(Section):
    """The rules that are optional. A claim without a usable verdict always escalates."""

    risk: list[Risk] = []
    disagreement: bool = False
    new_slices: list[Name] = []
    per_slice: Annotated[int, Field(ge=1, le=1000)] = 5
    overlap: Annotated[int, Field(ge=1, le=MAX_OVERLAP)] = 1


class Blinding(Section):
    mask: Annotated[list[Name], Field(max_length=200)] = []
    keep: Annotated[list[Name], Field(max_length=200)] = []


class Policy(Section):
    """The project-wide sections."""

    gate: GateSpec = GateSpec()
    budget: Budget = Budget()
    score: Score | None = None
    escalation: Escalation = Escalation()
    blinding: Blinding = Blinding()


class ProjectSpec(Policy):
    project: Slug
    name: Name | None = None
    description: Prose = ""
    claims: Annotated[list[ClaimSpec], Field(max_length=MAX_CLAIMS)]

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        keys = [claim.key.casefold() for claim in self.claims]
        if repeated := sorted({key for key in keys if keys.count(key) > 1}):
            raise ValueError(f"more than one claim has the key {listed(repeated)}")
        if strays := sorted(self.gate.pass_rate.keys() - {claim.key for claim in self.claims}):
            raise ValueError(f"gate.pass_rate names {listed(strays)}, which is not a claim")
        soft = {claim.key for claim in self.claims if claim.passing and not claim.hard}
        if self.score and (strays := sorted(self.score.weights.keys() - soft)):
            raise ValueError(f"score.weights names {listed(strays)}; it takes claims that can pass and are not hard")
        unpriced = [claim.key for claim in self.claims if claim.judge and not claim.judge.price]
        if self.budget.cost is not None and unpriced:
            raise ValueError(f"budget.cost needs a price on the judge of {listed(unpriced)}")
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
