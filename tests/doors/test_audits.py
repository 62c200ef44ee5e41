"""Audit rounds, their schedule, and drift."""

from datetime import timedelta

import pytest
from django.utils import timezone

from reviewapp.jobs.tasks import draw_audit
from reviewapp.reviews.models import Decision, Queue, Reveal, Schedule
from tests.doors.test_sampling import drawn, label_by_import
from tests.support.commands import judged_traffic, truthfully


def audit(app, *options, name="q"):
    return app.queue("--overlap", 1, "--seed", 1, *options, name=name, purpose="audit")


def rounds(app):
    return app.report()["audits"]["rounds"]


def test_limit_sets_the_size_and_rejected_items_are_mixed_in(calm):
    calm.load(judged_traffic({("PASS", "PASS"): 500, ("FAIL", "FAIL"): 100, ("ERROR", "PASS"): 5}))
    assert "73 that the graders rejected" in audit(calm, "--limit", 0.05).out
    assert drawn() == {"ACCEPT": 361, "REJECT": 73}
    assert rounds(calm)[0]["escapes_allowed"] == 11
    small = ("queue", "add", "shop", "x", "--purpose", "audit", "--limit")
    assert "it takes 59" in calm.refused(*small, 0.05, "--size", 58)
    assert "0.02 for 2%" in calm.refused(*small, 2)
    assert "only a calibration sample" in calm.refused("queue", "extend", "shop", "q", "--size", 10)


@pytest.mark.parametrize(("bad", "verdict"), [(0, "met"), (25, "undecided"), (100, "not met")])
def test_round_ends_in_a_verdict_that_the_rejected_items_stay_out_of(calm, bad, verdict):
    calm.load(rows := judged_traffic({("PASS", "PASS"): 250 - bad, ("PASS", "FAIL"): bad, ("FAIL", "FAIL"): 50}))
    audit(calm, "--limit", 0.1, "--size", 50)
    label_by_import(calm, rows)
    [result] = rounds(calm)
    escaped = Decision.objects.filter(automatic="ACCEPT", final="REJECT").count()
    assert (result["verdict"], result["escapes"], result["escape_rate"]["n"]) == (verdict, escaped, 50)
    if not bad:
        assert result["upper"] == pytest.approx(1 - 0.05 ** (1 / 50))
    assert calm.viewer.text("/p/shop/claims/calm/items/?error=any").count("false accept<") == escaped
    assert calm.auditor.text("/p/shop/audits/rounds/q/").count("failed calm") == escaped


def test_nothing_is_told_early_and_stopping_early_counts_against_it(calm):
    calm.load(judged_traffic({("PASS", "PASS"): 100, ("FAIL", "FAIL"): 20}))
    audit(calm, "--limit", 0.2, "--size", 30)
    for _ in range(20):
        calm.auditor.submit(seat := calm.auditor.next(), truthfully(seat["item"]["output"]))
    [early] = rounds(calm)
    assert [early[name] for name in ("verdict", "upper", "escapes", "clean", "reviews_done")] == [None] * 4 + [20]
    assert calm.report()["claims"]["calm"]["graders"]["j"]["accuracy"]["n"] == 0
    assert "Undecided against the limit of 20%" in calm.auditor.send("audits/rounds/q/")
    assert (rounds(calm)[0]["unfinished"] >= 10, calm.auditor.next()) == (True, None)
    assert "Undecided" in calm.viewer.text("/p/shop/")


def test_ending_a_round_before_its_second_labels_does_not_meet_the_limit_and_is_for_good(calm):
    calm.load(judged_traffic({("PASS", "PASS"): 40}))
    calm.queue("--limit", 0.2, "--size", 15, "--overlap", 2, purpose="audit")
    calm.r1.label_all(truthfully)
    calm.run("queue", "set", "shop", "q", "--state", "closed")
    assert [rounds(calm)[0][name] for name in ("verdict", "unfinished")] == ["undecided", 15]
    assert "It was ended early" in calm.viewer.text("/p/shop/audits/")
    assert "stays so" in calm.refused("queue", "set", "shop", "q", "--state", "open")


def test_result_that_has_been_told_can_worsen_but_not_improve(calm):
    calm.load(rows := judged_traffic({("PASS", "PASS"): 6, ("PASS", "FAIL"): 4}))
    audit(calm, "--limit", 0.2)
    calm.auditor.label_all(truthfully)
    assert "did not meet its limit of 20%" in calm.viewer.text("/p/shop/")
    calm.auditor.text("/p/shop/claims/calm/items/?error=any")
    assert Reveal.objects.filter(member__name="auditor").count() == 4
    calm.load([row | {"final": {"calm": "FAIL" if row["id"] == 0 else "PASS"}} for row in rows])
    assert [rounds(calm)[0][name] for name in ("verdict", "escapes", "cleared_since")] == ["not met", 5, 4]
    assert "4 of them got a pass after it was told" in calm.viewer.text("/p/shop/audits/")


def test_audit_must_ask_every_deciding_claim(shop):
    shop.apply([{"key": "calm"}, {"key": "right"}])
    shop.load([{"output": 1, "grade": {"calm": {"j": "PASS"}, "right": {"j": "PASS"}}}])
    assert "must also ask right" in shop.refused("queue", "add", "shop", "q", "--purpose", "audit", "--claim", "calm")


def test_dispute_holds_the_verdict_and_insufficient_evidence_is_not_clean(calm):
    calm.load(judged_traffic({("PASS", "PASS"): 3}))
    calm.queue("--limit", 0.1, purpose="audit")
    calm.r1.label_all(truthfully)
    calm.r2.label_all(lambda output: {"calm": "FAIL" if output == "PASS 0" else "PASS"})
    assert "disputes wait for a ruling" in calm.auditor.text("/p/shop/audits/")
    calm.lead.rule(calm.lead.disputes()[0], "UNKNOWN")
    assert [rounds(calm)[0][name] for name in ("verdict", "unknown", "census")] == ["undecided", 1, True]


def test_failure_that_the_score_forgives_is_no_escape(shop):
    shop.apply([{"key": "calm"}, {"key": "right"}], score={"weights": {"calm": 1, "right": 3}, "accept": 0.7})
    shop.load([{"output": n, "grade": {"calm": {"j": "PASS"}, "right": {"j": "PASS"}}} for n in range(2)])
    audit(shop)
    shop.auditor.label_all(lambda output: {"calm": "FAIL", "right": "FAIL" if output else "PASS"})
    assert [rounds(shop)[0][name] for name in ("verdict", "escapes", "clean")] == [None, 1, 1]


def next_period():
    Schedule.objects.exclude(next_at=None).update(next_at=timezone.now() - timedelta(days=15))
    draw_audit(Schedule.objects.get().id)
    return Queue.objects.latest("id").name


def test_schedule_draws_each_period_from_new_traffic_and_raises_the_drift_alarm(calm):
    calm.load(rows := judged_traffic({("PASS", "PASS"): 60}))
    calm.auditor.send("audits/plan/", name="weekly", limit=10, size=40, every="week", overlap=1)
    label_by_import(calm, rows, first := Queue.objects.latest("id").name)
    assert (next_period(), "No round was drawn" in calm.auditor.text("/p/shop/audits/")) == (first, True)
    assert timezone.now() < Schedule.objects.get().next_at <= timezone.now() + timedelta(days=7)
    assert calm.report()["audits"]["drift"][0]["alarm_in"] is None

    calm.load(rows := judged_traffic({("PASS", "PASS"): 25, ("PASS", "FAIL"): 25}, 100))
    label_by_import(calm, rows, second := next_period())
    assert [(each["accepted"], each["verdict"]) for each in rounds(calm)] == [(60, "met"), (50, "not met")]
    assert f"The alarm went off in {second}" in calm.viewer.text("/p/shop/audits/")
    assert "drift alarm" in calm.viewer.text("/p/shop/")

    calm.apply([{"key": "calm", "question": "Reworded?"}])
    assert calm.report()["audits"]["drift"] == []
    calm.load(rows := judged_traffic({("PASS", "PASS"): 45}, 200))
    label_by_import(calm, rows, third := next_period())
    [drift] = calm.report()["audits"]["drift"]
    assert (drift["rounds"], drift["alarm_in"], len(rounds(calm))) == ([third], None, 3)
    calm.auditor.send("audits/", stop="weekly")
    calm.load(judged_traffic({("PASS", "PASS"): 5}, 300))
    assert next_period() == third
