"""Judging under faults and limits, with real processes."""

import os
import random
import signal
import threading
import time
from collections import Counter, defaultdict

import pytest

from reviewapp.demo.simulator import Reply, SimulatedJudge, completion, sections
from tests.support.commands import records
from tests.support.installation import wait_until
from tests.support.judging import AT_ONCE, PASS, judged

# A verdict that must never be stored: it comes only inside faulty replies.
BAIT = '{"reason": "Bait.", "verdict": "FAIL"}'
FAULTS = {
    "429": Reply(429, BAIT.encode(), AT_ONCE),
    "500": Reply(500, completion(BAIT), AT_ONCE),
    "time-out": BAIT,
    "refusal": Reply(200, completion(BAIT, refusal="No.")),
    "truncation": Reply(200, completion(BAIT, finish_reason="length")),
    "garbage": Reply(200, b"\xff<html>" + BAIT.encode()),
    "rambling": "It might fail, or it might pass.",
}


@pytest.mark.any_database
def test_mixed_faults_and_a_killed_worker_leave_one_honest_grade_each(installation):
    rng, served, midway = random.Random(1), defaultdict(list), threading.Event()
    # Outputs 0 to 6 always meet one fault; the others meet any, some of the time.
    lasting = {f"Answer {number}.": fault for number, fault in enumerate(FAULTS)}

    def unreliable(request):
        output = sections(request)["output"]
        fault = lasting.get(output) or (rng.choice(list(FAULTS)) if rng.random() < 0.3 else None)
        served[output].append(fault)
        if len(served) == 100:
            midway.set()
        time.sleep(2.5 if fault == "time-out" else 0.02)
        return FAULTS.get(fault, PASS)

    with SimulatedJudge(script=unreliable) as judge:
        installation.endpoint(judge, "--timeout", 1, "--concurrency", 12)
        installation.apply([judged()])
        installation.serve()
        installation.load(records(240))
        assert midway.wait(60)
        [worker] = [pid for pid, command in installation.children().items() if " worker " in command]
        os.kill(worker, signal.SIGKILL)
        assert installation.count("grading_grade") < 240
        wait_until(lambda: installation.count("grading_pendinggrading") == 0, "the restarted worker has finished")

        graded = installation.sql(
            "SELECT source_id, outcome FROM grading_grade g JOIN cases_subject s ON s.id = g.subject_id"
            " JOIN cases_candidate c ON c.id = s.candidate_id JOIN cases_case k ON k.id = c.case_id"
        )
        outcome_of = {f"Answer {case[2:-1]}.": outcome for case, outcome in graded}
        assert len(graded) == len(outcome_of) == 240
        assert [outcome_of[output] for output in lasting] == ["ERROR"] * 6 + ["ABSTAIN"]
        assert all(None in served[output] for output, outcome in outcome_of.items() if outcome == "PASS")
        before = Counter(outcome_of.values())
        assert before.keys() == {"PASS", "ERROR", "ABSTAIN"}

        judge.script = lambda request: PASS
        installation.run("grade", "shop", "--retry-errors")
    after = installation.report()["claims"]["relevance"]["graders"]["judge"]["outcomes"]
    assert after == {"PASS": before["PASS"] + before["ERROR"], "ABSTAIN": before["ABSTAIN"]}


def test_endpoint_limits_hold_across_processes_and_projects(installation):
    lock, in_flight, peaks, arrivals = threading.Lock(), [], [], []

    def watchful(request):
        with lock:
            in_flight.append(1)
            peaks.append(len(in_flight))
            arrivals.append(time.monotonic())
        time.sleep(0.15)
        with lock:
            in_flight.pop()
        return PASS

    with SimulatedJudge(script=watchful) as judge:
        for limit in (["--concurrency", 3], ["--rpm", 600]):
            installation.endpoint(judge, *limit)
            for project in ("one", "two"):
                installation.apply([judged()], project)
                installation.load(records(15, output=limit[0]), project=project)
            graders = [installation.start("grade", project) for project in ("one", "two", "one")]
            assert [process.wait(90) for process in graders] == [0, 0, 0]
    assert (len(peaks), max(peaks[:30])) == (60, 3)
    # A lower bound only: a slow machine can make calls later, never sooner.
    assert arrivals[-1] - arrivals[30] >= 2.5


@pytest.mark.any_database
def test_ctrl_c_cancels_and_the_next_run_pays_only_for_the_rest(installation):
    with SimulatedJudge(script=lambda request: time.sleep(0.1) or PASS, record=True) as judge:
        installation.endpoint(judge, "--concurrency", 4)
        installation.apply([judged()])
        installation.load(records(120))
        grading = installation.start("grade", "shop")
        wait_until(lambda: len(judge.requests) > 8, "the run is under way")
        grading.send_signal(signal.SIGINT)
        assert grading.wait(30) == 3
        assert "Cancelled." in installation.log.read_text()
        assert len(judge.requests) == installation.count("grading_grade") < 120
        installation.run("grade", "shop")
        assert len(judge.requests) == installation.count("grading_grade") == 120
