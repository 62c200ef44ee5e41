"""The order and leasing of disputes, who may rule, superseding, and second looks."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from reviewapp.cases.models import Candidate
from reviewapp.reviews.models import Decision, Dispute, Ruling
from tests.support.commands import FAILING, PASSING, RUBRIC, records, ruling_form, split
from tests.support.doors import Person

PASSED = {"relevance": {"old": {"value": "PASS", "reason": "The judge liked it."}}, "calm": {"old": "PASS"}}


@pytest.fixture
def second(shop):
    return Person("second", "lead", "shop")


def take(lead):
    response = lead.post("projects/shop/disputes/next")
    return response.json() if response.status_code == 200 else None


def judge_figures(shop):
    return shop.report()["claims"]["relevance"]["graders"]


def disagree(shop, *options, first=None):
    shop.load(records(1, grade=PASSED))
    shop.queue(*options)
    (first or shop.r1).label_all(PASSING)
    shop.r2.label_all(FAILING)
    return shop.lead.disputes()[0]


def test_disputes_come_by_risk_then_age_and_follow_a_change_of_risk(shop):
    for name, risk in (("old low", "low"), ("plain", None), ("old high", "high"), ("new high", "high")):
        shop.load([split(name, risk=risk)])
    assert [d["item"]["output"] for d in shop.lead.disputes()] == ["old high", "new high", "plain", "old low"]
    shop.load([split("old low", risk="critical")])
    assert take(shop.lead)["item"]["output"] == "old low"


def test_dispute_is_leased_to_one_lead_at_a_time(shop, second):
    shop.load([split("one"), split("two")])
    mine, theirs = take(shop.lead), take(second)
    assert (mine["id"] != theirs["id"], take(shop.lead)["id"]) == (True, mine["id"])
    assert "lead has this dispute in hand" in second.rule(mine).json()["detail"]
    assert "Another lead is on it" in second.text(f"/p/shop/disputes/{mine['id']}/")
    Dispute.objects.update(held_until=timezone.now() - timedelta(seconds=1))
    assert second.rule(mine).status_code == 201


def test_only_the_conflicting_claims_are_open_and_are_ruled_together(shop):
    shop.apply([*RUBRIC, {"key": "brief", "question": "Is it brief?"}])
    differ, agree = {"a": "PASS", "b": {"value": "FAIL"}}, {"a": "PASS", "b": "PASS"}
    off_topic = {"a": "PASS", "b": {"value": "FAIL", "reason": "off_topic", "note": "About shipping."}}
    shop.load(records(1, grade=PASSED, label={"relevance": off_topic, "calm": agree, "brief": differ}))
    page = shop.lead.pages.get("/p/shop/disputes/next/", follow=True)
    assert re.findall(r'name="rule" value="(\w+)"', page.text) == ["relevance", "brief"]
    assert ('data-adopt="About shipping."' in page.text, "The judge liked it." in page.text) == (True, False)
    form = ruling_form(value="FAIL", rationale="So it is.", cause="reviewer_slip") | ruling_form("brief", value="PASS")
    form["rule"], path = ["relevance", "brief"], page.request["PATH_INFO"]
    assert (shop.lead.pages.post(path, form).status_code, Ruling.objects.count()) == (400, 0)
    shop.lead.pages.post(path, form | {"brief.rationale": "Short."})
    assert list(Ruling.objects.order_by("id").values_list("value", "reason")) == [("FAIL", "off_topic"), ("PASS", "")]


def test_reviewer_numbers_are_shuffled_for_each_item(shop):
    shop.load([split(str(n)) for n in range(30)])
    assert {shop.lead.labels_in(dispute)[0]["value"] for dispute in shop.lead.disputes()} == {"PASS", "FAIL"}


def test_one_more_label_comes_through_the_same_queue_and_stays_out_of_agreement(shop):
    dispute = disagree(shop)
    agreement = shop.report()["claims"]["relevance"]["reviewers"]
    assert [shop.lead.post(f"disputes/{dispute['id']}/one-more").status_code for _ in range(2)] == [204, 204]
    assert (take(shop.lead), shop.lead.next()) == (None, None)
    assert "waiting for one more label" in shop.lead.text("/p/shop/disputes/")
    assert (len(shop.r3.label_all(FAILING)), shop.auditor.next()) == (1, None)
    assert len(take(shop.lead)["labels"]) == 3
    assert shop.report()["claims"]["relevance"]["reviewers"] == agreement


def test_one_more_label_settles_a_majority_claim_among_imported_labels(shop):
    shop.apply([RUBRIC[1] | {"consensus": "majority"}])
    shop.load(records(1, label={"calm": {"r1": "PASS", "b": "FAIL"}}))
    assert "will be asked" in shop.lead.send(f"disputes/{shop.lead.disputes()[0]['id']}/one-more/")
    assert (shop.r1.next("assorted"), len(shop.r2.label_all({"calm": "FAIL"}, "assorted"))) == (None, 1)
    assert (shop.lead.disputes(), Decision.objects.get().final) == ([], "REJECT")


def test_ruling_withdraws_the_request_and_a_lone_lead_cannot_make_one(shop):
    dispute = disagree(shop)
    shop.lead.post(f"disputes/{dispute['id']}/one-more")
    shop.lead.rule(dispute)
    assert shop.r3.next() is None
    shop.apply(project="alone")
    shop.load([split()], project="alone")
    solo = Person("solo", "lead", "alone")
    assert "nobody else" in solo.post(f"disputes/{solo.disputes()[0]['id']}/one-more").json()["detail"]


def test_nobody_rules_on_their_own_label_while_another_lead_can(shop, second):
    dispute = disagree(shop, first=shop.lead)
    assert (shop.lead.rule(dispute).status_code, take(shop.lead)) == (403, None)
    assert 'name="rule"' not in shop.lead.text(f"/p/shop/disputes/{dispute['id']}/")
    shop.run("user", "add", "second", "--project", "shop", "--role", "reviewer")
    assert (shop.lead.rule(dispute).status_code, Ruling.objects.get().own_label) == (201, True)
    assert "on their own label" in shop.lead.text("/p/shop/disputes/settled/")


def test_superseding_keeps_the_old_ruling_and_moves_the_reference(shop):
    dispute = disagree(shop)
    shop.lead.rule(dispute, "FAIL")
    assert [shop.lead.rule(dispute, "PASS", "A slip.", supersede=True).status_code for _ in range(2)] == [201, 200]
    assert (Ruling.objects.count(), judge_figures(shop)["old"]["accuracy"]["value"]) == (2, 1)
    page = shop.lead.send(
        f"disputes/{dispute['id']}/?open=relevance", **ruling_form(value="UNKNOWN", rationale="Unsure.")
    )
    assert (page.count(">superseded<"), Decision.objects.get().final) == (2, "HUMAN_REVIEW")


@pytest.mark.parametrize("path", ["candidates/", "disputes/conflicts/"])
def test_superseding_after_seeing_the_verdict_decides_but_scores_no_grader(shop, path):
    dispute = disagree(shop)
    shop.lead.rule(dispute, "FAIL")
    before = judge_figures(shop)
    shop.lead.text(f"/p/shop/{path}")
    assert "scores no grader" in shop.lead.rule(dispute, "PASS", supersede=True).json()["notice"]
    assert (judge_figures(shop), Decision.objects.get().final) == (before, "ACCEPT")


def test_lead_who_has_seen_the_verdict_leaves_the_dispute_to_one_who_has_not(shop, second):
    dispute = disagree(shop)
    for lead, status in ((shop.lead, 403), (second, 201)):
        lead.send(f"candidates/{Candidate.objects.get().id}/")
        assert lead.rule(dispute).status_code == status
    assert (shop.lead.disputes(), Decision.objects.get().final, judge_figures(shop)["old"]["accuracy"]["n"]) == (
        [],
        "REJECT",
        0,
    )


def test_conflicts_wait_for_all_labels_and_a_second_look_changes_only_the_decision(shop):
    shop.load(records(2, grade=PASSED))
    shop.queue("--reviewer", "r1", "--reviewer", "r2")

    def answers(output):
        return FAILING if output == "Answer 0." else PASSING

    shop.r1.label_all(answers)
    assert "No conflicts" in shop.lead.text("/p/shop/disputes/conflicts/")
    shop.r2.label_all(answers)
    listed, before = shop.lead.text("/p/shop/disputes/conflicts/"), shop.report()
    [path] = re.findall(r'href="/p/shop/(candidates/\d+/second-look/[^"]+)"', listed)
    assert ("false accept" in listed, "The judge liked it." in shop.lead.text(f"/p/shop/{path}")) == (True, True)
    shop.lead.send(path, **ruling_form(value="PASS", rationale="The judge is right."))
    after = shop.report()
    assert (after["claims"], before["decisions"]["ACCEPT"], after["decisions"]["ACCEPT"]) == (before["claims"], 1, 2)
    assert "No conflicts" in shop.lead.text("/p/shop/disputes/conflicts/")
    assert "Second look: <b>Pass" in shop.lead.text("/p/shop/disputes/conflicts/?looked-at=on")


def test_lone_lead_who_has_revealed_an_escalated_candidate_can_still_decide_it(shop):
    shop.load(records(1, grade=PASSED | {"calm": {"old": "ERROR"}}))
    page = f"candidates/{Candidate.objects.get().id}/"
    shop.lead.send(page)
    shop.lead.send(f"{page}second-look/?open=calm", **ruling_form("calm", value="PASS", rationale="It is calm."))
    assert (Decision.objects.get().final, shop.r1.next("incoming")) == ("ACCEPT", None)


def test_reviewers_read_the_rulings_on_their_own_labels_alone(shop):
    shop.load(records(1))
    shop.queue()
    shop.r1.submit(seat := shop.r1.next())
    shop.r2.label_all(PASSING | {"relevance": FAILING["relevance"] | {"note": "A private view."}})
    shop.lead.rule(shop.lead.disputes()[0], rationale="It is about shipping.")
    page = shop.r1.text("/p/shop/labels/rulings/")
    assert ("It is about shipping." in page, "A private view." in page) == (True, False)
    assert "No rulings" in shop.r3.text("/p/shop/labels/rulings/")
    assert "not blind" in shop.r1.correct(seat, FAILING).json()["notice"]


def test_one_more_label_needs_the_qualification_that_the_others_needed(shop):
    for name in ("r1", "r2"):
        shop.run("user", "add", name, "--project", "shop", "--role", "reviewer", "--qualification", "md")
    dispute = disagree(shop, "--requires", "md")
    assert "is qualified to" in shop.lead.post(f"disputes/{dispute['id']}/one-more").json()["detail"]
