"""The allow-list of what a reviewer may see of a candidate."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

RESULT_ROLE = "tool"


class _Call(NamedTuple):
    id: str
    shown: dict[str, Any]


class _Speech(NamedTuple):
    role: str
    text: str
    calls: list[_Call]


class _Result(NamedTuple):
    id: str
    text: str
    failed: bool


def blinded_item(content: dict[str, Any]) -> dict[str, Any]:
    """Built up from known fields, never filtered down, so that a new field is hidden until it is added here."""
    question: Any = content.get("input")
    if isinstance(question, dict) and is_conversation(question.get("messages")):
        question = question["messages"]  # A logged request, which names the model beside them.
    return {
        "input": blinded_messages(question) if is_conversation(question) else question,
        "evidence": [
            {"id": passage["id"], "title": passage.get("title", ""), "text": passage["text"]}
            for passage in content.get("evidence", [])
        ],
        "trace": blinded_messages(content.get("trace", [])),
        "reference": content.get("reference"),
        "output": _blinded_output(content["output"]),
    }


def is_conversation(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(turn, dict) and _role(turn) for turn in value)


def _role(message: dict[str, Any]) -> str:
    return str(message.get("role") or message.get("speaker") or "")


def _blinded_output(output: Any) -> Any:
    """A logged API reply carries the model's name beside its content."""
    messages = [choice.get("message") for choice in _objects(output.get("choices"))] if isinstance(output, dict) else []
    if is_conversation(messages):
        return blinded_messages(_objects(messages))
    turns = output if isinstance(output, list) else [output]
    logged = is_conversation(turns) and all(_role(turn) == "assistant" and "content" in turn for turn in turns)
    return blinded_messages(turns) if logged else output


def blinded_messages(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Role, text and tool calls only: logs put model names and vendor-shaped ids in the other fields.

    With the ids gone, order pairs calls with results: each result is a turn of its own, in the order of the calls.
    """
    turns: list[dict[str, Any]] = []
    calls: list[_Call] = []
    results: list[_Result] = []
    for part in (part for message in messages for part in _parts(message)):
        if isinstance(part, _Result):
            results.append(part)
            continue
        if results or not part.calls:
            turns += _result_turns(calls, results)
            calls, results = [], []
        calls += part.calls
        turns.append({"role": part.role, "text": part.text, "calls": [call.shown for call in part.calls]})
    return turns + _result_turns(calls, results)


def _result_turns(calls: list[_Call], results: list[_Result]) -> list[dict[str, Any]]:
    """Marks the calls that failed, and those that would otherwise be read with another call's result."""
    if not results:
        return []
    # Logs repeat ids, so one is looked for only among the calls just made.
    by_id = all(call.id for call in calls) and all(result.id for result in results)
    unclaimed: dict[str, deque[int]] = defaultdict(deque)
    for at, result in enumerate(results):
        unclaimed[result.id if by_id else ""].append(at)
    order = []
    for call in calls:
        if matching := unclaimed[call.id if by_id else ""]:
            order.append(matching.popleft())
            if results[order[-1]].failed:
                call.shown["failed"] = True
        else:
            call.shown["unanswered"] = True
    order += sorted(at for strays in unclaimed.values() for at in strays)
    return [{"role": RESULT_ROLE, "text": results[at].text, "calls": []} for at in order]


def _parts(message: dict[str, Any]) -> Iterator[_Speech | _Result]:
    role, content = _role(message), message.get("content")
    if not any(map(_is_result, _objects(content))):
        calls = _calls(message)
        if role in (RESULT_ROLE, "function") and not calls:
            yield _result(message)
        else:
            yield _Speech(role, message_text(message) or str(message.get("refusal") or ""), calls)
        return
    for are_results, blocks in groupby(message["content"], _is_result):
        if are_results:
            yield from map(_result, blocks)
        else:
            said = {"content": list(blocks)}
            yield _Speech(role, message_text(said), _calls(said))


def _is_result(block: Any) -> bool:
    return isinstance(block, dict) and str(block.get("type")).endswith("tool_result")


def _result(logged: dict[str, Any]) -> _Result:
    content = logged.get("content")
    is_data = isinstance(content, dict) or (
        isinstance(content, list) and not all(isinstance(block, dict) and _is_block(block) for block in content)
    )
    return _Result(
        str(logged.get("tool_call_id") or logged.get("tool_use_id") or ""),
        json.dumps(content, ensure_ascii=False) if is_data else message_text(logged),
        logged.get("is_error") is True or logged.get("status") == "error",
    )


def _is_block(entry: dict[str, Any]) -> bool:
    """Whether this is an API's wrapping, as opposed to a row of the tool's own data."""
    kind = str(entry.get("type"))
    return kind in ("text", "image", "image_url", "document") or kind.endswith(("_text", "_result"))


def message_text(message: dict[str, Any]) -> str:
    content = message.get("content", message.get("text"))
    if not isinstance(content, list):
        return "" if content is None else str(content)
    parts = (message_text(block) if isinstance(block, dict) else str(block) for block in content)
    return "\n\n".join(part for part in parts if part)


def _calls(message: dict[str, Any]) -> list[_Call]:
    logged = _objects(message.get("tool_calls")) + _objects([message.get("function_call")])
    logged += [block for block in _objects(message.get("content")) if str(block.get("type")).endswith("tool_use")]
    calls = []
    for entry in logged:
        call = _objects([entry.get("function"), entry.get("custom"), entry])[0]
        shown = {"name": call.get("name"), "arguments": call.get("arguments", call.get("input", call.get("args")))}
        calls.append(_Call(str(entry.get("id") or ""), shown))
    return calls


def _objects(value: Any) -> list[dict[str, Any]]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def is_turns(value: Any) -> bool:
    """Whether `blinded_messages` made this. Imported JSON can imitate it, so nothing is assumed."""
    return isinstance(value, list) and bool(value) and all(map(_is_turn, value))


def _is_turn(turn: Any) -> bool:
    return (
        isinstance(turn, dict)
        and {name: type(part) for name, part in turn.items()} == {"role": str, "text": str, "calls": list}
        and all(isinstance(call, dict) and call.keys() >= {"name", "arguments"} for call in turn["calls"])
    )
