"""Four checks, a judge behind a 200 ms endpoint, and the pages that show the results."""

import json
import time

from benchmarks import reviewing, workload
from benchmarks.timing import page_time, seconds, timed
from reviewapp.demo.simulator import SimulatedJudge

LATENCY, CONCURRENCY, MAX_JUDGED = 0.2, 32, 5000
SCHEMA = {
    "type": "object",
    "required": ["message", "citations"],
    "properties": {"message": {"type": "string"}, "citations": {"type": "array", "items": {"type": "string"}}},
}
CHECKS = [
    {"key": "shape", "hard": True, "check": {"type": "json_schema", "schema": SCHEMA}},
    {"key": "cites", "check": {"type": "subset", "path": "output.citations", "value_from": "evidence[].id"}},
    {"key": "order", "check": {"type": "tool_order", "first": "verify", "then": "cancel"}},
    {"key": "words", "check": {"type": "prohibited", "path": "output.message", "terms": ["guarantee", "stupid"]}},
]
JUDGED = [{"key": "relevant", "question": "Is it relevant?", "judge": {"endpoint": "local", "model": "m"}}]
PAGES = {
    "Explorer": "candidates/",
    "Explorer, by claim outcome": "candidates/?claim=order&outcome=FAIL",
    "Explorer, text that matches nothing": "candidates/?text=nowhere+at+all",
    "One candidate": "candidates/1/",
    "Grading page": "grading/",
}


def _agent_records(count):
    """About one in twenty fails each of the first three checks."""
    for record in workload.records(count):
        number = record["id"]
        reply = {"message": record["output"], "citations": ["d1" if number % 19 else "d9"] if number % 23 else None}
        tools = ["verify", "cancel"] if number % 17 else ["cancel"]
        trace = [
            {"role": "assistant", "tool_calls": [{"function": {"name": tool, "arguments": "{}"}}]} for tool in tools
        ]
        yield record | {"output": json.dumps(reply), "trace": trace, "grade": None}


def measure(app, size):
    app.apply(CHECKS)
    app.load(workload.write(app.folder / "records.jsonl", _agent_records(size)))
    took = seconds(lambda: app.run("grade", "shop"))
    assert app.count("grading_grade") == 4 * size
    yield "`grade`, four checks", f"{size / took:,.0f} candidates a second"

    arrivals = []

    def slowly(request):
        arrivals.append(time.perf_counter())
        time.sleep(LATENCY)
        return '{"reason": "It answers the question.", "verdict": "PASS"}'

    judged = min(size, MAX_JUDGED)
    with SimulatedJudge(script=slowly) as judge:
        app.endpoint(judge, "--concurrency", CONCURRENCY)
        app.apply(JUDGED, "judged")
        app.load(workload.write(app.folder / "judged.jsonl", _agent_records(judged)), project="judged")
        yield "`grade --estimate`, up to 5,000", timed(lambda: app.run("grade", "judged", "--estimate"))
        took = seconds(lambda: app.run("grade", "judged"))
    assert len(arrivals) == judged
    ideal, calling = judged * LATENCY / CONCURRENCY, arrivals[-1] + LATENCY - arrivals[0]
    yield "Judge, up to 5,000: share of the limit, first call to last", f"{ideal / calling:.0%}"
    yield "The same, for the whole command", f"{ideal / took:.0%}"

    app.add_user("lead", "lead")
    app.serve()
    client = reviewing.signed_in(app, "lead")
    for name, path in PAGES.items():
        yield name, page_time(client, f"/p/shop/{path}")
