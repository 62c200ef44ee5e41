"""The project's history. Write each entry in the transaction of the change that it records."""

from typing import Any

from reviewapp.projects.models import HistoryEntry, Member


def record(project_id: int, actor: Member | None, action: str, **details: Any) -> None:
    HistoryEntry.objects.create(project_id=project_id, actor=actor, action=action, details=details)
