from itertools import islice
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_http_methods

from reviewapp.cases.models import Candidate
from reviewapp.core.blinding import blinded_item
from reviewapp.core.decision import CAUSES, DECISIONS, RISKS
from reviewapp.core.errors import BadInput, Conflict
from reviewapp.core.scale import NON_LABELS
from reviewapp.core.text import counted
from reviewapp.grading import previews
from reviewapp.projects.access import Action, access_project
from reviewapp.projects.models import ClaimVersion, Member
from reviewapp.projects.rubric import current_claims
from reviewapp.reports import dossier, explorer
from reviewapp.reviews import reveals
from reviewapp.reviews.draws import MAX_PICKED, pick_queue
from reviewapp.reviews.models import Reveal
from reviewapp.reviews.progress import describe_draw
from reviewapp.web.filters import DECISION_NAMES, words
from reviewapp.web.pages import project_page
from reviewapp.web.queue_forms import PickForm


def _any_or(choices: Any) -> list[tuple[str, str]]:
    return [("", "Any"), *choices]


def _day_field(label: str) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class Filters(forms.Form):
    text = forms.CharField(label="Text or id", required=False, max_length=200, widget=forms.SearchInput)
    decision = forms.ChoiceField(
        required=False,
        choices=_any_or([*((name, DECISION_NAMES[name]) for name in DECISIONS), (explorer.UNDECIDED, "No decision")]),
    )
    cause = forms.ChoiceField(
        label="Graders' cause",
        required=False,
        choices=_any_or((key, words(why.words)) for key, why in CAUSES.items() if key != "people_unsure"),
    )
    claim = forms.ChoiceField(required=False)
    outcome = forms.ChoiceField(label="Grader's outcome", required=False)
    system = forms.CharField(required=False, max_length=150)
    tag = forms.CharField(required=False, max_length=300, widget=forms.TextInput({"placeholder": "name=value"}))
    risk = forms.ChoiceField(required=False, choices=_any_or((risk, words(risk)) for risk in RISKS))
    since = _day_field("From")
    until = _day_field("To")

    def __init__(self, given: Any, claims: list[ClaimVersion]) -> None:
        super().__init__(given)
        outcomes = dict.fromkeys([*(label for claim in claims for label in claim.labels), *NON_LABELS])
        for name, values in (("claim", [claim.key for claim in claims]), ("outcome", list(outcomes))):
            self.fields[name].choices = _any_or(zip(values, values, strict=True))  # type: ignore[attr-defined]


@require_http_methods(["GET", "POST"])
def candidate_list(request: HttpRequest, project: str) -> HttpResponse:
    """Posting to it queues the ticked candidates or, with `all`, every match."""
    lead = access_project(request.user, project, Action.EXPLORE)
    form = Filters(request.GET, current_claims(lead.project))
    pick = PickForm(lead, request.POST if request.method == "POST" else None)
    ticked = [int(given) for given in request.POST.getlist("candidate") if given.isdecimal() and len(given) < 19]
    if form.is_valid() and pick.is_valid():
        matches = (candidate.id for candidate in islice(explorer.matching(lead, form.cleaned_data), MAX_PICKED + 1))
        try:
            queue = pick_queue(lead.project, pick.plan(), list(matches) if "all" in request.POST else ticked, lead)
        except (BadInput, Conflict) as error:
            pick.add_error(None, str(error))
        else:
            messages.success(request, " ".join(describe_draw(queue)))
            return redirect("queue", project, queue.name)
    before = request.GET.get("before", "")[:18]
    found, cursor = (
        explorer.search(lead, form.cleaned_data, int(before) if before.isdecimal() else None)
        if form.is_valid()
        else ([], None)
    )
    reveals.note_decisions_shown(lead, [candidate.id for candidate in found])
    context = {
        "form": form,
        "pick": pick,
        "ticked": ticked,
        "rows": [(candidate, blinded_item(candidate.content.fields)) for candidate in found],
        "cursor": cursor,
        "withheld": explorer.withheld(lead).count(),
    }
    return project_page(request, lead, "candidates.html", context, status=400 if form.errors or pick.errors else 200)


@require_http_methods(["GET", "POST"])
def withheld_list(request: HttpRequest, project: str) -> HttpResponse:
    lead = access_project(request.user, project, Action.EXPLORE)
    if request.method == "POST":
        candidates = list(explorer.withheld(lead).values_list("id", flat=True))
        reveals.reveal(lead, candidates, Reveal.Saw.VERDICTS)
        messages.success(request, f"{counted(len(candidates), 'candidate')} revealed.")
        return redirect("candidates", project)
    context = {"items": explorer.withheld_items(lead), "total": explorer.withheld(lead).count()}
    return project_page(request, lead, "withheld.html", context)


def _ask_first(request: HttpRequest, lead: Member, candidate: Candidate) -> HttpResponse:
    return project_page(request, lead, "candidate_withheld.html", {"candidate_id": candidate.id})


@require_http_methods(["GET", "POST"])
def candidate_page(request: HttpRequest, project: str, candidate: int) -> HttpResponse:
    """Posting to it is the choice to see verdicts that were withheld."""
    lead = access_project(request.user, project, Action.EXPLORE)
    found, withheld = explorer.access_candidate(lead, candidate)
    if withheld and request.method == "GET":
        return _ask_first(request, lead, found)
    siblings, rivals = explorer.shown_siblings(lead, found), explorer.shown_rivals(lead, found)
    # A pair's verdict reveals the rival too.
    reveals.reveal(lead, [found.id, *(rival.id for rival in rivals)], Reveal.Saw.VERDICTS)
    if request.method == "POST":
        return redirect(request.path)
    context = {
        "candidate": found,
        "item": blinded_item(found.content.fields),
        "sections": dossier.sections(lead.project, found, [rival.id for rival in rivals]),
        "siblings": siblings[:20],
        "rivals": [(rival, blinded_item(rival.content.fields)["output"]) for rival in rivals],
        "rival_of": siblings.filter(subjects__rival=found),
    }
    return project_page(request, lead, "candidate.html", context)


@require_GET
def prompts_page(request: HttpRequest, project: str, candidate: int) -> HttpResponse:
    lead = access_project(request.user, project, Action.EXPLORE)
    found, withheld = explorer.access_candidate(lead, candidate)
    if withheld:
        return _ask_first(request, lead, found)
    shown = {None, *(rival.id for rival in explorer.shown_rivals(lead, found))}
    calls = [call for call in previews.prompts(lead.project, found.id) if call.step.rival in shown]
    return project_page(request, lead, "prompts.html", {"candidate": found, "calls": calls})
