import sys
from typing import Annotated, Literal

import typer

from reviewapp.cli.startup import open_installation
from reviewapp.core.text import counted

UserName = Annotated[str, typer.Argument(metavar="NAME", show_default=False)]


def add_user(
    name: UserName,
    project: Annotated[str, typer.Option()],
    role: Annotated[Literal["lead", "reviewer", "auditor", "viewer"], typer.Option(case_sensitive=False)],
    password_stdin: Annotated[
        bool, typer.Option("--password-stdin", help="Read a password. Without one, a link to set it is printed.")
    ] = False,
    qualifications: Annotated[
        list[str] | None, typer.Option("--qualification", help="One that claims may require. Replaces those they had.")
    ] = None,
    credentials: Annotated[str, typer.Option(metavar="NOTE", help="What the qualifications rest on.")] = "",
) -> None:
    """Add someone to a project, or change their role or password."""
    open_installation()
    from reviewapp.accounts.users import ensure_user, set_password_path
    from reviewapp.projects.access import find_project
    from reviewapp.projects.members import grant, revoke, set_role
    from reviewapp.workflows.catch_up import catch_up

    found = find_project(project)
    user = ensure_user(name, sys.stdin.readline().rstrip("\r\n") if password_stdin else None)
    member = set_role(found, user, role)
    if qualifications is not None:
        for qualification in filter(None, qualifications):
            if credentials or qualification not in member.qualifications:
                grant(member, qualification, credentials)
        for qualification in member.qualifications.keys() - set(qualifications):
            revoke(member, qualification)
        catch_up(found)
    print(f"{user.username} has the role {role} in {found.slug}.")
    if not user.has_usable_password():
        print(
            "They choose a password at this link, once the server is running (change the address if yours has another):"
        )
        print(f"http://127.0.0.1:8000{set_password_path(user)}")


def retract_labels(
    name: UserName,
    project: Annotated[str, typer.Option()],
    why: Annotated[str, typer.Option(metavar="REASON", help="Kept beside each label.")],
    queue: Annotated[str | None, typer.Option(metavar="NAME", help="Only their labels in this queue.")] = None,
) -> None:
    """Take someone's labels out of every figure and decision, for good, and open their seats to others."""
    open_installation()
    from reviewapp.projects.access import find_project
    from reviewapp.projects.members import find_member
    from reviewapp.reviews.queues import find_queue
    from reviewapp.reviews.retraction import retract

    found = find_project(project)
    count = retract(find_member(found, name), why, find_queue(found, queue) if queue else None)
    print(f"{counted(count, 'label')} retracted.")


def token(name: UserName) -> None:
    """Print a new API token for a user."""
    open_installation()
    from reviewapp.accounts.tokens import issue_token
    from reviewapp.accounts.users import find_user

    print(issue_token(find_user(name)))
