"""A queue's terms and states, hand-picked queues, overlap on a share, and retraction."""

from collections import Counter

import pytest

from reviewapp.cases.models import Candidate
from reviewapp.projects.models import Member
from reviewapp.reviews.models import Item, Label
from tests.support.commands import FAILING, PASSING, RUBRIC, records


def person(name):
    return f"people/{Member.objects.get(name=name).id}/"


def test_home_shows_owner_due_date_and_what_others_hold(shop):
    shop.load(records(4))
    shop.queue("--overlap", 1, "--owner", "lead", "--due", "3 March 2020")
    for other in (shop.r2, shop.r3, shop.auditor):
        other.next()
    home = shop.r1.text("/")
    assert all(text in home for text in ("1 item for you", "3 are held by others", "was due 3 Mar 2020", "to lead"))
    assert "calibration" not in home
    assert "0 of 4 seats, due 2020-03-03" in shop.run("queue", "list", "shop").out


def test_only_named_reviewers_label_and_only_their_labels_are_reused(shop):
    shop.load(records(1, label={"relevance": {"r3": "PASS"}, "calm": {"r3": "PASS"}}))
    shop.queue("--overlap", 1, "--reviewer", "R1")
    assert shop.r2.post("projects/shop/queues/q/next").status_code == 403
    assert ("item for you" in shop.r2.text("/"), "item for you" in shop.r1.text("/")) == (False, True)
    shop.lead.send("queues/q/", owner="lead", reviewers=["r2"])
    assert (shop.r1.post("projects/shop/queues/q/next").status_code, len(shop.r2.label_all())) == (403, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--owner r1", "must be a lead"),
        ("--reviewer viewer", "may not label"),
        ("--reviewer nobody", "no member 'nobody'"),
        ("--due 3/4/2027", "more than one day"),
        ("--gold-share 0.9", "from 0 to 0.5"),
        ("--overlap-share 0", "above 0"),
        ("--grants x", "only a test"),
    ],
)
def test_bad_terms_are_refused(shop, options, message):
    shop.load(records(1))
    assert message in shop.refused("queue", "add", "shop", "q", "--purpose", "calibration", *options.split())


@pytest.mark.parametrize("state", ["paused", "closed"])
def test_stopped_queue_serves_nothing_but_keeps_the_label_in_hand(shop, state):
    shop.load(records(3))
    shop.queue()
    seat = shop.r1.next()["seat"]
    shop.lead.send("queues/q/", state=state)
    assert shop.r2.next() is None
    assert f"This queue is {state}" in shop.r1.send(
        "queues/q/review/", seat=seat, **{f"{k}.value": "PASS" for k in PASSING}
    )
    assert Label.objects.filter(standing="independent").count() == 2
    assert ("left out" in shop.lead.text("/p/shop/candidates/")) == (state == "paused")
    shop.run("queue", "set", "shop", "q", "--state", "open")
    assert len(shop.r1.label_all()) == 2


def test_closing_turns_labels_that_waited_for_more_into_a_dispute(shop):
    shop.load(records(1))
    shop.queue("--overlap", 3)
    shop.r1.submit(seat := shop.r1.next())
    shop.r2.label_all(FAILING)
    shop.run("queue", "set", "shop", "q", "--state", "closed")
    assert (len(shop.lead.disputes()), shop.r1.correct(seat, FAILING).status_code) == (1, 409)


def test_standing_queue_keeps_its_terms_when_the_rubric_changes(shop):
    shop.load(records(1, grade={"relevance": {"j": "ERROR"}, "calm": {"j": "PASS"}}))
    assert "only be paused" in shop.refused("queue", "set", "shop", "incoming", "--state", "closed")
    shop.run("queue", "set", "shop", "incoming", "--reviewer", "r2")
    shop.apply([RUBRIC[0], RUBRIC[1] | {"question": "Reworded?"}])
    assert shop.r1.post("projects/shop/queues/incoming/next").status_code == 403
    assert shop.r2.next("incoming")["claims"][1]["question"] == "Reworded?"


def test_overlap_on_a_share_is_spread_over_the_whole_queue(shop):
    shop.load(records(40))
    assert "2 seats on 10 of them and 1 on the rest" in shop.queue("--overlap-share", 0.25).out
    assert Counter(rank // 20 for rank in Item.objects.filter(seats__number=2).values_list("rank", flat=True)) == {
        0: 5,
        1: 5,
    }
    assert [len(reviewer.label_all()) for reviewer in (shop.r1, shop.r2, shop.r3)] == [40, 10, 0]
    assert shop.report()["claims"]["calm"]["reviewers"]["agreement"]["n"] == 10


def test_hand_picked_labels_decide_their_items_and_enter_no_estimate(shop):
    shop.load(records(30, grade={"relevance": {"j": "PASS"}, "calm": {"j": "PASS"}}))
    ticked = list(Candidate.objects.values_list("id", flat=True)[:2])
    assert "Choose at least one" in shop.lead.send("candidates/", name="odd", overlap=2)
    assert "has 2 candidates" in shop.lead.send("candidates/", name="odd", overlap=2, candidate=ticked)
    assert "has 11 candidates" in shop.lead.send("candidates/?text=Answer+2", name="found", overlap=1, all="")
    for reviewer in (shop.r1, shop.r2):
        reviewer.label_all(FAILING, "odd")
    report = shop.report()
    claim = report["claims"]["relevance"]
    assert (
        report["decisions"]["REJECT"],
        claim["graders"]["j"]["accuracy"]["n"],
        claim["reviewers"]["agreement"]["n"],
    ) == (2, 0, 0)
    assert "leaving out 2 hand-picked items" in claim["sample"]["description"]


def test_retraction_keeps_the_rows_and_reopens_the_seats_to_others(shop):
    shop.load(records(45))
    shop.queue()
    shop.r1.submit(seat := shop.r1.next(), FAILING)
    shop.r1.label_all(FAILING)
    shop.r2.label_all()
    assert "Tick the box" in shop.lead.send(person("r1"), why="Clicked through.")
    assert "90 labels retracted" in shop.lead.send(person("r1"), why="Clicked through.", confirmed="on")
    assert (shop.lead.disputes(), shop.report()["decisions"]["ACCEPT"], Label.objects.count()) == ([], 45, 270)
    assert (shop.r1.next(), shop.r1.correct(seat, PASSING).status_code, len(shop.r3.label_all())) == (None, 409, 45)
    assert shop.report()["claims"]["relevance"]["reviewers"]["label_counts"] == {"PASS": 90, "FAIL": 0}


def test_retraction_can_be_narrowed_and_no_import_undoes_it(shop):
    imported = [{"id": "old", "output": "Old.", "label": {"calm": {"r1": "FAIL"}}}]
    shop.load(records(1))
    shop.queue()
    shop.r1.label_all()
    shop.load(imported)
    retract = ("user", "retract", "r1", "--project", "shop", "--why", "Wrong rubric.")
    assert [shop.run(*retract, *more).out for more in (("--queue", "q"), ())] == [
        "2 labels retracted.\n",
        "1 label retracted.\n",
    ]
    shop.load(imported)
    assert not any(shop.report()["claims"]["calm"]["sample"]["references"].values())


def test_qualification_is_granted_with_credentials_and_opens_the_queue(shop):
    shop.load(records(1))
    shop.queue("--requires", "nurse")
    assert "with the qualification nurse" in shop.r1.text("/p/shop/queues/")
    assert "Note the credentials" in shop.lead.send(person("r1"), qualification="nurse")
    page = shop.lead.send(person("r1"), qualification="nurse", credentials="Licence seen.")
    assert ("Granted by lead" in page, "Licence seen." in page, bool(shop.r1.next())) == (True, True, True)
    shop.lead.send(person("r1"), revoke="nurse")
    assert shop.r1.post("projects/shop/queues/q/next").status_code == 403


def test_form_suggests_one_label_to_a_team_of_one(app):
    from tests.support.doors import Person

    app.apply()
    assert 'name="overlap" value="1"' in Person("solo", "lead", "shop").text("/p/shop/draw/")


def test_queue_page_says_when_nobody_can_take_its_seats(shop):
    shop.load(records(2))
    shop.queue("--reviewer", "r1", "--reviewer", "r2")
    shop.r1.label_all()
    shop.r2.label_all()
    shop.run("user", "retract", "r1", "--project", "shop", "--why", "Guessed.")
    assert "Nobody can take 2 seats" in shop.lead.text("/p/shop/queues/q/")
    assert "retracted" in shop.r1.text("/p/shop/labels/")
