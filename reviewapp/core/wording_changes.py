"""What changed between two wordings, word by word."""

import re
from difflib import SequenceMatcher
from typing import Literal, NamedTuple


class Piece(NamedTuple):
    change: Literal["same", "removed", "added"]
    text: str


def changes(old: str, new: str) -> list[Piece]:
    before, after = (re.findall(r"\w+\s*|\W\s*", text) for text in (old, new))
    pieces = []
    for step, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        removed, added = "".join(before[old_start:old_end]), "".join(after[new_start:new_end])
        pieces += [Piece("same", added)] if step == "equal" else [Piece("removed", removed), Piece("added", added)]
    return [piece for piece in pieces if piece.text]


def marked(pieces: list[Piece]) -> str:
    """For a terminal, in the manner of `git diff --word-diff`."""
    forms = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}
    return "".join(forms[piece.change].format(piece.text) for piece in pieces)
