"""The first half of an import: check every row, and set the records aside on disk. Nothing is stored yet."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from django.conf import settings

from reviewapp.cases.intake import Incoming
from reviewapp.core.errors import BadInput
from reviewapp.core.text import listed, shown
from reviewapp.exchange.files import Row
from reviewapp.exchange.mapping import Mapping
from reviewapp.exchange.records import read_candidate, read_rival
from reviewapp.exchange.verdicts import Verdict, VerdictReader
from reviewapp.storage.bulk import CHUNK_SIZE

MAX_PROBLEMS = 20
CHUNK_CHARACTERS = 4_000_000

Identity = tuple[str, ...]


class Entry(NamedTuple):
    """`pairs` has the verdicts on this candidate against each rival, which is in the same chunk."""

    candidate: Incoming
    verdicts: list[Verdict]
    pairs: dict[Identity, list[Verdict]]


@dataclass(frozen=True)
class Source:
    """`rows` can be called more than once."""

    name: str
    rows: Callable[[], Iterable[Row]]


@dataclass
class Staged:
    reader: VerdictReader
    notes: list[str] = field(default_factory=list)
    _spool: IO[bytes] = field(default_factory=lambda: tempfile.TemporaryFile(dir=settings.HOME))  # noqa: SIM115
    _chunk: dict[Identity, Entry] = field(default_factory=dict)
    _chunk_characters: int = 0
    _chunks: int = 0
    # For each candidate or pair: its content, the verdicts given so far, and where it was first met.
    _seen: dict[Identity, tuple[str, frozenset[Any], str]] = field(default_factory=dict)
    _shared: dict[Any, Any] = field(default_factory=dict)

    def add(self, record: dict[str, Any], place: str) -> None:
        candidate, rival = read_candidate(record), read_rival(record)
        verdicts = self.reader.read(record, candidate)
        entry = self._entry(candidate, place, verdicts)
        if rival:
            if identity_of(rival) == identity_of(candidate):
                raise BadInput("the rival is the same candidate as the record; give it another system or run")
            self._entry(rival, place, [])
            pair = identity_of(candidate) + identity_of(rival)
            news = self._not_yet_said(pair, "", place, [verdict for verdict in verdicts if verdict.on_pair])
            entry.pairs.setdefault(identity_of(rival), []).extend(news)
        if len(self._chunk) >= CHUNK_SIZE or self._chunk_characters > CHUNK_CHARACTERS:
            self._flush()

    def _entry(self, candidate: Incoming, place: str, verdicts: list[Verdict]) -> Entry:
        identity = identity_of(candidate)
        digest, _, first = self._seen.get(identity, (candidate.digest, None, place))
        if digest != candidate.digest:
            raise BadInput(
                f"id {shown(candidate.source_id)} is also on {first}, with other content; "
                "to keep both, give each its own system or run"
            )
        news = self._not_yet_said(identity, digest, place, [verdict for verdict in verdicts if not verdict.on_pair])
        if identity not in self._chunk:
            self._chunk[identity] = Entry(candidate, [], {})
            self._chunk_characters += len(candidate.content)
        self._chunk[identity].verdicts.extend(news)
        return self._chunk[identity]

    def _not_yet_said(self, subject: Identity, digest: str, place: str, verdicts: list[Verdict]) -> list[Verdict]:
        _, said, first = self._seen.get(subject, (digest, frozenset(), place))
        earlier, news = dict(said), []
        for verdict in verdicts:
            key, value = verdict.name, verdict.values[0]
            if key not in earlier:
                earlier[key] = value
                news.append(verdict)
            elif earlier[key] != value:
                raise BadInput(f"{key} is {value} here, but {earlier[key]} on {first}, the same candidate")
        # Most subjects have the same few sets of verdicts, so one copy of each serves a million rows.
        said = frozenset(earlier.items())
        self._seen[subject] = (digest, self._shared.setdefault(said, said), first)
        return news

    def _flush(self) -> None:
        if self._chunk:
            pickle.dump(list(self._chunk.values()), self._spool)
            self._chunk, self._chunk_characters, self._chunks = {}, 0, self._chunks + 1

    def chunks(self) -> Iterator[list[Entry]]:
        """A candidate is in a chunk at most once, but rows that add verdicts to it may bring it back in a later one."""
        self._flush()
        self._seen.clear()
        self._spool.seek(0)
        for _ in range(self._chunks):
            yield pickle.load(self._spool)

    def close(self) -> None:
        self._spool.close()


def identity_of(candidate: Incoming) -> Identity:
    return candidate.case_key, candidate.system, candidate.run, candidate.digest if candidate.source_id is None else ""


def stage(sources: list[Source], mapping: Mapping, reader: VerdictReader) -> Staged:
    staged = Staged(reader)
    problems: list[str] = []
    for source in sources:
        if len(problems) < MAX_PROBLEMS:
            problems += _stage_source(source, mapping, staged)
    if problems:
        staged.close()
        more = ["There may be more."] if len(problems) >= MAX_PROBLEMS else []
        raise BadInput("\n".join([*problems[:MAX_PROBLEMS], *more, "Nothing was imported."]))
    return staged


def _stage_source(source: Source, mapping: Mapping, staged: Staged) -> list[str]:
    problems: list[str] = []
    columns: list[str] | None = None
    mapping.unused.clear()
    try:
        for row in source.rows():
            if columns is None:
                columns = list(row.values)[:30] if isinstance(row.values, dict) else []
            try:
                staged.add(mapping.record(row), row.place)
            except BadInput as error:
                problems.append(f"{row.place}: {error}")
                if len(problems) >= MAX_PROBLEMS:
                    return problems
    except BadInput as error:
        return [*problems, str(error)]
    if columns is None:
        staged.notes.append(f"{source.name} has no records.")
        return []
    try:
        mapping.check_paths(columns)
    except BadInput as error:
        problems.insert(0, f"{source.name}: {error}")
    if mapping.unused:
        unused = listed(list(mapping.unused)[:30])
        staged.notes.append(f"{source.name}: left out {unused}. To keep one, map it to tags.NAME or meta.NAME.")
    return problems
