"""The review and dispute pages in Chromium, by keyboard alone."""

import re

import pytest
from playwright.sync_api import expect

from reviewapp.reviews.models import Flag, Label, Ruling, Seat
from tests.promises.test_exactly_n import lapse_leases
from tests.support import real_items
from tests.support.commands import RUBRIC, records
from tests.support.installation import PASSWORD
from tests.support.pages import open_as, sign_in, submit_with

pytestmark = pytest.mark.any_database

DESK = "/p/shop/queues/q/review/"


def stored(*columns):
    return list(Label.objects.order_by("id").values_list(*columns))


def highlighted(page, name):
    return page.evaluate("name => [...CSS.highlights.get(name) ?? []].map(String)", name)


def assert_all_in_view(page):
    for part in (*page.locator(".outputs .part").all(), *page.locator("[data-claim]").all()):
        expect(part).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".panel-foot .primary")).to_be_in_viewport(ratio=1)


def rule_all(browser, site, keys_for):
    """Returns how many items were ruled on."""
    page, items = open_as(browser, site, site.lead, "/p/shop/disputes/next/"), 0
    while open_claims := page.locator("[name=rule]").count():
        assert not re.search(r"\br[12]\b", page.locator(".panel").inner_text())
        with page.expect_navigation():
            page.keyboard.type(f"{keys_for(page)}wSettled in a test.\n" * open_claims)
        items += 1
    expect(page.get_by_text("No open disputes")).to_be_visible()
    assert page.problems == []
    return items


def test_mtrag_conversations_with_evidence_on_an_ordered_scale(browser, site):
    """The scripted reviewers replay the lowest and the highest rating that the study's annotators gave."""

    def ratings(record, claim):
        return sorted(rating["value"] for rating in record["ratings"][claim["key"]].values() if "value" in rating)

    def split_claims(record):
        return sum(ratings(record, c)[0] < "3" <= ratings(record, c)[-1] for c in real_items.MTRAG_CLAIMS)

    chosen = [record for record in real_items.mtrag_records() if split_claims(record) and record["evidence"]][:3]
    site.apply(real_items.MTRAG_CLAIMS)
    site.load(chosen)
    site.queue()
    for person, end in ((site.r1, 0), (site.r2, -1)):
        page = open_as(browser, site, person, DESK)
        for _ in chosen:
            [record] = [r for r in chosen if r["output"] == person.next()["item"]["output"]]
            assert_all_in_view(page)
            assert record["id"] not in page.content()
            expect(page.locator(".passage")).to_have_count(len(record["evidence"]))
            for claim in real_items.MTRAG_CLAIMS:
                page.keyboard.type(ratings(record, claim)[end])
            for key in ("c", "Tab", "Enter"):
                page.keyboard.press(key)
            submit_with(page, "")
        assert page.problems == []
    assert {source for quote, source in stored("quote", "quoted_from") if quote} == {"evidence"}

    assert rule_all(browser, site, lambda page: "3") == 3
    assert list(Ruling.objects.values_list("value", "cause")) == [("3", "unclear_rubric")] * sum(
        map(split_claims, chosen)
    )


def test_llmbar_pairs_with_sides_drawn_for_each_seat(browser, site):
    chosen = real_items.llmbar_records()[:6]
    site.apply(real_items.LLMBAR_CLAIMS)
    site.load(chosen)
    site.queue()

    def key_for_the_better(page):
        first = page.locator("[data-source=output] .written").text_content().strip()
        better = [(r["output"], r["rival"]["output"])[r["meta"]["better"] - 1].strip() for r in chosen]
        return "1" if first in better else "2"

    for person in (site.r1, site.r2):
        page = open_as(browser, site, person, DESK)
        for _ in chosen:
            assert "system-" not in page.content()
            submit_with(page, key_for_the_better(page) if person is site.r1 else "3")
    assert rule_all(browser, site, key_for_the_better) == 6
    published = ["AB"[record["meta"]["better"] - 1] for record in chosen]
    for verdicts in (Label.objects.filter(member__name="r1"), Ruling.objects.all()):
        assert list(verdicts.order_by("subject").values_list("value", flat=True)) == published


def test_tau_traces_of_62_messages_without_their_verdicts(browser, site):
    runs = real_items.tau_records()
    chosen = [runs[0], next(run for run in runs[1:] if run["state"]["reward_info"] and run["meta"]["reward"])]
    site.apply(real_items.TAU_CLAIMS)
    site.load(chosen)
    site.queue()
    sent = []
    for person, keys in ((site.r1, "1"), (site.r2, "2q")):
        page = open_as(browser, site, person, "/")
        page.on("response", lambda response: sent.append(response))
        page.goto(site.url + DESK)
        lengths = set()
        for _ in chosen:
            assert_all_in_view(page)
            lengths.add(page.locator("[data-source=trace] h2 span").inner_text().split()[0])
            page.keyboard.type("/airline agent policy\n")
            page.keyboard.press("Escape")
            submit_with(page, keys + "c")
        assert "62" in lengths
    bodies = "".join(response.text() for response in sent if "/static/" not in response.url)
    secrets = ["reward", "gt_data_hash", *(run["state"]["task"]["instruction"][:60] for run in chosen)]
    assert [secret for secret in secrets if secret in bodies] == []

    def adopt_the_failing_label(page):
        assert "Airline Agent Policy" in highlighted(page, "quote")[0]
        return "2"

    assert rule_all(browser, site, adopt_the_failing_label) == 2
    assert set(Ruling.objects.values_list("value", "reason", "rationale")) == {
        ("FAIL", "unconfirmed", "Settled in a test.")
    }


def test_cold_page_with_the_longest_trace_weighs_under_60_kb(browser, site):
    site.apply(real_items.TAU_CLAIMS + RUBRIC)
    site.load([max(real_items.tau_records(), key=lambda run: len(str(run["trace"])))])
    site.queue()
    page = open_as(browser, site, site.r1, DESK)
    fetched = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    # Asked for again through the product's own middleware: the test server sends static files past it.
    replies = [site.r1.pages.get(url, headers={"Accept-Encoding": "gzip"}) for url in (DESK, *fetched)]
    assert len(replies) >= 8
    assert {reply.status_code for reply in replies} == {200}
    assert 30_000 < sum(len(reply.getvalue()) for reply in replies) <= 60_000


@pytest.fixture
def page(browser, site):
    site.load(records(4))
    site.queue("--overlap", 1)
    return open_as(browser, site, site.r1, DESK)


def test_reasons_notes_and_what_was_missing_take_one_round_trip(page):
    requests = []
    page.on("request", lambda request: "/static/" in request.url or requests.append(request.method))
    page.keyboard.type("2\n")
    expect(page.get_by_text("Choose a reason.")).to_be_visible()
    page.keyboard.type("wnOnly 1 of 2 answered.\nc\nx")
    expect(page.get_by_placeholder("What was missing?")).to_be_focused()
    submit_with(page, "The first message.")
    assert (requests, [bool(quote) for (quote,) in stored("quote")]) == (["POST"], [True, False])
    assert stored("value", "reason", "note") == [
        ("FAIL", "incomplete", "Only 1 of 2 answered."),
        ("UNKNOWN", "", "The first message."),
    ]


def test_held_keys_label_nothing_further(page):
    for key in ("1", "1", "1"):
        page.keyboard.down(key)
    page.keyboard.up("1")
    expect(page.locator(":checked")).to_have_count(1)
    page.keyboard.down("1")
    page.keyboard.down("Enter")
    expect(page.get_by_text("You have labelled 1")).to_be_visible()
    for key in ("1", "1", "Enter"):
        page.keyboard.down(key)
    expect(page.locator(":checked")).to_have_count(0)
    assert len(stored("id")) == 2


def test_skip_flag_guide_going_back_and_the_verdict(page):
    first = page.locator("[data-source=output] .formatted").inner_text()
    submit_with(page, "11")
    page.keyboard.type("g")
    expect(page.get_by_role("heading", name="Guidance and examples")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.type("fIt is garbled.\n")
    expect(page.get_by_text("Flagged.")).to_be_visible()
    page.keyboard.type("s")
    expect(page.get_by_text("Flagged.")).to_have_count(0)
    page.keyboard.type("b")
    expect(page.get_by_text("Leave as it is")).to_be_visible()
    submit_with(page, "s", enter=False)
    page.keyboard.type("b")
    expect(page.get_by_role("radio", name="Pass").first).to_be_checked()
    expect(page.locator("[data-source=output] .formatted")).to_have_text(first)
    submit_with(page, "2q")
    expect(page.get_by_text("✓ Corrected")).to_be_visible()
    page.once("dialog", lambda question: question.accept())
    page.keyboard.type("v")
    expect(page.locator("#popup .opinion").first).to_contain_text("Fail")
    assert (Flag.objects.get().note, [value for (value,) in stored("value")]) == (
        "It is garbled.",
        ["PASS", "PASS", "FAIL", "PASS"],
    )
    assert page.problems == []


def test_draft_survives_a_reload_a_new_sign_in_and_the_loss_of_its_seat(page, site):
    site.run("user", "add", "r1", "--project", "shop", "--role", "reviewer", "--password-stdin", stdin=PASSWORD)
    page.keyboard.type("2qc\nnHalf way")
    page.reload()
    sign_in(page, "r1")
    lapse_leases()
    site.r2.label_all()
    page.reload()
    expect(page.get_by_text("has passed to someone else")).to_be_visible()
    expect(page.get_by_label("Note on relevance")).to_have_value("Half way")
    assert highlighted(page, "quote")[0].startswith("Answer")
    submit_with(page, "1")
    expect(page.get_by_text("stored, but not counted")).to_be_visible()
    assert stored("value", "reason", "note", "standing")[-2] == ("FAIL", "off_topic", "Half way", "late")
    assert (page.evaluate("localStorage.length"), Seat.objects.filter(member__name="r1").count()) == (0, 0)


def test_failed_submit_keeps_the_form_and_sends_it_again_by_itself(page, site):
    page.route("**/review/", lambda route: route.fulfill(status=502), times=1)
    page.keyboard.type("11\n")
    expect(page.get_by_text("the server did not confirm it")).to_be_visible()
    expect(page.locator(":checked")).to_have_count(2)
    expect(page.get_by_text("You have labelled 1")).to_be_visible()

    site.run("user", "add", "r1", "--project", "shop", "--role", "reviewer", "--password-stdin", stdin=PASSWORD)
    page.keyboard.type("11\n")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in").click()
    sign_in(opened.value, "r1")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_text("You have labelled 2")).to_be_visible()
    assert len(stored("id")) == 4


def test_current_statement_is_highlighted_and_a_phone_shows_one_at_a_time(browser, site):
    site.apply([{"key": "true", "question": "Is it true?", "each": "output"}])
    site.load([{"input": "Tell me. " * 300, "output": "The sky is **blue**. Grass is red."}])
    site.queue()
    page = open_as(browser, site, site.r1, DESK)
    assert highlighted(page, "statement")[0].startswith("The sky is blue")
    page.set_viewport_size({"width": 390, "height": 844})
    for statement in ("The sky is blue", "Grass is red"):
        expect(page.locator("[data-claim]:visible")).to_contain_text(statement)
        assert highlighted(page, "statement")[0].startswith(statement)
        expect(answer := page.get_by_role("radio", name="Pass")).to_be_in_viewport()
        page.wait_for_timeout(400)
        answer.dblclick()
        expect(page.locator(":checked")).to_have_count(1 + (statement == "Grass is red"))
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_text("You are done here")).to_be_visible()
