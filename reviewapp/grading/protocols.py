"""The two wire protocols that judges speak: OpenAI's Chat Completions and Anthropic's Messages."""

from dataclasses import dataclass
from typing import Any, Protocol

_REFUSED = "The judge refused to answer."
_CUT_OFF = "The reply was cut off; raise the judge's max_tokens."


@dataclass(frozen=True)
class Request:
    model: str
    instructions: str
    text: str
    max_tokens: int
    temperature: float | None
    schema: dict[str, Any] | None


@dataclass(frozen=True)
class Reply:
    """With a `fault`, `text` is whatever the server sent, and holds no verdict."""

    text: str = ""
    fault: str = ""
    model: str = ""
    fingerprint: str = ""
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    temperature: float | None = None


class Wire(Protocol):
    @property
    def path(self) -> str: ...

    def headers(self, key: str) -> dict[str, str]: ...
    def body(self, request: Request) -> dict[str, Any]: ...
    def read(self, body: Any) -> Reply:
        """Refusals and truncations arrive as HTTP 200. A body of another shape raises."""


def _tokens(usage: Any, name: str, *extras: str) -> int | None:
    """None where the server does not count."""
    counts: list[Any] = (
        [usage.get(name), *(usage.get(extra) or 0 for extra in extras)] if isinstance(usage, dict) else [None]
    )
    return sum(counts) if all(type(count) is int and 0 <= count < 10**9 for count in counts) else None


@dataclass(frozen=True)
class OpenAI:
    limit_field: str = "max_completion_tokens"
    path: str = "/chat/completions"

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def body(self, request: Request) -> dict[str, Any]:
        messages = [{"role": "system", "content": request.instructions}, {"role": "user", "content": request.text}]
        body = {"model": request.model, "messages": messages, self.limit_field: request.max_tokens, "store": False}
        if request.schema:
            schema = {"name": "verdict", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body

    def read(self, body: Any) -> Reply:
        choice = body["choices"][0]
        faults = {"content_filter": _REFUSED, "length": _CUT_OFF}
        return Reply(
            text="" + (choice["message"].get("content") or ""),
            fault=_REFUSED if choice["message"].get("refusal") else faults.get(choice.get("finish_reason"), ""),
            model=str(body.get("model") or ""),
            fingerprint=str(body.get("system_fingerprint") or ""),
            input_tokens=_tokens(body.get("usage"), "prompt_tokens"),
            output_tokens=_tokens(body.get("usage"), "completion_tokens"),
        )


class Anthropic:
    path = "/messages"
    _FAULTS = {
        "refusal": _REFUSED,
        "max_tokens": _CUT_OFF,
        "model_context_window_exceeded": "The material is too long for the model's context window.",
        "schema_enforcement_failed": "The model could not fit its reply to the schema.",
    }

    def headers(self, key: str) -> dict[str, str]:
        # Anthropic's own client sends a bearer token; compatible gateways often look only for x-api-key.
        return {"anthropic-version": "2026-10-21"} | (
            {"Authorization": f"Bearer {key}", "x-api-key": key} if key else {}
        )

    def body(self, request: Request) -> dict[str, Any]:
        body = {
            "model": request.model,
            "system": request.instructions,
            "messages": [{"role": "user", "content": request.text}],
            "max_tokens": request.max_tokens,
        }
        if request.schema:
            body["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
        return body

    def read(self, body: Any) -> Reply:
        usage = body.get("usage")
        return Reply(
            text="".join(block["text"] for block in body["content"] if block["type"] == "text"),
            fault=self._FAULTS.get(body.get("stop_reason"), ""),
            model=str(body.get("model") or ""),
            input_tokens=_tokens(usage, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
            output_tokens=_tokens(usage, "output_tokens"),
        )


# Ollama speaks OpenAI's protocol, but documents only the older name for the limit.
WIRES: dict[str, Wire] = {"openai": OpenAI(), "anthropic": Anthropic(), "ollama": OpenAI("max_tokens")}
