"""Dates and times as people write them."""

import re
from datetime import UTC, datetime
from typing import Any

from dateutil import parser as dates

from reviewapp.core.errors import BadInput
from reviewapp.core.text import shown


def read_time(value: Any, what: str = "time") -> datetime:
    """A time without a zone is UTC. A number is seconds, or milliseconds, since 1970."""
    text = str(value).strip()
    try:
        if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{12,13}", text):
            return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
        moment = datetime.fromisoformat(text) if re.match(r"\d{4}-\d\d-\d\d(T|$)", text) else _spelled_time(text, what)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC)
    except (ValueError, OverflowError):
        raise BadInput(f"{what} {shown(value)} is not a date; write it like 2026-07-14T09:00:00Z") from None


def _spelled_time(text: str, what: str) -> datetime:
    """Read two ways, with two different defaults: the readings differ if anything was left to guess."""
    if len(text) > 100:
        raise ValueError
    year_first = bool(re.match(r"\d{4}", text))

    def zone(name: str | None, offset: int | None) -> Any:
        if name and offset is None:
            raise BadInput(
                f"{what} {shown(text)} names a time zone that may mean several; give its offset, as in -05:00"
            )
        return offset

    # Only Europe writes dates with points, and it puts the day first.
    dotted = bool(re.match(r"\d\d?\.", text))
    one = dates.parse(text, default=datetime(2000, 1, 1, tzinfo=UTC), tzinfos=zone, dayfirst=dotted)
    other = dates.parse(text, default=datetime(2004, 3, 3, tzinfo=UTC), tzinfos=zone, dayfirst=not year_first)
    if one != other:
        raise BadInput(f"{what} {shown(text)} could mean more than one day; write it year first, as in 2026-07-14")
    return one
