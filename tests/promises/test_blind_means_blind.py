"""Promise 1, by non-interference: change every hidden value, and the bytes sent to the reviewer stay the same."""

import itertools
import re
from collections import Counter
from unittest.mock import patch

import pytest
from django.db import transaction
from scipy.stats import binomtest, chisquare

from reviewapp.cases.models import Candidate
from reviewapp.projects.models import Member
from reviewapp.reviews.models import Dispute, Flag, Label, Lease, Reveal, Ruling
from tests.support.commands import FAILING, PASSING, records
from tests.support.routes import PROJECT_ROUTES, call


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


# Totals over the whole project, and the request by which a lead chooses to see more.
TOTALS = {("dashboard", "get"), ("api:report", "get"), ("grading", "get"), ("grading", "post"), ("download", "get")}
CHOSEN = {("api:reveal", "post")}


@pytest.mark.parametrize("who", ["r1", "auditor", "lead"])
def test_no_route_tells_anything_of_an_item_still_to_be_labelled(shop, who):
    person = getattr(shop, who)

    def in_world(name, verdict, other):
        with transaction.atomic():
            said = {"a": {"value": verdict, "note": name, "quote": name}, "b": {"value": other, "note": name}}
            ruled = {"relevance": {"value": verdict, "rationale": name}}
            shop.load([hidden_world(name, verdict) | {"label": {"calm": said}, "final": ruled}])
            shop.queue("--overlap", 2, "--gold-share", 0.5, "--strata", "none")
            shop.r2.post(f"seats/{(seat := shop.r2.next())['seat']}/flag", {"note": name})
            shop.r2.submit(seat, (PASSING if verdict == "PASS" else FAILING) | {"calm": {"value": other, "note": name}})
            ids = {"project": "shop", "queue": "q", "claim": "calm", "seat": person.next()["seat"]}
            ids |= {"dispute": Dispute.objects.get().public_id, "flag": Flag.objects.get().public_id}
            ids |= {"candidate": Candidate.objects.get().id, "ruling": Ruling.objects.get().id}
            ids["member"] = Member.objects.get(name="r2").id
            noise = re.compile(r'(?<=csrfmiddlewaretoken" value=")\w+|\b[0-9a-f]{24}\b|/\d+/|(?<="opened_at":")[^"]+')
            sent = {}
            for route, method, _ in PROJECT_ROUTES:
                if who == "r1" or (route, method) not in TOTALS | CHOSEN:
                    client = person.api if route.startswith("api:") else person.pages
                    reply = call(client, route, method, ids, note="Odd.", flag="Odd.", labels=PASSING)
                    headers = {**reply.headers, "Content-Length": ""}
                    sent[route, method] = (reply.status_code, noise.sub("", f"{headers} {reply.text}"))
            transaction.set_rollback(True)
        return sent

    first, second = in_world("alpha-model", "PASS", "FAIL"), in_world("the-other-one", "FAIL", "UNKNOWN")
    assert "You may cancel." in first["review", "get"][1]
    assert [route for route in first if first[route] != second[route]] == []


@pytest.mark.any_database
def test_order_and_sides_are_uniform_and_differ_between_reviewers(shop):
    """Over many draws, so each reviewer's first item and its sides are tallied as the product serves them."""
    shop.apply([{"key": "better", "kind": "pairwise"}])
    shop.load([{"input": n, "output": "Ours", "rival": {"output": "Theirs"}} for n in range(4)])
    firsts = []
    for seed in range(100):
        with transaction.atomic():
            shop.queue("--seed", seed)
            items = [person.next()["item"] for person in (shop.r1, shop.r2)]
            assert [item["output"] == "Theirs" for item in items] == [
                x.sides_swapped for x in Lease.objects.order_by("id")
            ]
            firsts.append([(item["input"], item["output"]) for item in items])
            transaction.set_rollback(True)
    # Row ids enter the shuffle and differ between runs, so the limit allows for chance; a fixed order gives 1e-30.
    rare = 1e-5
    served = Counter(first for both in firsts for first in both)
    assert (len(served), chisquare(list(served.values())).pvalue > rare) == (8, True)
    assert binomtest(sum(one[0] == other[0] for one, other in firsts), len(firsts), 1 / 4).pvalue > rare
    assert binomtest(sum(one[1] == other[1] for one, other in firsts), len(firsts), 1 / 2).pvalue > rare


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
