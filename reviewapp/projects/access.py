"""Who may do what. Pages and the API both come through here."""

from enum import Enum
from typing import Any

from django.db.models import QuerySet

from reviewapp.core.errors import Forbidden, NotFound
from reviewapp.core.text import listed, shown
from reviewapp.projects.models import Member, Project, Role


class Action(Enum):
    LABEL = "label items"
    READ_REPORT = "read the report"
    RULE = "see or rule on disputes"
    IMPORT = "import records"
    DRAW = "draw or change queues"
    MANAGE = "see or manage reviewers"
    AUDIT = "plan audits"
    GRADE = "see or run grading"
    EXPLORE = "explore candidates"


_ALLOWED: dict[str, set[Action]] = {
    Role.LEAD: set(Action),
    Role.REVIEWER: {Action.LABEL},
    Role.AUDITOR: {Action.LABEL, Action.AUDIT, Action.READ_REPORT},
    Role.VIEWER: {Action.READ_REPORT},
}


def may(member: Member, action: Action) -> bool:
    return action in _ALLOWED.get(member.role, ())


def require(member: Member, action: Action) -> None:
    if not may(member, action):
        raise Forbidden(f"your role in this project ({member.role}) may not {action.value}")


def members_who_may(project: Project, action: Action) -> QuerySet[Member]:
    roles = [role for role, actions in _ALLOWED.items() if action in actions]
    return project.members.filter(role__in=roles, user__is_active=True).order_by("name")


def access_project(user: Any, slug: str, action: Action | None = None) -> Member:
    """The user's membership, with its project. To an outsider, the project does not exist."""
    try:
        member = Member.objects.select_related("project").get(user=user.pk, project__slug=slug)
    except Member.DoesNotExist:
        raise NotFound("there is no such project, or you are not a member of it") from None
    if action:
        require(member, action)
    return member


def find_project(slug: str) -> Project:
    """For the operator's commands, which may touch any project."""
    project = Project.objects.filter(slug=slug).first()
    if project is None:
        known = listed(Project.objects.order_by("slug").values_list("slug", flat=True)) or "none yet"
        raise NotFound(f"there is no project {shown(slug)} (projects: {known}); create it with `reviewapp apply`")
    return project
