"""The bulk writer: the one place that knows which database it is writing to."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from django.db import connection, models

from reviewapp.storage.fields import JSONText

T = TypeVar("T")

# Rows per transaction. SQLite has one writer, and a reviewer may have to wait for one chunk.
CHUNK_SIZE = 500


def chunks(things: Iterable[T], size: int = CHUNK_SIZE) -> Iterator[list[T]]:
    iterator = iter(things)
    while chunk := list(islice(iterator, size)):
        yield chunk


def insert(model: type[models.Model], columns: str, rows: Sequence[Sequence[Any]], **shared: Any) -> Sequence[int]:
    """Insert rows inside the caller's transaction, and return their ids in order.

    `columns` names the fields that each row gives, separated by spaces. The other fields take their value
    from `shared`, else their default.
    """
    if not rows:
        return []
    fields: dict[str, Any] = {field.name: field for field in model._meta.concrete_fields if not field.auto_created}
    given = [fields.pop(name) for name in columns.split()]
    tail = [
        field.get_db_prep_save(shared.pop(name) if name in shared else field.get_default(), connection)
        for name, field in fields.items()
    ]
    if shared:
        raise TypeError(f"{model.__name__} has no other field named {', '.join(shared)}")
    values = [[*row, *tail] for row in rows]
    for index, field in enumerate(given):
        if isinstance(field, JSONText | models.DateTimeField):
            for row in values:
                row[index] = field.get_db_prep_save(row[index], connection)
    names = ", ".join(connection.ops.quote_name(field.column) for field in [*given, *fields.values()])
    write = _copy if connection.vendor == "postgresql" else _execute_many
    with connection.cursor() as cursor:
        return write(cursor, model._meta.db_table, names, values)


def _copy(cursor: Any, table: str, names: str, values: list[list[Any]]) -> Sequence[int]:
    cursor.execute(
        "SELECT nextval((SELECT pg_get_serial_sequence(%s, 'id')::regclass)) FROM generate_series(1, %s)",
        [table, len(values)],
    )
    ids = [row[0] for row in cursor.fetchall()]
    with connection.wrap_database_errors, cursor.copy(f"COPY {table} (id, {names}) FROM STDIN") as copy:
        for row_id, row in zip(ids, values, strict=True):
            copy.write_row([row_id, *row])
    if len(ids) >= 100 and (ids[0] - 1).bit_length() < ids[-1].bit_length():
        # The table has doubled. Until autovacuum notices, queries planned for its old size can take minutes.
        cursor.execute(f"ANALYZE (SKIP_LOCKED) {table}")
    return ids


def _execute_many(cursor: Any, table: str, names: str, values: list[list[Any]]) -> Sequence[int]:
    cursor.executemany(f"INSERT INTO {table} ({names}) VALUES ({', '.join(['%s'] * len(values[0]))})", values)
    # The transaction holds SQLite's only write lock, so the new ids are consecutive.
    last = cursor.execute("SELECT last_insert_rowid()").fetchone()[0]
    return range(last - len(values) + 1, last + 1)


def discard(rows: models.QuerySet) -> None:
    """Delete rows that were never made visible, in short transactions. This passes the append-only guard."""
    for ids in chunks(list(rows.values_list("id", flat=True))):
        rows.model._base_manager.filter(id__in=ids).delete()
