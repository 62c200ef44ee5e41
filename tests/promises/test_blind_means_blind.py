"""Promise 1, by non-interference: change every hidden value, and the bytes sent to the reviewer stay the same."""

import itertools
import re
from unittest.mock import patch

import pytest
from django.db import transaction

from reviewapp.cases.models import Candidate
from reviewapp.reviews.models import Label, Lease, Reveal
from tests.support.commands import FAILING, PASSING, records


def hidden_world(name, verdict):
    """The same text for a reviewer to read, with everything else different."""
    message = {"role": "assistant", "content": "Hello", "model": name, "tool_calls": [{"id": name, "name": "look"}]}
    return {
        "id": name,
        "input": "Can I cancel?",
        "output": "Yes.",
        "evidence": [{"id": "d1", "text": "You may cancel.", "retriever": name}],
        "trace": [message],
        **{"system": name, "run": name, "tags": {"t": name}, "meta": {"m": name}, "state": {"s": name}},
        "risk": "high" if verdict == "PASS" else "low",
        "grade": {"relevance": {name: verdict}, "calm": {name: verdict}},
    }


def everything_sent(person, queue="q"):
    """Pages, fragments, API replies, errors and their headers, until the moment that a label is recorded."""
    seat, desk = person.next(queue), f"/p/shop/queues/{queue}/review/"
    htmx = {"HX-Request": "true"}
    responses = [
        *(person.pages.get(path) for path in ("/", "/p/shop/queues/", desk)),
        person.pages.get(desk, headers=htmx),
        person.pages.post(desk, {"seat": seat["seat"], "relevance.value": "FAIL"}, headers=htmx),
        person.post(f"projects/shop/queues/{queue}/next"),
        person.submit(seat, {"relevance": "MAYBE"}),
        person.submit({"seat": "nobodys"}),
    ]
    if person.user.username == "r1":
        responses += [person.pages.get("/p/shop/"), person.pages.get("/p/shop/disputes/")]
        responses += [person.get("projects/shop/report"), person.get("projects/shop/disputes")]
    if person.user.username == "lead":
        explorer, candidate = "/p/shop/candidates/", Candidate.objects.get().id
        filters = (
            "",
            "?decision=ACCEPT",
            "?outcome=FAIL",
            "?system=third",
            "?tag=t=third",
            "?risk=high",
            "?text=third",
        )
        responses += [person.pages.get(explorer + query) for query in filters]
        responses += [
            person.pages.get(explorer + rest) for rest in ("withheld/", f"{candidate}/", f"{candidate}/prompts/")
        ]
    responses.append(person.submit(seat))
    # Random tokens and row ids differ from run to run, whatever is hidden.
    noise = re.compile(rf'(?<=csrfmiddlewaretoken" value=")\w+|(?<=/candidates/)\d+|{seat["seat"]}')
    return [(r.status_code, {**r.headers, "Content-Length": ""}, noise.sub("", r.text)) for r in responses]


@pytest.mark.parametrize("who", ["r1", "auditor", "lead"])
def test_nothing_sent_depends_on_anything_hidden(shop, who):
    def in_world(name, verdict, purpose, other_reviewer, their_labels):
        with transaction.atomic():
            shop.load([hidden_world(name, verdict)])
            shop.queue(purpose=purpose)
            other_reviewer.label_all(their_labels)
            sent = everything_sent(getattr(shop, who))
            transaction.set_rollback(True)
        return sent

    first = in_world("alpha-model", "PASS", "audit", shop.r2, PASSING)
    assert any("You may cancel." in body for _, _, body in first)
    assert in_world("the-other-one", "FAIL", "calibration", shop.r3, FAILING) == first
    assert in_world("third", "", "escalation", shop.r3, FAILING) == first


def test_standing_queue_never_says_why_an_item_is_there(shop):
    def in_world(verdict, **rules):
        with transaction.atomic():
            shop.apply(escalation=rules)
            shop.load([hidden_world(verdict, verdict)])
            sent = everything_sent(shop.r1, "incoming")
            transaction.set_rollback(True)
        return sent

    assert in_world("ERROR") == in_world("UNKNOWN") == in_world("PASS", risk=["high"])


def test_seat_ids_come_from_the_random_source_alone(shop):
    shop.load(records(2))
    shop.queue()
    with patch("secrets.token_hex", side_effect=(f"random{n}" for n in itertools.count())):
        shop.r1.label_all()
    assert list(Lease.objects.order_by("id").values_list("public_id", flat=True)) == ["random0", "random1"]


def test_adjudicator_is_blind_to_grades_and_names(shop):
    def in_world(name, verdict):
        with transaction.atomic():
            shop.load([hidden_world(name, verdict) | {"label": {"calm": {f"{name}-a": "PASS", f"{name}-b": "FAIL"}}}])
            [dispute] = shop.lead.disputes()
            labels = shop.lead.labels_in(dispute)
            assert name not in shop.lead.text(f"/p/shop/disputes/{dispute['id']}/")
            transaction.set_rollback(True)
        return dispute["item"], dispute["asked"], sorted(label["value"] for label in labels), dispute.keys()

    assert in_world("alpha-model", "PASS") == in_world("beta-model", "FAIL")


@pytest.fixture
def withheld(shop):
    """A dispute between imported labels, on an item that a queue still offers to the lead."""
    shop.load(records(1, label={"calm": {"a": {"value": "PASS", "note": "A private view."}, "b": "FAIL"}}))
    shop.queue()
    [dispute] = shop.lead.disputes()
    return dispute


def test_dispute_is_withheld_until_the_lead_has_labelled_its_item(shop, withheld):
    assert (withheld["withheld"], withheld["item"], shop.lead.labels_in(withheld)) == (True, None, None)
    for path in ("/p/shop/disputes/", f"/p/shop/disputes/{withheld['id']}/"):
        assert not re.search("A private view|Question 0", shop.lead.text(path))
    assert not Reveal.objects.exists()

    shop.lead.label_all()
    assert len(shop.lead.labels_in(withheld)) == 3


def test_label_after_a_reveal_is_kept_but_fills_no_seat_and_enters_no_figure(shop, withheld):
    seat = shop.lead.next()
    assert "A private view" in shop.lead.pages.post(f"/p/shop/disputes/{withheld['id']}/reveal/", follow=True).text
    before = shop.report()
    assert shop.lead.next() is None
    assert "not counted" in shop.lead.submit(seat).json()["notice"]
    assert Label.objects.filter(member__name="lead", standing="not_blind").count() == 2
    assert shop.report() == before
    assert len(shop.r1.label_all()) == len(shop.r2.label_all()) == 1


def test_lead_who_has_read_a_dispute_gets_no_seat_on_it_later(shop):
    shop.load(records(1, label={"calm": {"a": "PASS", "b": "FAIL"}}))
    shop.queue(name="after-the-list")
    [dispute] = shop.lead.disputes()
    assert shop.lead.next("after-the-list")
    shop.lead.post(f"disputes/{dispute['id']}/reveal")
    shop.queue()
    assert shop.lead.next() is None
