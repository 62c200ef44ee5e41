"""The shop's topics, read from topics.yaml."""

from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict
from ruamel.yaml import YAML


class _Source(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Situation(_Source):
    asks: tuple[str, ...]  # Ways of asking, each with exactly one question mark.
    answer: str
    actions: tuple[str, ...] = ()


class Topic(_Source):
    policy: dict[str, str]  # The passage's id and title.
    text: str
    deadlines: tuple[str, ...]  # The right one, then plausible wrong ones.
    paraphrase: str = ""  # The right deadline in other words.
    stated: tuple[str, ...]  # Sentences that give a deadline.
    vague: str  # A sentence that only hints at one.
    summary: str  # True of the topic but answers nothing: padding, or the body of an off-topic reply.
    related: tuple[str, ...]  # Topics that retrieval also turns up, none of which could govern these requests.
    risk: str
    items: str  # A key of phrases.ITEMS.
    follow_ups: tuple[tuple[str, str], ...]  # A second question and its answer.
    situations: tuple[Situation, ...]

    @property
    def passage(self) -> dict[str, str]:
        return {**self.policy, "text": self.text}


@cache
def topics() -> dict[str, Topic]:
    source = YAML(typ="safe").load(Path(__file__).with_name("topics.yaml"))
    return {name: Topic(**fields) for name, fields in source.items()}
