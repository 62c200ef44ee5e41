"""The forms that draw a queue and change its terms. The services check what the fields cannot."""

from typing import Any

from django import forms

from reviewapp.cases.scope import Scope
from reviewapp.core.sampling import MAX_OVERLAP
from reviewapp.projects.access import Action, members_who_may
from reviewapp.projects.models import Member
from reviewapp.projects.rubric import current_claims
from reviewapp.reviews.draws import (
    BY_DECISION,
    DEFAULT_OVERLAP,
    DEFAULT_PASS_MARK,
    MAX_LIMIT,
    MIN_LIMIT,
    UNDIVIDED,
    Plan,
    free_name,
)
from reviewapp.reviews.models import Queue
from reviewapp.reviews.queues import MAX_GOLD_SHARE, Terms


def _percent(label: str, low: int, high: float, initial: float, help_text: str) -> forms.FloatField:
    return forms.FloatField(
        label=label,
        required=False,
        min_value=low,
        max_value=high * 100,
        initial=round(initial * 100),
        help_text=help_text,
    )


def _choose_from(field: Any, values: Any) -> None:
    field.choices = [(value, value) for value in values]


class TermsForm(forms.Form):
    owner = forms.ChoiceField(required=False, help_text="Whom reviewers can ask.")
    due = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    requires = forms.CharField(label="Qualifications needed", required=False, help_text="Names, with commas between.")
    gold_share = _percent(
        "Hidden gold items, %", 0, MAX_GOLD_SHARE, 0, "Ruled items slipped in, to check on reviewers."
    )
    reviewers = forms.MultipleChoiceField(
        label="Named reviewers",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Tick none for everyone.",
    )

    def __init__(self, lead: Member, given: Any, terms: Terms) -> None:
        initial = {
            "owner": terms.owner and terms.owner.name,
            "reviewers": [member.name for member in terms.reviewers],
            "requires": ", ".join(terms.requires),
            "due": terms.due,
            "gold_share": f"{terms.gold_share * 100:g}",
        }
        super().__init__(given, initial=initial)
        self._people = {member.name: member for member in members_who_may(lead.project, Action.LABEL)}
        self._lead = lead
        _choose_from(self.fields["reviewers"], self._people)
        _choose_from(self.fields["owner"], [member.name for member in members_who_may(lead.project, Action.AUDIT)])

    def terms(self) -> Terms:
        given = self.cleaned_data
        return Terms(
            self._people.get(given["owner"], self._lead),
            [self._people[name] for name in given["reviewers"]],
            given["requires"].replace(",", " ").split(),
            given["due"],
            (given["gold_share"] or 0) / 100,
        )


class PickForm(forms.Form):
    name = forms.CharField(max_length=64, help_text="Letters, digits, - and _. Reviewers see it.")
    overlap = forms.IntegerField(
        label="Labels per item", min_value=1, max_value=MAX_OVERLAP, help_text="Each from a different person."
    )
    claims = forms.MultipleChoiceField(
        required=False, widget=forms.CheckboxSelectMultiple, help_text="Tick none for all that no check decides."
    )

    def __init__(self, lead: Member, given: Any) -> None:
        super().__init__(
            given, initial={"overlap": min(DEFAULT_OVERLAP, members_who_may(lead.project, Action.LABEL).count())}
        )
        _choose_from(self.fields["claims"], [claim.key for claim in current_claims(lead.project)])

    def plan(self) -> Plan:
        return Plan(purpose=Queue.Purpose.PICKED, **self.cleaned_data)


def _day(label: str) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class _SampleForm(PickForm):
    """`MAIN` is shown at once, and each of `GROUPS` is folded away."""

    MAIN: tuple[str, ...] = ()
    GROUPS: dict[str, tuple[str, ...]] = {}
    FIRST_NAME = ""

    system = forms.CharField(required=False, max_length=150)
    run = forms.CharField(required=False, max_length=150)
    tag = forms.CharField(required=False, max_length=300, widget=forms.TextInput({"placeholder": "name=value"}))
    since = _day("From")
    until = _day("To")

    def __init__(self, member: Member, given: Any) -> None:
        super().__init__(member, given)
        self.initial["name"] = free_name(member.project, self.FIRST_NAME)
        self.order_fields(self.MAIN)

    def groups(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [(title, [self[name] for name in names]) for title, names in self.GROUPS.items()]

    def first_problem(self) -> str:
        name, problems = next(iter(self.errors.items()))
        return f"{self[name].label}: {problems[0]}".rstrip(".")

    def _plan(self, *plain: str, **more: Any) -> Plan:
        given = self.cleaned_data
        scope = {name: str(given[name]) for name in Scope.LIMITS if given[name]}
        return Plan(
            **{name: given[name] for name in ("name", "size", "overlap", "claims", *plain)}, scope=scope, **more
        )


class DrawForm(_SampleForm):
    MAIN = ("purpose", "size", "name", "overlap")
    GROUPS = {
        "Which traffic": (*Scope.LIMITS, "uncovered"),
        "Strata, overlap and claims": ("strata", "by_tag", "overlap_share", "claims"),
        "For a test": ("grants", "pass_mark"),
    }
    FIRST_NAME = "sample"

    purpose = forms.ChoiceField(
        choices=[
            (Queue.Purpose.CALIBRATION, "Calibration: measure the graders"),
            (Queue.Purpose.DISCOVERY, "Discovery: rare and new slices"),
            (Queue.Purpose.ESCALATION, "Escalation: undecided ones"),
            (Queue.Purpose.TRAINING, "Training: ruled ones, with feedback"),
            (Queue.Purpose.TEST, "Test: ruled ones, to qualify"),
        ],
        help_text="Only calibration gives estimates for the traffic.",
    )
    size = forms.IntegerField(label="Items", required=False, min_value=1, initial=100, help_text="Leave empty for all.")
    uncovered = forms.BooleanField(label="Only what no earlier sample covers", required=False)
    strata = forms.ChoiceField(
        label="Divide by", required=False, help_text="Failures are rare, so they get more than their share."
    )
    by_tag = forms.CharField(
        label="And by the tag", required=False, max_length=150, help_text="A tag's name, or system."
    )
    overlap_share = _percent("Overlap on, %", 1, 1, 1, "A random share. The other items get one label.")
    grants = forms.CharField(label="It grants", required=False, max_length=64, help_text="A qualification's name.")
    pass_mark = _percent("Pass mark, %", 1, 1, DEFAULT_PASS_MARK, "Of answers that match the rulings.")

    def __init__(self, lead: Member, given: Any) -> None:
        super().__init__(lead, given)
        verdicts = [(claim.key, f"The verdict on {claim.key}") for claim in current_claims(lead.project)]
        choices = [(BY_DECISION, "The automatic decision"), *verdicts, (UNDIVIDED, "Nothing: a simple random sample")]
        self.fields["strata"].choices = choices  # type: ignore[attr-defined]

    def plan(self) -> Plan:
        given = self.cleaned_data
        shares = {name: given[name] / 100 for name in ("overlap_share", "pass_mark") if given[name]}
        return self._plan("purpose", "uncovered", "by_tag", "grants", strata=given["strata"] or BY_DECISION, **shares)


class AuditForm(_SampleForm):
    MAIN = ("limit", "size", "name", "every")
    GROUPS = {"Which traffic": Scope.LIMITS, "Overlap": ("overlap",)}
    FIRST_NAME = "round"

    limit = forms.FloatField(
        label="At most this % is bad",
        min_value=100 * MIN_LIMIT,
        max_value=100 * MAX_LIMIT,
        initial=2,
        help_text="Of the outputs that the graders accept.",
    )
    size = forms.IntegerField(
        label="Accepted items", required=False, min_value=1, help_text="Empty for the size advised."
    )
    every = forms.ChoiceField(
        label="Repeat",
        required=False,
        choices=[("", "Once only"), *((period, f"Every {period}") for period in ("day", "week", "month"))],
        help_text="Each round takes the traffic since the last.",
    )

    def __init__(self, member: Member, given: Any) -> None:
        super().__init__(member, given)
        self.initial["overlap"] = 1

    def plan(self) -> Plan:
        return self._plan(purpose=Queue.Purpose.AUDIT, limit=self.cleaned_data["limit"] / 100)
