"""The adjudicator's desk: blind on a dispute, or with the graders' verdicts for a second look."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from reviewapp.core import sampling
from reviewapp.core.answers import turned_value
from reviewapp.core.errors import BadInput, Conflict, Forbidden, NotFound
from reviewapp.projects.access import Action, access_project
from reviewapp.projects.models import Member
from reviewapp.reports import explorer
from reviewapp.reviews import disputes, follow_ups, lessons, reveals, rulings
from reviewapp.reviews.dockets import Docket, Entry, open_docket, questions_to_rule
from reviewapp.reviews.models import Reveal, Ruling
from reviewapp.reviews.verdicts import verdicts_on
from reviewapp.web.choices import answer_choices, heading, keyed
from reviewapp.web.filters import words
from reviewapp.web.pages import project_page


def _swapped(sides: list[int]) -> bool:
    """A pair's sides are drawn once for the item, so that every lead's rationale means the same by "A"."""
    return len(sides) > 1 and sampling.chance(sides[0], sides[1], "side") < 0.5


@require_GET
def next_dispute(request: HttpRequest, project: str) -> HttpResponse:
    lead, after = access_project(request.user, project, Action.RULE), None
    if "after" in request.GET:
        after = disputes.access_dispute(request.user, request.GET["after"], project)[1]
    if following := disputes.take_next(lead, after):
        ruled = f"?ruled={after.public_id}" if after and not after.open else ""
        return redirect(reverse("dispute", args=[project, following.public_id]) + ruled)
    if disputes.open_disputes(lead.project).exists():
        messages.warning(request, "No other dispute is ready for you. The list says what each is waiting for.")
    return redirect("disputes", project)


@require_http_methods(["GET", "POST"])
def adjudicate(request: HttpRequest, project: str, dispute: str) -> HttpResponse:
    """`?open=` names a settled question whose ruling is to be superseded."""
    lead, found = disputes.access_dispute(request.user, dispute, project)
    sides, problems, status = found.subject.sides, dict[str, str](), 200
    if request.method == "POST":
        problems, status = _store(request, lead, sides)
        if not problems:
            onward = f"{reverse('next_dispute', args=[project])}?after={dispute}"
            return redirect(request.path if "open" in request.GET else onward)
    if disputes.withheld(lead, [found]):
        return project_page(request, lead, "dispute_withheld.html", {"dispute": found}, status)
    still_open = list(disputes.open_disputes(lead.project).filter(id__in=disputes.on_item_of(found)))
    if len(disputes.not_theirs(lead, still_open)) < len(still_open):
        try:
            disputes.take(lead, found)
        except Conflict as error:
            context = {"dispute": found, "held": str(error), "rationales": _typed(request)}
            return project_page(request, lead, "dispute_withheld.html", context, status)
    extras = {"dispute": found, "total": disputes.open_disputes(lead.project).count()}
    return _desk(request, lead, open_docket(lead, sides, swapped=_swapped(sides)), problems, extras, status)


@require_POST
def reveal(request: HttpRequest, project: str, dispute: str) -> HttpResponse:
    lead, found = disputes.access_dispute(request.user, dispute, project)
    reveals.reveal(lead, found.subject.sides)
    return redirect("dispute", project, dispute)


@require_POST
def one_more(request: HttpRequest, project: str, dispute: str) -> HttpResponse:
    lead, found = disputes.access_dispute(request.user, dispute, project)
    try:
        follow_ups.ask_one_more(lead, found)
    except Conflict as error:
        messages.warning(request, f"Not asked: {error}.")
        return redirect("dispute", project, dispute)
    messages.success(request, "One more reviewer will be asked, blind. The dispute comes back with their label.")
    return redirect(f"{reverse('next_dispute', args=[project])}?after={dispute}")


@require_http_methods(["GET", "POST"])
def second_look(request: HttpRequest, project: str, candidate: int) -> HttpResponse:
    """`?rival=` makes it about a pair, and `?open=` names the question to rule on."""
    lead = access_project(request.user, project, Action.RULE)
    found, withheld = explorer.access_candidate(lead, candidate)
    if withheld:
        return project_page(request, lead, "candidate_withheld.html", {"candidate_id": found.id})
    sides = [found.id, *(r.id for r in explorer.shown_rivals(lead, found) if str(r.id) == request.GET.get("rival"))]
    if "rival" in request.GET and len(sides) == 1:
        raise NotFound("there is no such pair, or its other side is withheld from you")
    reveals.reveal(lead, sides, Reveal.Saw.VERDICTS)
    problems, status = _store(request, lead, sides) if request.method == "POST" else ({}, 200)
    if request.method == "POST" and not problems:
        return redirect(request.path + (f"?rival={sides[1]}" if sides[1:] else ""))
    docket = open_docket(lead, sides, swapped=_swapped(sides))
    verdicts = verdicts_on(lead.project, sides, [entry.question for entry in docket.entries], docket.swapped)
    return _desk(request, lead, docket, problems, {"verdicts": verdicts}, status)


def _typed(request: HttpRequest) -> list[str]:
    return [str(text) for name, text in request.POST.items() if name.endswith(".rationale") and text]


def _store(request: HttpRequest, lead: Member, sides: list[int]) -> tuple[dict[str, str], int]:
    """Problems by question name, or under "" for the whole form; and the status to send with them."""
    proposals, problems, swapped = {}, {}, _swapped(sides)
    for question in questions_to_rule(lead, sides):
        if question.name in request.POST.getlist("rule"):
            given = {part: request.POST.get(f"{question.name}.{part}") for part in rulings.Proposal._fields}
            try:
                read = rulings.read_proposal(question.claim, given)
                proposals[question.key] = read._replace(value=turned_value(read.value, swapped))
            except BadInput as error:
                problems[question.name] = "; ".join(error.fields.values())
    if problems or not proposals:
        return problems or {"": "there was nothing to rule on"}, 400
    try:
        stored = rulings.rule(lead, sides, proposals, supersede="open" in request.GET, swapped=swapped)
    except (Conflict, Forbidden) as error:
        return {"": str(error)}, 409
    blind = all(ruling.blind for ruling in stored)
    messages.success(request, "Your ruling is stored." + ("" if blind else f" {rulings.NOT_BLIND}"))
    return {}, 200


def _desk(
    request: HttpRequest, lead: Member, docket: Docket, problems: dict[str, str], context: dict[str, Any], status: int
) -> HttpResponse:
    entries, verdicts = docket.entries, context.get("verdicts")
    disputed = [entry.question.key for entry in entries if entry.disputed]
    others = disputes.better_left_to_others(lead, {entry.question.key: docket.sides[0] for entry in entries}, disputed)
    named = request.GET.get("open")
    rows: list[dict[str, Any]] = [
        heading(entry.question, entry.element, None)
        | {"entry": entry, "left_to_others": others.get(entry.question.key, "")}
        | {"grades": verdicts.grades[index] if verdicts else []}
        | (
            _controls(request, lead, docket, entry, problems)
            if (entry.question.name == named if named else entry.disputed) and entry.question.key not in others
            else {}
        )
        for index, entry in enumerate(entries)
        if entry.opinions or entry.ruling or (verdicts and named in (None, entry.question.name))
    ]
    ruling = [row for row in rows if "answers" in row]
    context |= {
        "docket": docket,
        "item": docket.item,
        "open_rows": ruling,
        "other_rows": [row for row in rows if "answers" not in row],
        "undecided": bool(disputed),
        "draft": str([(row["entry"].question.key, getattr(row["entry"].ruling, "id", 0)) for row in ruling]),
        "problem": problems.get(""),
        "rationales": [] if ruling else _typed(request),
    }
    return project_page(request, lead, "dispute.html", context, status)


def _controls(
    request: HttpRequest, lead: Member, docket: Docket, entry: Entry, problems: dict[str, str]
) -> dict[str, Any]:
    name, answers = entry.question.name, answer_choices(entry.question.claim)
    for answer in answers:
        said = [opinion.answer for opinion in entry.opinions if opinion.answer.value == answer["value"]]
        notes = [o.answer.note for o in entry.opinions if o.answer in said and o.answer.note and not o.mirrored]
        answer["adopt"] = next(iter(notes), "") or next((words(given.reason) for given in said if given.reason), "")
        answer["takes_reason"] = entry.dispute is not None
    keys = {answer["value"]: answer["key"] for answer in answers}
    return {
        "answers": answers,
        "opinions": [(opinion, keys.get(opinion.answer.value, "")) for opinion in entry.opinions],
        "anchors": lessons.anchors(lead, entry.question.claim),
        "reasons": keyed(Ruling.Cause.values) if entry.dispute else [],
        "blind": rulings.would_be_blind(lead, docket.sides, entry.question.claim.id, entry.disputed, entry.ruling),
        "given": {part: request.POST.get(f"{name}.{part}", "") for part in rulings.Proposal._fields},
        "problem": problems.get(name, ""),
    }
