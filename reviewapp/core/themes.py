"""Finding what reviewers keep writing in their notes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

MIN_NOTES = 3
MAX_THEMES = 3
_LONGEST = 4
_FILLERS = frozenset(
    "a an and any are as at be been but by can can't could did do does doesn't for from had has have i i'd if in is "  # noqa: SIM905
    "isn't it it's its just of on or should so than that that's the their them then there they they'll this to very "
    "was were what when which will with would you reply answer response output model".split()
)
# These may start a phrase, as in "no source", but say nothing alone.
_QUALIFIERS = frozenset({"no", "not", "never", "too", "only"})


class Theme(NamedTuple):
    phrase: str
    notes: int
    samples: list[str]


def themes(notes: Sequence[str], known_codes: Sequence[str] = ()) -> list[Theme]:
    """Phrases that several notes share, commonest first. A note counts towards one theme at most."""
    holders = defaultdict(set)
    for index, note in enumerate(notes):
        for phrase in _phrases(note):
            holders[phrase].add(index)
    taken = {index for code in known_codes for index in holders.get(code.casefold().replace("_", " "), ())}
    recurring = {phrase: indexes for phrase, indexes in holders.items() if len(indexes) >= MIN_NOTES}
    found: list[Theme] = []
    while len(found) < MAX_THEMES:
        fresh = {phrase: left for phrase, indexes in recurring.items() if len(left := indexes - taken) >= MIN_NOTES}
        if not fresh:
            break
        # A longer phrase says more, so it wins unless a shorter one is in many more notes.
        best = max(fresh, key=lambda phrase: (len(fresh[phrase]) * (2 + phrase.count(" ")), phrase))
        samples = dict.fromkeys(notes[index] for index in sorted(fresh[best]))
        found.append(Theme(best, len(fresh[best]), list(samples)[:3]))
        taken |= fresh[best]
    return sorted(found, key=lambda theme: -theme.notes)


def _phrases(note: str) -> Iterator[str]:
    for clause in re.split(r"[.,;:!?\n]", note[:300].casefold().replace("’", "'")):
        words = re.findall(r"\w[\w'-]*", clause)
        for start, first in enumerate(words):
            for end in range(start + 1, min(start + _LONGEST, len(words)) + 1) if first not in _FILLERS else ():
                if words[end - 1] not in _FILLERS and words[end - 1] not in _QUALIFIERS:
                    yield " ".join(words[start:end])
