"""Which candidates a report or a draw is about."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Self

from django.db.models import Q

from reviewapp.cases.models import Candidate, is_current
from reviewapp.core.errors import BadInput
from reviewapp.core.text import listed, read_name, shown
from reviewapp.core.times import read_time
from reviewapp.projects.models import Project


def has_tag(tag: str, through: str = "") -> Q:
    """`tag` is a name, or name=value in any letter case. A tag that holds a list has each of its values."""
    name, equals, value = (part.strip() for part in tag.partition("="))
    key = f"{json.dumps(name.casefold())}: "
    named = Q((f"{through}tags__contains", key))
    if not equals:
        return named
    # Tags are stored as JSON text, in which other scripts are escaped and so have no case.
    spellings = {json.dumps(form) for form in (value, value.lower(), value.upper(), value.title())}
    any_spelling = "|".join(map(re.escape, sorted(spellings | ({json.dumps(value)[1:-1]} if value else set()))))
    return named & Q((f"{through}tags__iregex", rf"{re.escape(key)}(\[([^\]]*, )?)?({any_spelling})[],}}]"))


@dataclass(frozen=True)
class Scope:
    """Each limit is as it was typed, or empty. `until` includes its day, unless it gives a time."""

    LIMITS = ("system", "run", "tag", "since", "until")

    project: Project
    system: str = ""
    run: str = ""
    tag: str = ""
    since: str = ""
    until: str = ""

    @classmethod
    def read(cls, project: Project, given: Mapping[str, Any]) -> Self:
        """A mistyped name would otherwise give an empty report and no clue why."""
        scope = cls(project, **{name: read_name(given.get(name), name, 300) for name in cls.LIMITS})
        period = scope._period()
        if len(period) == 2 and period["time__gte"] >= period["time__lt"]:
            raise BadInput("since is later than until")
        candidates = Candidate.objects.current(project)
        for field in ("system", "run"):
            if (name := getattr(scope, field)) and not candidates.filter(Q((field, name))).exists():
                known = candidates.order_by(field).values_list(field, flat=True).distinct()[:30]
                raise BadInput(f"no candidate has the {field} {shown(name)} (there are: {listed(map(shown, known))})")
        if scope.tag and not candidates.filter(has_tag(scope.tag)).exists():
            raise BadInput(f"no candidate has the tag {shown(scope.tag)}; give it as name=value")
        return scope

    @property
    def limits(self) -> dict[str, str]:
        return {name: value for name in self.LIMITS if (value := getattr(self, name))}

    def _period(self) -> dict[str, Any]:
        period = {"time__gte": read_time(self.since, "since")} if self.since else {}
        if self.until:
            end = read_time(self.until, "until")
            if end.year < 9999:
                period["time__lt"] = end + (timedelta(microseconds=1) if ":" in self.until else timedelta(days=1))
        return period

    def matches(self, through: str = "") -> Q:
        """`through` is the path from the rows being filtered to their candidate."""
        return is_current(self.project, through) & self.matches_any_revision(through)

    def matches_any_revision(self, through: str = "") -> Q:
        limits = {name: value for name in ("system", "run") if (value := getattr(self, name))} | self._period()
        narrowed = Q(*((through + name, value) for name, value in limits.items()))
        return narrowed & (has_tag(self.tag, through) if self.tag else Q())

    def subjects(self, *, pairs: bool, through: str = "subject__") -> Q:
        """A pair is in scope when its first candidate is, and both are current."""
        published = Q((f"{through}batch__lte", self.project.published_batch), (f"{through}retired", False))
        published &= self.matches(f"{through}candidate__")
        return published & (is_current(self.project, f"{through}rival__") if pairs else Q((f"{through}rival", None)))


def describe_limits(limits: Mapping[str, str]) -> str:
    return listed(f"{name} {value}" for name, value in limits.items())
