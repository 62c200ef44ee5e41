import json

import pytest

from reviewapp.demo.simulator import Reply, SimulatedJudge, completion, sections
from reviewapp.grading.models import Grade
from reviewapp.reviews.models import Decision
from tests.support.commands import records
from tests.support.judging import AT_ONCE, CHECK, JUDGED, PASS, outcomes


def test_each_claim_gets_one_grade_with_its_evidence_then_a_decision(app, judge):
    app.load([{"output": "{}"}, {"output": "{oops"}])
    assert sum(app.report()["decisions"].values()) == 0
    app.run("grade", "shop")

    assert app.report()["decisions"] == {"ACCEPT": 1, "REJECT": 1, "HUMAN_REVIEW": 0}
    assert Decision.objects.get(final="REJECT").automatic_causes == [["valid_json", "failed"]]
    assert "line 1 column 2" in Grade.objects.get(outcome="FAIL").evidence
    judged = Grade.objects.get(grader__kind="judge", outcome="PASS")
    assert (judged.evidence, judged.resolution.model, judged.resolution.number) == ("It answers.", "small", 1)
    assert judged.subject.judge_calls.get().raw == PASS
    assert (outcomes(app), len(judge.requests)) == ({"PASS": 1, "SKIPPED": 1}, 1)

    assert "Nothing was waiting" in app.run("grade", "shop").out
    assert Grade.objects.count() == 4


def test_request_follows_the_protocol_and_is_blind(app, judge, monkeypatch):
    monkeypatch.setenv("TEST_JUDGE_KEY", "made-up-key")
    app.endpoint(judge, "--key-env", "TEST_JUDGE_KEY")
    app.load([{"input": "Hi", "output": "{}", "system": "hidden-bot", "meta": {"answer": "hidden-answer"}}])
    app.run("grade", "shop")
    [request] = judge.requests
    body = request["body"]
    assert request["headers"]["authorization"] == "Bearer made-up-key"
    assert (body["model"], body["temperature"], body["store"]) == ("small", 0, False)
    assert body["response_format"]["json_schema"]["schema"]["properties"]["verdict"]["enum"] == [
        "PASS",
        "FAIL",
        "UNKNOWN",
    ]
    assert sections(body) == {"input": "Hi", "output": "{}"}
    assert "hidden" not in json.dumps(body)


@pytest.mark.parametrize(
    ("reply", "outcome", "calls"),
    [
        ("VERDICT: UNKNOWN", "UNKNOWN", 1),
        ("Hard to say. \x00", "ABSTAIN", 1),
        (Reply(200, completion(PASS, finish_reason="length")), "ERROR", 1),
        (Reply(200, completion(PASS, finish_reason="content_filter")), "ERROR", 1),
        (Reply(200, completion(None, refusal="No.")), "ERROR", 1),
        (Reply(200, {"choices": []}), "ERROR", 1),
        (Reply(200, b"<html>"), "ERROR", 1),
        (Reply(400, {"error": {"message": "too long"}}), "ERROR", 1),
        (Reply(307, b"", {"Location": "/v1/chat/completions"}), "ERROR", 1),
        (Reply(500, b"", AT_ONCE), "ERROR", 3),
    ],
)
def test_no_fault_becomes_a_pass_or_a_fail(app, judge, reply, outcome, calls):
    judge.script = lambda request: reply
    app.load([{"output": "{}"}])
    app.run("grade", "shop")
    assert (outcomes(app), len(judge.requests)) == ({outcome: 1}, calls)
    assert app.report()["decisions"]["HUMAN_REVIEW"] == 1


def test_passing_fault_is_retried(app, judge):
    replies = iter([Reply(429, b"", AT_ONCE), Reply(503, b"", AT_ONCE), PASS])
    judge.script = lambda request: next(replies)
    app.load([{"output": "{}"}])
    app.run("grade", "shop")
    assert outcomes(app) == {"PASS": 1}


def test_errors_can_be_repeated_and_stay_on_record(app, judge):
    judge.script = lambda request: Reply(400, {"error": {"message": "no such model"}})
    app.load([{"output": "{}"}])
    assert "no such model" in app.run("grade", "shop").err
    judge.script = lambda request: PASS
    app.run("grade", "shop", "--retry-errors")
    assert (outcomes(app), Grade.objects.filter(outcome="ERROR").count()) == ({"PASS": 1}, 1)


def test_wrong_key_stops_grading_and_leaves_it_pending(app, judge):
    judge.script = lambda request: Reply(401, {"error": {"message": "bad key"}})
    app.load(records(300, output="{}"))
    assert app.refused("grade", "shop").count("endpoint local answered HTTP 401: check its key") == 1
    assert (app.report()["pending_grading"], outcomes(app)) == (300, {})
    assert len(judge.requests) <= 8
    judge.script = lambda request: PASS
    app.run("grade", "shop")
    assert outcomes(app) == {"PASS": 300}


def test_missing_endpoint_or_key_is_named(app):
    assert "no endpoint local" in app.apply([JUDGED]).err
    app.load(records(1))
    assert "reviewapp endpoint add local" in app.refused("grade", "shop")
    with SimulatedJudge() as judge:
        app.endpoint(judge, "--key-env", "A_VARIABLE_THAT_IS_NOT_SET")
        assert "A_VARIABLE_THAT_IS_NOT_SET" in app.refused("grade", "shop")


def test_new_judge_is_a_new_version_and_grades_again(app, judge):
    app.load([{"output": "{}"}])
    app.run("grade", "shop")
    judge.script = lambda request: "VERDICT: FAIL"
    app.apply([CHECK, JUDGED | {"judge": {"endpoint": "local", "model": "large"}}])
    assert sum(app.report()["decisions"].values()) == 0
    app.run("grade", "shop")
    claim = app.report()["claims"]["relevance"]
    assert (claim["version"], claim["graders"]["judge"]["version"], outcomes(app)) == (1, 2, {"FAIL": 1})
    assert Grade.objects.count() == 3


def test_skipped_claim_is_judged_once_the_hard_claim_is_gone(app, judge):
    app.load([{"output": "{oops"}])
    app.run("grade", "shop")
    app.apply([JUDGED])
    app.run("grade", "shop")
    assert outcomes(app) == {"PASS": 1}


def test_people_override_the_judge_but_not_the_hard_check(app, judge):
    judge.script = lambda request: "VERDICT: FAIL"
    app.load([{"output": text, "final": {"relevance": "PASS", "valid_json": "PASS"}} for text in ("{}", "{oops")])
    app.run("grade", "shop")
    report = app.report()
    assert (report["automatic_decisions"]["REJECT"], report["decisions"]["REJECT"]) == (2, 1)


@pytest.mark.parametrize(
    "url", ["ftp://127.0.0.1/v1", "127.0.0.1:1", "http://me:secret@127.0.0.1/v1", "http://127.0.0.1:x"]
)
def test_bad_endpoint_address_is_refused(app, url):
    assert "--url must be" in app.refused("endpoint", "add", "local", "--api", "openai", "--url", url)
