from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET

from reviewapp.core.answers import turned_value
from reviewapp.projects.access import Action, access_project
from reviewapp.reports import own_work
from reviewapp.reviews import desk, labels, reveals
from reviewapp.web.pages import page_number, project_page


@require_GET
def own_labels(request: HttpRequest, project: str) -> HttpResponse:
    member = access_project(request.user, project, Action.LABEL)
    page = own_work.turns(member, page_number(request))
    turns = page.rows
    items = desk.shown_items(member.project, [lease.sides_as_shown for lease in turns])
    caveats = labels.caveats(turns)
    given, claims = labels.given_in(turns), member.project.claims.in_bulk()
    rows = [
        {
            "seat": lease.public_id,
            "queue": lease.queue.name,
            "at": lease.started_at,
            "item": items[lease.sides_as_shown],
            "answers": [
                (claims[claim], a) for (claim, _), a in zip(lease.asked, given.get(lease.pk, []), strict=False)
            ],
            "caveat": caveats[lease.pk],
            "flags": lease.flags.all(),
        }
        for lease in turns
    ]
    return project_page(request, member, "own_labels.html", {"rows": rows, "page": page})


@require_GET
def own_rulings(request: HttpRequest, project: str) -> HttpResponse:
    member = access_project(request.user, project, Action.LABEL)
    page = own_work.rulings_on_labels(member, page_number(request))
    reveals.reveal(member, {side for ruled in page.rows for side in ruled.label.subject.sides})
    rows = []
    for ruled in page.rows:
        label, ruling, swapped = ruled.label, ruled.ruling, ruled.swapped
        shown = desk.show(member.project, label.subject.sides, swapped, [ruled.question])
        rows.append(
            {
                **{"claim": label.claim, "item": shown.item, "element": shown.elements[0], "ruling": ruling},
                "theirs": label.answer.turned(swapped),
                "ruled": turned_value(ruling.value, swapped),
                "mirrored": ruling.sides_swapped != swapped,
            }
        )
    return project_page(request, member, "own_rulings.html", {"rows": rows, "page": page})
