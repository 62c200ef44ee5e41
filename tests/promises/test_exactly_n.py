"""Promise 2: N labels from N people. tests/live/test_crowd.py puts it under real concurrency."""

import random
from collections import Counter
from datetime import timedelta

import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from reviewapp.reviews.models import Label, Seat
from tests.support.commands import FAILING, PASSING, records


def lapse_leases():
    Seat.objects.filter(state="held").update(held_until=timezone.now() - timedelta(seconds=1))


def test_database_refuses_a_second_label_or_seat(shop):
    shop.load(records(1))
    shop.queue()
    shop.r1.label_all()
    label, free = Label.objects.first(), Seat.objects.get(state="free")
    same = {"subject": label.subject, "claim": label.claim, "value": "FAIL"}
    attempts = [
        lambda: Label.objects.create(**same, member=label.member, seat=free),
        lambda: Label.objects.create(**same, member=shop.r2.user.memberships.get(), seat=label.seat),
        lambda: Seat.objects.filter(pk=free.pk).update(member=label.member, state="held"),
    ]
    for attempt in attempts:
        with pytest.raises(IntegrityError), transaction.atomic():
            attempt()


def test_abandoned_seat_passes_on_and_the_late_label_is_kept_apart(shop):
    shop.load(records(1))
    shop.queue("--overlap", 1)
    abandoned = shop.r1.next()
    assert shop.r2.next() is None
    lapse_leases()
    assert len(shop.r2.label_all(PASSING)) == 1
    assert "passed to someone else" in shop.r1.submit(abandoned, FAILING).json()["notice"]
    assert Label.objects.filter(standing="late").count() == 2
    assert shop.report()["claims"]["relevance"]["reviewers"]["label_counts"] == {"PASS": 1, "FAIL": 0}


def test_slow_reviewer_takes_another_seat_if_one_is_free(shop):
    shop.load(records(1))
    shop.queue()
    slow = shop.r1.next()
    lapse_leases()
    shop.r2.label_all()
    assert shop.r1.submit(slow).json() == {"repeat": False}
    assert shop.r3.next() is None


def test_later_queue_reuses_labels(shop):
    shop.load(records(3))
    shop.queue("--overlap", 1, name="first")
    shop.r1.label_all(queue="first")
    assert "Earlier labels already fill 3 seats" in shop.queue().out
    assert (shop.r1.label_all(), len(shop.r2.label_all()), shop.r3.label_all()) == ([], 3, [])


def test_label_imported_under_a_members_name_is_theirs(shop):
    shop.load(records(1))
    shop.queue()
    shop.load(records(1, label={"relevance": {"R1": "PASS"}, "calm": {"R1": "PASS"}}))
    assert (shop.r1.next(), len(shop.r2.label_all()), shop.r3.next()) == (None, 1, None)


def test_person_asked_a_claim_again_still_counts_once(shop):
    shop.load(records(1))
    shop.queue("--claim", "relevance", name="first")
    shop.r1.label_all({"relevance": "PASS"}, "first")
    shop.queue()
    shop.r1.label_all(FAILING)
    assert shop.report()["claims"]["relevance"]["reviewers"]["label_counts"] == {"PASS": 0, "FAIL": 1}


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_taking_lapsing_and_submitting_ends_with_exactly_n(shop, seed):
    rng = random.Random(seed)
    people, overlap = [shop.r1, shop.r2, shop.r3, shop.auditor], rng.randint(1, 3)
    shop.load(records(24))
    shop.queue("--overlap", overlap, "--seed", seed)
    offered = []
    for _ in range(120):
        person, move = rng.choice(people), rng.random()
        if move < 0.5 and (seat := person.next()):
            offered.append((person, seat))
        elif move < 0.85 and offered:
            person, seat = rng.choice(offered[-6:])
            assert person.submit(seat).status_code in (200, 201)
        else:
            lapse_leases()
    lapse_leases()
    for person in people:
        person.label_all()
    counted = Label.objects.filter(standing="independent", claim__key="calm").values_list("subject", "member")
    assert len(set(counted)) == len(counted) == 24 * overlap
    assert set(Counter(subject for subject, _ in counted).values()) == {overlap}
