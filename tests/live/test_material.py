from threading import Thread

import pytest
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
from playwright.sync_api import expect

from tests.support.pages import open_page

pytestmark = pytest.mark.any_database

DESK = "/p/shop/queues/q/review/"
FILLER = "Nothing of note is said here.\n\n" * 60
RECORD = {
    "input": [{"role": ("user", "assistant")[n % 2], "content": f"Turn {n}. {FILLER[:300]}"} for n in range(23)],
    "output": "Refunds take **five days** [2]. Cards only.\n\n1. Open `Orders`\n2. Press Refund",
    "evidence": [
        {"text": f"Shipping is free. {FILLER}"},
        {"text": f"A refund takes a week. {FILLER * 7}Gift   Vouchers never expire. Ask us."},
    ],
    "trace": [{"role": "system", "content": f"{FILLER}Offer gift vouchers."}],
}


@pytest.fixture(scope="module")
def server(django_test_environment):
    """Serves the assets, and one review page as the product rendered it: these tests store nothing."""
    application = get_wsgi_application()

    def respond(environ, start_response):
        if environ["PATH_INFO"] != DESK:
            return application(environ, start_response)
        start_response("200 OK", list(server.desk.items()))
        return [server.desk.content]

    with ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler) as server:
        server.set_app(respond)
        Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def tab(browser):
    return open_page(browser, "about:blank")


@pytest.fixture
def page(tab, server, shop):
    shop.load([RECORD])
    shop.queue()
    server.desk = shop.r1.pages.get(DESK)
    tab.problems.clear()
    tab.set_viewport_size({"width": 1440, "height": 900})
    tab.goto(f"http://127.0.0.1:{server.server_port}{DESK}")
    tab.evaluate("() => { window.leaked = []; document.addEventListener('keydown', ({key}) => leaked.push(key)) }")
    yield tab
    assert tab.problems == []


def painted(page, name):
    return page.evaluate("name => [...CSS.highlights.get(name)].map(String)", name)


def start_quoting(page):
    page.evaluate("() => { window.quote = null; material.pickQuote(picked => window.quote = picked) }")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_output_stays_in_view_while_a_citation_is_followed(page):
    output, passage = page.locator("[data-source=output]"), page.get_by_text("A refund takes a week.")
    expect(output).to_be_in_viewport(ratio=1)
    expect(passage).to_be_hidden()
    page.get_by_role("link", name="[2]").press("Enter")
    expect(passage).to_be_in_viewport()
    expect(output).to_be_in_viewport(ratio=1)


def test_space_turns_the_page(page):
    press(page, "Space")
    expect(page.get_by_text("Shipping is free.")).not_to_be_in_viewport()
    press(page, "PageUp")
    expect(page.get_by_text("Shipping is free.")).to_be_in_viewport()


def test_find_goes_through_folds_and_its_match_can_be_quoted(page):
    page.keyboard.type("/gift vouchers")
    expect(page.get_by_text("1 of 2")).to_be_visible()
    expect(page.get_by_text("never expire")).to_be_in_viewport()
    expect(page.get_by_text("Turn 0.")).to_be_hidden()
    press(page, "Enter")
    expect(page.get_by_text("Offer gift vouchers.")).to_be_in_viewport()
    press(page, "Shift+Enter", "Escape")
    start_quoting(page)
    assert page.evaluate("quote") == {"text": "Gift   Vouchers never expire.", "source": "evidence"}
    assert page.evaluate("leaked") == []


def test_highlights_forgive_markdown_and_survive_as_written(page):
    entries = [
        {"text": "refunds take **five  days**"},
        {"text": "1. Open `Orders`\n2. Press"},
        {"text": "Cards only", "source": "trace"},
    ]
    assert page.evaluate("entries => material.highlight('statement', entries)", entries) == [True, True, False]
    assert painted(page, "statement") == ["Refunds take five days", "Open Orders\nPress"]
    press(page, "a")
    expect(page.get_by_text("**five days**")).to_be_visible()
    assert painted(page, "statement") == ["Refunds take **five days**", "1. Open `Orders`\n2. Press"]
    page.evaluate("material.highlight('quote', [{text: 'never expire', source: 'evidence'}], true)")
    expect(page.get_by_text("never expire")).to_be_in_viewport()


def test_quote_is_picked_by_keyboard_alone(page):
    start_quoting(page)
    press(page, "1", "Shift+ArrowDown", "Enter")
    assert page.evaluate("quote") == {"text": "Refunds take five days [2]. Cards only.", "source": "output"}
    start_quoting(page)
    press(page, "Tab", "Tab", "j", "k", "Enter")
    assert page.evaluate("quote") == {"text": "A refund takes a week.", "source": "evidence"}
    start_quoting(page)
    press(page, "Escape")
    assert page.evaluate("[quote, leaked]") == [None, []]


def test_selection_is_quoted_even_after_a_tap_clears_it(page):
    page.locator(".formatted strong").select_text()
    page.locator(".top").dispatch_event("pointerdown")
    page.evaluate("getSelection().removeAllRanges()")
    start_quoting(page)
    assert page.evaluate("quote") == {"text": "five days", "source": "output"}


def test_phone_needs_no_keys(page):
    page.set_viewport_size({"width": 390, "height": 844})
    assert page.locator(".material").evaluate("material => material.scrollWidth") <= 390
    start_quoting(page)
    page.locator(".formatted code").click()
    page.locator(".material").get_by_role("button", name="Attach").click()
    assert page.evaluate("quote.text") == "Open Orders"
    page.get_by_role("button", name="Find").click()
    page.keyboard.type("never exp")
    expect(page.get_by_text("never expire")).to_be_in_viewport()


def test_next_item_starts_afresh(page):
    page.keyboard.type("/refund")
    page.evaluate("htmx.ajax('GET', location.pathname, {target: '.material', select: '.material', swap: 'outerHTML'})")
    assert painted(page, "found") == []
    page.keyboard.type("/cards")
    assert painted(page, "found") == ["Cards"]
