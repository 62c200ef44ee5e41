"""Promise 1, by non-interference: change every hidden value, and the bytes sent to the reviewer stay the same."""

import itertools
import re
from unittest.mock import patch

import pytest
from django.db import transaction

from reviewapp.reviews.models import Label, Lease, Reveal
from tests.support.commands import FAILING, PASSING, records

DESK = "/p/shop/queues/q/review/"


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


def everything_sent(person):
    """Pages, fragments, API replies, errors and their headers, until the moment that a label is recorded."""
    seat = person.next()
    htmx = {"HX-Request": "true"}
    responses = [
        *(person.pages.get(path) for path in ("/", "/p/shop/queues/", DESK)),
        person.pages.get(DESK, headers=htmx),
        person.pages.post(DESK, {"seat": seat["seat"], "relevance.value": "FAIL"}, headers=htmx),
        person.post("projects/shop/queues/q/next"),
        person.submit(seat, {"relevance": "MAYBE"}),
        person.submit({"seat": "nobodys"}),
    ]
    if person.user.username == "r1":
        responses += [person.pages.get("/p/shop/"), person.pages.get("/p/shop/disputes/")]
        responses += [person.get("projects/shop/report"), person.get("projects/shop/disputes")]
    responses.append(person.submit(seat))
    csrf = re.compile(r'(?<=csrfmiddlewaretoken" value=")\w+')
    return [(r.status_code, dict(r.headers), csrf.sub("", r.text).replace(seat["seat"], "SEAT")) for r in responses]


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
    assert in_world("third", "ABSTAIN", "escalation", shop.r3, FAILING) == first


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
            assert name not in shop.lead.text(f"/p/shop/disputes/{dispute['id']}/")
            transaction.set_rollback(True)
        return dispute["item"], dispute["asked"], sorted(label["value"] for label in dispute["labels"]), dispute.keys()

    assert in_world("alpha-model", "PASS") == in_world("beta-model", "FAIL")


@pytest.fixture
def withheld(shop):
    """A dispute between imported labels, on an item that a queue still offers to the lead."""
    shop.load(records(1, label={"calm": {"a": {"value": "PASS", "note": "A private view."}, "b": "FAIL"}}))
    shop.queue()
    [dispute] = shop.lead.disputes()
    return dispute


def test_dispute_is_withheld_until_the_lead_has_labelled_its_item(shop, withheld):
    assert (withheld["withheld"], withheld["item"], withheld["labels"]) == (True, None, [])
    for path in ("/p/shop/disputes/", f"/p/shop/disputes/{withheld['id']}/"):
        assert not re.search("A private view|Question 0", shop.lead.text(path))
    assert not Reveal.objects.exists()

    shop.lead.label_all()
    assert len(shop.lead.disputes()[0]["labels"]) == 3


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
    shop.lead.disputes()
    shop.queue()
    assert shop.lead.next() is None
