"""What judging costs: estimates, the cache, budgets, and starting and stopping."""

import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from reviewapp.demo.simulator import Reply, completion, sections
from reviewapp.grading.models import DailySpend, Run
from reviewapp.jobs import tasks
from reviewapp.projects.models import Project
from reviewapp.workflows.catch_up import projects_with_work
from tests.support.commands import records
from tests.support.judging import AT_ONCE, CHECK, PASS, grade, judged, outcomes

PRICED = judged(price={"input": 1000, "output": 2000}, max_tokens=50)
PAGE = "/p/shop/grading/"


@pytest.fixture
def worker(monkeypatch):
    """Runs the worker's own tasks here, until it has nothing to do. tests/live has them on a real worker."""

    def drain():
        for _ in range(10):
            tasks.sweep()
            if not projects_with_work().exists():
                return
        pytest.fail("the worker never came to rest")

    monkeypatch.setattr(tasks, "_wake", tasks.work)
    return drain


def test_estimate_comes_first_spends_nothing_and_is_close(app, judge):
    app.apply([CHECK, PRICED])
    app.load([{"id": n, "output": "{}" if n % 4 else "{oops"} for n in range(400)])
    expected = grade(app, "--estimate")
    assert (expected["candidates"], expected["calls"], judge.requests) == (300, 300, [])
    spent = grade(app)
    assert (spent["calls"], spent["cost"]) == (300, pytest.approx(expected["cost"], rel=0.6))

    app.load([{"id": n, "output": "{}"} for n in range(400, 500)])
    expected = grade(app, "--estimate")
    assert grade(app)["cost"] == pytest.approx(expected["cost"], rel=0.05)


@pytest.mark.parametrize(
    ("change", "settings", "hits"),
    [
        ({"run": "2"}, {}, 1),
        ({"id": "another case"}, {}, 0),
        ({"run": "2", "output": "Other."}, {}, 0),
        ({"run": "2", "evidence": ["New."]}, {}, 0),
        ({}, {"model": "large"}, 0),
        ({}, {"temperature": 0.5}, 0),
        ({}, {"instructions": "Be strict."}, 0),
    ],
)
def test_cache_answers_only_when_everything_is_the_same(app, judge, change, settings, hits):
    app.apply([judged()])
    app.load(records(1))
    grade(app)
    app.apply([judged(**settings)])
    app.load([records(1)[0] | change])
    result = grade(app)
    assert (result["cache_hits"], result["calls"], result["tokens"] == 0) == (hits, 1 - hits, bool(hits))


def test_hard_judge_spares_the_others(app, judge):
    judge.script = lambda request: f"VERDICT: {'FAIL' if sections(request)['output'] == 'Answer 0.' else 'PASS'}"
    app.apply([judged(), judged() | {"key": "safe", "hard": True}])
    app.load(records(2))
    assert (grade(app)["calls"], outcomes(app)) == (3, {"PASS": 1, "SKIPPED": 1})


@pytest.mark.parametrize(("option", "limit", "figure"), [("--budget", 5, "cost"), ("--token-budget", 4000, "tokens")])
def test_run_stops_within_its_budget_and_can_be_resumed(app, judge, worker, option, limit, figure):
    app.apply([PRICED])
    app.load(records(60))
    stopped = app.attempt("grade", "shop", option, limit)
    assert (stopped.code, "Reached its budget" in stopped.out) == (3, True)
    assert 0.85 * limit < getattr(Run.objects.get(), figure) <= limit
    calls = len(judge.requests)
    worker()
    assert len(judge.requests) == calls
    grade(app)
    assert (outcomes(app), len(judge.requests)) == ({"PASS": 60}, 60)


def test_server_that_counts_no_tokens_does_not_look_free(app, judge):
    judge.script = lambda request: Reply(200, completion(PASS) | {"usage": None})
    app.load(records(1, output="{}"))
    assert grade(app)["tokens"] > 100


def test_cost_budget_needs_prices(app, judge):
    assert "needs a price on the judge of relevance" in app.refused("grade", "shop", "--budget", 1)
    assert "budget.cost needs a price" in app.refused("apply", app.project_file([judged()], budget={"cost": 1}))


def test_arrivals_are_graded_within_the_projects_budget(app, judge, worker):
    app.apply([CHECK, PRICED], budget={"cost": 3, "per": "day"})
    app.load(records(40, output="{}"))
    worker()
    first_day = outcomes(app)["PASS"]
    assert (Run.objects.get().state, outcomes(app, "valid_json", "check")) == ("over_budget", {"PASS": 40})
    assert 2.4 < DailySpend.objects.get().cost <= 3
    assert app.attempt("grade", "shop").code == 3

    DailySpend.objects.update(day=timezone.now().date() - timedelta(days=1))
    Run.objects.update(retry_at=timezone.now())
    worker()
    assert outcomes(app)["PASS"] == 2 * first_day
    app.apply([CHECK, PRICED], budget={"cost": 100, "per": "day"})
    worker()
    assert (outcomes(app), Run.objects.get().state) == ({"PASS": 40}, "finished")


def test_new_judge_waits_for_a_lead_while_arrivals_go_on(app, judge, worker):
    app.hire()
    app.load(records(3, output="{}"))
    worker()
    assert "Judges wait for you" in app.apply([CHECK, PRICED]).err
    app.load(records(4, output="{}"))
    worker()
    assert outcomes(app) == {"PASS": 1}
    assert "3 candidates to judge: about 3 calls" in app.lead.text(PAGE)
    app.lead.pages.post(PAGE, {"action": "start"})
    worker()
    assert outcomes(app) == {"PASS": 4}


def test_cancel_resume_and_retry_from_the_page(app, judge, worker):
    app.hire()
    judge.script = lambda request: Reply(400) if sections(request)["input"] == "Question 0?" else PASS
    app.load(records(2, output="{}"))
    worker()
    app.load(records(5, output="{}"))
    app.lead.pages.post(PAGE, {"action": "start"})
    assert "Running" in app.lead.text(PAGE)
    app.lead.pages.post(PAGE, {"action": "cancel"})
    worker()
    assert outcomes(app) == {"PASS": 1, "ERROR": 1}

    judge.script = lambda request: PASS
    assert all(button in app.lead.text(PAGE) for button in ("Resume", "Retry 1 error"))
    app.lead.pages.post(PAGE, {"action": "errors"})
    worker()
    assert outcomes(app) == {"PASS": 2}
    app.lead.pages.post(PAGE, {"action": "start", "tokens": 10**6})
    worker()
    assert outcomes(app) == {"PASS": 5}


def test_wrong_key_is_shown_once_and_mending_the_endpoint_resumes(app, judge, worker):
    app.hire()
    judge.script = lambda request: Reply(401)
    app.load(records(50, output="{}"))
    worker()
    assert "Endpoint local answered HTTP 401: check its key" in app.lead.text(PAGE)
    judge.script = lambda request: PASS
    app.endpoint(judge)
    worker()
    assert outcomes(app) == {"PASS": 50}


def test_endpoint_that_is_down_stops_the_run(app, judge):
    judge.script = lambda request: Reply(503, b"", AT_ONCE)
    app.load(records(400, output="{}"))
    assert "failed 200 calls in a row" in app.refused("grade", "shop")
    assert 200 <= outcomes(app)["ERROR"] < 220


def test_retry_waits_as_long_as_it_is_told(app, judge):
    allowed, early = threading.Event(), []

    def busy_for_a_second(request):
        if len(judge.requests) == 1:
            threading.Timer(0.8, allowed.set).start()
            return Reply(429, b"", {"Retry-After": "1"})
        early.append(not allowed.is_set())
        return PASS

    judge.script = busy_for_a_second
    app.load(records(1, output="{}"))
    grade(app)
    assert early == [False]


def test_checks_run_again_when_a_detail_they_read_changes(app):
    app.apply([{"key": "quick", "check": {"type": "latency", "max": 2}}])
    for details, outcome in (({}, "UNKNOWN"), ({"latency": 1}, "PASS"), ({"latency": 3}, "FAIL")):
        app.load(records(1, **details))
        grade(app)
        assert outcomes(app, "quick", "check") == {outcome: 1}


def test_joining_a_run_never_lifts_its_budget(app, judge):
    app.hire()
    app.apply([PRICED])
    app.load(records(60))
    app.lead.pages.post(PAGE, {"action": "start", "cost": 2})
    assert app.attempt("grade", "shop").code == 3
    assert Run.objects.get().cost <= 2


def test_terminal_without_the_key_leaves_the_run_to_the_server(app, judge, worker, monkeypatch):
    app.endpoint(judge, "--key-env", "TEST_JUDGE_KEY")
    app.load(records(2, output="{}"))
    assert "needs its key" in app.refused("grade", "shop")
    monkeypatch.setenv("TEST_JUDGE_KEY", "made-up-key")
    worker()
    assert outcomes(app) == {"PASS": 2}

    monkeypatch.delenv("TEST_JUDGE_KEY")
    app.load(records(3, output="{}"))
    worker()
    assert "where the server runs" in Run.objects.get(state="failed").message


def test_long_retry_after_pauses_the_run(app, judge, worker):
    judge.script = lambda request: Reply(429, b"", {"Retry-After": "600"})
    app.load(records(100, output="{}"))
    assert "asks us to wait for 0:10:00" in app.refused("grade", "shop")
    judge.script = lambda request: PASS
    worker()
    assert (outcomes(app), len(judge.requests) <= 8) == ({}, True)
    Run.objects.update(retry_at=Run.objects.get().retry_at - timedelta(minutes=10))
    worker()
    assert outcomes(app) == {"PASS": 100}


@pytest.mark.parametrize("claims", [[CHECK | {"hard": False}, judged()], [judged()]], ids=["loosened", "removed"])
def test_judges_that_a_hard_claim_had_spared_wait_for_a_lead(app, judge, worker, claims):
    app.load(records(3))
    worker()
    assert "Judges wait for you" in app.apply(claims).err
    worker()
    assert judge.requests == []


def test_new_judge_cancels_the_run_under_way(app, judge):
    app.hire()
    app.load(records(3, output="{}"))
    app.lead.pages.post(PAGE, {"action": "start"})
    app.apply([judged(model="large")])
    assert (Run.objects.get().state, Run.objects.get().message) == ("cancelled", "The project file changed.")


def test_rate_limited_project_gives_others_their_turn(app, judge, monkeypatch):
    monkeypatch.setattr(tasks, "TURN_SECONDS", 0)
    app.endpoint(judge, "--rpm", 1)
    app.load(records(20, output="{}"))
    grade(app, "--estimate")
    app.apply([CHECK], "other")
    app.load(records(1), project="other")
    tasks.work(Project.objects.get(slug="shop").id)
    assert outcomes(app) == {"PASS": 1}
