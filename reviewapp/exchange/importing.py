"""Importing: all of it or none of it, without keeping reviewers waiting."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from reviewapp.cases import batches, intake
from reviewapp.cases.elements import Place, store_elements
from reviewapp.cases.models import Batch
from reviewapp.core.claim_spec import ClaimSpec
from reviewapp.core.text import counted, listed, slug
from reviewapp.exchange.mapping import Mapping
from reviewapp.exchange.staging import Entry, Identity, Source, Staged, identity_of, stage
from reviewapp.exchange.verdicts import Verdict, VerdictReader
from reviewapp.grading import grades
from reviewapp.grading.graders import imported_grader
from reviewapp.grading.models import Grader
from reviewapp.projects import history, marks, rubric
from reviewapp.projects.members import member_named
from reviewapp.projects.models import ClaimVersion, Member, Project
from reviewapp.reviews import labels, rulings

_WRITERS = {"grade": grades.import_grades, "label": labels.import_labels, "final": rulings.import_rulings}


@dataclass
class Receipt:
    """Counts are of candidates. `rejected` is always 0, since one bad row stops the whole import."""

    counts: dict[str, int]
    notes: list[str]
    candidates: set[int]
    systems: list[str]
    labelled: dict[
        str, set[tuple[int, int | None]]
    ]  # By claim: the candidates or pairs that came with a label or ruling.


def import_sources(
    project_name: str, sources: list[Source], mapping: Mapping, *, actor: Member | None = None, dry_run: bool = False
) -> Receipt:
    """What is imported is visible on return, but still has to be settled: see `workflows.catch_up`."""
    existing = Project.objects.filter(slug=slug(project_name, "the project name")).first()
    claims = rubric.current_claims(existing) if existing else []
    staged = stage(sources, mapping, VerdictReader(claims, learning=all(claim.inferred for claim in claims)))
    if inferred := staged.reader.inferred_claims():
        staged.close()
        staged = stage(sources, mapping, VerdictReader(claims + list(map(_unsaved, inferred)), learning=False))
    notes = [] if existing else [f"New project {project_name}."]
    notes += [f"New {claim.kind} claim {claim.key}, with the labels {listed(claim.labels)}." for claim in inferred]

    writer = _Writer(staged.reader, claims, inferred)
    with closing(staged):
        if dry_run:
            _rehearse(project_name, staged, writer)
        else:
            with _batch(rubric.ensure_project(project_name), [source.name for source in sources]) as batch:
                writer.begin(batch)
                for chunk in staged.chunks():
                    writer.write(batch, chunk)
                _publish(batch, actor, writer)
    return Receipt(
        writer.counts(), notes + staged.notes + writer.notes(), writer.candidates, [*writer.systems], writer.labelled
    )


def _rehearse(project_name: str, staged: Staged, writer: "_Writer") -> None:
    """Write each chunk and roll it back, so that a dry run counts as a real one does and blocks nobody for longer."""
    for chunk in staged.chunks():
        with transaction.atomic():
            batch = Batch.objects.create(project=rubric.ensure_project(project_name), writing=False)
            writer.begin(batch)
            writer.write(batch, chunk)
            transaction.set_rollback(True)


@transaction.atomic
def _publish(batch: Batch, actor: Member | None, writer: "_Writer") -> None:
    batches.publish(batch, writer.systems)
    # A new grader can change who decides a claim, for candidates that this import never named.
    if Grader.objects.filter(claim__project=batch.project, batch=batch.pk).exists():
        marks.mark_settled_through(batch.project, 0)
    history.record(batch.project_id, actor, "import.published", batch=batch.pk, **writer.counts())


def _unsaved(spec: ClaimSpec) -> ClaimVersion:
    return ClaimVersion(
        key=spec.key, **{name: getattr(spec, name) for name in ClaimVersion.ASKED + ClaimVersion.POLICY}
    )


@contextmanager
def _batch(project: Project, names: list[str]) -> Iterator[Batch]:
    while (batch := batches.try_open(project, names)) is None:
        if dead := batches.claim_dead_batch(project):
            _discard(dead)
        else:
            time.sleep(0.2)
    try:
        yield batch
    except BaseException:
        if Batch.objects.filter(pk=batch.pk, writing=True, abandoned=False).exists():
            _discard(batch)
        raise


def _discard(batch: Batch) -> None:
    for room in (grades, labels, rulings):
        room.discard_batch(batch.project, batch.pk)
    batches.discard(batch)


class _Writer:
    def __init__(self, reader: VerdictReader, claims: list[ClaimVersion], inferred: list[ClaimSpec]) -> None:
        self._reader, self._claims, self._inferred = reader, claims, inferred
        self._chains: dict[tuple[str, ...], tuple[int, ...]] = {}
        self._status: dict[int, str] = {}
        self._revised = self._outranked = 0
        self.systems: dict[str, None] = {}
        self.candidates: set[int] = set()
        self.labelled: defaultdict[str, set[tuple[int, int | None]]] = defaultdict(set)

    @transaction.atomic
    def begin(self, batch: Batch) -> None:
        """Make the claims, graders and reviewers that the records name."""
        batches.keep_alive(batch)
        claims = {claim.key: claim for claim in self._claims}
        for position, spec in enumerate(self._inferred, len(claims)):
            claims[spec.key] = rubric.save_claim(batch.project, spec, position, inferred=True)[0]
            marks.mark_settled_through(batch.project, 0)
        for (kind, key, _), name in self._reader.sources.items():
            self._chains[kind, key, name] = _chain(batch, kind, claims[key], name)

    @transaction.atomic
    def write(self, batch: Batch, chunk: list[Entry]) -> None:
        batches.keep_alive(batch)
        stored = intake.store_candidates(batch, [entry.candidate for entry in chunk])
        self.systems |= dict.fromkeys(entry.candidate.system for entry in chunk)
        placed = {identity_of(entry.candidate): place for entry, place in zip(chunk, stored, strict=True)}
        pairs = {
            (place.candidate, placed[rival].candidate): verdicts
            for entry, place in zip(chunk, stored, strict=True)
            for rival, verdicts in entry.pairs.items()
        }
        pair_subjects, with_news = intake.store_pairs(batch, list(pairs)) if pairs else ({}, set())
        # Each subject's candidate and verdicts.
        subjects = {
            place.subject: (place.candidate, [verdict for verdict in entry.verdicts if not verdict.element])
            for entry, place in zip(chunk, stored, strict=True)
        }
        subjects |= _element_subjects(batch, chunk, stored)
        subjects |= {pair_subjects[pair]: (pair[0], verdicts) for pair, verdicts in pairs.items()}

        known = {place.candidate: place for place in stored if place.status == "known"}
        rows: defaultdict[str, list[tuple[Any, ...]]] = defaultdict(list)
        self.candidates.update(place.candidate for place in stored)
        rivals = {subject: rival for (_, rival), subject in pair_subjects.items()}
        for subject, (candidate, verdicts) in subjects.items():
            sides = (candidate, rivals.get(subject))
            for verdict in verdicts:
                if verdict.kind != "grade":
                    self.labelled[verdict.claim].add(sides)
                rows[verdict.kind].append((subject, *self._chains[verdict[:3]], *verdict.values))
        known_subjects = [subject for subject, (candidate, _) in subjects.items() if candidate in known]
        for kind, kind_rows in rows.items():
            imported = _WRITERS[kind](kind_rows, batch=batch.pk, known=known_subjects)
            with_news |= imported.subjects
            self._outranked += imported.outranked
        changed = {subjects[subject][0] for subject in with_news} | {
            c for c, place in known.items() if place.new_details
        }
        intake.touch(batch, [place for candidate, place in known.items() if candidate in changed])
        self._count(placed, changed)

    def _count(self, placed: dict[Identity, intake.Stored], changed: set[int]) -> None:
        for identity, place in placed.items():
            updated = place.status == "revised" or place.candidate in changed
            if self._status.get(hash(identity), "unchanged") == "unchanged":
                self._status[hash(identity)] = (
                    "added" if place.status == "added" else "updated" if updated else "unchanged"
                )
            self._revised += place.status == "revised"

    def counts(self) -> dict[str, int]:
        tally = Counter(self._status.values())
        return {name: tally[name] for name in ("added", "updated", "unchanged", "rejected")}

    def notes(self) -> list[str]:
        revised = (
            f"New content replaced {counted(self._revised, 'candidate')}; earlier grades and labels stay with the old "
            "revisions, and leave the figures. If this is another system or run, say so with --set; importing the "
            "earlier file again brings its revisions back."
        )
        outranked = f"Left out {counted(self._outranked, 'verdict')} that would have overridden what was said here."
        return [note for note, count in ((revised, self._revised), (outranked, self._outranked)) if count]


def _element_subjects(
    batch: Batch, chunk: list[Entry], stored: list[intake.Stored]
) -> dict[int, tuple[int, list[Verdict]]]:
    found = [
        (Place(place.candidate, verdict.path, verdict.element), verdict)
        for entry, place in zip(chunk, stored, strict=True)
        for verdict in entry.verdicts
        if verdict.element
    ]
    subjects: dict[int, tuple[int, list[Verdict]]] = {}
    for subject, (place, verdict) in zip(store_elements([place for place, _ in found], batch.pk), found, strict=True):
        subjects.setdefault(subject, (place.candidate, []))[1].append(verdict)
    return subjects


def _chain(batch: Batch, kind: str, claim: ClaimVersion, name: str) -> tuple[int, ...]:
    """The columns that, with a subject, say whose verdict on what a row is."""
    if kind == "grade":
        return (imported_grader(claim, name, batch.pk).id,)
    return (claim.id, member_named(batch.project, name).id) if kind == "label" else (claim.id,)
