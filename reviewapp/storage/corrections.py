"""Adding imported verdicts so that importing again adds nothing, and a changed verdict is a correction."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet

from reviewapp.storage import bulk


class Imported(NamedTuple):
    subjects: set[int]  # Those that got a new row.
    outranked: int  # Rows left out because they differ from one that was made here.


def import_verdicts(
    chains: QuerySet, key: str, values: str, rows: Sequence[tuple[Any, ...]], *, batch: int, known: Collection[int]
) -> Imported:
    """Store the rows that say something new. A file never undoes what a person has said here.

    Each row holds the columns of `key`, which starts with the subject and names one chain, then those of `values`,
    which starts with the verdict. Only `known` subjects can have rows already.
    """
    width = len(key.split())
    last: dict[tuple[Any, ...], tuple[int, bool, tuple[Any, ...]]] = {}
    earlier = chains.filter(subject__in=known).order_by("id")
    for row_id, row_batch, *columns in earlier.values_list("id", "batch", *key.split(), *values.split()):
        last[tuple(columns[:width])] = (row_id, not row_batch, tuple(columns[width:]))
    news, outranked = [], 0
    for row in rows:
        replaces, made_here, said = last.get(row[:width], (0, False, ()))
        if made_here:
            outranked += said[0] != row[width]
        elif said != row[width:]:
            news.append((*row, replaces))
    bulk.insert(chains.model, f"{key} {values} replaces", news, batch=batch)
    return Imported({row[0] for row in news}, outranked)
