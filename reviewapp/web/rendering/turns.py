"""Conversations and traces, with each call beside its result."""

import re
from collections import deque
from html import escape
from typing import Any

from reviewapp.core.blinding import RESULT_ROLE
from reviewapp.core.text import counted
from reviewapp.web.rendering.citations import Citations
from reviewapp.web.rendering.folds import fold, label
from reviewapp.web.rendering.values import Renderer, as_written, decoded

Turn = dict[str, Any]

# Lengths in characters above which a part starts folded.
LONG_DATA, LONG_INSTRUCTIONS, LONG_HISTORY, LONG_TURN = 240, 300, 400, 2_000

_ERROR = re.compile(r"\s*(?:\w{0,40}(?:error|exception)(?::|\s*$)|error (?!rate)|traceback \()", re.IGNORECASE)
_ROLE_CLASSES = {"user": "user", "human": "user", "customer": "user", "system": "system", "developer": "system"}


def has_results(turns: list[Turn]) -> bool:
    return any(turn["role"] == RESULT_ROLE for turn in turns)


def conversation_html(turns: list[Turn], renderer: Renderer) -> str:
    """What led up to the last user turn is folded, to leave room for the output."""
    last = max((at for at, turn in enumerate(turns) if _kind(turn) == "user"), default=0)
    earlier, latest = turns[:last], turns_html(turns[last:], renderer, fold_turns=False)
    history = turns_html(earlier, renderer)
    if len(earlier) <= 2 and len(as_written(earlier)) <= LONG_HISTORY:
        return history + latest
    asked = next((turn["text"] for turn in reversed(earlier) if _kind(turn) == "user"), earlier[-1]["text"])
    return fold(label(counted(len(earlier), "earlier turn")), asked, history, ' class="history"') + latest


def turns_html(
    turns: list[Turn], renderer: Renderer, citations: Citations | None = None, fold_turns: bool = True
) -> str:
    parts = []
    # In a log that keeps no results at all, "No result" would read as a failure.
    absent = f"<div>{label('No result')}</div>" if has_results(turns) else ""
    for turn, results in _with_results(turns):
        if turn["text"] or not turn["calls"]:
            parts.append(_speech(turn, renderer, citations, fold_turns))
        parts += [_call(call, results.get(at), absent, renderer) for at, call in enumerate(turn["calls"])]
    return "".join(parts)


def _kind(turn: Turn) -> str:
    return _ROLE_CLASSES.get(turn["role"].lower(), "agent")


def _with_results(turns: list[Turn]) -> list[tuple[Turn, dict[int, str]]]:
    """Blinding has put results in the order of their calls. One that answers no call stays a turn."""
    steps: list[tuple[Turn, dict[int, str]]] = []
    waiting: deque[tuple[dict[int, str], int]] = deque()
    calling = False
    for turn in turns:
        if turn["role"] == RESULT_ROLE and waiting and not turn["calls"]:
            results, at = waiting.popleft()
            results[at] = turn["text"]
        else:
            if not (calling and turn["calls"]):
                waiting.clear()
            results = {}
            steps.append((turn, results))
            waiting.extend((results, at) for at, call in enumerate(turn["calls"]) if not call.get("unanswered"))
        calling = bool(turn["calls"])
    return steps


def _speech(turn: Turn, renderer: Renderer, citations: Citations | None, fold_turns: bool) -> str:
    kind, text = _kind(turn), turn["text"]
    limit = LONG_DATA if turn["role"] == RESULT_ROLE else LONG_INSTRUCTIONS if kind == "system" else LONG_TURN
    role, body = label(turn["role"]), renderer.render(text, citations)
    if fold_turns and len(text) > limit:
        return fold(role, text, body, f' class="turn {kind}"')
    return f'<div class="turn {kind}">{role}{body}</div>'


def _call(call: dict[str, Any], result: str | None, absent: str, renderer: Renderer) -> str:
    name = f'<b class="tool">{escape(str(call["name"] or "(unnamed)"))}</b>'
    given = call["arguments"] not in (None, "", "{}", {})
    request = _part(name, call["arguments"], renderer) if given else f"<div>{name}</div>"
    failed = call.get("failed") or (result is not None and _reports_error(result))
    heading = label("Error" if failed else "Result")
    response = absent if result is None else _part(heading, result, renderer)
    return f'<div class="call{" failed" if failed else ""}">{request}{response}</div>'


def _part(heading: str, value: Any, renderer: Renderer) -> str:
    written, body = as_written(value), renderer.render(value)
    is_long = len(written) > LONG_DATA or written.count("\n") > 8
    return fold(heading, written, body) if is_long else f"<div>{heading}{body}</div>"


def _reports_error(result: str) -> bool:
    data = decoded(result) if '"error"' in result else None
    return bool(data.get("error") or data.get("status") == "error" if isinstance(data, dict) else _ERROR.match(result))
