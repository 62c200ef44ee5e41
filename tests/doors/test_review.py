import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reviewapp.reviews.models import Item, Label, Queue
from tests.support.commands import FAILING, PASSING, RUBRIC, records

DESK = "/p/shop/queues/q/review/"
HTMX = {"HX-Request": "true"}
FORM = {"relevance.value": "FAIL", "relevance.reason": "incomplete", "calm.value": "UNKNOWN", "calm.note": "Cut off."}


def seat_on(page):
    return re.search(r'name="seat" value="(\w+)"', page)[1]


def test_draw_records_what_weighting_will_need(shop):
    shop.load(records(40))
    assert "10 of 40 candidates, with 3 seats each" in shop.queue("--size", 10, "--overlap", 3, "--seed", 5).out
    queue = Queue.objects.get(name="q")
    assert (queue.seed, queue.strata.get().size, queue.seats.count()) == (5, 40, 30)
    assert {item.probability for item in queue.items.all()} == {0.25}
    shop.queue("--size", 10, "--seed", 5, name="again")
    assert Item.objects.values("candidate").distinct().count() == 10


def test_purpose_chooses_the_frame(app):
    app.apply([{"key": "calm"}])
    app.hire()
    app.load([{"output": verdict, "grade": {"calm": {"old": verdict}}} for verdict in ("PASS", "FAIL", "ABSTAIN")])
    for purpose, expected in (("audit", ["FAIL", "PASS"]), ("escalation", ["ABSTAIN"])):
        app.queue(name=purpose, purpose=purpose)
        assert sorted(app.auditor.label_all({"calm": "PASS"}, purpose)) == expected


def test_people_are_asked_only_what_no_check_decides(shop):
    shop.apply([{"key": "valid_json", "check": {"type": "json"}}, *RUBRIC])
    shop.load(records(1))
    shop.queue()
    shop.queue("--claim", "valid_json", name="checks")
    assert [claim["key"] for claim in shop.r1.next()["claims"]] == ["relevance", "calm"]
    assert [claim["key"] for claim in shop.r1.next("checks")["claims"]] == ["valid_json"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("shop q --purpose calibration", "already has a queue named q"),
        ("shop new --purpose fun", "not one of calibration"),
        ("shop new --purpose audit", "automatic decision is ACCEPT, and there are none"),
        ("shop new --purpose calibration --size 0", "size must be"),
        ("shop new --purpose calibration --overlap 0", "overlap must be"),
        ("shop new --purpose calibration --claim tone", "no claim tone"),
        ("shop a/b --purpose calibration", "letters, digits"),
        ("shpo new --purpose calibration", "no project 'shpo' (projects: shop)"),
    ],
)
def test_bad_draw_is_refused(shop, arguments, message):
    shop.load(records(2))
    shop.queue()
    assert message in shop.refused("queue", "add", *arguments.split())


def test_lead_draws_a_queue_from_the_page(shop):
    shop.load(records(5))
    form = {"name": "q", "purpose": "calibration", "size": 3, "overlap": 1}
    assert "3 items for you" in shop.lead.pages.post("/p/shop/draw/", form, follow=True).text
    assert "already has a queue named q" in shop.lead.pages.post("/p/shop/draw/", form).text


def test_each_reviewer_meets_every_item_in_their_own_order(shop):
    shop.load(records(25))
    shop.queue()
    first, second = shop.r1.label_all(), shop.r2.label_all()
    assert first != second
    assert sorted(first) == sorted(second) == sorted(record["output"] for record in records(25))
    assert shop.r3.next() is None


def test_asking_again_gives_the_seat_already_held(shop):
    shop.load(records(3))
    shop.queue()
    seat = shop.r1.next()
    assert shop.r1.next() == seat
    assert seat_on(shop.r1.text(DESK)) == seat["seat"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (PASSING | {"calm": {"value": "MAYBE"}}, "'MAYBE' is not one of PASS, FAIL, UNKNOWN"),
        (PASSING | {"calm": {"value": "ABSTAIN"}}, "'ABSTAIN' is not one of"),
        (PASSING | {"calm": {"value": ["PASS"]}}, "is not one of"),
        (PASSING | {"relevance": {"value": "FAIL"}}, "needs a reason"),
        (PASSING | {"relevance": {"value": "FAIL", "reason": "rude"}}, "not a reason code"),
        (PASSING | {"relevance": {"value": "PASS", "reason": "off_topic"}}, "takes no reason"),
        (PASSING | {"calm": {"value": "FAIL", "reason": "off_topic"}}, "it has none"),
        (PASSING | {"calm": {"value": "PASS", "note": "x" * 10_001}}, "at most 10,000"),
        (PASSING | {"calm": {"value": "PASS", "notes": "lost?"}}, "not 'notes'"),
        (PASSING | {"tone": {"value": "PASS"}}, "no such claim"),
        ({"calm": {"value": "PASS"}}, "'relevance': choose an answer"),
        ("PASS", "send {"),
    ],
)
def test_invalid_label_gets_400_and_the_seat_stays_usable(shop, labels, message):
    shop.load(records(1))
    shop.queue()
    seat = shop.r1.next()
    response = shop.r1.submit(seat, labels)
    assert (response.status_code, Label.objects.count()) == (400, 0)
    assert message in response.json()["detail"]
    assert shop.r1.submit(seat, FAILING).status_code == 201


def test_one_round_trip_stores_the_labels_and_brings_the_next_item(shop):
    shop.load(records(2))
    shop.queue()
    first = shop.r1.text(DESK)
    fragment = shop.r1.pages.post(DESK, FORM | {"seat": seat_on(first)}, headers=HTMX).text
    assert {re.search(r"Answer \d", page)[0] for page in (first, fragment)} == {"Answer 0", "Answer 1"}
    assert "<html" not in fragment
    assert "checked" not in fragment
    assert list(Label.objects.order_by("id").values_list("value", "reason", "note")) == [
        ("FAIL", "incomplete", ""),
        ("UNKNOWN", "", "Cut off."),
    ]
    assert "You are done here" in shop.r1.pages.post(DESK, FORM | {"seat": seat_on(fragment)}, follow=True).text


def test_invalid_form_comes_back_with_its_answers(shop):
    shop.load(records(1))
    shop.queue()
    seat = seat_on(shop.r1.text(DESK))
    response = shop.r1.pages.post(DESK, FORM | {"seat": seat, "relevance.reason": ""}, headers=HTMX)
    assert (response.status_code, seat_on(response.text), response.text.count(" checked")) == (422, seat, 2)
    assert "needs a reason" in response.text
    assert "Cut off." in response.text


def test_page_says_when_the_rest_is_held_by_others(shop):
    shop.load(records(1))
    shop.queue("--overlap", 1)
    shop.r1.next()
    assert "1 item is held by others" in shop.r2.text(DESK)


def test_submit_takes_no_more_queries_in_a_long_queue(shop):
    def queries(queue):
        path = f"/p/shop/queues/{queue}/review/"
        form = FORM | {"seat": seat_on(shop.r1.text(path))}
        with CaptureQueriesContext(connection) as captured:
            assert shop.r1.pages.post(path, form, headers=HTMX).status_code == 200
        return len(captured)

    shop.load(records(3))
    shop.queue(name="short")
    short = queries("short")
    shop.load([record | {"output": "Revised."} for record in records(600)])
    shop.queue(name="long")
    assert queries("long") == short <= 45


def test_digit_keys_give_that_number(shop):
    shop.apply([{"key": "stars", "kind": "ordinal", "labels": list(range(11))}])
    shop.load(records(1))
    shop.queue()
    assert re.findall(r'value="(\d+)" data-key="(\d)"', shop.r1.text(DESK)) == [(str(n), str(n)) for n in range(10)]


def test_logged_requests_and_replies_lose_the_models_name(shop):
    request = {"model": "secret", "messages": [{"role": "user", "content": "Hi"}]}
    shop.load(
        [
            {
                "input": request,
                "output": {"model": "secret", "choices": [{"message": {"role": "assistant", "content": "Yo"}}]},
            }
        ]
    )
    shop.queue()
    item = shop.r1.next()["item"]
    assert (item["input"][0]["text"], item["output"][0]["text"], "secret" in str(item)) == ("Hi", "Yo", False)


@pytest.mark.parametrize(("size", "shown"), [(1000, "1,000 items for you"), (1500, "1,000+ items for you")])
def test_long_queue_is_counted_only_so_far(shop, size, shown):
    shop.load(records(size))
    shop.queue()
    assert shown in shop.r1.text("/")
