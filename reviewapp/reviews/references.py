"""The human reference for each subject and claim, and the disputes that keep it waiting."""

from typing import NamedTuple

from reviewapp.core.consensus import consensus
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reviews.models import Dispute, Reference, Ruling
from reviewapp.reviews.panels import Panel
from reviewapp.storage import bulk
from reviewapp.storage.fields import opaque_id

Source = Reference.Source
Key = tuple[int, int]  # Subject and claim version.


class Said(NamedTuple):
    """A reference. `value` is None while people disagree."""

    value: str | None
    qualified: bool


def refresh(
    project: Project,
    claims: dict[int, ClaimVersion],
    candidate_of: dict[int, int],
    panels: dict[int, Panel],
    qualified: dict[int, list[str]],
) -> dict[Key, Said]:
    subjects = list(candidate_of)
    wanted = {
        key: _from_labels(list(values.values()), claims[key[1]], panel.labels_due(key[1]))
        for panel in panels.values()
        for key, values in panel.labels.items()
    }
    rulings = Ruling.objects.filter(subject__in=subjects).in_force(project.published_batch)
    voices = {key: dict(values) for panel in panels.values() for key, values in panel.labels.items()}
    for subject, claim, value, lead in rulings.values_list("subject", "claim", "value", "lead"):
        wanted[subject, claim] = (Source.RULING, value)
        voices.setdefault((subject, claim), {})[lead] = value
    if not wanted:
        return {}

    outdated, was_disputed, news = [], set(), dict(wanted)
    stored = Reference.objects.filter(subject__in=subjects).values_list("id", "subject", "claim", "source", "value")
    for row_id, subject, claim, source, stored_value in stored:
        key = (subject, claim)
        # A dispute that is open stays open when a later queue asks for more labels.
        if wanted[key] == (source, stored_value) or (source == Source.DISPUTED and wanted[key][0] == Source.WAITING):
            del news[key]
            continue
        outdated.append(row_id)
        if source == Source.DISPUTED:
            was_disputed.add(key)
    Reference.objects.filter(id__in=outdated).delete()
    bulk.insert(Reference, "subject claim source value", [(*key, str(s), value) for key, (s, value) in news.items()])
    _update_disputes(project, {key for key, (source, _) in news.items() if source == Source.DISPUTED}, was_disputed)

    def vouched_for(key: Key, value: str | None) -> bool:
        """Whether a qualified person came down on the same side of the pass line."""
        claim = claims[key[1]]
        return any(
            claim.requires in qualified.get(member, []) and claim.scale.passes(theirs) == claim.scale.passes(value)
            for member, theirs in voices[key].items()
        )

    return {key: Said(value, bool(qualified) and vouched_for(key, value)) for key, (_, value) in wanted.items()}


def _from_labels(values: list[str], claim: ClaimVersion, due: int) -> tuple[str, str | None]:
    if len(values) == 1:
        return Source.LONE, values[0]
    agreed = consensus(values, claim.scale, claim.consensus)
    if agreed is not None:
        return Source.CONSENSUS, agreed
    return (Source.WAITING if len(values) < due else Source.DISPUTED), None


def _update_disputes(project: Project, opening: set[Key], closing: set[Key]) -> None:
    keys = opening | closing
    known = Dispute.objects.filter(subject__in={subject for subject, _ in keys}).values_list("subject", "claim", "id")
    ids = {(subject, claim): row_id for subject, claim, row_id in known}
    for changing, now_open in ((opening, True), (closing, False)):
        Dispute.objects.filter(id__in=[ids[key] for key in changing & ids.keys()]).update(open=now_open)
    rows = [(*key, opaque_id()) for key in sorted(opening - ids.keys())]
    bulk.insert(Dispute, "subject claim public_id", rows, project=project.id)
