"""A judge in a project file."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from reviewapp.core.patterns import compile_pattern
from reviewapp.core.settings_types import Amount, Name, Prose, Section, Share, Slug

Readable = Literal["input", "evidence", "trace", "reference", "state"]


class Price(Section):
    """For a million tokens, in whatever currency the budget is in."""

    input: Amount
    output: Amount

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1_000_000


class Scoring(Section):
    threshold: Share = 0.5
    band: Share = 0.0


class JudgeSpec(Section):
    endpoint: Slug
    model: Name
    mode: Literal["pointwise", "reference"] = "pointwise"
    reads: list[Readable] = ["input", "evidence", "trace", "reference"]
    instructions: Prose = ""
    fail_if: list[Prose] = []
    meanings: dict[str, Prose] = {}
    score: Scoring | None = None
    votes: Annotated[int, Field(ge=1, le=15)] = 1
    temperature: Annotated[float, Field(ge=0, le=2)] | None = 0.0
    max_tokens: Annotated[int, Field(ge=1)] = 2000
    structured_output: bool = True
    verdict_pattern: str | None = None
    price: Price | None = None

    @field_validator("verdict_pattern")
    @classmethod
    def _one_group(cls, pattern: str | None) -> str | None:
        if pattern is not None and compile_pattern(pattern).groups != 1:
            raise ValueError("needs exactly one (group), around the verdict")
        return pattern

    @model_validator(mode="after")
    def _reads_its_reference(self) -> Self:
        if self.mode == "reference" and "reference" not in self.reads:
            raise ValueError("mode: reference needs reference among what the judge reads")
        return self
