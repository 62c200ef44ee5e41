"""Promises 2 and 3 against a real server with two web workers."""

import random
from concurrent.futures import ThreadPoolExecutor

from tests.support.commands import FAILING, PASSING, records
from tests.support.installation import wait_until

ITEMS, OVERLAP = 60, 3


def test_eight_reviewers_at_once_leave_exactly_n_labels_from_n_people(installation):
    installation.apply()
    installation.load(records(ITEMS))
    installation.queue("--overlap", OVERLAP)
    installation.serve()
    wait_until(lambda: sum("gunicorn" in c for c in installation.children().values()) == 3, "both web workers are up")

    def hire(number):
        installation.run("user", "add", f"r{number}", "--project", "shop", "--role", "reviewer")
        return installation.api(f"r{number}")

    def review(number, api):
        """Every request is sent twice at once, as a double click or a retry would."""
        rng, stored = random.Random(number), 0
        with ThreadPoolExecutor(2) as twins:
            while True:
                offers = list(twins.map(lambda _: api.post("projects/shop/queues/q/next"), range(2)))
                assert {offer.status_code for offer in offers} <= {200, 204}
                seats = {offer.json()["seat"] for offer in offers if offer.status_code == 200}
                if not seats:
                    return stored
                [seat] = seats
                sending = [(f"seats/{seat}/labels", {"labels": rng.choice([PASSING, FAILING])})] * 2
                replies = twins.map(lambda request: api.post(request[0], json=request[1]).status_code, sending)
                assert sorted(replies) == [200, 201]
                stored += 1

    with ThreadPoolExecutor(8) as pool:
        acknowledged = sum(pool.map(review, range(8), list(pool.map(hire, range(8)))))
    # Killed outright, so only what was committed before it was acknowledged can remain.
    installation.kill(installation.server)

    assert acknowledged == ITEMS * OVERLAP
    per_claim = installation.sql(
        "SELECT COUNT(*), COUNT(DISTINCT member_id), COUNT(DISTINCT value) FROM reviews_label"
        " GROUP BY subject_id, claim_id"
    )
    assert [row[:2] for row in per_claim] == [(OVERLAP, OVERLAP)] * (ITEMS * len(PASSING))
    assert installation.count("reviews_dispute") == sum(values > 1 for _, _, values in per_claim)
