"""A date or time, within a tolerance of the expected one."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any, Literal

from pydantic import field_validator

from reviewapp.core.checks.quantities import QuantityCheck, Reading

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?)\b\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(
    r"\b(?:(?P<instant>\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?!:| ?[ap]\.?m\b)(?:Z|[-+]\d\d:?\d\d)?)"
    r"|(?P<year_first>\d{4}[-/.]\d\d?[-/.]\d\d?)"
    r"|(?P<year_last>\d\d?[-/.]\d\d?[-/.]\d{4})"
    rf"|(?P<range>{_DAY} ?(?:[-–]|to) ?{_DAY} {_MONTH})"
    rf"|(?P<named>(?:{_DAY}(?: of |[ -]){_MONTH}|{_MONTH} {_DAY}),?[ -]\d{{4}})"
    rf"|(?P<partial>(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY}\b|\d\d?/\d\d?/\d\d)))(?!\d)",
    re.IGNORECASE | re.ASCII,
)
_DURATION = re.compile(r"(\d{1,6}(?:\.\d+)?) ?(second|minute|hour|day|week)s?")


def _duration(text: str) -> timedelta:
    if not (match := _DURATION.fullmatch(text)):
        raise ValueError("must be a number of days, or a text such as 90 minutes, 2 hours or 1 week")
    return timedelta(**{f"{match[2]}s": float(match[1])})


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


class DateCheck(QuantityCheck):
    needs = "one unambiguous date, such as 2026-03-04"
    noun = "date"

    type: Literal["date"]
    tolerance: str = "0 days"
    day_first: bool | None = None

    @field_validator("tolerance", mode="before")
    @classmethod
    def _with_unit(cls, given: Any) -> str:
        text = given if isinstance(given, str) else f"{given} day{'' if given == 1 else 's'}"
        _duration(text)
        return text

    def _readings(self, value: Any) -> list[Reading]:
        matches = _DATE.finditer(" ".join(str(value).split())) if isinstance(value, (str, date)) else ()
        return [(match[0], meaning) for match in matches for meaning in self._meanings(match)]

    def _meanings(self, match: re.Match[str]) -> list[date | None]:
        """Nothing for a day that does not exist."""
        if match["partial"] or match["range"]:
            return [None]
        if match["instant"]:
            try:
                moment = datetime.fromisoformat(match[0].upper())
            except ValueError:
                return []
            return [moment if moment.tzinfo else moment.replace(tzinfo=UTC)]
        days: list[date | None] = []
        for year, month, day in self._orders(match):
            with suppress(ValueError):
                days.append(date(year, month, day))
        return days

    def _orders(self, match: re.Match[str]) -> list[tuple[int, ...]]:
        numbers = tuple(map(int, re.findall(r"\d+", match[0])))
        if match["year_first"]:
            return [numbers]
        if match["named"]:
            month = next(number for number, name in enumerate(_MONTHS, 1) if name in match[0].lower())
            return [(numbers[1], month, numbers[0])]
        first, second, year = numbers
        orders = {True: (year, second, first), False: (year, first, second)}
        return list(orders.values()) if self.day_first is None else [orders[self.day_first]]

    def _close(self, found: date, expected: date) -> bool:
        if not (isinstance(found, datetime) and isinstance(expected, datetime)):
            found, expected = _day(found), _day(expected)
        return abs(found - expected) <= _duration(self.tolerance)

    def _margin(self) -> str:
        return f" within {self.tolerance}" if _duration(self.tolerance) else ""
