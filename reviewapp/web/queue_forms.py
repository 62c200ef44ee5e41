"""The forms that draw a queue and change its terms. The services check what the fields cannot."""

from typing import Any

from django import forms

from reviewapp.core.sampling import MAX_OVERLAP
from reviewapp.projects.access import Action, members_who_may
from reviewapp.projects.models import Member
from reviewapp.projects.rubric import current_claims
from reviewapp.reviews.draws import DEFAULT_OVERLAP, DEFAULT_PASS_MARK, Plan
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
    owner = forms.ChoiceField(required=False, help_text="The lead whom reviewers can ask.")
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
        _choose_from(self.fields["owner"], [member.name for member in members_who_may(lead.project, Action.DRAW)])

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


class DrawForm(PickForm):
    MAIN = ("name", "purpose", "size", "overlap")

    purpose = forms.ChoiceField(
        choices=[
            (Queue.Purpose.CALIBRATION, "Calibration: any candidate"),
            (Queue.Purpose.AUDIT, "Audit: accepted ones"),
            (Queue.Purpose.ESCALATION, "Escalation: undecided ones"),
            (Queue.Purpose.TRAINING, "Training: ruled ones, with feedback"),
            (Queue.Purpose.TEST, "Test: ruled ones, to qualify"),
        ],
        help_text="Calibration measures the graders.",
    )
    size = forms.IntegerField(label="Items", required=False, min_value=1, initial=100, help_text="Leave empty for all.")
    overlap_share = _percent("Overlap on, %", 1, 1, 1, "A random share. The other items get one label.")
    grants = forms.CharField(label="A test grants", required=False, max_length=64, help_text="A qualification's name.")
    pass_mark = _percent("A test's pass mark, %", 1, 1, DEFAULT_PASS_MARK, "Of answers that match the rulings.")
    field_order = [*MAIN, "overlap_share", "grants", "pass_mark"]

    def plan(self) -> Plan:
        shares = {name: self.cleaned_data[name] for name in ("overlap_share", "pass_mark")}
        plain = {name: value for name, value in self.cleaned_data.items() if name not in shares}
        return Plan(**plain, **{name: percent / 100 for name, percent in shares.items() if percent})
