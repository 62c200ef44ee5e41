import pytest
from playwright.sync_api import expect

from tests.support.commands import judged_traffic
from tests.support.pages import open_as, submit_with

pytestmark = pytest.mark.any_database


def test_auditor_takes_an_audit_from_plan_to_verdict(browser, site):
    site.apply([{"key": "calm", "question": "Is the reply calm?"}])
    site.load(judged_traffic({("PASS", "PASS"): 200, ("FAIL", "FAIL"): 30}))
    page = open_as(browser, site, site.auditor, "/p/shop/")
    page.get_by_role("link", name="Audits").click()
    page.get_by_role("link", name="Plan an audit").click()
    expect(page.locator("#preview")).to_contain_text("969 items")
    page.get_by_label("At most this % is bad").fill("25")
    expect(page.locator("#preview")).to_contain_text("The fewest that could do is 11")
    page.get_by_label("Accepted items").fill("11")
    expect(page.locator("#preview")).to_contain_text("It draws 14 of 230")
    page.get_by_role("button", name="Start the audit").click()
    expect(page.get_by_text("No verdict yet")).to_be_visible()

    with page.expect_navigation():
        page.get_by_role("link", name="Review 14 items").click()
    for _ in range(14):
        submit_with(
            page, "1" if page.locator("[data-source=output] .formatted").inner_text().startswith("PASS") else "2"
        )
    page.get_by_role("link", name="Audits").click()
    page.get_by_role("link", name="round").click()
    expect(page.get_by_text("The limit of 25% is met")).to_be_visible()
    expect(
        page.get_by_text("0 escapes in 11 accepted items. At most 23.8% of accepted outputs are bad")
    ).to_be_visible()
    assert page.problems == []
