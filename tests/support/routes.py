"""Every route, and who may use it."""

from django.db import transaction
from django.urls import get_resolver, reverse

EVERYONE = {"lead", "r1", "auditor", "viewer"}
READERS = {"lead", "auditor", "viewer"}
LABELLERS = {"lead", "r1", "auditor"}
# Each route, with a method, and the members who may use it.
PROJECT_ROUTES = [
    ("dashboard", "get", EVERYONE),
    ("queues", "get", LABELLERS),
    *(("draw", method, {"lead"}) for method in ("get", "post")),
    ("extend", "post", {"lead"}),
    *((name, "get", READERS) for name in ("download", "items", "audits", "audit")),
    *(("plan_audit", method, {"lead", "auditor"}) for method in ("get", "post")),
    *((name, "post", {"lead", "auditor"}) for name in ("audits", "audit")),
    ("review", "get", LABELLERS),
    ("review", "post", {"r1"}),
    ("disputes", "get", {"lead"}),
    ("dispute", "get", {"lead"}),
    ("dispute", "post", {"lead"}),
    ("reveal", "post", {"lead"}),
    ("grading", "get", {"lead"}),
    ("grading", "post", {"lead"}),
    ("progress", "get", {"lead"}),
    ("candidates", "get", {"lead"}),
    ("withheld", "get", {"lead"}),
    ("withheld", "post", {"lead"}),
    ("candidate", "get", {"lead"}),
    ("candidate", "post", {"lead"}),
    ("prompts", "get", {"lead"}),
    ("candidates", "post", {"lead"}),
    *((name, method, {"lead"}) for name in ("queue", "second_look", "flag", "person") for method in ("get", "post")),
    *((name, "get", {"lead"}) for name in ("settled", "conflicts", "flags", "next_dispute", "rubric", "people")),
    *((name, "post", {"lead"}) for name in ("one_more", "change_claim", "set_lesson")),
    *((name, "get", LABELLERS) for name in ("own_labels", "own_rulings")),
    ("recall", "post", LABELLERS),
    ("guide", "get", {"r1"}),
    *((name, "post", {"r1"}) for name in ("skip", "raise_flag", "hold", "verdicts")),
    ("api:dispute", "get", {"lead"}),
    ("api:disputes", "get", {"lead"}),
    ("api:next", "post", LABELLERS),
    *((f"api:{name}", "post", {"r1"}) for name in ("labels", "correction", "skip", "flag", "verdicts")),
    *((f"api:{name}", "post", {"lead"}) for name in ("records", "reveal", "ruling", "next_dispute", "one_more")),
    ("api:report", "get", READERS),
]
OTHER_ROUTES = {"home", "health", "login", "logout", "set_password", "enter_demo", "api:schema", "api:unknown"}


def routes():
    return {
        ":".join(filter(None, (door.namespace, route.name))): list(route.pattern.converters)
        for door in get_resolver().url_patterns
        for route in door.url_patterns
    }


def call(client, name, method, ids, **body):
    """Whatever it changes is undone."""
    as_json = {"content_type": "application/json"} if name.startswith("api:") and method == "post" else {}
    path = reverse(name, kwargs={key: ids[key] for key in routes()[name]})
    with transaction.atomic():
        posted = {"seat": ids["seat"], **body} if method == "post" else {}
        response = getattr(client, method)(path, posted, **as_json)
        transaction.set_rollback(True)
    return response
