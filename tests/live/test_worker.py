"""Promise 4: the database is the record, and the broker only wakes workers."""

import os
import signal
import threading
import time

from reviewapp.demo.simulator import SimulatedJudge, sections
from tests.support.commands import records
from tests.support.installation import wait_until

CLAIMS = [
    {"key": "valid_json", "hard": True, "check": {"type": "json"}},
    {"key": "relevance", "question": "Is it relevant?", "judge": {"endpoint": "local", "model": "small"}},
]


def test_every_grade_arrives_once_though_the_worker_is_killed_and_the_broker_emptied(installation):
    stalled, carry_on = threading.Event(), threading.Event()

    def stall_half_way(request):
        if int(sections(request)["output"]) >= 20 and not carry_on.is_set():
            stalled.set()
            carry_on.wait(60)
        return "VERDICT: PASS"

    with SimulatedJudge(script=stall_half_way) as judge:
        installation.endpoint(judge)
        installation.apply(CLAIMS)
        installation.serve()
        installation.load([{"id": n, "output": str(n)} for n in range(40)])
        assert stalled.wait(60)
        wait_until(lambda: installation.count("grading_grade") == 60, "the checks and half the verdicts are stored")

        # With judge calls in flight, nothing holds the database: a write to the same candidates goes through.
        installation.load([{"id": 39, "output": "39", "risk": "high"}])
        [worker] = [pid for pid, command in installation.children().items() if " worker " in command]
        os.kill(worker, signal.SIGKILL)
        installation.empty_broker()
        carry_on.set()
        wait_until(lambda: installation.count("grading_pendinggrading") == 0, "the restarted worker has finished")

    assert installation.sql("SELECT COUNT(*) FROM grading_grade GROUP BY subject_id, grader_id") == [(1,)] * 80
    assert installation.report()["decisions"] == {"ACCEPT": 40, "REJECT": 0, "HUMAN_REVIEW": 0}


def test_grade_command_shares_the_work_with_a_running_server(installation):
    with SimulatedJudge(script=lambda request: time.sleep(0.02) or "VERDICT: PASS", record=True) as judge:
        installation.endpoint(judge)
        installation.apply(CLAIMS)
        installation.serve()
        installation.load(records(1200, output="{}"))
        installation.run("grade", "shop")
        assert (installation.count("grading_grade"), len(judge.requests)) == (2400, 1200)


def test_killed_import_is_invisible_and_the_next_one_clears_it_away(installation):
    installation.apply()
    rows = installation.jsonl(records(30_000, label={"calm": {"a": "PASS"}}))
    importer = installation.start("import", "shop", rows)
    wait_until(lambda: installation.count("cases_candidate"), "the import is under way")
    installation.kill(importer)
    assert installation.report()["candidates"] == 0
    assert installation.load(records(5))["added"] == installation.count("cases_candidate") == 5
    assert installation.count("reviews_label") == 0
