"""What the sections of a project file are made of."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from reviewapp.core.text import MAX_NAME, slug

Slug = Annotated[str, AfterValidator(lambda text: slug(text, "the name"))]
# YAML reads true and false as booleans, but as names they are words.
_Word = BeforeValidator(lambda given: str(given).lower() if isinstance(given, bool) else given)
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME, pattern=r"^[^\x00-\x1f]*$"), _Word]
Prose = Annotated[str, Field(max_length=20_000, pattern=r"^[^\x00]*$")]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, given: Any) -> Any:
        """`question:` with nothing after it is null in YAML. Only `temperature: null` means something else."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None or key == "temperature"}
