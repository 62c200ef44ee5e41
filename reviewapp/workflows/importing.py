"""Import, then settle, so that imported verdicts count at once."""

from reviewapp.cases.models import Candidate
from reviewapp.core.text import counted
from reviewapp.exchange.importing import Receipt, import_sources
from reviewapp.exchange.mapping import Mapping
from reviewapp.exchange.staging import Source
from reviewapp.projects.access import find_project
from reviewapp.projects.models import Member, Project
from reviewapp.projects.rubric import find_claim
from reviewapp.reviews.draws import free_name
from reviewapp.workflows.catch_up import catch_up


def run_import(
    project_name: str,
    sources: list[Source],
    mapping: Mapping,
    *,
    actor: Member | None = None,
    dry_run: bool = False,
    random_sample: bool = False,
) -> Receipt:
    receipt = import_sources(project_name, sources, mapping, actor=actor, dry_run=dry_run)
    if not dry_run:
        project = find_project(project_name)
        catch_up(project)
        receipt.notes += _declare(project, receipt) if random_sample else []
    return receipt


def _declare(project: Project, receipt: Receipt) -> list[str]:
    """The labelled records are a sample of the import, or, if it holds no others, of all that its systems wrote."""
    from reviewapp.reviews.sampling import declare_sample  # It needs pandas, which would slow every other import.

    notes = []
    for key, labelled in receipt.labelled.items():
        among = receipt.candidates
        if among <= {side for each in receipt.labelled.values() for sides in each for side in sides}:
            among = set(
                Candidate.objects.current(project).filter(system__in=receipt.systems).values_list("id", flat=True)
            )
        name = free_name(project, f"imported-{key[:50]}")
        size = declare_sample(find_claim(project, key), labelled, among, name)
        notes.append(f"{key}: the {counted(len(labelled), 'labelled item')} count as a random sample of {size:,}.")
    return notes or ["No record has a label, so there is no sample to declare."]
