"""Training, tests, gold items and signs of rushing."""

from datetime import timedelta

import pytest
from django.db.models import F

from reviewapp.reviews.models import Label, Lease, Ruling
from tests.support.commands import FAILING, PASSING, records

RULED = {"relevance": {"value": "FAIL", "rationale": "It is about shipping."}}


@pytest.fixture
def ruled(shop):
    shop.load([{"id": f"r{n}", "output": f"Ruled {n}.", "final": RULED} for n in range(5)])
    return shop


def test_training_gives_everyone_feedback_and_counts_for_nothing(ruled):
    ruled.load(records(3))
    assert "5 of 5 ruled items" in ruled.queue(purpose="training").out
    before, seat = ruled.report(), ruled.r1.next()
    assert "shipping" not in str(seat) + ruled.r1.text("/p/shop/queues/q/review/")
    assert ruled.r1.submit(seat).json()["feedback"] == {
        "relevance": {"value": "FAIL", "rationale": "It is about shipping.", "agrees": False, "mirrored": False},
        "calm": None,
    }
    assert ruled.r1.correct(seat, FAILING).status_code == 409
    form = {"seat": ruled.r1.next()["seat"], "relevance.value": "PASS", "calm.value": "PASS"}
    assert "It is about shipping." in ruled.r1.send("queues/q/review/", **form)
    assert [len(person.label_all(FAILING)) for person in (ruled.r1, ruled.r2, ruled.r3)] == [3, 5, 5]
    assert "3 of your 5 answers agreed" in ruled.r1.text("/p/shop/queues/q/review/")
    assert ruled.report() == before


def test_training_never_gives_away_an_item_that_its_trainee_may_still_label(ruled):
    ruled.queue(purpose="training", name="learn")
    ruled.queue("--size", 2)
    learned = ruled.r1.label_all(queue="learn")
    assert (len(learned), set(learned) & set(ruled.r1.label_all())) == (3, set())


@pytest.mark.parametrize(("wrong", "earned"), [(1, True), (2, False)])
def test_passing_a_test_earns_its_qualification(ruled, wrong, earned):
    ruled.queue("--grants", "nurse", purpose="test", name="exam")
    ruled.queue("--requires", "nurse")
    for answered in range(5):
        assert ruled.r1.post("projects/shop/queues/q/next").status_code == 403
        seat = ruled.r1.next("exam")
        assert ruled.r1.submit(seat, PASSING if answered < wrong else FAILING).json() == {"repeat": False}
        assert ruled.r1.post(f"seats/{seat['seat']}/reveal").status_code == 409
    assert ruled.r1.post("projects/shop/queues/q/next").status_code == (200 if earned else 403)
    assert ("You passed" if earned else "You did not pass") in ruled.r1.text("/p/shop/queues/exam/review/")
    assert f"{5 - wrong} of 5 right" in ruled.lead.text("/p/shop/queues/exam/")


def test_test_shares_no_item_with_training(ruled):
    ruled.queue("--size", 3, purpose="training", name="learn")
    assert "2 of 2 ruled items" in ruled.queue("--grants", "nurse", purpose="test").out
    assert set(ruled.r1.label_all()).isdisjoint(ruled.r1.label_all(queue="learn"))


def test_training_needs_rulings(shop):
    shop.load(records(1))
    assert "items that have a ruling" in shop.refused("queue", "add", "shop", "q", "--purpose", "training")


def test_gold_items_look_like_any_other_and_only_leads_see_the_marks(shop):
    shop.load(records(12))
    shop.queue("--overlap", 1, "--gold-share", 0.5, "--seed", 2)
    shop.load([{"id": f"g{n}", "input": "Question?", "output": f"Gold {n}.", "final": RULED} for n in range(3)])
    for ruling in Ruling.objects.all():
        shop.lead.send(f"rubric/rulings/{ruling.id}/", add="gold")
    replies, outputs = set(), []
    while seat := shop.r1.next():
        outputs.append(seat["item"]["output"])
        stored = shop.r1.submit(seat, FAILING if outputs[-1] == "Gold 0." else PASSING)
        replies.add((*seat, *seat["item"], stored.status_code, stored.text))
    assert (len(outputs), len(set(outputs)), len(replies), outputs[-1][:6]) == (15, 15, 1, "Answer")
    assert shop.report()["claims"]["calm"]["reviewers"]["label_counts"] == {"PASS": 12, "FAIL": 0}
    assert Label.objects.filter(standing="practice").count() == 6
    assert "33.3%" in shop.lead.text("/p/shop/people/")


def test_rushing_is_measured_against_the_others(shop):
    shop.load(records(10))
    shop.queue("--overlap", 3)
    for person, seconds in ((shop.r1, 60), (shop.r2, 50), (shop.r3, 8)):
        while seat := person.next():
            Lease.objects.filter(public_id=seat["seat"]).update(started_at=F("started_at") - timedelta(seconds=seconds))
            person.submit(seat)
    page = shop.lead.text("/p/shop/people/")
    assert page.count("may be rushing") == page[page.index(">r3<") :].count("may be rushing: 10 of 10") == 1
