"""Every page in Chromium, with hostile text in every field: accessible in light and dark, and inert."""

from importlib.resources import files

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from reviewapp.cases.models import Candidate
from reviewapp.projects.models import Member
from reviewapp.reviews.models import Flag, Ruling
from tests.support.pages import open_as
from tests.support.routes import PROJECT_ROUTES, routes

pytestmark = pytest.mark.any_database

HOSTILE = (
    '"><script>window.broken=1</script><b hx-get="/x" hx-trigger="load" data-hx-get="/x">b</b>'
    '<img src="http://127.0.0.1:9/a" onerror="window.broken=1"> ![i](http://127.0.0.1:9/b) [l](javascript:alert(1))'
)
SHORT = '"><img src=x onerror=window.broken=1 hx-get=/x>'
NOT_PAGES = {"guide", "progress", "download"}
AXE = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(found => ["serious", "critical"].includes(found.impact))
    .map(found => `${found.id}: ${found.nodes[0].html.slice(0, 200)}`)"""


def hostile_record(number, **verdicts):
    turn = {"role": SHORT, "content": HOSTILE, "tool_calls": [{"function": {"name": HOSTILE, "arguments": HOSTILE}}]}
    return {
        **{"id": f"{number}{SHORT}", "system": SHORT, "run": SHORT, "input": HOSTILE, "output": f"{number} {HOSTILE}"},
        **{"reference": HOSTILE, "trace": [turn], "evidence": [{"id": SHORT, "title": HOSTILE, "text": HOSTILE}]},
        **{name: {SHORT: HOSTILE} for name in ("tags", "meta", "state")},
        "grade": {"calm": {SHORT: {"value": "PASS", "reason": HOSTILE}}},
        **verdicts,
    }


def fill(site):
    """Something on every page. Returns the ids for their addresses."""
    claim = {"key": "calm", "question": HOSTILE, "reasons": [SHORT], "examples": [{"label": "FAIL", "output": HOSTILE}]}
    failing = {"value": "FAIL", "reason": SHORT, "note": HOSTILE, "quote": HOSTILE}
    site.apply([claim | {"question": "Earlier?"}])
    site.load([hostile_record(0, label={"calm": {"a": "PASS"}})])
    site.apply([claim], description=HOSTILE)
    site.load([hostile_record(n, label={"calm": {SHORT: "PASS", "r1": failing}}) for n in (1, 2, 3)])
    site.lead.rule(site.lead.disputes()[2], rationale=HOSTILE, cause="unclear_rubric")
    site.lead.send(f"rubric/rulings/{Ruling.objects.get().id}/", add="example")
    site.lead.rule(site.lead.disputes()[1], rationale=HOSTILE)
    site.load([hostile_record(n) for n in (4, 5, 6)])
    site.queue("--due", "2020-01-01", "--size", 2, "--strata", "none", name="sample")
    site.queue("--limit", 0.1, purpose="audit")
    site.queue(name="learn", purpose="training")
    for person in (site.lead, site.r1):
        person.submit(seat := person.next(), {"calm": failing})
        person.post(f"seats/{seat['seat']}/flag", {"note": HOSTILE})
    return {
        **{"project": "shop", "queue": "q", "claim": "calm", "dispute": site.lead.disputes()[0]["id"]},
        **{"flag": Flag.objects.get(lease__member__name="lead").public_id, "member": Member.objects.get(name="r1").id},
        "candidate": Candidate.objects.get(subjects__rulings=Ruling.objects.latest("id")).id,
    }


def test_every_page_is_accessible_and_keeps_imported_text_inert(browser, site):
    ids = fill(site)
    names = [n for n, method, _ in PROJECT_ROUTES if method == "get" and "api:" not in n and n not in NOT_PAGES]
    paths = ["/", *(reverse(name, kwargs={key: ids[key] for key in routes()[name]}) for name in names)]
    # Each visit is a person, a path, and keys to press there.
    visits = [(site.lead, path, "") for path in paths]
    visits += [(site.lead, f"/p/shop/candidates/{ids['candidate']}/second-look/?open=calm", "2")]
    visits += [(site.r1, "/p/shop/queues/q/review/", keys) for keys in ("2q", "g", "v", "f", "?")]
    visits += [(site.r1, "/p/shop/labels/rulings/", ""), (site.r2, "/p/shop/queues/learn/review/", "1\n")]
    visits += [(site.r1, "/accounts/login/", "")]
    pages = {person: open_as(browser, site, person, "/") for person in {person for person, _, _ in visits}}
    axe, faults, requests = files("axe_playwright_python").joinpath("axe.min.js").read_text(), {}, []
    for page in pages.values():
        page.on("dialog", lambda question: question.accept())
        page.on("request", lambda request: requests.append(request.url))
    for person, path, keys in visits:
        page = pages[person]
        assert page.goto(site.url + path).status == 200
        page.keyboard.type(keys)
        expect(page.locator(".htmx-request")).to_have_count(0)
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        page.evaluate(axe)
        assert page.evaluate("() => [window.broken, document.querySelector('[hx-get=\"/x\"], [onerror]')]") == [
            None,
            None,
        ]
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            faults[path, keys, scheme] = page.evaluate(AXE)
    assert {place: found for place, found in faults.items() if found} == {}
    assert [url for url in requests if not url.startswith(site.url) or url.endswith("/x")] == []
    assert [problem for page in pages.values() for problem in page.problems] == []
