"""Decisions, their causes, and the standing queues."""

import pytest

from reviewapp.reviews.models import Decision
from tests.support.commands import PASSING, RUBRIC, records


def graded(output, relevance="PASS", calm="PASS", **fields):
    return {"id": output, "output": output, "grade": {"relevance": {"j": relevance}, "calm": {"j": calm}}, **fields}


def decisions(which="automatic"):
    return [(getattr(row, which), getattr(row, f"{which}_causes")) for row in Decision.objects.order_by("candidate")]


def test_faults_are_counted_apart_from_real_uncertainty(shop):
    shop.apply(escalation={"risk": ["high"]})
    shop.load(
        [
            graded("a", "ERROR"),
            graded("b", "ABSTAIN", "UNKNOWN"),
            graded("c", risk="high"),
            graded("d", "FAIL", "ERROR"),
        ]
    )
    assert decisions() == [
        ("HUMAN_REVIEW", [["relevance", "error"]]),
        ("HUMAN_REVIEW", [["relevance", "abstain"], ["calm", "unknown"]]),
        ("HUMAN_REVIEW", [["", "risk"]]),
        ("REJECT", [["relevance", "failed"]]),
    ]
    causes = {"error": 1, "abstain": 1, "unknown": 1, "risk": 1}
    assert shop.report()["escalations"] == {"faults": 1, "uncertainty": 1, "policy": 1, "causes": causes}


def test_people_settle_the_final_decision_and_never_the_automatic_one(shop):
    shop.apply(escalation={"risk": ["high"]})
    shop.load([graded("a", "ERROR"), graded("b", risk="high"), graded("c")])
    before = decisions()
    assert sorted(shop.r1.label_all(PASSING, "incoming")) == ["a", "b"]
    assert (decisions(), decisions("final")) == (before, [("ACCEPT", [])] * 3)


def test_highest_risk_is_served_first_even_when_it_arrives_last(shop):
    shop.load([graded(risk + str(n), "UNKNOWN", risk=risk) for risk in ("low", "medium", "high") for n in range(2)])
    for _ in range(3):
        shop.r1.submit(shop.r1.next("incoming"))
    shop.load([graded("critical0", "UNKNOWN", risk="critical")])
    assert [output[:-1] for output in shop.r1.label_all(queue="incoming")] == ["critical", "medium", "low", "low"]


@pytest.mark.parametrize("update", [graded("a"), graded("a") | {"output": "Revised"}], ids=["verdict", "revision"])
def test_item_is_withdrawn_when_nobody_is_needed_any_more(shop, update):
    shop.load([graded("a", "ERROR")])
    assert "1 item for you" in shop.r1.text("/")
    shop.load([update])
    assert shop.r1.next("incoming") is None
    assert "incoming" not in shop.r1.text("/")


def test_claims_that_people_alone_answer_do_not_flood_the_standing_queue(shop):
    shop.load(records(3))
    assert (shop.report()["decisions"]["HUMAN_REVIEW"], shop.r1.next("incoming")) == (3, None)


def test_check_that_cannot_answer_asks_people_that_claim_alone(shop):
    shop.apply([{"key": "right", "check": {"type": "equals"}}, *RUBRIC])
    shop.load([graded("a"), graded("b", reference="b")])
    shop.run("grade", "shop")
    assert shop.r1.label_all({"right": "PASS"}, "incoming-right") == ["a"]
    assert shop.report()["decisions"]["ACCEPT"] == 2


def test_graders_that_disagree(shop):
    rubric = [{"key": "calm", "decided_by": "j"}]
    shop.apply(rubric)
    shop.load([{"output": other, "grade": {"calm": {"j": "PASS", "k": other}}} for other in ("PASS", "FAIL", "ERROR")])
    assert shop.report()["decisions"]["ACCEPT"] == 3
    shop.apply(rubric, escalation={"disagreement": True})
    assert decisions()[1] == ("HUMAN_REVIEW", [["calm", "disagreement"]])
    assert shop.r1.label_all({"calm": "PASS"}, "incoming") == ["FAIL"]


def test_first_candidates_of_a_new_slice(shop):
    shop.apply(escalation={"new_slices": ["Lang"], "per_slice": 2})
    shop.load([graded(f"en{n}", tags={"lang": "en"}) for n in range(4)])
    shop.load([graded("en9", tags={"lang": "en"}), graded("fr0", tags={"lang": "fr"}), graded("untagged")])
    shop.apply(escalation={"new_slices": ["lang"], "per_slice": 2, "risk": ["critical"]})
    assert sorted(shop.r1.label_all(queue="incoming")) == ["en0", "en1", "fr0"]


def test_only_a_qualified_person_may_accept(shop):
    shop.apply([RUBRIC[0] | {"requires": "clinician"}, RUBRIC[1]])
    shop.load([graded("a", label={"relevance": {"r1": "PASS"}, "calm": {"r1": "PASS"}})])
    assert "with the qualification clinician" in shop.queue().out
    assert {shop.r1.post(f"projects/shop/queues/{name}/next").status_code for name in ("incoming", "q")} == {403}
    assert decisions("final") == [("HUMAN_REVIEW", [["relevance", "qualified"]])]

    shop.run("user", "add", "r2", "--project", "shop", "--role", "reviewer", "--qualification", "clinician")
    assert shop.r2.label_all(queue="incoming") == ["a"]
    assert (decisions("final"), decisions()[0][0]) == ([("ACCEPT", [])], "HUMAN_REVIEW")


def test_new_rubric_replaces_the_standing_queue_and_loses_no_label(shop):
    shop.apply(escalation={"risk": ["high"]})
    shop.load([graded("a", risk="high")])
    seat = shop.r1.next("incoming")
    shop.apply([{"key": "tone"}], escalation={"risk": ["high"]})
    form = {"seat": seat["seat"], "relevance.value": "PASS", "calm.value": "PASS"}
    page = shop.r1.pages.post("/p/shop/queues/incoming/review/", form, follow=True).text
    assert 'name="tone.value"' in page
    shop.apply()
    assert shop.report()["claims"]["calm"]["reviewers"]["label_counts"]["PASS"] == 1


def test_weighted_score_applies_only_after_every_hard_claim_passes(shop):
    shop.apply([{"key": "safe", "hard": True}, *RUBRIC], score={"weights": {"relevance": 3, "calm": 1}, "accept": 0.75})
    verdicts = [
        "PASS PASS FAIL",
        "PASS FAIL PASS",
        "FAIL PASS PASS",
        "UNKNOWN FAIL PASS",
        "PASS PASS UNKNOWN",
        "PASS FAIL ERROR",
    ]
    keys = ("safe", "relevance", "calm")
    shop.load(
        [
            {"output": row, "grade": {key: {"j": v} for key, v in zip(keys, row.split(), strict=True)}}
            for row in verdicts
        ]
    )
    assert decisions() == [
        ("ACCEPT", []),
        ("REJECT", [["relevance", "low_score"]]),
        ("REJECT", [["safe", "failed"]]),
        ("HUMAN_REVIEW", [["safe", "unknown"]]),
        ("HUMAN_REVIEW", [["calm", "unknown"]]),
        ("REJECT", [["relevance", "low_score"]]),
    ]
    assert [row.automatic_score for row in Decision.objects.order_by("candidate")] == [
        0.75,
        0.25,
        None,
        None,
        None,
        None,
    ]
    assert "relevance 3, calm 1" in shop.lead.text("/p/shop/grading/")
