"""Driving the pages in Chromium."""

import re

from playwright.sync_api import expect

from tests.support.installation import PASSWORD

expect.set_options(timeout=20_000)


def open_page(browser, url, name=None):
    """`page.problems` collects script errors and anything that the content security policy blocks."""
    page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
    page.problems = []
    page.on("pageerror", lambda error: page.problems.append(str(error)))
    page.on("console", lambda message: message.type == "error" and page.problems.append(message.text))
    page.goto(url)
    if name:
        sign_in(page, name)
    return page


def sign_in(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def submit_with(page, keys, enter=True):
    """Type the keys, press Enter, and wait for the next item."""
    seat = page.locator("[name=seat]").input_value()
    page.keyboard.type(keys + "\n" * enter)
    expect(page.locator(f'[name=seat][value="{seat}"]')).to_have_count(0)


def walk_the_demo(browser, installation):
    installation.serve("demo")
    link = re.search(r"lead +(http\S+)", installation.log.read_text())[1]
    page = open_page(browser, link)
    expect(page.get_by_text("Demo: simulated judge and reviewers")).to_be_visible()
    better = "By people's labels concise-v1 is better, by about .* although the graders prefer chatty-v2"
    expect(page.locator(".answer").nth(2)).to_contain_text(re.compile(better))
    expect(page.get_by_role("heading", name="6 open disputes")).to_be_visible()

    with page.expect_navigation():
        page.get_by_role("link", name="Rule on them").click()
    ruled = page.locator("[name=rule]").count()
    page.keyboard.type("2wIt does not hold up.\n" * ruled)
    expect(page.get_by_text("Your ruling is stored.")).to_be_visible()

    page.get_by_role("link", name="Dashboard").click()
    expect(page.get_by_role("heading", name=f"{6 - ruled} open disputes")).to_be_visible()
    with page.expect_navigation():
        page.get_by_role("link", name="Start reviewing").click()
    expect(page.get_by_role("button", name="Submit")).to_be_in_viewport()
    submit_with(page, "111")  # Four keys in all, for three claims.
    expect(page.get_by_text("You have labelled 1")).to_be_visible()

    page.get_by_role("link", name="Grading").click()
    expect(page.get_by_text(re.compile(r"candidates to judge: about \d+ calls"))).to_be_visible()
    page.get_by_role("button", name="Start judging").click()
    expect(page.get_by_role("heading", name="Nothing is waiting")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="by lead")).to_contain_text("Finished")

    page.get_by_role("link", name="Explorer").click()
    page.get_by_label("Claim").select_option("calm")
    page.get_by_label("Grader's outcome").select_option("FAIL")
    with page.expect_navigation():
        page.get_by_role("button", name="Search").click()
    page.locator(".rows a").first.click()
    page.get_by_text("Raw reply").last.click()
    expect(page.get_by_text('"verdict": "FAIL"').last).to_be_visible()
    assert page.problems == []


def open_as(browser, site, person, path):
    """Signed in already, with the session that the person's test client has."""
    page = open_page(browser, "about:blank")
    page.context.add_cookies([{"name": "sessionid", "value": person.pages.cookies["sessionid"].value, "url": site.url}])
    page.goto(site.url + path)
    return page
