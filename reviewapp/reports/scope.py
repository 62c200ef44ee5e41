"""Which candidates a report is about."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from reviewapp.cases.models import Candidate, is_current
from reviewapp.core.errors import BadInput
from reviewapp.core.text import listed, shown
from reviewapp.projects.models import Project


@dataclass(frozen=True)
class Scope:
    project: Project
    system: str | None = None
    run: str | None = None
    since: datetime | None = None
    before: datetime | None = None

    def matches(self, through: str = "") -> Q:
        """`through` is the path from the rows being filtered to their candidate."""
        limits = {"system": self.system, "run": self.run, "time__gte": self.since, "time__lt": self.before}
        narrowed = Q(*((through + name, value) for name, value in limits.items() if value is not None))
        return is_current(self.project, through) & narrowed

    def subjects(self, *, pairs: bool, through: str = "subject__") -> Q:
        """A pair is in scope when its first candidate is, and both are current."""
        published = Q((f"{through}batch__lte", self.project.published_batch), (f"{through}retired", False))
        published &= self.matches(f"{through}candidate__")
        return published & (is_current(self.project, f"{through}rival__") if pairs else Q((f"{through}rival", None)))

    def check_names(self) -> None:
        """A mistyped system or run would otherwise give an empty report and no clue why."""
        if self.since and self.before and self.since >= self.before:
            raise BadInput("--since is later than --until")
        candidates = Candidate.objects.current(self.project)
        for field, name in (("system", self.system), ("run", self.run)):
            if name is not None and not candidates.filter(Q((field, name))).exists():
                known = candidates.order_by(field).values_list(field, flat=True).distinct()[:30]
                raise BadInput(f"no candidate has the {field} {shown(name)} (there are: {listed(map(shown, known))})")
