"""Reviewers with no think time. Each function returns the seconds that every step took."""

import re
import time

import httpx

from benchmarks.workload import ANSWERS
from tests.support.installation import PASSWORD

DESK = "/p/shop/queues/q/review/"


def signed_in(installation, name):
    client = httpx.Client(base_url=installation.url, timeout=120, trust_env=False)
    client.get("/accounts/login/")
    form = {"username": name, "password": PASSWORD, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
    assert client.post("/accounts/login/", data=form).status_code == 302
    return client


def through_page(client, keep_going):
    page, times = client.get(DESK).text, []
    form = {f"{key}.value": "PASS" for key in ANSWERS} | {"csrfmiddlewaretoken": client.cookies["csrftoken"]}
    while keep_going(len(times)) and (seat := re.search(r'name="seat" value="(\w+)"', page)):
        start = time.perf_counter()
        page = client.post(DESK, data=form | {"seat": seat[1]}, headers={"HX-Request": "true"}).raise_for_status().text
        times.append(time.perf_counter() - start)
    return times


def through_api(api, count):
    times = []
    for _ in range(count):
        start = time.perf_counter()
        seat = api.post("projects/shop/queues/q/next").json()["seat"]
        api.post(f"seats/{seat}/labels", json={"labels": ANSWERS}).raise_for_status()
        times.append(time.perf_counter() - start)
    return times
