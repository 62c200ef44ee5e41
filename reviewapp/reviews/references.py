"""The human reference for each subject and claim, and the disputes that keep it waiting."""

from reviewapp.core.consensus import consensus
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reviews.models import Dispute, Reference, Ruling
from reviewapp.reviews.panels import Panel
from reviewapp.storage import bulk
from reviewapp.storage.fields import opaque_id

Source = Reference.Source
Key = tuple[int, int]  # Subject and claim version.


def refresh(
    project: Project, claims: dict[int, ClaimVersion], candidate_of: dict[int, int], panels: dict[int, Panel]
) -> dict[Key, str | None]:
    """Returns each reference's value, which is None while people disagree."""
    subjects = list(candidate_of)
    wanted = {
        key: _from_labels(list(values.values()), claims[key[1]], panel.labels_due(key[1]))
        for panel in panels.values()
        for key, values in panel.labels.items()
    }
    rulings = Ruling.objects.filter(subject__in=subjects).in_force(project.published_batch)
    for subject, claim, value in rulings.values_list("subject", "claim", "value"):
        wanted[subject, claim] = (Source.RULING, value)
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
    return {key: value for key, (_, value) in wanted.items()}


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
