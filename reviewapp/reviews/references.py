"""The human reference for each subject and claim, and the disputes that keep it waiting."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from reviewapp.cases.models import Subject
from reviewapp.core.consensus import consensus
from reviewapp.core.decision import priority
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reviews.models import Dispute, Reference, Ruling
from reviewapp.reviews.panels import Key, Panel
from reviewapp.storage import bulk
from reviewapp.storage.fields import opaque_id

Source = Reference.Source
Found = tuple[str, str | None]  # A source and a value.


class Said(NamedTuple):
    """People's last word, second looks included. `value` is None while they disagree."""

    value: str | None
    qualified: bool


def rulings_in_force(project: Project, subjects: Collection[int]) -> list[Ruling]:
    """Of two on one question, the one that has the last word comes last: a file never outranks a person here."""
    rulings = Ruling.objects.filter(subject__in=subjects).in_force(project.published_batch)
    return sorted(rulings, key=lambda ruling: (not ruling.batch, ruling.id))


def last_words(rulings: Iterable[Ruling]) -> dict[Key, Ruling]:
    return {(ruling.subject_id, ruling.claim_id): ruling for ruling in rulings}


def refresh(
    project: Project,
    claims: dict[int, ClaimVersion],
    subjects: list[int],
    panels: dict[int, Panel],
    qualified: dict[int, set[str]],
) -> dict[Key, Said]:
    wanted: dict[Key, Found] = {}
    voices: defaultdict[Key, dict[int, str]] = defaultdict(dict)
    for panel in panels.values():
        for key, values in panel.labels.items():
            wanted[key] = _from_labels(list(values.values()), claims[key[1]], panel.labels_due(key))
            voices[key].update(values)
    rulings = rulings_in_force(project, subjects)
    blind_rulings = last_words(ruling for ruling in rulings if ruling.blind)
    wanted |= {key: (Source.RULING, ruling.value) for key, ruling in blind_rulings.items()}
    was_disputed = _store(subjects, wanted)

    final = {key: value for key, (_, value) in wanted.items()}
    ruled = last_words(rulings)
    for key, ruling in ruled.items():
        final[key] = voices[key][ruling.lead_id or 0] = ruling.value
    disputed = {key for key, (source, _) in wanted.items() if source == Source.DISPUTED}
    _update_disputes(project, disputed - ruled.keys(), disputed | was_disputed)

    def vouched_for(key: Key, value: str | None) -> bool:
        """Whether a qualified person came down on the same side of the pass line."""
        claim = claims[key[1]]
        return any(
            claim.requires in qualified.get(member, ()) and claim.scale.passes(theirs) == claim.scale.passes(value)
            for member, theirs in voices[key].items()
        )

    return {key: Said(value, bool(qualified) and vouched_for(key, value)) for key, value in final.items()}


def _from_labels(values: list[str], claim: ClaimVersion, due: int) -> Found:
    if len(values) == 1:
        return Source.LONE, values[0]
    agreed = consensus(values, claim.scale, claim.consensus)
    if agreed is not None:
        return Source.CONSENSUS, agreed
    return (Source.WAITING if len(values) < due else Source.DISPUTED), None


def _store(subjects: list[int], wanted: dict[Key, Found]) -> set[Key]:
    """Returns what was disputed before. That stays so, in `wanted` too, when a later queue asks for more labels."""
    outdated, was_disputed, news = [], set(), dict(wanted)
    stored = Reference.objects.filter(subject__in=subjects).values_list("id", "subject", "claim", "source", "value")
    for row_id, subject, claim, source, value in stored:
        key = (subject, claim)
        if source == Source.DISPUTED:
            was_disputed.add(key)
            if wanted.get(key) == (Source.WAITING, None):
                wanted[key] = (source, None)
        if wanted.get(key) == (source, value):
            del news[key]
        else:
            outdated.append(row_id)
    Reference.objects.filter(id__in=outdated).delete()
    bulk.insert(Reference, "subject claim source value", [(*key, str(s), value) for key, (s, value) in news.items()])
    return was_disputed


def _update_disputes(project: Project, unresolved: set[Key], concerned: set[Key]) -> None:
    subjects = Subject.objects.filter(id__in={subject for subject, _ in concerned})
    priorities = {subject: priority(risk) for subject, risk in subjects.values_list("id", "candidate__risk")}
    changes, missing = defaultdict(list), set(unresolved)
    known = Dispute.objects.filter(subject__in=list(priorities))
    for subject, claim, row_id, *stored in known.values_list("subject", "claim", "id", "open", "priority"):
        missing.discard((subject, claim))
        if (wanted := ((subject, claim) in unresolved, priorities[subject])) != tuple(stored):
            changes[wanted].append(row_id)
    for (now_open, new_priority), ids in changes.items():
        Dispute.objects.filter(id__in=ids).update(open=now_open, priority=new_priority)
    rows = [(subject, claim, opaque_id(), priorities[subject]) for subject, claim in sorted(missing)]
    bulk.insert(Dispute, "subject claim public_id priority", rows, project=project.id)
