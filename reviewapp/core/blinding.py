"""The allow-list of what a reviewer may see of a candidate."""

from typing import Any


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
    """Role, text and tool calls only: logs put model names and vendor-shaped ids in the other fields."""
    return [{"role": _role(message), "text": message_text(message), "calls": _calls(message)} for message in messages]


def message_text(message: dict[str, Any]) -> str:
    content = message.get("content", message.get("text"))
    if not isinstance(content, list):
        return "" if content is None else str(content)
    parts = (message_text(block) if isinstance(block, dict) else str(block) for block in content)
    return "\n\n".join(part for part in parts if part)


def _calls(message: dict[str, Any]) -> list[dict[str, Any]]:
    openai_style = [call.get("function", call) for call in _objects(message.get("tool_calls"))]
    anthropic_style = [block for block in _objects(message.get("content")) if block.get("type") == "tool_use"]
    return [
        {"name": call.get("name"), "arguments": call.get("arguments", call.get("input"))}
        for call in _objects(openai_style + anthropic_style)
    ]


def _objects(value: Any) -> list[dict[str, Any]]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []
