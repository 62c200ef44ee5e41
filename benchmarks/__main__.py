"""python -m benchmarks [SIZE...] prints a Markdown table. TEST_DATABASE_URL and TEST_REDIS_URL work as for tests."""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import grading, reviewing, workload
from benchmarks.timing import milliseconds, page_time, seconds, timed
from tests.support.installation import Installation

PAGES = {
    "Dashboard": "",
    "Queues page": "queues/",
    "Disputes page": "disputes/",
    "People page": "people/",
    "Rubric page": "rubric/",
    "Explorer, with every candidate in a queue": "candidates/",
}


def measure(app, size):
    app.apply(workload.CLAIMS)
    source = workload.write(app.folder / "records.jsonl", workload.records(size, labelled=size // 100))
    yield "`import`", timed(lambda: app.load(source))
    yield "`import` of the same file again", timed(lambda: app.load(source))
    yield "`queue add`, 1,000 items", timed(lambda: app.queue("--size", 1000, name="sample"))
    yield "`queue add`, every candidate", timed(app.queue)
    yield "`report --json`", timed(app.report)

    names = [f"r{number}" for number in range(8)]
    for name in names:
        app.add_user(name, "lead")
    yield "`serve`, until ready", timed(app.serve)
    clients, api = [reviewing.signed_in(app, name) for name in names], app.api("r0")
    yield "Submit and next item, page", milliseconds(reviewing.through_page(clients[0], lambda done: done < 200))
    yield "Next item and submit, API (two calls)", milliseconds(reviewing.through_api(api, 100))
    with ThreadPoolExecutor(8) as pool:
        took = seconds(lambda: list(pool.map(reviewing.through_page, clients, [lambda done: done < 60] * 8)))
    yield "8 reviewers at once", f"{8 * 60 / took:.0f} a second"
    for name, path in PAGES.items():
        yield name, page_time(clients[0], f"/p/shop/{path}")
    yield "Report, API", page_time(api, "projects/shop/report")
    batch = list(workload.records(1000, first=size))
    yield "1,000 records, API", timed(lambda: api.post("projects/shop/records", json=batch).raise_for_status())

    more = workload.write(app.folder / "more.jsonl", workload.records(30_000, first=2 * size))
    importer = app.start("import", "shop", more)
    times = reviewing.through_page(clients[1], lambda _: importer.poll() is None)
    assert importer.wait() == 0
    yield "Submit during an import of 30,000, p95", milliseconds(times, 95)


def main(sizes):
    os.environ.update(DATABASE_URL="", REDIS_URL="")
    rows = {}
    for size in sizes:
        for suite in (measure, grading.measure):
            with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as app:
                for name, result in suite(app, size):
                    print(f"{size:,}: {name}: {result}", file=sys.stderr)
                    rows.setdefault(name, []).append(result)
    print("| Candidates |", " | ".join(f"{size:,}" for size in sizes), "|\n|---|" + "---|" * len(sizes))
    for name, results in rows.items():
        print(f"| {name} |", " | ".join(results), "|")


main([int(size) for size in sys.argv[1:]] or [1000, 100_000])
