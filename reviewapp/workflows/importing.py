"""Import, then settle, so that imported verdicts count at once."""

from reviewapp.exchange.importing import Receipt, import_sources
from reviewapp.exchange.mapping import Mapping
from reviewapp.exchange.staging import Source
from reviewapp.projects.access import find_project
from reviewapp.projects.models import Member
from reviewapp.workflows.catch_up import catch_up


def run_import(
    project_name: str, sources: list[Source], mapping: Mapping, *, actor: Member | None = None, dry_run: bool = False
) -> Receipt:
    receipt = import_sources(project_name, sources, mapping, actor=actor, dry_run=dry_run)
    if not dry_run:
        catch_up(find_project(project_name))
    return receipt
