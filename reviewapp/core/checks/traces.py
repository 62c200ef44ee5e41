"""The tool calls in a trace, whichever API logged it."""

from typing import Any, NamedTuple

from reviewapp.core.checks.documents import decoded
from reviewapp.core.checks.paths import Record, judged_path

_ANTHROPIC_BLOCKS = ("tool_use", "server_tool_use", "mcp_tool_use")
# Keys or block types that mean a call in Bedrock's, Gemini's, Vercel's and OpenTelemetry's logs.
_OTHER_STYLES = {"toolUse", "functionCall", "toolCalls", "toolInvocations", "tool-call", "tool-invocation", "tool_call"}


class Call(NamedTuple):
    """Placed by its message's number, since logs repeat call ids. Parallel calls share a number."""

    message: int
    name: str
    logged: dict[str, Any]

    @property
    def arguments(self) -> Any:
        given = self.logged.get("arguments", self.logged.get("input"))
        return {} if given in (None, "") else decoded(given)


def calls_in(record: Record) -> list[Call]:
    path = judged_path("trace")
    trace = path.pick(record)
    if not isinstance(trace, list):
        raise path.unusable(trace, "a list of messages")
    calls = []
    batch = 0
    for number, message in enumerate(trace, 1):
        if not isinstance(message, dict):
            raise path.unusable(trace, "a list of messages")
        if _has_unreadable_calls(message):
            raise path.unusable(message, "in OpenAI's or Anthropic's style")
        if message.get("type") == "function_call":
            # OpenAI's Responses API lists one turn's parallel calls as consecutive items.
            batch, entries = batch or number, [message]
        else:
            batch, entries = 0, _entries(message)
        for entry in filter(None, entries):
            if not (isinstance(entry, dict) and isinstance(entry.get("name"), str)):
                raise path.unusable(entry, "a call with a name")
            calls.append(Call(batch or number, entry["name"], entry))
    return calls


def _has_unreadable_calls(message: dict[str, Any]) -> bool:
    """Calls logged in another style must not look like no calls at all."""
    if not isinstance(message.get("tool_calls") or [], list) or not _OTHER_STYLES.isdisjoint(message):
        return True
    blocks = [block for key in ("content", "parts") if isinstance(message.get(key), list) for block in message[key]]
    return any(
        not _OTHER_STYLES.isdisjoint([*block, str(block.get("type"))]) for block in blocks if isinstance(block, dict)
    )


def _entries(message: dict[str, Any]) -> list[Any]:
    entries = [message["function_call"]] if "function_call" in message else []
    if isinstance(listed := message.get("tool_calls"), list):
        entries += [call.get("function") or call.get("custom") or call for call in listed if isinstance(call, dict)]
    if isinstance(blocks := message.get("content"), list):
        entries += [block for block in blocks if isinstance(block, dict) and block.get("type") in _ANTHROPIC_BLOCKS]
    return entries
