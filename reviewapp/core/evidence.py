"""Passages of evidence, in the one shape that graders and reviewers get."""

from typing import Any

from reviewapp.core.errors import BadInput
from reviewapp.core.text import read_name, shown


def read_evidence(value: Any) -> list[dict[str, Any]]:
    passages = []
    for number, entry in enumerate([] if value in (None, "") else value if isinstance(value, list) else [value], 1):
        passage = entry if isinstance(entry, dict) else {"text": entry}
        if passage.get("text") is None:
            raise BadInput(f'evidence {number} must be text, or an object with "text", not {shown(entry)}')
        name = read_name(passage.get("id"), "an evidence id", limit=1000) or str(number)
        passages.append(dict(sorted((passage | {"id": name}).items())))
    return passages
