"""Adding imported verdicts so that importing again adds nothing, and a changed verdict is a correction."""

from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import QuerySet

from reviewapp.storage import bulk


def import_verdicts(
    chains: QuerySet, key: str, values: str, rows: Sequence[tuple[Any, ...]], *, batch: int, known: Collection[int]
) -> set[int]:
    """Store the rows that say something new, and return their subjects.

    Each row holds the columns of `key`, which starts with the subject and names one chain, then those of `values`.
    Only `known` subjects can have rows already. A row is compared with the last *imported* one in its chain, so an
    old file never undoes what a person has since said here.
    """
    width = len(key.split())
    last_row: dict[tuple[Any, ...], int] = {}
    last_imported: dict[tuple[Any, ...], tuple[Any, ...]] = {}
    earlier = chains.filter(subject__in=known).order_by("id") if rows else chains.none()
    for row_id, row_batch, *columns in earlier.values_list("id", "batch", *key.split(), *values.split()):
        last_row[tuple(columns[:width])] = row_id
        if row_batch:
            last_imported[tuple(columns[:width])] = tuple(columns[width:])
    news = [(*row, last_row.get(row[:width], 0)) for row in rows if last_imported.get(row[:width]) != row[width:]]
    bulk.insert(chains.model, f"{key} {values} replaces", news, batch=batch)
    return {row[0] for row in news}
