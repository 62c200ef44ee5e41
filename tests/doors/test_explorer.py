import html
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reviewapp.cases.models import Candidate
from reviewapp.projects.models import HistoryEntry
from tests.support.commands import records
from tests.support.judging import JUDGED, PASS, grade

EXPLORER = "/p/shop/candidates/"
TRAFFIC = [
    {
        "id": 7,
        "output": 'ÉCOLE said "100%"',
        "system": "a",
        "tags": {"lang": "FR", "to": ["x", 2]},
        "time": "2026-07-14T23:00:00Z",
    },
    {"id": "b", "output": "plain", "evidence": ["a passage"], "system": "b", "risk": "high", "time": "2026-07-15"},
]


def listed(person, query=""):
    page = person.text(f"{EXPLORER}?{query}")
    return [html.unescape(text) for text in re.findall(r'/candidates/\d+/" dir="auto">([^<]*)', page)]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("", [1, 0]),
        ("decision=REJECT", [1]),
        ("decision=none", []),
        ("cause=failed", [1]),
        ("claim=calm&outcome=PASS", [0]),
        ("claim=relevance&outcome=FAIL", []),
        ("outcome=FAIL", [1]),
        ("system=a", [0]),
        ("tag=Lang=fr", [0]),
        ("tag=to=2", [0]),
        ("tag=lang=en", []),
        ("tag=lang", [0]),
        ("risk=high", [1]),
        ("until=2026-07-14", [0]),
        ("since=2026-07-15", [1]),
        ("text=école", [0]),
        ('text="100%25"', [0]),
        ("text=PASSAGE", [1]),
        ("text=7", [0]),
        ("text=output", []),
        ("system=a&decision=REJECT", []),
        ("meta__x=1&before=nonsense", [1, 0]),
    ],
)
def test_filters(shop, query, found):
    verdicts = [{"relevance": {"j": "PASS"}, "calm": {"j": calm}} for calm in ("PASS", "FAIL")]
    shop.load([record | {"grade": given} for record, given in zip(TRAFFIC, verdicts, strict=True)])
    assert listed(shop.lead, query) == [TRAFFIC[index]["output"] for index in found]


def test_bad_filter_is_named(shop):
    response = shop.lead.pages.get(f"{EXPLORER}?since=soon")
    assert (response.status_code, "Enter a valid date" in response.text) == (400, True)


def test_pages_cover_everything_in_a_fixed_number_of_queries(shop):
    shop.load(records(120))
    with CaptureQueriesContext(connection) as captured:
        page = shop.lead.text(EXPLORER)
    assert len(captured) <= 14
    seen = listed(shop.lead)
    while cursor := re.search(r'href="\?(before=\d+)"', page):
        seen += listed(shop.lead, cursor[1])
        page = shop.lead.text(f"{EXPLORER}?{cursor[1]}")
    assert seen == [record["input"] for record in reversed(records(120))]


def test_candidate_page_has_the_whole_history(app, judge):
    app.hire()
    labels = {"relevance": {"a": "PASS", "b": {"value": "FAIL", "note": "<b>Too short.</b>"}}}
    app.load(records(1, output="{}", evidence=["The policy."], label=labels))
    grade(app)
    app.lead.rule(app.lead.disputes()[0], rationale="It says nothing.")
    raw = app.lead.text(f"{EXPLORER}{Candidate.objects.get().id}/")
    page = html.unescape(raw)
    prompt = [turn["content"] for turn in judge.requests[0]["body"]["messages"]]
    history = ["The policy.", "valid JSON", PASS, *prompt, "Too short.", "It says nothing.", "Rejected", "Accepted"]
    assert [part for part in history if part not in page] == []
    assert "<b>Too" not in raw


def test_verdicts_are_withheld_until_the_lead_has_labelled(shop):
    shop.load(records(2, grade={"calm": {"j": "FAIL"}}))
    shop.queue()
    assert listed(shop.lead) == []
    seat = shop.lead.next()
    shop.lead.submit(seat)
    assert listed(shop.lead) == [seat["item"]["input"]]
    assert "1 candidate is left out" in shop.lead.text(EXPLORER)


@pytest.mark.parametrize("target", ["withheld/", "{id}/"])
def test_reveal_is_a_recorded_choice_that_gives_up_the_seat(shop, target):
    shop.load(records(1, grade={"calm": {"j": "FAIL"}}))
    shop.queue()
    candidate = Candidate.objects.get().id
    assert "This candidate is withheld" in shop.lead.text(f"{EXPLORER}{candidate}/")
    assert "Rejected" in shop.lead.pages.post(EXPLORER + target.format(id=candidate), follow=True).text
    assert HistoryEntry.objects.get(action="verdicts.revealed").details == {"candidates": [candidate]}
    assert shop.lead.next() is None


def test_verdicts_are_withheld_until_a_dispute_is_ruled(shop):
    shop.load(records(1, label={"calm": {"a": "PASS", "b": "FAIL"}}))
    [dispute] = shop.lead.disputes()
    shop.lead.labels_in(dispute)
    assert listed(shop.lead) == []
    shop.lead.rule(dispute)
    assert listed(shop.lead) == ["Question 0?"]


def test_pair_verdict_is_withheld_while_either_side_is(shop):
    shop.apply([{"key": "calm"}, {"key": "better", "kind": "pairwise"}])
    verdict = {"better": {"j": {"value": "A", "reason": "The rival is rude."}}}
    shop.load(records(1, rival={"output": "Go away."}, grade=verdict))
    shop.queue()
    page = f"{EXPLORER}{Candidate.objects.get(system='').id}/"
    assert "rude" not in shop.lead.pages.post(page, follow=True).text
    assert shop.lead.label_all({"calm": "FAIL"}) == ["Go away."]
    assert all(text in shop.lead.text(page) for text in ("The rival is rude.", "Go away."))


def test_prompt_preview_does_not_say_whose_rival_a_withheld_output_is(shop, judge):
    shop.apply([{"key": "calm"}, JUDGED | {"key": "better", "kind": "pairwise"}])
    shop.load(records(1, rival={"output": "Go away."}))
    shop.queue()
    page = f"{EXPLORER}{Candidate.objects.get(system='').id}/"
    shop.lead.pages.post(page)
    assert "Go away." not in shop.lead.text(f"{page}prompts/")
    shop.lead.label_all({"calm": "FAIL"})
    assert "Go away." in shop.lead.text(f"{page}prompts/")
