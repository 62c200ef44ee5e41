"""Field types that rooms share."""

import json
import secrets
from typing import Any

from django.db import models


class Encoded(str):
    """JSON text that needs no further encoding."""


class JSONText(models.Field):
    """JSON kept as text. PostgreSQL's jsonb would reorder users' keys and refuse their NUL characters."""

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> Any:
        return None if value is None else json.loads(value)

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str:
        return str(value) if isinstance(value, Encoded) else json.dumps(value)


def opaque_id() -> str:
    """An id that says nothing of its row, not even its age."""
    return secrets.token_hex(12)
