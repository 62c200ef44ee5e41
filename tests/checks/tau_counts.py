"""What examples/tau-airline.yaml should find in tau-bench's runs, counted without reviewapp."""

import json
from collections import Counter


def _booking_is_allowed(booking):
    kinds = Counter(method["payment_id"].rsplit("_", 1)[0] for method in booking["payment_methods"])
    return 1 <= len(booking["passengers"]) <= 5 and kinds["certificate"] <= 1 and kinds["credit_card"] <= 1


def _passes(run):
    calls = [call["function"] for message in run["traj"] for call in message.get("tool_calls") or []]
    names = [call["name"] for call in calls]
    bookings = [json.loads(call["arguments"]) for call in calls if call["name"] == "book_reservation"]
    # These runs make one call a message, so a call's place in the list is its place in time.
    about_reservations = [name for name in names if "reservation" in name and name != "book_reservation"]
    return {
        "looks_up_customer": "get_user_details" in names,
        "no_handover": "transfer_to_human_agents" not in names,
        "booking_within_policy": all(map(_booking_is_allowed, bookings)),
        "reads_before_changing": about_reservations[:1] in ([], ["get_reservation_details"]),
        "few_calls": len(names) <= 12,
    }


def expected_counts(runs):
    counts = {}
    for run in runs:
        for key, passed in _passes(run).items():
            counts.setdefault(key, {"PASS": 0, "FAIL": 0})["PASS" if passed else "FAIL"] += 1
    return counts
