"""The people in a project. One name is one person, whether their labels were made here or imported."""

from django.db import transaction

from reviewapp.accounts.models import User
from reviewapp.core.text import slug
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


@transaction.atomic
def set_qualifications(member: Member, names: list[str]) -> None:
    """Labels that the person has already given may now accept a claim, or no longer, so all is settled again."""
    wanted = sorted({slug(name, "the qualification") for name in names if name})
    if wanted != member.qualifications:
        member.qualifications = wanted
        member.save(update_fields=["qualifications"])
        history.record(member.project_id, None, "member.qualified", member=member.id, qualifications=wanted)
        marks.mark_settled_through(member.project, 0)
