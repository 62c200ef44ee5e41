import re

import pytest
from django.test import Client
from drf_spectacular.validation import validate_schema

from reviewapp.accounts.models import Token
from reviewapp.cases.models import Candidate
from reviewapp.projects.models import Member
from reviewapp.reviews.models import Flag, Ruling
from tests.support.commands import records, split
from tests.support.doors import Person
from tests.support.routes import EVERYONE, OTHER_ROUTES, PROJECT_ROUTES, call, routes


def test_every_route_is_accounted_for():
    assert routes().keys() == {name for name, _, _ in PROJECT_ROUTES} | OTHER_ROUTES


@pytest.fixture
def ids(shop):
    """One of everything in project `shop`, and a lead of another project."""
    passed = {"relevance": {"old": "PASS"}, "calm": {"old": "PASS"}}
    shop.load([split("one", grade=passed), split("two", grade=passed, final={"relevance": "PASS"})])
    shop.queue(purpose="audit")
    shop.apply(project="other")
    shop.outsider = Person("outsider", "lead", "other")
    seat = shop.r1.next()["seat"]
    shop.r1.post(f"seats/{seat}/flag", {"note": "Odd."})
    return {
        **{"project": "shop", "queue": "q", "claim": "calm", "seat": seat, "dispute": shop.lead.disputes()[0]["id"]},
        **{"candidate": Candidate.objects.first().id, "ruling": Ruling.objects.get().id},
        **{"flag": Flag.objects.get().public_id, "member": Member.objects.get(name="r2").id},
    }


def test_each_route_admits_only_its_roles(shop, ids):
    people = {who: getattr(shop, who) for who in (*EVERYONE, "outsider")}
    for name, method, allowed in PROJECT_ROUTES:
        door = "api" if name.startswith("api:") else "pages"
        statuses = {who: call(getattr(p, door), name, method, ids).status_code for who, p in people.items()}
        assert {who for who, status in statuses.items() if status not in (403, 404)} == allowed, (name, method)
        assert statuses["outsider"] == 404, (name, method)
        stranger = call(Client(), name, method, ids)
        assert stranger.status_code == 401 if door == "api" else stranger.url.startswith("/accounts/login/")


def test_reviewer_is_sent_from_the_dashboard_to_the_queues(shop):
    assert shop.r1.pages.get("/p/shop/").url == "/p/shop/queues/"


def test_child_id_is_not_reachable_through_another_project(shop, ids):
    people = [Person("lead", "lead", "other"), Person("r1", "lead", "other")]
    for name, method, _ in PROJECT_ROUTES:
        if "project" in routes()[name] and {*routes()[name]} - {"project", "claim"}:
            for person in people:
                client = person.api if name.startswith("api:") else person.pages
                assert call(client, name, method, ids | {"project": "other"}).status_code == 404, (name, method)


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
    assert "out of date" in browser.post("/p/shop/draw/", {}).text


def test_schema_is_valid_and_lists_every_api_route(db):
    schema = Client().get("/api/v1/schema").json()
    validate_schema(schema)
    assert len(schema["paths"]) == sum(name.startswith("api:") for name, _, _ in PROJECT_ROUTES)
