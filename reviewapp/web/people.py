from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_http_methods

from reviewapp.core.errors import BadInput, NotFound
from reviewapp.core.text import counted, storable
from reviewapp.projects import members
from reviewapp.projects.access import Action, access_project
from reviewapp.projects.models import Member
from reviewapp.projects.rubric import current_claims
from reviewapp.reports import team
from reviewapp.reviews import queues, retraction
from reviewapp.reviews.models import Queue
from reviewapp.web.pages import project_page
from reviewapp.workflows.catch_up import catch_up_briefly


@require_GET
def people(request: HttpRequest, project: str) -> HttpResponse:
    lead = access_project(request.user, project, Action.MANAGE)
    return project_page(request, lead, "people.html", {"records": team.team_records(lead.project), "team": team})


@require_http_methods(["GET", "POST"])
def person(request: HttpRequest, project: str, member: int) -> HttpResponse:
    lead = access_project(request.user, project, Action.MANAGE)
    found, problem = lead.project.members.filter(pk=member).first(), ""
    if found is None:
        raise NotFound("this project has no such member")
    if request.method == "POST":
        try:
            messages.success(request, _act(lead, found, {name: storable(str(v)) for name, v in request.POST.items()}))
        except BadInput as error:
            problem = str(error)
        else:
            catch_up_briefly(lead.project)
            return redirect(request.path)
    drawn = list(queues.drawn_queues(lead.project).prefetch_related("claims"))
    wanted = {claim.requires for claim in current_claims(lead.project)} | {n for q in drawn for n in q.qualifications}
    context = {
        "person": found,
        "problem": problem,
        "given": request.POST,
        "wanted": sorted(filter(None, wanted - found.qualifications.keys())),
        "results": team.practice_results(found),
        "labels": retraction.retractable(found).count(),
        "queues": [queue.name for queue in drawn if queue.purpose not in Queue.PRACTICE],
    }
    return project_page(request, lead, "person.html", context, status=400 if problem else 200)


def _act(lead: Member, member: Member, given: dict[str, str]) -> str:
    if "revoke" in given:
        members.revoke(member, given["revoke"], lead)
        return f"{member.name} no longer holds {given['revoke']}."
    if "qualification" in given:
        members.grant(member, given["qualification"].strip(), given.get("credentials", ""), lead)
        return f"{member.name} now holds {given['qualification']}."
    if "confirmed" not in given:
        raise BadInput("tick the box to confirm the retraction")
    queue = queues.find_queue(lead.project, given["queue"]) if given.get("queue") else None
    count = retraction.retract(member, given.get("why", ""), queue, lead)
    return f"{counted(count, 'label')} retracted. Each queue's page says if nobody can take their seats."
