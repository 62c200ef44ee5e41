"""The people in a project. One name is one person, whether their labels were made here or imported."""

from django.db import transaction
from django.utils import timezone

from reviewapp.accounts.models import User
from reviewapp.core.answers import read_note
from reviewapp.core.errors import BadInput, NotFound
from reviewapp.core.text import shown, slug
from reviewapp.projects import history, marks
from reviewapp.projects.models import Member, Project


def member_named(project: Project, name: str) -> Member:
    known = project.members.filter(name__iexact=name).first()
    return known or Member.objects.get_or_create(project=project, name=name)[0]


@transaction.atomic
def set_role(project: Project, user: User, role: str) -> Member:
    member = member_named(project, user.username)
    if (member.user_id, member.role) != (user.pk, role):
        member.user, member.role = user, role
        member.save()
        history.record(project.id, None, "member.role_set", member=member.id, role=role)
    return member


def find_member(project: Project, name: str) -> Member:
    member = project.members.filter(name__iexact=name).first()
    if member is None:
        raise NotFound(f"{project.slug} has no member {shown(name)}")
    return member


def grant(member: Member, name: str, credentials: str, actor: Member | None = None) -> None:
    """Follow it, or `revoke`, with `workflows.catch_up`: labels already given may now accept a claim, or no longer."""
    details = {"note": read_note(credentials), "by": actor.name if actor else "", "on": str(timezone.localdate())}
    if actor and not details["note"]:
        raise BadInput("note the credentials that the qualification rests on")
    _set_qualification(member, slug(name, "the qualification"), details, actor)


def revoke(member: Member, name: str, actor: Member | None = None) -> None:
    _set_qualification(member, name, None, actor)


@transaction.atomic
def _set_qualification(member: Member, name: str, details: dict[str, str] | None, actor: Member | None) -> None:
    project = marks.lock_project(member.project)
    member.refresh_from_db(fields=["qualifications"])
    others = {held: entry for held, entry in member.qualifications.items() if held != name}
    member.qualifications = others | ({name: details} if details else {})
    member.save(update_fields=["qualifications"])
    action = "qualification.granted" if details else "qualification.revoked"
    history.record(project.id, actor, action, member=member.id, qualification=name)
    if project.claims.filter(requires=name).exists():
        marks.mark_settled_through(project, 0)
