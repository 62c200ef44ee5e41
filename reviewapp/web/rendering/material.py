"""An item as the sections of the review desk."""

import json
from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

from django.utils.safestring import SafeString

from reviewapp.core.blinding import is_turns
from reviewapp.core.text import counted
from reviewapp.web.rendering.citations import Citations, passage_anchor
from reviewapp.web.rendering.folds import fold, label
from reviewapp.web.rendering.turns import conversation_html, has_results, turns_html
from reviewapp.web.rendering.values import MAX_FORMATTED, Renderer, as_written, finished, verbatim

# Passages start open until this many characters of evidence are showing.
OPEN_EVIDENCE = 12_000


class Section(NamedTuple):
    source: str
    title: str
    body: SafeString
    summary: str = ""


class Material(NamedTuple):
    input: Section | None
    outputs: list[Section]
    context: list[Section]
    layout: str


def lay_out(item: dict[str, Any], output_title: str = "", rivals: Sequence[tuple[Any, Any]] = ()) -> Material:
    renderer = Renderer()
    # Outputs come first, so that nothing else can use up their formatting.
    outputs = _outputs(item, output_title, rivals, renderer)
    question = _input(item["input"], renderer) if item.get("input") is not None else None
    context = _context(item, renderer)
    return Material(question, outputs, context, _layout(item, outputs, context))


def _layout(item: dict[str, Any], outputs: list[Section], context: list[Section]) -> str:
    if not context:
        return "alone"
    if len(outputs) > 1:
        return "stacked"
    return "beside wide-context" if has_results(item.get("trace") or []) else "beside"


def _input(value: Any, renderer: Renderer) -> Section:
    if is_turns(value):
        return Section("input", "Conversation", finished(conversation_html(value, renderer)))
    return Section("input", "Input", finished(renderer.render(value)))


def _outputs(item: dict[str, Any], title: str, rivals: Sequence[tuple[Any, Any]], renderer: Renderer) -> list[Section]:
    def citing(source: str) -> Citations | None:
        return Citations(item[source], source) if item.get(source) else None

    title = "Output A" if "rival" in item else title or "Output to review"
    outputs = [Section("output", title, _output(item["output"], citing("evidence"), renderer))]
    if "rival" in item:
        citations = citing("rival_evidence" if "rival_evidence" in item else "evidence")
        outputs.append(Section("rival", "Output B", _output(item["rival"], citations, renderer)))
    # These rivals may have seen other evidence than is shown, so their citations are left as text.
    return outputs + [
        Section("rival", f"Its rival, {rival.system}", _output(value, None, renderer)) for rival, value in rivals
    ]


def _output(value: Any, citations: Citations | None, renderer: Renderer) -> SafeString:
    if is_turns(value) and len(value) == 1 and not value[0]["calls"]:
        value = value[0]["text"]
    if is_turns(value):
        html = turns_html(value, renderer, citations, fold_turns=False)
    else:
        html = renderer.render(value, citations)
    written = as_written(value)
    if len(written) > MAX_FORMATTED and not is_turns(value):
        return finished(html)  # Already as written, and too long to send twice.
    if not isinstance(value, str) and len(written) <= MAX_FORMATTED:
        written = json.dumps(value, ensure_ascii=False, indent=2)
    return finished(f'<div class="formatted">{html}</div><div class="written">{verbatim(written)}</div>')


def _context(item: dict[str, Any], renderer: Renderer) -> list[Section]:
    sections = []
    if item.get("reference") is not None:
        sections.append(Section("reference", "Reference answer", finished(renderer.render(item["reference"]))))
    for source, build in (("evidence", _evidence), ("trace", _trace)):
        name, rivals = source.capitalize(), f"rival_{source}"
        if rivals in item:
            sections.append(build(source, f"{name} of A", item.get(source) or [], renderer))
            sections.append(build(rivals, f"{name} of B", item[rivals] or [], renderer))
        elif item.get(source):
            sections.append(build(source, name, item[source], renderer))
    return sections


def _evidence(source: str, title: str, passages: list[dict[str, Any]], renderer: Renderer) -> Section:
    parts, showing = [], 0
    for position, passage in enumerate(passages, 1):
        text, name = as_written(passage["text"]), str(passage["id"])
        heading = label(str(position))
        if passage.get("title"):
            heading += f'<b dir="auto">{escape(str(passage["title"]))}</b> '
        if name != str(position):
            heading += f'<bdi class="passage-id">{escape(name)}</bdi>'
        is_open = showing + len(text) <= OPEN_EVIDENCE
        showing += len(text) if is_open else 0
        attributes = f' class="passage" id="{passage_anchor(source, position)}"{" open" if is_open else ""}'
        parts.append(fold(heading, text, renderer.render(passage["text"]), attributes))
    return Section(source, title, finished("".join(parts)), counted(len(passages), "passage"))


def _trace(source: str, title: str, turns: list[dict[str, Any]], renderer: Renderer) -> Section:
    calls = sum(len(turn["calls"]) for turn in turns)
    summary = f"{counted(len(turns), 'message')}, {counted(calls, 'call')}"
    return Section(source, title, finished(turns_html(turns, renderer)), summary)
