import re

import pytest
from django.test import Client
from django.urls import get_resolver, reverse
from drf_spectacular.validation import validate_schema

from reviewapp.accounts.models import Token
from reviewapp.cases.models import Candidate
from tests.support.commands import records
from tests.support.doors import Person

EVERYONE = {"lead", "r1", "auditor", "viewer"}
LABELLERS = {"lead", "r1", "auditor"}
# Each route, with a method, and the members who may use it.
PROJECT_ROUTES = [
    ("dashboard", "get", EVERYONE),
    ("queues", "get", LABELLERS),
    ("queues", "post", {"lead"}),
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
    ("api:dispute", "get", {"lead"}),
    ("api:records", "post", {"lead"}),
    ("api:next", "post", LABELLERS),
    ("api:labels", "post", {"r1"}),
    ("api:disputes", "get", {"lead"}),
    ("api:reveal", "post", {"lead"}),
    ("api:ruling", "post", {"lead"}),
    ("api:report", "get", {"lead", "auditor", "viewer"}),
]
OTHER_ROUTES = {"home", "health", "login", "logout", "set_password", "enter_demo", "api:schema", "api:unknown"}


def routes():
    return {
        ":".join(filter(None, (door.namespace, route.name))): list(route.pattern.converters)
        for door in get_resolver().url_patterns
        for route in door.url_patterns
    }


def test_every_route_is_accounted_for():
    assert routes().keys() == {name for name, _, _ in PROJECT_ROUTES} | OTHER_ROUTES


@pytest.mark.parametrize(("name", "method", "allowed"), PROJECT_ROUTES)
def test_route_admits_only_its_roles(shop, name, method, allowed):
    shop.load(records(2, label={"calm": {"a": "PASS", "b": "FAIL"}}))
    shop.queue()
    shop.apply(project="other")
    shop.outsider = Person("outsider", "lead", "other")
    ids = {"project": "shop", "queue": "q", "seat": shop.r1.next()["seat"], "dispute": shop.lead.disputes()[0]["id"]}
    ids["candidate"] = Candidate.objects.first().id
    path = reverse(name, kwargs={key: ids[key] for key in routes()[name]})

    def call(client):
        as_json = {"content_type": "application/json"} if name.startswith("api:") and method == "post" else {}
        return getattr(client, method)(path, {"seat": ids["seat"]}, **as_json)

    people = {who: getattr(shop, who) for who in (*EVERYONE, "outsider")}
    statuses = {who: call(p.api if name.startswith("api:") else p.pages).status_code for who, p in people.items()}
    assert {who for who, status in statuses.items() if status not in (403, 404)} == allowed
    assert statuses["outsider"] == 404
    stranger = call(Client())
    assert stranger.status_code == 401 if name.startswith("api:") else stranger.url.startswith("/accounts/login/")


def test_reviewer_is_sent_from_the_dashboard_to_the_queues(shop):
    assert shop.r1.pages.get("/p/shop/").url == "/p/shop/queues/"


def test_child_id_is_not_reachable_through_another_project(shop):
    shop.load(records(1, label={"calm": {"a": "PASS", "b": "FAIL"}}))
    shop.apply(project="other")
    Person("lead", "lead", "other")
    assert shop.lead.pages.get(f"/p/other/disputes/{shop.lead.disputes()[0]['id']}/").status_code == 404
    assert shop.lead.pages.get(f"/p/other/candidates/{Candidate.objects.get().id}/").status_code == 404


def test_new_role_takes_effect_on_a_seat_already_held(shop):
    shop.load(records(1))
    shop.queue()
    seat = shop.r1.next()
    shop.run("user", "add", "r1", "--project", "shop", "--role", "viewer")
    assert shop.r1.submit(seat).status_code == 403


def test_sign_in_with_a_password(shop):
    shop.run("user", "add", "new", "--project", "shop", "--role", "reviewer", "--password-stdin", stdin="two words\n")
    assert Client().post("/accounts/login/", {"username": "new", "password": "wrong"}).status_code == 200
    assert "shop" in Client().post("/accounts/login/", {"username": "New", "password": "two words"}, follow=True).text


def test_set_password_link_works_once(shop):
    link = re.search(r"/accounts/\S+", shop.run("user", "add", "new", "--project", "shop", "--role", "lead").out)[0]
    browser = Client()
    form = dict.fromkeys(("new_password1", "new_password2"), "a long password")
    assert "Your projects" in browser.post(browser.get(link).url, form, follow=True).text
    assert "no longer works" in Client().get(link, follow=True).text


def test_token_is_printed_alone_and_stored_as_a_hash(shop):
    [secret] = shop.run("token", "viewer").out.splitlines()
    for token, status in ((secret, 200), (secret + "x", 401), (Token.objects.latest("id").digest, 401)):
        assert (
            Client().get("/api/v1/projects/shop/report", headers={"Authorization": f"Bearer {token}"}).status_code
            == status
        )
    assert Client().get(f"/accounts/enter/{secret}/").status_code == 404
    assert "no user 'nobody'" in shop.refused("token", "nobody")


def test_pages_refuse_a_post_without_a_csrf_token(shop):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(shop.lead.user)
    assert "out of date" in browser.post("/p/shop/queues/", {}).text


def test_schema_is_valid_and_lists_every_api_route(db):
    schema = Client().get("/api/v1/schema").json()
    validate_schema(schema)
    assert len(schema["paths"]) == sum(name.startswith("api:") for name, _, _ in PROJECT_ROUTES)
