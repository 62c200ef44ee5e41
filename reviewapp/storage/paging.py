"""Numbered pages of a list, without counting it."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

PAGE_SIZE = 25


@dataclass(frozen=True)
class Page:
    """`number` counts from 0."""

    rows: list[Any]
    number: int = 0
    more: bool = False


def page_of(rows: QuerySet, number: int) -> Page:
    found = list(rows[number * PAGE_SIZE : (number + 1) * PAGE_SIZE + 1])
    return Page(found[:PAGE_SIZE], number, len(found) > PAGE_SIZE)
